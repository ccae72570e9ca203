"""ROS 1's .bag. rosbags refuses one that has no index, so `scan` reads those."""

import bz2
import io
import struct
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import IO

import lz4.frame
from rosbags.rosbag1 import Reader

from whichroom.sources.bags.records import MAX_RECORD, Record, Topic

# The kinds of record, as the format numbers them.
MESSAGE = b"\2"
BAG_HEADER = b"\3"
CHUNK = b"\5"
CONNECTION = b"\7"


def indexed_topics(path: Path) -> list[Topic]:
    with Reader(path) as reader:
        return [Topic.of(each.topic, each.msgtype, "ros1") for each in reader.connections if each.msgcount]


def indexed_records(path: Path, names: Collection[str]) -> Iterator[Record]:
    with Reader(path) as reader:
        wanted = [each for each in reader.connections if each.topic in names]
        for connection, nanoseconds, data in reader.messages(wanted):
            yield Record(Topic.of(connection.topic, connection.msgtype, "ros1"), nanoseconds / 1e9, data)


def scan(path: Path) -> Iterator[Record]:
    topics: dict[bytes, Topic] = {}
    is_whole = True
    with path.open("rb") as file:
        file.readline(100)
        for header, data in _entries(file):
            if header[b"op"] == BAG_HEADER:
                is_whole = any(header[b"index_pos"])
            elif header[b"op"] != CHUNK:
                yield from _records(header, data, topics)
            else:
                try:
                    for inner_header, inner_data in _entries(_decompressed(header[b"compression"], data)):
                        yield from _records(inner_header, inner_data, topics)
                except Exception:  # A damaged chunk costs only itself.
                    is_whole = False
    if not is_whole:
        raise EOFError


def _entries(file: IO[bytes]) -> Iterator[tuple[dict[bytes, bytes], bytes]]:
    while header := _fields(_block(file)):
        if header[b"op"] == CHUNK and header[b"compression"] == b"none":
            file.read(4)  # The chunk's records follow in line, however many of them were written.
        else:
            yield header, _block(file)
    if file.read(1):
        raise EOFError


def _records(header: dict[bytes, bytes], data: bytes, topics: dict[bytes, Topic]) -> Iterator[Record]:
    if header[b"op"] == CONNECTION:
        topics[header[b"conn"]] = Topic.of(header[b"topic"].decode(), _fields(data)[b"type"].decode(), "ros1")
    elif header[b"op"] == MESSAGE and header[b"conn"] in topics:
        seconds, nanoseconds = struct.unpack("<II", header[b"time"])
        # As `indexed_records` works it out, so that the two agree to the last digit.
        yield Record(topics[header[b"conn"]], (seconds * 10**9 + nanoseconds) / 1e9, data)


def _decompressed(compression: bytes, data: bytes) -> IO[bytes]:
    decompressor = bz2.BZ2Decompressor() if compression == b"bz2" else lz4.frame.LZ4FrameDecompressor()
    return io.BytesIO(decompressor.decompress(data, MAX_RECORD))


def _block(file: IO[bytes]) -> bytes:
    size = int.from_bytes(file.read(4), "little")
    if size > MAX_RECORD or len(data := file.read(size)) < size:
        raise EOFError
    return data


def _fields(header: bytes) -> dict[bytes, bytes]:
    file = io.BytesIO(header)
    fields = {}
    while field := _block(file):
        key, _, value = field.partition(b"=")
        fields[key] = value
    return fields
