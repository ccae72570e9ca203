"""Join a floor's basins into rooms, wherever no doorway parts them."""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from whichroom.arrays import Flags, Floats
from whichroom.mapping.regions import Regions
from whichroom.mapping.walls.basins import Gap, Labels, find_basins, find_gaps
from whichroom.mapping.walls.clutter import floor_of
from whichroom.mapping.walls.doorways import WIDEST_OPENING, Side, is_doorway, surroundings_of
from whichroom.mapping.walls.raster import cell_counts, clearance
from whichroom.sources.grids.grid import Grid

# In metres. Spots that are more open than this are all alike.
MOST_CLEARANCE = 2.0
# A gap that has this share of the clearance on one side of it is no pinch at all.
HARDLY_NARROWER = 0.92
# In metres. A narrower gap is a hole in a wall.
NARROWEST_DOOR = 0.45
NARROWEST_ROOM = 0.7
# In square metres.
SMALLEST_ROOM = 1.5
# A smaller stretch of floor is a niche, and leads nowhere.
SMALLEST_WAY_ON = 1.0
# A region that lines this share of the grid's edge is the blank paper around a plan.
OUTDOORS = 0.6


class _Floor(Regions):
    """Basins, joined into stretches of floor."""

    def __init__(self, peaks: Floats, areas: Floats) -> None:
        super().__init__(len(peaks))
        self.peaks = peaks.tolist()
        self.areas = areas.tolist()

    def join(self, one: int, other: int) -> None:
        super().join(one, other)
        self.peaks[one] = max(self.peaks[one], self.peaks[other])
        self.areas[one] += self.areas[other]

    def still_parting(self, gaps: Iterable[Gap]) -> Iterator[Gap]:
        """Each gap, between the regions that it parts when its turn comes."""
        for gap in gaps:
            one, other = sorted((self.find(gap.one), self.find(gap.other)))
            if one != other:
                yield gap._replace(one=one, other=other)

    def is_too_small(self, region: int) -> bool:
        return bool(self.areas[region] < SMALLEST_ROOM or 2 * self.peaks[region] < NARROWEST_ROOM)


def split_into_rooms(grid: Grid) -> Labels:
    """Each cell's room, from 1; 0 where there is none. Furniture that stands free is part of its room."""
    is_floor = floor_of(grid)
    basins, peaks, gaps = _watershed(is_floor, grid.resolution)
    floor = _Floor(peaks, cell_counts(basins, len(peaks) - 1) * grid.resolution**2)

    _join_open_floor(floor, gaps)
    gaps = _widest_of_each_pair(floor.still_parting(gaps))
    _join_across_pinches(floor, gaps, is_floor, grid.resolution)
    _join_niches(floor, gaps)
    return _without_outdoors(_numbered(floor)[basins])


def _watershed(is_floor: Flags, resolution: float) -> tuple[Labels, Floats, list[Gap]]:
    clearances = clearance(is_floor, MOST_CLEARANCE / resolution)
    clearances *= resolution
    basins, peaks = find_basins(clearances)
    return basins, peaks, find_gaps(basins, clearances)


def _join_open_floor(floor: _Floor, gaps: list[Gap]) -> None:
    for gap in floor.still_parting(gaps):
        narrower_side = min(floor.peaks[gap.one], floor.peaks[gap.other])
        if 2 * gap.clearance > WIDEST_OPENING or gap.clearance > HARDLY_NARROWER * narrower_side:
            floor.join(gap.one, gap.other)


def _widest_of_each_pair(widest_first: Iterable[Gap]) -> list[Gap]:
    widest: dict[tuple[int, int], Gap] = {}
    for gap in widest_first:
        widest.setdefault((gap.one, gap.other), gap)
    return list(widest.values())


def _join_across_pinches(floor: _Floor, gaps: list[Gap], is_floor: Flags, resolution: float) -> None:
    passable = [gap for gap in gaps if 2 * gap.clearance >= NARROWEST_DOOR]
    ways_on: Counter[int] = Counter()
    for gap in passable:
        if min(floor.areas[gap.one], floor.areas[gap.other]) > SMALLEST_WAY_ON:
            ways_on.update((gap.one, gap.other))

    def side(region: int) -> Side:
        return Side(floor.peaks[region], floor.areas[region], is_dead_end=ways_on[region] == 1)

    pinches = [
        gap
        for gap, around in zip(passable, surroundings_of(passable, is_floor, resolution), strict=True)
        if not is_doorway(gap, around, (side(gap.one), side(gap.other)))
    ]
    for gap in floor.still_parting(pinches):
        floor.join(gap.one, gap.other)


def _join_niches(floor: _Floor, gaps: list[Gap]) -> None:
    for gap in floor.still_parting(gaps):
        if floor.is_too_small(gap.one) or floor.is_too_small(gap.other):
            floor.join(gap.one, gap.other)


def _numbered(floor: _Floor) -> Labels:
    """Each basin's room."""
    regions = [0 if floor.is_too_small(region) else region for region in floor.of_each_piece()]
    _, numbers = np.unique(regions, return_inverse=True)
    return numbers.astype(np.int32)


def _without_outdoors(rooms: Labels) -> Labels:
    if rooms.max() < 2:
        return rooms
    # The outermost cells are never floor.
    edge = np.concatenate([rooms[1], rooms[-2], rooms[:, 1], rooms[:, -2]])
    shares = np.bincount(edge) / len(edge)
    outdoors = int(shares.argmax())
    if outdoors and shares[outdoors] > OUTDOORS:
        rooms[rooms == outdoors] = 0
        rooms[rooms > outdoors] -= 1
    return rooms
