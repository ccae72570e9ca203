"""Tell a building's floors apart by height."""

import numpy as np

from whichroom.arrays import Floats, Integers

# No two floors are closer than this many metres.
LOWEST_STOREY = 2.0
# On one floor, a camera mostly keeps within this many metres of height.
BAND = 0.5
MAX_FLOORS = 100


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


def floors_of(heights: Floats) -> Integers:
    levels = floor_heights(heights)
    return np.searchsorted((levels[1:] + levels[:-1]) / 2, heights)


def unevenness(heights: Floats) -> float:
    """How far, in metres, these would typically be from their floors. Small if they are true heights."""
    offsets = heights - floor_heights(heights)[floors_of(heights)]
    return float(offsets.std())
