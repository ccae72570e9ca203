"""A folder of files that are each whole or absent."""

import os
import shutil
import zlib
from collections.abc import Callable
from pathlib import Path

from platformdirs import user_cache_path

from whichroom.errors import EncoderError


def cache_folder() -> Path:
    root = os.environ.get("WHICHROOM_CACHE")
    return Path(root).expanduser() if root else user_cache_path("whichroom")


def cached(name: str, make: Callable[[Path], object]) -> Path:
    """The path of the intact file `name`; `make` writes it first if it is missing or damaged."""
    path = cache_folder() / name
    folder, name = path.parent, path.name
    try:
        return _find_intact(folder, name) or _make_once(folder, name, make)
    except OSError as error:
        raise EncoderError(
            f"cannot store {name} in {folder}: {error.strerror or error}. "
            "Set WHICHROOM_CACHE to a writable folder with free space."
        ) from error


def remove_stale(pattern: str, current: str) -> None:
    """Delete the files and folders that match `pattern`, unless `current` is part of their name."""
    for path in cache_folder().glob(pattern):
        if current in path.name:
            continue
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink(missing_ok=True)


def _make_once(folder: Path, name: str, make: Callable[[Path], object]) -> Path:
    from filelock import FileLock

    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / f"{name}.lock"):
        if made_meanwhile := _find_intact(folder, name):
            return made_meanwhile
        for damaged in _copies(folder, name):
            damaged.unlink()
        partial = folder / f"{name}.partial"
        try:
            make(partial)
            # The checksum is part of the name, so one rename publishes both.
            return partial.replace(folder / f"{_checksum(partial)}.{name}")
        finally:
            partial.unlink(missing_ok=True)


def _copies(folder: Path, name: str) -> list[Path]:
    return list(folder.glob(f"{'?' * 8}.{name}"))


def _find_intact(folder: Path, name: str) -> Path | None:
    for path in _copies(folder, name):
        try:
            if path.name.startswith(_checksum(path)):
                return path
        except FileNotFoundError:  # Another process is replacing it.
            continue
    return None


def _checksum(path: Path) -> str:
    checksum = 0
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            checksum = zlib.crc32(chunk, checksum)
    return f"{checksum:08x}"
