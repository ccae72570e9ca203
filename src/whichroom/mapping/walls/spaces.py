"""Numbered cells → each room's outline, goal and doorways."""

import math
from collections import defaultdict
from typing import Any, NamedTuple

import contourpy
import numpy as np
import shapely
from scipy import ndimage

from whichroom.arrays import Flags, Floats, Integers
from whichroom.mapping.room import outline_of
from whichroom.mapping.walls.basins import Labels, border_cells
from whichroom.mapping.walls.raster import ALL_NEIGHBOURS, cell_counts, clearance
from whichroom.mapping.walls.splitting import NARROWEST_DOOR
from whichroom.sources.grids.grid import FREE, Grid

# All in metres, to anything that is occupied or unseen. A goal has at least this much.
LEAST_CLEARANCE = 0.3
# It has this much where it can. More would only draw it away from the room's middle.
AMPLE_CLEARANCE = 0.7
# A small robot gets through where there is this much.
DRIVABLE_CLEARANCE = 0.2
# A room that is more than twice this across is simply wide.
MOST_HALF_WIDTH = 5.0
# In cells. It takes the steps out of a slanting wall.
OUTLINE_TOLERANCE = 0.75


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
    # To the edge of the nearest obstacle, and not to its middle.
    clearances = clearance(grid.cells == FREE, AMPLE_CLEARANCE / grid.resolution + 1)
    clearances -= 1
    clearances *= grid.resolution
    drivable, count = ndimage.label(clearances >= DRIVABLE_CLEARANCE)
    extents = cell_counts(drivable, count)
    openings = _openings(labels, grid)
    spaces = []
    for index, box in enumerate(ndimage.find_objects(labels)):
        inside = labels[box] == index + 1
        corner = np.array([box[1].start, box[0].start])
        depths = clearance(inside, MOST_HALF_WIDTH / grid.resolution) * grid.resolution
        place, is_clear = _best_spot(inside, np.minimum(clearances[box], depths), drivable[box], extents)
        x, y = grid.to_points(corner + place).round(3).tolist()
        spaces.append(
            Space(
                outline=_outline(inside, corner, grid),
                area=float(inside.sum() * grid.resolution**2),
                width=2 * float(depths.max()),
                middle=(x, y),
                goal=(x, y, _yaw_into_room((x, y), openings[index])) if is_clear else None,
                openings=openings[index],
            )
        )
    return spaces


def _best_spot(
    inside: Flags, clearances: Floats, drivable: Labels, extents: Integers
) -> tuple[Integers, bool]:
    """Its (column, row), and whether it is clear enough for a goal."""
    is_clear = inside & (clearances >= LEAST_CLEARANCE)
    places = np.argwhere(is_clear if is_clear.any() else inside)
    cells = tuple(places.T)
    from_middle = np.linalg.norm(places - ndimage.center_of_mass(inside), axis=1)
    # The floor under a table is clear too, but its chairs cut it off from the rest.
    reachable = extents[drivable[cells]]
    best = np.lexsort((from_middle, -np.minimum(clearances[cells], AMPLE_CLEARANCE), -reachable))[0]
    return places[best, ::-1], bool(is_clear.any())


def _yaw_into_room(goal: tuple[float, float], openings: list[Opening]) -> float:
    """As a robot faces when it arrives from the nearest door."""
    if not openings:
        return 0.0
    x, y = min((each.position for each in openings), key=lambda door: math.dist(door, goal))
    return round(math.atan2(goal[1] - y, goal[0] - x), 3)


def _outline(inside: Flags, corner: Integers, grid: Grid) -> dict[str, Any]:
    contours = contourpy.contour_generator(z=np.pad(inside, 1), fill_type="OuterOffset")
    parts = []
    points: Any
    for points, starts in zip(*contours.filled(0.5, 2), strict=True):
        shell, *holes = np.split(grid.to_points(points + corner - 1), starts[1:-1])
        parts.append(shapely.Polygon(shell, holes))
    largest = max(parts, key=lambda part: part.area)
    return outline_of(largest.simplify(OUTLINE_TOLERANCE * grid.resolution))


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
