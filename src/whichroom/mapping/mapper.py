"""The steps from surveys to a map. `build_map`, the command and the ROS node run them."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from whichroom.encoder.encoders import DEFAULT_ENCODER
from whichroom.errors import UsageError
from whichroom.mapping.floor import PLANES, Axis, Floor
from whichroom.mapping.heights import flattest_axis
from whichroom.mapping.identity import Ids, identified
from whichroom.mapping.naming import Namer
from whichroom.mapping.room import Room
from whichroom.mapping.room_map import RoomMap, longest_visited_first
from whichroom.mapping.storeys import Paths, paths_by_floor, with_visits
from whichroom.mapping.survey import Survey
from whichroom.mapping.trail.rooms import rooms_along_path
from whichroom.mapping.walls.walls import Walls
from whichroom.sources.grids.grid import Grid

NO_POSITIONS = "no frame has a position: pass --poses, or use a bag with odometry or TF"

log = logging.getLogger(__name__)


class Mapper:
    """`build_map` describes the arguments. It can build again and again, as the surveys grow."""

    def __init__(self, old: RoomMap | None = None, up: Axis | None = None, *, partial: bool = False) -> None:
        if up is not None and up not in PLANES:
            raise UsageError(f"up is x, y or z, not {up!r}")
        if old and up not in (None, old.up):
            raise UsageError(f"the map to update has {old.up} up, not {up}")
        self.old = old
        self._up = old.up if old else up
        self._partial = partial
        self._walls: Walls | None = None
        self._is_grid_optional = False
        self._stored_walls: list[Walls] = []

    def use_grid(self, grid: Grid, *, optional: bool = False) -> None:
        """An `optional` one is left out, with a warning, if the path is not on it."""
        if self._up not in (None, "z"):
            raise UsageError(f"a grid lies in x and y, so it cannot go with poses that have {self._up} up")
        self._is_grid_optional = optional
        if not (self._walls and self._walls.grid == grid.coarsened()):
            self._walls = Walls(grid)

    def build(self, surveys: Sequence[Survey], draft: RoomMap | None = None) -> RoomMap:
        """`draft` is an earlier build. A room keeps its id from there for as long as it keeps its scene."""
        surveys = [survey for survey in surveys if not survey.is_empty]
        if not all(survey.frames for survey in surveys) or not (surveys or self._walls or self.old):
            raise UsageError(NO_POSITIONS)
        encoder = self._encoder_of(surveys)
        frames = [self._frame_of(survey) for survey in surveys]
        frame = self._shared_frame(frames)
        up = self._up or self._up_of(surveys, frames)
        visits = [survey.visit(own, up) for survey, own in zip(surveys, frames, strict=True)]
        old_floors = self.old.floors if self.old else ()
        # In the old map's order, and then the new ones.
        floors = with_visits(old_floors, visits)
        paths = paths_by_floor(floors, visits)
        on_grid = self._floor_on_grid(floors, paths, frames)
        if self._walls and on_grid is not None:
            floors[on_grid] = replace(floors[on_grid], grid=self._walls.grid)
            frame = self._walls.grid.frame
            paths.pop(on_grid, None)
        if not self._partial:
            self._check_on_stored_grids(floors, paths)

        kinds = dict(self.old.kinds) if self.old else {}
        for survey in surveys:
            kinds |= survey.kinds
        ids = Ids(self.old.rooms if self.old else (), draft.rooms if draft else ())
        lowest_first = sorted(range(len(floors)), key=lambda index: floors[index].height)
        rooms: list[Room] = []
        for number, index in enumerate(lowest_first):
            rooms += [
                replace(room, floor=number) for room in self._rooms(floors[index], index, kinds, up, ids)
            ]
        in_order = tuple(floors[index] for index in lowest_first)
        return RoomMap(longest_visited_first(rooms), in_order, up, frame, encoder, kinds)

    def _rooms(self, floor: Floor, index: int, kinds: dict[str, str], up: Axis, ids: Ids) -> list[Room]:
        old_rooms = [room for room in self.old.rooms if room.floor == index] if self.old else []
        before = self.old.floors[index] if self.old and index < len(self.old.floors) else None
        if floor is before:
            return old_rooms
        namer = Namer(floor.sightings, kinds)
        if floor.grid is None:
            found = rooms_along_path(floor, namer, up)
            return identified(longest_visited_first(found), old_rooms, ids, has_new_walls=False)
        walls = self._walls_of(floor.grid)
        found = walls.rooms(floor, namer, up)
        has_new_walls = bool(before and not before.grid)
        rooms = identified(longest_visited_first(found), old_rooms, ids, has_new_walls=has_new_walls)
        # A room that was kept as it was has its goal from an older grid.
        return [
            replace(room, goal=None) if room.goal and walls.blocks(room.goal[:2]) else room for room in rooms
        ]

    def _walls_of(self, grid: Grid) -> Walls:
        for walls in (self._walls, *self._stored_walls):
            if walls and walls.grid == grid:
                return walls
        self._stored_walls.append(Walls(grid))
        return self._stored_walls[-1]

    def _encoder_of(self, surveys: list[Survey]) -> str:
        encoders = {name for survey in surveys for name in survey.encoders}
        if self.old and (self.old.has_views or not encoders):
            encoders.add(self.old.encoder)
        if len(encoders) > 1:
            raise UsageError(
                f"a map has one encoder, but these views are from {' and '.join(sorted(encoders))}"
            )
        return encoders.pop() if encoders else DEFAULT_ENCODER.name

    def _frame_of(self, survey: Survey) -> str:
        wanted = [self._walls and self._walls.grid.frame, self.old and self.old.frame]
        frame = next((each for each in survey.frames if each in wanted), survey.frames[0])
        if not self._partial:
            survey.check_complete(frame)
        return frame

    def _shared_frame(self, frames: list[str]) -> str:
        """A file of poses names none, and is taken to be in that of the rest."""
        if self.old and any(floor.grid for floor in self.old.floors):
            # Whatever a frame is called, the path must keep within the walls.
            return self.old.frame
        every = [*frames, self.old.frame] if self.old else frames
        named = sorted(set(every) - {""})
        if len(named) > 1:
            raise UsageError(f"one map cannot hold positions in both {' and '.join(named)}")
        if len(every) > 1 and named and named[0].endswith("odom"):
            log.warning("These visits are in %s: they line up only if the robot was not restarted.", named[0])
        return named[0] if named else ""

    def _up_of(self, surveys: list[Survey], frames: list[str]) -> Axis:
        # A grid and a named frame follow ROS, where z is always up.
        if self._walls or any(frames):
            return "z"
        return flattest_axis(np.vstack([survey.points("") for survey in surveys]))

    def _floor_on_grid(self, floors: list[Floor], paths: Paths, frames: list[str]) -> int | None:
        """Of those that the camera went over without crossing its walls, the nearest to the ground."""
        walls = self._walls
        if walls is None:
            return None
        if self._is_grid_optional and (others := set(frames) - {"", walls.grid.frame}):
            log.warning(
                "The grid is left out: TF does not lead from %s to %s.", min(others), walls.grid.frame
            )
            return None
        paths = paths or {index: [floor.path_points] for index, floor in enumerate(floors) if floor.path}
        nearest_first = sorted(paths or [0], key=lambda index: abs(floors[index].height))
        for index in nearest_first:
            if all(map(walls.holds, paths.get(index, []))):
                return index
        # A recording's own TF vouches for its own grid, even if doors were shut or furniture has moved.
        if self._partial or (self._is_grid_optional and all(frames)):
            return nearest_first[0]
        if not self._is_grid_optional:
            raise _off_the_grid()
        log.warning("The grid is left out: the camera's path crosses its walls, or lies outside it.")
        return None

    def _check_on_stored_grids(self, floors: Sequence[Floor], paths: Paths) -> None:
        for index, own_paths in paths.items():
            grid = floors[index].grid
            if grid and not all(map(self._walls_of(grid).holds, own_paths)):
                raise _off_the_grid()


def _off_the_grid() -> UsageError:
    return UsageError(
        "the camera's path crosses the grid's walls or lies outside it, so the poses seem to be in another "
        "frame; --partial maps it all the same"
    )
