"""Folders and object storage."""

import os
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import pyarrow.parquet
from pyarrow import fs

from whichroom.errors import UsageError
from whichroom.sources.photos.folders import PHOTO_SUFFIXES, find_photos, is_hidden

# The ending of the files whose rows are storage errors.
RETRY = "-retry.parquet"


class Store(NamedTuple):
    files: Any
    root: str
    scheme: str
    """Such as "s3://"; empty for a local path."""

    @classmethod
    def at(cls, location: str) -> "Store":
        if "://" not in location:
            return cls(fs.LocalFileSystem(), os.path.abspath(location), "")
        try:
            files, root = fs.FileSystem.from_uri(location)
            return cls(files, root, f"{location.partition('://')[0]}://")
        except (OSError, ValueError) as error:
            raise UsageError(f"cannot open {location}: {error}") from error


def name_of(store: Store, path: bytes) -> str:
    return store.scheme + path.decode(errors="backslashreplace")


def photos_in(store: Store) -> Iterator[str]:
    if not store.scheme:
        yield from find_photos([store.root])
        return
    for entry in store.files.get_file_info(fs.FileSelector(store.root, recursive=True)):
        path = PurePosixPath(entry.path)
        hidden = any(map(is_hidden, path.relative_to(store.root).parts))
        if entry.is_file and path.suffix.lower() in PHOTO_SUFFIXES and not hidden:
            yield entry.path


def finished(output: Store, job: str) -> set[str]:
    """The photos that have their rows. Rows that only hold a storage error are removed, to be made again."""
    done: set[str] = set()
    retries = []
    for entry in output.files.get_file_info(fs.FileSelector(output.root)):
        if entry.base_name.startswith("part-") and entry.extension == "parquet":
            part = pyarrow.parquet.read_table(entry.path, columns=["source"], filesystem=output.files)
            if (part.schema.metadata or {}).get(b"whichroom") != job.encode():
                raise UsageError(
                    f"{output.root} holds results made with other options; choose another folder"
                )
            if entry.path.endswith(RETRY):
                retries.append(entry.path)
            else:
                done.update(part["source"].to_pylist())
    for path in retries:
        output.files.delete_file(path)
    return done
