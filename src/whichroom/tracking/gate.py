"""Pick the frames that are worth encoding."""

import math

import numpy as np
from PIL import Image

from whichroom.arrays import Floats
from whichroom.sources.frames import Frame

# Just under 0.5 s, so that rounding never costs a frame at 2, 10 or 30 frames a second.
INTERVAL = 0.49
THUMBNAIL = (24, 18)
# In grey levels: the mean change that is more than noise.
STILL = 2.5


class Gate:
    def __init__(self) -> None:
        self._checked = -math.inf
        self._encoded: Floats | None = None
        self.was_checked = False
        """Whether the last frame was read. If it was not admitted then, it shows what the one before did."""

    def admit(self, frame: Frame, time: float) -> Image.Image | None:
        """The frame's picture, unless it is too soon to look or nothing has changed."""
        self.was_checked = False
        if time - self._checked < INTERVAL:
            return None
        # An unreadable frame raises, and leaves its turn to the next.
        image = frame.read()
        self._checked = time
        self.was_checked = True
        thumbnail = np.asarray(image.resize(THUMBNAIL, Image.Resampling.BOX), np.float32)
        if self._encoded is not None and np.abs(thumbnail - self._encoded).mean() < STILL:
            return None
        self._encoded = thumbnail
        return image
