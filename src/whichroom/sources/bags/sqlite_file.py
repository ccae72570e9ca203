"""ROS 2's .db3."""

import sqlite3
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from whichroom.sources.bags.records import Record, Topic

# CROSS JOIN makes SQLite go through the messages once, in their own order.
MESSAGES = (
    "SELECT name, type, serialization_format, timestamp / 1e9, data "
    "FROM messages CROSS JOIN topics ON topics.id = topic_id"
)


def indexed_topics(path: Path) -> list[Topic]:
    query = "SELECT name, type, serialization_format FROM topics WHERE id IN (SELECT topic_id FROM messages)"
    return [Topic.of(*map(str, row)) for row in _rows(path, query)]


def indexed_records(path: Path, names: Collection[str]) -> Iterator[Record]:
    query = f"{MESSAGES} WHERE name IN ({', '.join('?' * len(names))}) ORDER BY timestamp"
    return map(_record, _rows(path, query, list(names)))


def scan(path: Path) -> Iterator[Record]:
    return map(_record, _rows(path, MESSAGES, tolerant=True))


def _record(row: Sequence[Any]) -> Record:
    *topic, time, data = row
    return Record(Topic.of(*map(str, topic)), float(time), data if isinstance(data, bytes) else b"")


def _rows(path: Path, query: str, values: Sequence[str] = (), tolerant: bool = False) -> Iterator[Any]:
    # Left alone, SQLite wants to write beside a file that was recorded with a log, even to read it.
    has_log = path.with_name(f"{path.name}-wal").exists()
    address = f"{path.resolve().as_uri()}?{'mode=ro' if has_log else 'immutable=1'}"
    with closing(sqlite3.connect(address, uri=True, check_same_thread=False)) as database:
        if tolerant:
            # This also makes SQLite accept a file that is shorter than its header says.
            database.execute("PRAGMA writable_schema = ON")
        yield from database.execute(query, values)
