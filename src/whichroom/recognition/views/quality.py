"""Notice a picture that is too dark, too bright or too narrow, and make the most of it."""

import numpy as np
from PIL import Image

# In grey levels of 255. A picture whose highlights stay below this is dark, and is brightened.
DARK_HIGHLIGHTS = 64
# One whose median stays below this is dark too, but has a lamp or a window that brightening would burn.
DARK_MEDIAN = 20
# A pixel above this level has lost its detail.
BURNT_LEVEL = 240
# A picture with this share of such pixels is over-exposed.
BURNT_SHARE = 0.4
# A dark picture's highlights are raised to this level.
MENDED_HIGHLIGHTS = 230
# More gain than this only shows noise.
MOST_GAIN = 24
# The long side over the short one, past which a picture shows too little of a room.
NARROW = 3.5
# Past this, squeezing to a square loses more than folding does.
FOLDED = 5.0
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
