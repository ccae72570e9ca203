"""Write a user's file whole or not at all, and never over something that the job reads."""

import logging
import os
import secrets
import shutil
import stat
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeAlias

from whichroom.errors import UsageError, WhichroomError

File: TypeAlias = str | os.PathLike[str]

FIGURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".svg", ".pdf")

log = logging.getLogger(__name__)


def check_outputs(outputs: Iterable[File], inputs: Iterable[File | int] = ()) -> None:
    """Refuse before a long job rather than after it.

    An input is a path or a file descriptor. They are only gone through if an output exists already.
    """
    places: set[str] = set()
    existing: dict[tuple[int, int], File] = {}
    for output in outputs:
        _check_writable(output)
        if _is_stream(output):
            continue
        place = os.path.realpath(output)
        if place in places:
            raise UsageError(f"{output} is named for two outputs")
        places.add(place)
        if identity := _identity(output):
            existing[identity] = output
    if not existing:
        return
    for source in inputs:
        if (identity := _identity(source)) and identity in existing:
            raise UsageError(f"writing {existing[identity]} would replace the input")


def check_rooms_kept(output: File, lost: Iterable[str]) -> None:
    """Refuse to replace a model, bundle or map with one that lacks some of its rooms."""
    if names := list(dict.fromkeys(lost)):
        listed = ", ".join(names[:10]) + (" and more" if len(names) > 10 else "")
        raise UsageError(
            f"{output} holds rooms that would be lost ({listed}); choose another name, or pass --overwrite"
        )


@contextmanager
def replacing(path: File, *, precious: bool = False) -> Iterator[Path]:
    """A temporary path, with the same suffix, whose content goes to `path` if the block succeeds.

    If it fails, what was written is removed, unless it is `precious`.
    """
    try:
        with _feeding(path) if _is_stream(path) else _renaming(path, precious) as partial:
            yield partial
    except OSError as error:
        raise WhichroomError(f"cannot write {path}: {error.strerror or error}") from error


@contextmanager
def _renaming(path: File, precious: bool) -> Iterator[Path]:
    target = Path(os.path.realpath(path))
    # Visible, so that what a power cut leaves behind is found.
    partial = target.with_name(f"whichroom-partial-{secrets.token_hex(4)}{Path(path).suffix[:16]}")
    try:
        partial.touch(mode=0o600 if target.exists() else 0o666, exist_ok=False)
        yield partial
        with partial.open("r+b") as file:
            os.fsync(file.fileno())
        if target.exists():
            _copy_access(target, partial)
        partial.replace(target)
    finally:
        if precious and partial.exists() and partial.stat().st_size:
            log.warning("What was written of %s is kept as %s", path, partial)
        else:
            partial.unlink(missing_ok=True)


@contextmanager
def _feeding(path: File) -> Iterator[Path]:
    """A pipe or a device is written to, not replaced."""
    with tempfile.TemporaryDirectory() as folder:
        partial = Path(folder, f"partial{Path(path).suffix}")
        yield partial
        with partial.open("rb") as whole, open(path, "wb") as stream:
            shutil.copyfileobj(whole, stream)


def _copy_access(old: Path, new: Path) -> None:
    status = old.stat()
    # Only root may give a file away, and some file systems have no owners or modes.
    if hasattr(os, "chown"):
        with suppress(OSError):
            os.chown(new, status.st_uid if os.geteuid() == 0 else -1, status.st_gid)
    with suppress(OSError):
        new.chmod(stat.S_IMODE(status.st_mode))


def _check_writable(path: File) -> None:
    try:
        os.stat(path)
    except FileNotFoundError:
        pass
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from error
    folder = os.path.dirname(os.path.realpath(path))
    if os.path.isdir(path) or not os.path.basename(path):
        raise UsageError(f"cannot write {os.fspath(path)!r}: it is a folder")
    if os.path.exists(path) and not os.access(path, os.W_OK):
        raise UsageError(f"cannot write {path}: it is read-only")
    if not _is_stream(path) and not os.access(folder, os.W_OK):
        raise UsageError(f"cannot write {path}: the folder {folder} is missing or read-only")


def _is_stream(path: File) -> bool:
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


def _identity(file: File | int) -> tuple[int, int] | None:
    """The same through any link."""
    try:
        status = os.stat(file)
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino
