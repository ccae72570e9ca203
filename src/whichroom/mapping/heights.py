"""Which way is up, and at what heights a building's floors lie."""

import numpy as np

from whichroom.arrays import Floats, Integers
from whichroom.mapping.floor import Axis

# No two floors are closer than this many metres.
LOWEST_STOREY = 2.0
# On one floor, a camera mostly keeps within this many metres of height.
BAND = 0.5
MAX_FLOORS = 100
# z is up unless another axis is flatter by these factors.
AXIS_HANDICAPS: dict[Axis, float] = {"z": 0.7, "y": 1.0, "x": 1.5}
# Below this unevenness, in metres, all axes are equally flat.
FLAT = 0.02


def floor_heights(heights: Floats) -> Floats:
    """The heights at which the camera spent most of its way, lowest first."""
    levels: list[float] = []
    rest = np.sort(heights)
    while len(rest) and len(levels) < MAX_FLOORS:
        ends = np.searchsorted(rest, rest + BAND, side="right")
        start = int(np.argmax(ends - np.arange(len(rest))))
        levels.append(float(np.median(rest[start : ends[start]])))
        rest = rest[np.abs(rest - levels[-1]) >= LOWEST_STOREY]
    return np.sort(levels)


def nearest_floors(heights: Floats, levels: Floats) -> Integers:
    """`levels` are in order."""
    return np.searchsorted((levels[1:] + levels[:-1]) / 2, heights)


def flattest_axis(points: Floats) -> Axis:
    def roughness(axis: Axis) -> float:
        return AXIS_HANDICAPS[axis] * max(_unevenness(points[:, "xyz".index(axis)]), FLAT)

    return min(AXIS_HANDICAPS, key=roughness)


def _unevenness(heights: Floats) -> float:
    """How far, in metres, these would typically be from their floors. Small if they are true heights."""
    levels = floor_heights(heights)
    offsets = heights - levels[nearest_floors(heights, levels)]
    return float(offsets.std())
