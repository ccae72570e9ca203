"""The topics and records of all of a bag's files together."""

import heapq
import itertools
from collections import deque
from collections.abc import Collection, Iterator
from pathlib import Path

from whichroom.errors import SourceError, UsageError
from whichroom.sources.bags import messages
from whichroom.sources.bags.parts import Part
from whichroom.sources.bags.records import Record
from whichroom.sources.bags.topics import nearest_topics
from whichroom.sources.grids.grid import Grid


class Contents:
    def __init__(self, name: str, files: list[Path]) -> None:
        self.name = name
        self.reader = messages.MessageReader()
        self._parts = [Part(file) for file in files]
        self.topics = {name: topic for part in self._parts for name, topic in part.topics.items()}
        if not self.topics:
            raise SourceError(f"cannot read the bag {name}: it is damaged, or holds no messages")

    @property
    def is_damaged(self) -> bool:
        return any(part.is_damaged for part in self._parts)

    def records(self, names: Collection[str]) -> Iterator[Record]:
        streams = [part.records(names) for part in self._parts]
        # ROS 2 writes its files one after another. ROS 1's may be recorded side by side, in any order.
        if all(part.storage_name == "ros1" for part in self._parts):
            return iter(heapq.merge(*streams, key=lambda record: record.time))
        return itertools.chain(*streams)

    def of_kind(self, kinds: Collection[str]) -> list[str]:
        readable = [topic for topic in self.topics.values() if topic.encoding in messages.ENCODINGS]
        return sorted(topic.name for topic in readable if topic.kind in kinds)

    def grid_topic(self, camera: str = "") -> str | None:
        """Costmaps and masks are occupancy grids too, but are not called `map`."""
        maps = [name for name in self.of_kind(messages.GRIDS) if name.rpartition("/")[2] == "map"]
        return next(iter(nearest_topics(maps, camera)), None)

    def last_grid(self, camera: str = "") -> Grid:
        """SLAM's last grid is its fullest."""
        topic = self.grid_topic(camera)
        if topic is None:
            raise UsageError(f"{self.name} has no occupancy grid on a topic called /map")
        try:
            [last] = deque(self.records([topic]), maxlen=1)
            message = self.reader.read(last)
        except Exception as error:  # Damage surfaces as the errors of three encodings.
            raise SourceError(f"the last grid on {topic} in {self.name} is damaged") from error
        return Grid.of_message(message)
