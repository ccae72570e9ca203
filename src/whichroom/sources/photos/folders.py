"""Find the photos in folders."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from whichroom.sources.photos.decoding import open_header

PHOTO_SUFFIXES = {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".heic", ".heif", ".avif"}
PHOTO_SUFFIXES |= {".tif", ".tiff", ".gif", ".bmp", ".ppm", ".pgm"}
# Camera RAW files are TIFFs whose first picture is a thumbnail or undeveloped.
RAW_SUFFIXES = frozenset([".dng", ".nef", ".cr2", ".arw", ".orf", ".pef"])
# Bins, thumbnails and snapshots, as desktops and network drives name them.
SYSTEM_FOLDERS = {"__macosx", "@eadir", "#recycle", "@recycle", "$recycle.bin", "recycler", "#snapshot"}
SYSTEM_FOLDERS |= {"@recently-snapshot", "~snapshot", "system volume information", "lost+found"}


def natural_order(name: str) -> list[str | int]:
    """A sort key that puts frame2 before frame10."""
    parts = re.split(r"([0-9]+)", name.casefold())
    return [*(int(part) if index % 2 else part for index, part in enumerate(parts)), -1, name]


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name.lower() in SYSTEM_FOLDERS


def visible_entries(folder: str | os.PathLike[str]) -> list[str]:
    names = [name for name in os.listdir(folder) if not is_hidden(name)]
    return [os.path.join(folder, name) for name in sorted(names, key=natural_order)]


def find_photos(paths: Iterable[str | os.PathLike[str]]) -> Iterator[str]:
    """Each path that is not a folder, and the photos at any depth in each that is."""
    for path in paths:
        if os.path.isdir(path):
            yield from filter(is_photo, walk(path))
        else:
            yield os.fspath(path)


def walk(folder: str | os.PathLike[str]) -> Iterator[str]:
    """The visible files under `folder`, and any folder that cannot be listed."""
    entered: set[Path] = set()
    pending = [os.fspath(folder)]
    while pending:
        entry = pending.pop()
        if not os.path.isdir(entry):
            yield entry
        elif (real := Path(entry).resolve()) not in entered:  # Links can form loops.
            entered.add(real)
            try:
                pending += reversed(visible_entries(entry))
            except OSError:
                yield entry


def is_photo(name: str) -> bool:
    """Whether the file holds or claims to hold a photo. One that only claims to is reported when read."""
    path = Path(name)
    suffix = path.suffix.lower()
    try:
        if not path.is_file():
            return path.is_dir() or (suffix in PHOTO_SUFFIXES and not path.exists())
        if suffix in PHOTO_SUFFIXES or suffix in RAW_SUFFIXES:
            return suffix in PHOTO_SUFFIXES
        with path.open("rb") as file:
            open_header(file)
    except Exception:  # Whatever a stray file makes a decoder raise, it is not a photo.
        return suffix in PHOTO_SUFFIXES
    return True
