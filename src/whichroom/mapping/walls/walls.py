"""A floor's grid and views → its rooms."""

import math
from functools import cached_property

import numpy as np

from whichroom.arrays import Floats
from whichroom.mapping.floor import LONGEST_STEP, Axis, Floor, Spot, from_plane
from whichroom.mapping.naming import Namer
from whichroom.mapping.room import Doorway, Room
from whichroom.mapping.walls.open_plan import split_open_plans
from whichroom.mapping.walls.raster import values_at
from whichroom.mapping.walls.sight_lines import SightLines
from whichroom.mapping.walls.spaces import LEAST_CLEARANCE, Space, spaces_of
from whichroom.mapping.walls.splitting import split_into_rooms
from whichroom.sources.grids.grid import OCCUPIED, Grid

# A path belongs to a grid if this share of it is in rooms,
LEAST_IN_ROOMS = 0.6
# and no more than this share of its steps touch a wall.
MOST_IN_WALLS = 0.04


class Walls:
    """A grid, split into rooms once for any number of visits."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid.coarsened()
        self._labels = split_into_rooms(self.grid)

    def holds(self, path: Floats) -> bool:
        """Whether a camera can have gone that way."""
        places = self.grid.to_cells(path)
        moves = np.diff(places, axis=0, prepend=places[:1])
        moves[np.linalg.norm(moves, axis=1) * self.grid.resolution > LONGEST_STEP] = 0
        # A wall may be thinner than a step.
        steps = places[:, None] - moves[:, None] * np.linspace(0, 1, 8)[:, None]
        in_room = values_at(self._labels, steps) > 0
        in_wall = ~in_room & (values_at(self.grid.cells, steps) == OCCUPIED)
        return bool(in_room.mean() >= LEAST_IN_ROOMS and in_wall.any(axis=1).mean() <= MOST_IN_WALLS)

    def blocks(self, point: tuple[float, float]) -> bool:
        """Whether anything is known to stand too near it for a goal."""
        reach = LEAST_CLEARANCE / self.grid.resolution
        steps = np.arange(-int(reach), int(reach) + 1)
        square = np.stack(np.meshgrid(steps, steps), axis=-1)
        disc = square[np.linalg.norm(square, axis=-1) <= reach]
        return bool(
            (values_at(self.grid.cells, self.grid.to_cells(np.array(point)) + disc) == OCCUPIED).any()
        )

    def rooms(self, floor: Floor, namer: Namer, up: Axis) -> list[Room]:
        """Each one's id is its index, until `identity.py` gives it a lasting one."""
        lines = SightLines(floor, self._labels, self.grid)
        labels = split_open_plans(self._labels, self.grid, lines, namer)
        spaces = self._spaces if labels is self._labels else spaces_of(labels, self.grid)
        visits: list[list[int]] = [[] for _ in range(len(spaces) + 1)]
        for index, label in enumerate(values_at(labels, self.grid.to_cells(floor.path_points))):
            if floor.path[index].seconds:
                visits[label].append(index)
        rooms = []
        for index, (space, credit) in enumerate(zip(spaces, lines.credits(labels), strict=True)):
            name = namer.name(credit, namer.shape_prior(space.area, space.width, len(space.openings)))
            spots = [floor.path[each] for each in visits[index + 1]]
            unvisited = Spot(*space.middle, floor.height, 0.0)
            _, spot = min(
                ((math.dist(each[:2], space.middle), each) for each in spots), default=(0, unvisited)
            )
            rooms.append(
                Room(
                    scene=name.scene,
                    position=from_plane(spot.x, spot.y, spot.height, up),
                    confidence=name.confidence,
                    seconds=round(sum((each.seconds for each in spots), 0.0), 2),
                    outline=space.outline,
                    id=str(index),
                    kind=name.kind,
                    goal=space.goal,
                    doors=tuple(Doorway(str(each.to), each.position) for each in space.openings),
                    objects=namer.objects(credit, name),
                )
            )
        return rooms

    @cached_property
    def _spaces(self) -> list[Space]:
        return spaces_of(self._labels, self.grid)
