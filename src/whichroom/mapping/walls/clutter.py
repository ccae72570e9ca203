"""Take the furniture and the noise out of a grid, and leave the floor between its walls."""

import numpy as np
from scipy import ndimage

from whichroom.arrays import Flags
from whichroom.mapping.walls.raster import ALL_NEIGHBOURS
from whichroom.sources.grids.grid import FREE, OCCUPIED, Grid

# In metres. Whatever stands free and is shorter than this is a leg, a bin or a stray return.
SMALL_THING = 1.0
# Floor that is narrower is a crack in a wall, or a ray through a window.
NARROWEST_FLOOR = 0.15


def floor_of(grid: Grid) -> Flags:
    """The outermost cells are never floor."""
    floor = _with_streaks_filled(grid)
    # Before the furniture goes, or each piece of a cracked wall would pass for some.
    floor = _without_cracks(floor, grid.resolution)
    floor[[0, -1], :] = False
    floor[:, [0, -1]] = False
    return floor | _furniture(floor, grid.resolution)


def _with_streaks_filled(grid: Grid) -> Flags:
    """Far from a lidar, unseen streaks lie between its rays."""
    free = grid.cells == FREE
    between_rays = ndimage.minimum_filter(ndimage.maximum_filter(free, 5), 5)
    by_a_wall = ndimage.maximum_filter(grid.cells == OCCUPIED, 3)
    floor: Flags = free | (between_rays & ~by_a_wall)
    return floor


def _without_cracks(floor: Flags, resolution: float) -> Flags:
    # An even side would shift the floor.
    side = round(NARROWEST_FLOOR / resolution) | 1
    opened: Flags = ndimage.maximum_filter(ndimage.minimum_filter(floor, side), side)
    return opened


def _furniture(floor: Flags, resolution: float) -> Flags:
    things, count = ndimage.label(~floor, ALL_NEIGHBOURS)
    is_small = np.zeros(count + 1, bool)
    for thing, (rows, columns) in enumerate(ndimage.find_objects(things), 1):
        length = resolution * max(rows.stop - rows.start, columns.stop - columns.start)
        is_small[thing] = length < SMALL_THING
    # The first thing is the edge, and all that touches it.
    is_small[1] = False
    furniture: Flags = is_small[things]
    return furniture
