"""MCAP, which may hold ROS 1, ROS 2 or protobuf messages."""

from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from mcap.reader import SeekingReader
from mcap.records import Channel, Chunk, McapRecord, Message, Schema
from mcap.stream_reader import StreamReader, breakup_chunk

from whichroom.sources.bags.records import MAX_RECORD, Record, Topic


def indexed_topics(path: Path) -> list[Topic]:
    with path.open("rb") as file:
        summary = SeekingReader(file, record_size_limit=MAX_RECORD).get_summary()
    # With no index of chunks, the library would read the whole file into memory.
    if not (summary and summary.chunk_indexes and summary.channels and summary.statistics):
        raise LookupError("no index")
    if any(chunk.uncompressed_size > MAX_RECORD for chunk in summary.chunk_indexes):
        raise LookupError("a chunk is too large")
    counts = summary.statistics.channel_message_counts
    channels = [channel for channel in summary.channels.values() if not counts or counts.get(channel.id)]
    return [_topic(channel, summary.schemas.get(channel.schema_id)) for channel in channels]


def indexed_records(path: Path, names: Collection[str]) -> Iterator[Record]:
    with path.open("rb") as file:
        for schema, channel, message in SeekingReader(file, record_size_limit=MAX_RECORD).iter_messages(
            names
        ):
            yield Record(_topic(channel, schema), message.log_time / 1e9, message.data)


def scan(path: Path) -> Iterator[Record]:
    schemas: dict[int, Schema] = {}
    topics: dict[int, Topic] = {}
    with path.open("rb") as file:
        for record in _unchunked(StreamReader(file, emit_chunks=True, record_size_limit=MAX_RECORD).records):
            if isinstance(record, Schema):
                schemas[record.id] = record
            elif isinstance(record, Channel):
                topics[record.id] = _topic(record, schemas.get(record.schema_id))
            elif isinstance(record, Message) and record.channel_id in topics:
                yield Record(topics[record.channel_id], record.log_time / 1e9, record.data)


def _unchunked(records: Iterable[McapRecord]) -> Iterator[McapRecord]:
    is_whole = True
    for record in records:
        if not isinstance(record, Chunk):
            yield record
        elif record.uncompressed_size > MAX_RECORD:
            is_whole = False
        else:
            try:
                yield from breakup_chunk(record)
            except Exception:  # A damaged chunk costs only itself.
                is_whole = False
    if not is_whole:
        raise EOFError


def _topic(channel: Channel, schema: Schema | None) -> Topic:
    return Topic.of(channel.topic, schema.name if schema else "", channel.message_encoding, schema)
