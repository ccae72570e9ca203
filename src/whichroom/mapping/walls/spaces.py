"""Numbered cells → each room's outline, goal and doorways."""

import math
from collections import defaultdict
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import shapely
from scipy import ndimage

from whichroom.arrays import Flags, Floats, Integers
from whichroom.mapping.room import outline_of
from whichroom.mapping.walls.basins import Labels, border_cells
from whichroom.mapping.walls.raster import ALL_NEIGHBOURS, cell_counts, clearance, polygons_of, stride_for
from whichroom.mapping.walls.splitting import NARROWEST_DOOR
from whichroom.sources.grids.grid import FREE, Grid

# All in metres, to anything that is occupied or unseen. A goal has at least this much.
LEAST_CLEARANCE = 0.3
# It has this much where it can. More would only draw it away from the room's middle.
AMPLE_CLEARANCE = 0.7
# There is less between the chairs around a table.
OPEN_CLEARANCE = 0.55
# A small robot gets through where there is this much.
DRIVABLE_CLEARANCE = 0.2
# A room that is more than twice this across is simply wide.
MOST_HALF_WIDTH = 5.0
# In cells. It takes the steps out of a slanting wall.
OUTLINE_TOLERANCE = 0.75


Box: TypeAlias = tuple[slice, slice]


class _Middle(NamedTuple):
    point: tuple[float, float]
    is_clear: bool
    width: float


class Opening(NamedTuple):
    to: int
    """The index of the space beyond."""
    position: tuple[float, float]


class Space(NamedTuple):
    """A room, as far as the walls tell."""

    outline: dict[str, Any]
    area: float
    width: float
    middle: tuple[float, float]
    """The spot inside it that is best to drive to."""
    goal: tuple[float, float, float] | None
    openings: list[Opening]


def spaces_of(labels: Labels, grid: Grid) -> list[Space]:
    """The first is that of label 1."""
    openings = _openings(labels, grid)
    boxes = ndimage.find_objects(labels)
    middles = _middles(labels, boxes, grid)
    spaces = []
    for index, (box, middle) in enumerate(zip(boxes, middles, strict=True)):
        inside = labels[box] == index + 1
        yaw = _yaw_into_room(middle.point, openings[index])
        spaces.append(
            Space(
                outline=_outline(inside, corner_of(box), grid),
                area=np.count_nonzero(inside) * grid.resolution**2,
                width=middle.width,
                middle=middle.point,
                goal=(*middle.point, yaw) if middle.is_clear else None,
                openings=openings[index],
            )
        )
    return spaces


def corner_of(box: Box) -> Integers:
    """Its first (column, row)."""
    return np.array([box[1].start, box[0].start])


def _middles(labels: Labels, boxes: list[Box], grid: Grid) -> list[_Middle]:
    # To the edge of the nearest obstacle, and not to its middle.
    clearances = clearance(grid.cells == FREE, AMPLE_CLEARANCE / grid.resolution + 1)
    clearances -= 1
    clearances *= grid.resolution
    drivable, count = ndimage.label(clearances >= DRIVABLE_CLEARANCE)
    extents = cell_counts(drivable, count)
    middles = []
    for label, box in enumerate(boxes, 1):
        stride = stride_for(labels[box] == label)
        sample = tuple(slice(side.start, side.stop, stride) for side in box)
        inside = labels[sample] == label
        spacing = stride * grid.resolution
        depths = clearance(inside, MOST_HALF_WIDTH / spacing) * spacing
        place, is_clear = _best_spot(
            inside, np.minimum(clearances[sample], depths), extents[drivable[sample]]
        )
        x, y = grid.to_points(corner_of(box) + stride * place).round(3).tolist()
        middles.append(_Middle((x, y), is_clear, 2 * float(depths.max())))
    return middles


def _best_spot(inside: Flags, clearances: Floats, reach: Integers) -> tuple[Integers, bool]:
    """Its (column, row), and whether it is clear enough. `reach` is how much floor each cell leads to."""
    is_clear = inside & (clearances >= LEAST_CLEARANCE)
    places = np.argwhere(is_clear if is_clear.any() else inside)
    cells = tuple(places.T)
    from_middle = np.linalg.norm(places - ndimage.center_of_mass(inside), axis=1)
    # The floor under a table is clear too, but its chairs cut it off from the room's open floor.
    open_floors, _ = ndimage.label(inside & (clearances >= OPEN_CLEARANCE))
    openness = np.bincount(open_floors.ravel())[open_floors[cells]] * (open_floors[cells] > 0)
    ample = np.minimum(clearances[cells], AMPLE_CLEARANCE)
    # The last key counts most.
    best = np.lexsort((from_middle, -ample, -openness, -reach[cells]))[0]
    return places[best, ::-1], bool(is_clear.any())


def _yaw_into_room(goal: tuple[float, float], openings: list[Opening]) -> float:
    """As a robot faces when it arrives from the nearest door."""
    if not openings:
        return 0.0
    x, y = min((each.position for each in openings), key=lambda door: math.dist(door, goal))
    return round(math.atan2(goal[1] - y, goal[0] - x), 3)


def _outline(inside: Flags, corner: Integers, grid: Grid) -> dict[str, Any]:
    whole = shapely.union_all([shapely.Polygon(shell, holes) for shell, *holes in polygons_of(inside)])
    smooth = whole.simplify(OUTLINE_TOLERANCE)
    return outline_of(shapely.transform(smooth, lambda places: grid.to_points(places + corner)))


def _openings(labels: Labels, grid: Grid) -> dict[int, list[Opening]]:
    """One for each stretch of border between two rooms that is wide enough to pass."""
    first, second = border_cells(labels)
    is_border = np.zeros(labels.shape, bool)
    is_border.flat[first] = True
    is_border.flat[second] = True
    stretches, _ = ndimage.label(is_border, ALL_NEIGHBOURS)
    cells: dict[tuple[int, ...], list[int]] = defaultdict(list)
    for here, there in zip(first.tolist(), second.tolist(), strict=True):
        rooms = sorted((int(labels.flat[here]) - 1, int(labels.flat[there]) - 1))
        cells[(*rooms, stretches.flat[here])] += here, there
    openings: dict[int, list[Opening]] = defaultdict(list)
    for (one, other, _), stretch in cells.items():
        rows, columns = np.divmod(stretch, labels.shape[1])
        points = grid.to_points(np.stack([columns, rows], axis=1))
        if np.linalg.norm(np.ptp(points, axis=0)) + grid.resolution >= NARROWEST_DOOR:
            x, y = points.mean(axis=0).round(3).tolist()
            openings[one].append(Opening(other, (x, y)))
            openings[other].append(Opening(one, (x, y)))
    return openings
