"""Results go to standard output; progress and messages to standard error."""

import csv
import io
import json
import logging
import sys
from collections.abc import Iterable
from typing import Any, TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def printable(text: str) -> str:
    """Escape what a terminal would obey rather than show."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def _write(line: str) -> None:
    if sys.stdout.isatty():
        tqdm.write(line)
    else:
        print(line)


def say(line: str = "") -> None:
    _write(printable(line))


def note(line: str) -> None:
    tqdm.write(printable(line), file=sys.stderr)


class Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


def say_json(record: dict[str, Any]) -> None:
    _write(json.dumps(record))


def say_csv(cells: Iterable[object]) -> None:
    line = io.StringIO()
    # A spreadsheet runs text that starts like a formula.
    starts = ("=", "+", "-", "@", "\t", "\r")
    csv.writer(line).writerow(
        f"'{cell}" if isinstance(cell, str) and cell.startswith(starts) else cell for cell in cells
    )
    _write(line.getvalue().removesuffix("\r\n"))


def progress_bar(items: Iterable[Item], /, *, total: int | None = None) -> "tqdm[Item]":
    """Appears only in a long run, and writes seldom to a log."""
    return tqdm(
        items, total=total, unit="", delay=2, leave=False, mininterval=0.2 if sys.stderr.isatty() else 5
    )
