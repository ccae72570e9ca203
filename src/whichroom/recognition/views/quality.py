"""Notice a picture that is too dark, too bright or too narrow, and make the most of it."""

import numpy as np
from PIL import Image

# In grey levels of 255: a picture is dark if its highlights or its median stay below these.
DARK_HIGHLIGHTS, DARK_MEDIAN = 64, 20
# It is over-exposed if this share of it passes that level.
BURNT_SHARE, BURNT_LEVEL = 0.4, 240
# A dark picture's highlights are raised to this level, by this factor at most.
MENDED_HIGHLIGHTS, MOST_GAIN = 230, 24
# The long side over the short one. Past the second, squeezing to a square loses more than folding does.
NARROW, FOLDED = 3.5, 5.0
SAMPLE = (48, 48)


def assess(image: Image.Image) -> tuple[Image.Image, bool]:
    """The picture, brightened if it is dark, and whether it is poor."""
    grey = np.sort(np.asarray(image.resize(SAMPLE, Image.Resampling.NEAREST).convert("L")), axis=None)
    median, bright, highlights = (int(grey[int(share * len(grey))]) for share in (0.5, 1 - BURNT_SHARE, 0.99))
    if highlights < DARK_HIGHLIGHTS:
        gain = min(MENDED_HIGHLIGHTS / max(highlights, 1), MOST_GAIN)
        return image.point(lambda level: min(round(level * gain), 255)), True
    return image, median < DARK_MEDIAN or bright > BURNT_LEVEL or _elongation(image) > NARROW


def needs_folding(image: Image.Image) -> bool:
    return _elongation(image) > FOLDED


def folded(image: Image.Image) -> Image.Image:
    """A strip, cut in the middle, with its halves side by side."""
    axis = int(image.width > image.height)
    halves = np.array_split(np.asarray(image), 2, axis)
    first = halves[0].take(range(halves[1].shape[axis]), axis)
    return Image.fromarray(np.concatenate([first, halves[1]], 1 - axis))


def _elongation(image: Image.Image) -> float:
    return max(image.size) / min(image.size)
