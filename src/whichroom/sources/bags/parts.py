"""The files that make up a bag, known by their first bytes."""

import importlib
import math
import os
import shutil
import tempfile
import weakref
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import cast

import zstandard

from whichroom.errors import SourceError
from whichroom.sources.bags.records import Record, Storage, Topic
from whichroom.sources.photos.folders import PHOTO_SUFFIXES, visible_entries

# first bytes → the module that reads the file
STORAGES = {b"#ROSBAG V2.0": "ros1", b"\x89MCAP": "mcap_file", b"SQLite format 3": "sqlite_file"}
ZSTD = b"\x28\xb5\x2f\xfd"
# A bag's folder may hold a few plots. With more pictures than this, it is a folder of frames.
MOST_STRAY_PICTURES = 10


def bag_files(path: Path) -> list[Path]:
    """In order; none if `path` is no bag. A recording in several files is named by their folder."""
    if path.name == "metadata.yaml":
        path = path.parent
    if not path.is_dir():
        return [path] if _storage_of(path) else []
    try:
        entries = [Path(entry) for entry in visible_entries(path)]
    except OSError as error:
        raise SourceError(f"cannot read {path}: {error.strerror}") from error
    others = [entry for entry in entries if entry.suffix.lower() not in PHOTO_SUFFIXES]
    if len(entries) - len(others) > MOST_STRAY_PICTURES and not (path / "metadata.yaml").exists():
        return []
    files = [entry for entry in others if _storage_of(entry)]
    # Playing a compressed bag leaves each file decompressed beside itself.
    names = {file.name for file in files}
    return [file for file in files if not (file.suffix == ".zstd" and file.stem in names)]


def with_metadata(files: list[Path]) -> list[Path]:
    """All that an output must not replace."""
    return [*files, files[0].with_name("metadata.yaml")]


def _storage_of(path: Path) -> str | None:
    # Reading from a pipe would take its first bytes away.
    if not os.path.isfile(path):
        return None
    with suppress(OSError, zstandard.ZstdError):
        with zstandard.open(path) if _is_compressed(path) else path.open("rb") as file:
            start = file.read(16)
        return next((name for magic, name in STORAGES.items() if start.startswith(magic)), None)
    return None


def _is_compressed(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(ZSTD)) == ZSTD


class Part:
    """One file. It is read by its index as far as that works, and front to back from there."""

    def __init__(self, path: Path) -> None:
        self.is_damaged = False
        self.storage_name = _storage_of(path)
        self._storage = cast(Storage, importlib.import_module(f"{__package__}.{self.storage_name}"))
        self._path = self._decompressed(path) if _is_compressed(path) else path
        self._has_index = True
        try:
            topics = self._storage.indexed_topics(self._path)
        except Exception:  # Damage surfaces as the errors of three formats and their compressors.
            self._has_index = False
            topics = list({record.topic.name: record.topic for record in self._scan()}.values())
        self.topics: dict[str, Topic] = {topic.name: topic for topic in topics}

    def records(self, wanted: Collection[str]) -> Iterator[Record]:
        names = self.topics.keys() & wanted
        if not names:
            return
        reached = -math.inf
        if self._has_index:
            with suppress(Exception):
                for record in self._storage.indexed_records(self._path, names):
                    reached = record.time
                    yield record
                return
        yield from (record for record in self._scan() if record.topic.name in names and record.time > reached)

    def _scan(self) -> Iterator[Record]:
        try:
            yield from self._storage.scan(self._path)
        except Exception:
            self.is_damaged = True

    def _decompressed(self, path: Path) -> Path:
        folder = tempfile.mkdtemp(prefix="whichroom-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        target = Path(folder, "part")
        room = shutil.disk_usage(folder).free // 2
        with zstandard.open(path) as packed, target.open("wb") as file:
            try:
                while chunk := packed.read(1 << 20):
                    room -= file.write(chunk)
                    if room < 0:
                        raise SourceError(
                            f"{path} would fill over half of the free space in {Path(folder).parent}"
                        )
            except zstandard.ZstdError:
                self.is_damaged = True
        return target
