"""Read a bag that has no index, front to back, as far as it goes. rosbags refuses such files."""

import bz2
import io
import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import IO, NamedTuple

import lz4.frame
from mcap import records
from mcap.stream_reader import StreamReader

from whichroom.sources.folders import natural_order

MAX_RECORD = 500_000_000


class Record(NamedTuple):
    topic: str
    kind: str
    time: float
    data: bytes


def salvage(path: Path) -> Iterator[Record]:
    readers = {".bag": _ros1, ".active": _ros1, ".mcap": _mcap, ".db3": _sqlite}
    for file in (
        sorted(path.iterdir(), key=lambda each: natural_order(each.name)) if path.is_dir() else [path]
    ):
        if read := readers.get(file.suffix):
            with suppress(Exception):  # Whatever the cut raises is the end of the data.
                yield from read(file)


def _mcap(path: Path) -> Iterator[Record]:
    kinds, channels = {}, {}
    with path.open("rb") as file:
        for record in StreamReader(file, record_size_limit=MAX_RECORD).records:
            if isinstance(record, records.Schema):
                kinds[record.id] = record.name
            elif isinstance(record, records.Channel):
                channels[record.id] = record.topic, kinds.get(record.schema_id, "")
            elif isinstance(record, records.Message):
                yield Record(*channels[record.channel_id], record.log_time / 1e9, record.data)


def _sqlite(path: Path) -> Iterator[Record]:
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
        # This also makes SQLite accept a file that is shorter than its header says.
        database.execute("PRAGMA writable_schema = ON")
        query = (
            "SELECT name, type, timestamp / 1e9, data FROM messages CROSS JOIN topics ON topics.id = topic_id"
        )
        yield from map(Record._make, database.execute(query))


def _ros1(path: Path) -> Iterator[Record]:
    with path.open("rb") as file:
        if file.read(13) == b"#ROSBAG V2.0\n":
            yield from _ros1_records(file, {})


def _ros1_records(file: IO[bytes], connections: dict[bytes, tuple[str, str]]) -> Iterator[Record]:
    while header := _fields(_block(file)):
        if header[b"op"] == b"\5" and header[b"compression"] == b"none":
            file.read(4)  # The chunk's records follow in line, however many of them were written.
            continue
        data = _block(file)
        if header[b"op"] == b"\5":
            decompressor = (
                bz2.BZ2Decompressor()
                if header[b"compression"] == b"bz2"
                else lz4.frame.LZ4FrameDecompressor()
            )
            yield from _ros1_records(io.BytesIO(decompressor.decompress(data, MAX_RECORD)), connections)
        elif header[b"op"] == b"\7":
            connections[header[b"conn"]] = (
                header[b"topic"].decode(),
                _fields(data)[b"type"].decode().replace("/", "/msg/"),
            )
        elif header[b"op"] == b"\2":
            seconds, nanoseconds = struct.unpack("<II", header[b"time"])
            yield Record(*connections[header[b"conn"]], seconds + nanoseconds / 1e9, data)


def _block(file: IO[bytes]) -> bytes:
    size = int.from_bytes(file.read(4), "little")
    if size > MAX_RECORD or len(data := file.read(size)) < size:
        raise EOFError
    return data


def _fields(header: bytes) -> dict[bytes, bytes]:
    file = io.BytesIO(header)
    return {
        key: value for key, _, value in (field.partition(b"=") for field in iter(lambda: _block(file), b""))
    }
