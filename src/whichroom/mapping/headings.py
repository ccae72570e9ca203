"""Which way a camera looks, whichever of its own axes its poses take for forward."""

import math
from collections.abc import Sequence

import numpy as np

from whichroom.geometry import Point, Quaternion, rotate
from whichroom.mapping.floor import Axis, to_plane

# A robot's body, and a camera's link: x forward, z up.
BODY: Point = (1, 0, 0)
# ROS's optical frames and OpenCV: z forward, y down.
OPTICAL: Point = (0, 0, 1)
# OpenGL and ARKit: z backward, y up.
GRAPHICS: Point = (0, 0, -1)
# The mean cosine from which an axis counts as upright.
UPRIGHT = 0.7
# The share of the way that must go against z, for z to count as backward.
BACKWARD = 0.4
# A view that is steeper than 75° shows only floor or ceiling, and points nowhere.
LEAST_LEVEL = 0.26


def forward_axis(orientations: Sequence[Quaternion], moves: Sequence[Point], up: Axis, is_ros: bool) -> Point:
    """`moves` holds the camera's last step before each view."""
    z_axes = np.array([rotate(orientation, OPTICAL) for orientation in orientations])
    uprightness = z_axes[:, "xyz".index(up)].mean()
    # Only where z is up is it sure that up is not down.
    if (uprightness if up == "z" else abs(uprightness)) > UPRIGHT:
        return BODY
    way_along_z = (z_axes * moves).sum()
    way = np.linalg.norm(moves, axis=1).sum()
    return GRAPHICS if not is_ros and way_along_z < -BACKWARD * way else OPTICAL


def heading_of(orientation: Quaternion, forward: Point, up: Axis) -> float | None:
    """In the map's plane."""
    x, y, _ = to_plane(rotate(orientation, forward), up)
    return round(math.atan2(y, x), 3) if math.hypot(x, y) >= LEAST_LEVEL else None
