"""A map that grows while a robot drives. It is built in a thread, so that no frame waits for it."""

import math
import os
import time
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor

from whichroom.errors import UsageError, WhichroomError
from whichroom.geometry import Position
from whichroom.mapping.mapper import Mapper
from whichroom.mapping.room import Room
from whichroom.mapping.room_map import MAP_SUFFIXES, RoomMap
from whichroom.mapping.survey import Survey
from whichroom.sources.grids.grid import Grid
from whichroom.storage import check_outputs
from whichroom.taxonomy.catalogue import UNKNOWN
from whichroom.taxonomy.names import name_key
from whichroom.tracking.track import Track

# In seconds, between two builds.
SHORTEST_REST = 2.0
# The rest is also this many times as long as the last build, which leaves the robot its cores.
REST_PER_WORK = 4.0


class LiveMap:
    """Call its methods from one thread."""

    def __init__(self, path: str | None = None) -> None:
        """The map at `path` is loaded if there is one, and `save` writes there."""
        if path and not path.lower().endswith(MAP_SUFFIXES):
            raise UsageError(f"the map's name must end in {' or '.join(MAP_SUFFIXES)}, unlike {path}")
        if path and not os.path.exists(path):
            check_outputs([path])
        self.path = path
        self.current: RoomMap | None = None
        self.problem = ""
        """Why the last build failed, if it did."""
        self.has_unsaved = False
        self._frame: str | None = None
        self._tracks: deque[Track] = deque()
        self._grids: deque[Grid] = deque(maxlen=1)
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="whichroom-map")
        self._building: Future[None] | None = None
        # The rest belongs to the worker.
        self._next_build = -math.inf
        self._mapper = Mapper(partial=True)
        self._survey = Survey(resets="keep")
        self._file_time: int | None = None
        self._reload()

    @property
    def is_active(self) -> bool:
        """Whether there is a grid or a map to put views on."""
        return self._frame is not None

    def hear_grid(self, grid: Grid) -> None:
        self._frame = grid.frame
        self._grids.append(grid)

    def add(self, track: Track) -> None:
        if track.position and track.position.frame == self._frame:
            self._tracks.append(track)

    def tick(self) -> None:
        """Start a build if one is due."""
        if self._building and not self._building.done():
            return
        if self._building:
            self._building.result()
        if time.monotonic() >= self._next_build:
            self._building = self._worker.submit(self._build_and_rest)

    def room_at(self, position: Position | None) -> Room | None:
        room_map = self.current
        if not (room_map and position and position.frame == self._frame):
            return None
        return room_map.at(position.x, position.y, _floor_of(room_map, position))

    def destination(self, query: str, position: Position | None) -> Room:
        """The best match that a robot at `position` can be sent to."""
        room_map = self.current
        if room_map is None:
            raise UsageError("there is no map yet")
        rooms = [] if name_key(query) == UNKNOWN else room_map.find(query)
        if not rooms:
            raise UsageError(f"the map has no {query[:100]!r}; it has {room_map.contents}")
        floor = _floor_of(room_map, position) if position else 0
        reachable = [room for room in rooms if room.goal and room.floor == floor]
        if not reachable:
            why = "has no spot that is clear enough" if rooms[0].floor == floor else "is on another floor"
            raise UsageError(f"{rooms[0].id} {why}")
        return reachable[0]

    def save(self) -> None:
        """With all that was heard so far."""
        self._worker.submit(self._save).result()

    def close(self) -> None:
        """Save what is new, unless the file is only there to be read."""
        self._worker.shutdown()
        if self.path and (os.access(self.path, os.W_OK) or not os.path.exists(self.path)):
            self._build()
            if self.has_unsaved:
                self._save()

    def _build_and_rest(self) -> None:
        start = time.monotonic()
        try:
            self._build()
            self.problem = ""
        except WhichroomError as error:
            self.problem = str(error)
        end = time.monotonic()
        self._next_build = end + max(SHORTEST_REST, REST_PER_WORK * (end - start))

    def _build(self) -> None:
        is_news = bool(self._tracks or self._grids)
        while self._tracks:
            self._survey.add(self._tracks.popleft())
        if self._grids:
            self._mapper.use_grid(self._grids.pop())
        if self._reload() or is_news:
            self.has_unsaved |= is_news
            self.current = self._mapper.build([self._survey], draft=self.current)

    def _save(self) -> None:
        if not self.path:
            raise UsageError("there is no file to save to; start the node with `map` set to one")
        self._build()
        if self.current is None:
            raise UsageError("there is no map yet")
        self.current.save(self.path)
        self._survey = Survey(resets="keep")
        self.has_unsaved = False
        self._reload()

    def _reload(self) -> bool:
        """Whether the file has changed, as when a room was renamed."""
        if not (self.path and os.path.exists(self.path)):
            return False
        file_time = os.stat(self.path).st_mtime_ns
        if file_time == self._file_time:
            return False
        stored = RoomMap.load(self.path)
        if stored.up != "z":
            raise UsageError(f"ROS has z up, and {self.path} has {stored.up} up")
        if stored.frame.endswith("odom"):
            raise UsageError(f"{self.path} is in {stored.frame}, which has moved since; map it on a grid")
        self._file_time = file_time
        # A file of poses names no frame.
        stored.frame = stored.frame or self._frame or "map"
        self._mapper.old = stored
        self._frame = self._frame or stored.frame
        self.current = self.current or stored
        return True


def _floor_of(room_map: RoomMap, position: Position) -> int:
    gaps = [abs(floor.height - position.z) for floor in room_map.floors]
    return gaps.index(min(gaps))
