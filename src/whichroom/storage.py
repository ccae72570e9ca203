"""Write a user's file whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from whichroom.errors import UsageError, WhichroomError


def check_writable(path: str | os.PathLike[str]) -> None:
    """Refuse before a long job rather than after it."""
    target = Path(path)
    if target.is_dir():
        raise UsageError(f"cannot write {target}: it is a folder")
    if not os.access(target.parent, os.W_OK):
        raise UsageError(f"cannot write {target}: the folder {target.parent} is missing or read-only")


def check_distinct(output: str | os.PathLike[str], source: str | os.PathLike[str]) -> None:
    if os.path.exists(output) and os.path.exists(source) and os.path.samefile(output, source):
        raise UsageError(f"writing {output} would replace the input")


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A temporary path, with the same suffix, that becomes `path` if the block succeeds."""
    target = Path(path).resolve()
    partial = target.with_name(f".{secrets.token_hex(4)}.partial{target.suffix}")
    try:
        yield partial
        with partial.open("r+b") as file:
            os.fsync(file.fileno())
        partial.replace(target)
    except OSError as error:
        raise WhichroomError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        partial.unlink(missing_ok=True)
