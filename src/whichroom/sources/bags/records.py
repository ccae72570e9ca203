"""What every kind of bag file holds."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple, Protocol

# In bytes, after decompression.
MAX_RECORD = 500_000_000


class Topic(NamedTuple):
    name: str
    kind: str
    """Such as `sensor_msgs/Image`, however the file spells it."""
    encoding: str
    """`ros1`, `cdr` or `protobuf`, if it is one that can be read."""
    schema: Any = None

    @classmethod
    def of(cls, name: str, kind: str, encoding: str, schema: Any = None) -> "Topic":
        return cls(name, kind.replace("/msg/", "/"), encoding, schema)


class Record(NamedTuple):
    topic: Topic
    time: float
    """When it was recorded, in seconds."""
    data: bytes


class Storage(Protocol):
    """A file format, as a module. Damage raises whatever the format's libraries raise."""

    def indexed_topics(self, path: Path) -> list[Topic]:
        """Those that have messages."""

    def indexed_records(self, path: Path, names: Collection[str]) -> Iterator[Record]:
        """In order of time."""

    def scan(self, path: Path) -> Iterator[Record]:
        """Front to back with no index, past damage where it can. It raises at the end if it met any."""
