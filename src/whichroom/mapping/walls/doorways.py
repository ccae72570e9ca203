"""Whether a gap between two stretches of floor is a doorway, or only a pinch within one room.

The numbers were chosen on the training plans, the training houses and `tools/plans.py`'s invented flats.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from whichroom.arrays import Flags, Floats
from whichroom.mapping.walls.basins import Gap
from whichroom.mapping.walls.raster import directions, ray_lengths

# In metres. No wider opening parts two rooms.
WIDEST_OPENING = 2.5
# One that is wider than this must lie between the ends of walls.
WIDEST_DOOR = 1.45
# And must have this many square metres either side.
SMALLEST_BAY = 3.0
# The floor's width is measured this many metres before a gap and after it.
OFFSETS = np.array([0.35, 0.5])
# Floor that reaches this many metres past a jamb is wholly open.
OPEN = 0.6
# How open it must be around both jambs of a wide opening, or around one if a dead end lies behind.
BOTH_WALLS_END = 0.4
ONE_WALL_ENDS = 0.55
# From this many square metres, a side is plainly large enough for a room.
AMPLE_AREA = 6.0
# Enough to hit the end of a thin wall.
RAYS = 120
# This bounds the memory that their rays take.
GAPS_AT_ONCE = 2_000
# The second jamb lies at least this far round from the first.
OPPOSITE = math.radians(135)


class Side(NamedTuple):
    """The floor on one side of a gap."""

    clearance: float
    """In metres, at its most open spot."""
    area: float
    is_dead_end: bool


class Surroundings(NamedTuple):
    """All from 0 to 1."""

    widening: float
    """How much wider than the gap the floor is, on the side where it is less so."""
    thinner_jamb: float
    """How far the floor reaches round that jamb on both sides, as it does round the end of a wall."""
    thicker_jamb: float


def is_doorway(gap: Gap, around: Surroundings, sides: tuple[Side, Side]) -> bool:
    smaller_area = min(side.area for side in sides)
    if 2 * gap.clearance >= WIDEST_DOOR:
        closes_a_bay = any(side.is_dead_end for side in sides) and around.thinner_jamb > ONE_WALL_ENDS
        return smaller_area > SMALLEST_BAY and (closes_a_bay or around.thicker_jamb > BOTH_WALLS_END)
    narrower, wider = sorted(side.clearance for side in sides)
    # A logistic regression. The last two terms are how little the gap narrows the floor on each side.
    log_odds = 1.4
    log_odds += 3.3 * around.thinner_jamb
    log_odds += 2.0 * around.widening
    log_odds += 1.2 * math.log(min(max(smaller_area, 1), AMPLE_AREA))
    log_odds -= 3.9 * gap.clearance / narrower
    log_odds -= 5.7 * gap.clearance / wider
    return log_odds > 0


def surroundings_of(gaps: list[Gap], floor: Flags, resolution: float) -> Iterator[Surroundings]:
    for start in range(0, len(gaps), GAPS_AT_ONCE):
        yield from _measure(gaps[start : start + GAPS_AT_ONCE], floor, resolution)


def _measure(gaps: list[Gap], floor: Flags, resolution: float) -> list[Surroundings]:
    first, second = _jambs(gaps, floor, resolution)
    middles = (first + second) / 2
    across = first - second
    angles = np.arctan2(across[:, 1], across[:, 0])
    half_widths = np.linalg.norm(across, axis=1) / 2

    # The axes are the gap, its jamb, its side and the offset.
    through = directions(angles + math.pi / 2)[:, None, None, None]
    starts = middles[:, None, None, None] + through * np.array([OFFSETS, -OFFSETS])[..., None] / resolution
    towards_jambs = (angles[:, None] + [0, math.pi])[..., None, None]
    lengths = ray_lengths(floor, starts, towards_jambs, (WIDEST_OPENING / 2 + OPEN) / resolution)
    openness = ((lengths - half_widths[:, None, None, None]) * resolution / OPEN).clip(0, 1)

    widenings = openness.sum(axis=1).clip(max=1).max(axis=2).min(axis=1)
    jambs = openness[..., 0].min(axis=2)
    return list(map(Surroundings, widenings, jambs.max(axis=1), jambs.min(axis=1)))


def _jambs(gaps: list[Gap], floor: Flags, resolution: float) -> tuple[Floats, Floats]:
    """The nearest obstacle to each gap, and the nearest opposite that."""
    places = np.array([gap.place for gap in gaps], float).reshape(-1, 2)
    angles = np.linspace(0, math.tau, RAYS, endpoint=False)
    lengths = ray_lengths(floor, places[:, None], angles, 0.8 * WIDEST_OPENING / resolution) + 0.5
    ends = places[:, None] + lengths[..., None] * directions(angles)
    nearest = lengths.argmin(axis=1)
    is_opposite = np.cos(angles - angles[nearest, None]) < math.cos(OPPOSITE)
    opposite = np.where(is_opposite, lengths, np.inf).argmin(axis=1)
    rows = np.arange(len(places))
    return ends[rows, nearest], ends[rows, opposite]
