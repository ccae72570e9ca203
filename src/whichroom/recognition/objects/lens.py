"""From a column of a picture to a direction."""

import math
from typing import NamedTuple

import numpy as np
from PIL import Image

# In degrees: about that of a webcam, or of a NAO's camera.
TYPICAL_FIELD_OF_VIEW = 60.0
# A whole sphere is twice as wide as it is high.
SPHERE_ASPECT = 2.0
# Resizing rounds each side.
ASPECT_SLACK = 0.02
# Its two ends are one column, and its top row is one point. They vary less than this share of the picture.
SAME_PIXELS = 0.12
# In grey levels. A blank border varies less than this from top to bottom.
BLANK = 8.0


class Lens(NamedTuple):
    field_of_view: float
    """Horizontal, in degrees."""
    is_panorama: bool = False
    """Its columns are evenly spaced in angle. No pinhole camera reaches 180°."""

    @classmethod
    def of(
        cls, upright: Image.Image, sideways: bool, field_of_view: float | None, is_panorama: bool
    ) -> "Lens":
        """`field_of_view` is across the picture as it was given, which may have lain `sideways`."""
        if field_of_view is None:
            if _wraps_around(upright):
                return cls(360.0, is_panorama=True)
            field_of_view = TYPICAL_FIELD_OF_VIEW
        if is_panorama or field_of_view >= 180:
            return cls(field_of_view, is_panorama=True)
        if sideways:
            half_width = math.tan(math.radians(field_of_view / 2)) * upright.width / upright.height
            field_of_view = 2 * math.degrees(math.atan(half_width))
        return cls(field_of_view)

    def bearing(self, x: float) -> float:
        """Of the column at fraction `x`: degrees from the camera's axis, positive to the left."""
        if self.is_panorama:
            return (0.5 - x) * self.field_of_view
        return math.degrees(math.atan((1 - 2 * x) * math.tan(math.radians(self.field_of_view / 2))))


def _wraps_around(image: Image.Image) -> bool:
    """Whether it is a 360° panorama that has lost its tags."""
    if abs(image.width / image.height - SPHERE_ASPECT) > ASPECT_SLACK:
        return False
    columns = np.asarray(image.resize((image.width, 64), Image.Resampling.BOX), np.float32).transpose(1, 0, 2)
    usual = np.abs(columns - np.roll(columns, len(columns) // 4, axis=0)).mean()
    top = np.asarray(image.crop((0, 0, image.width, 1)), np.float32)[0]
    seam = np.abs(columns[0] - columns[-1]).mean()
    pole = np.abs(top - top.mean(axis=0)).mean()
    return bool(max(seam, pole) < SAME_PIXELS * usual and columns[0].std(axis=0).mean() > BLANK)
