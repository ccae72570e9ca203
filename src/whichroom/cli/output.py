"""Results go to standard output; progress and messages to standard error."""

import csv
import io
import json
import logging
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import IO, Any, TypeVar

from tqdm import tqdm

from whichroom.errors import WhichroomError

Item = TypeVar("Item")

# A short job needs no bar.
SECONDS_BEFORE_A_BAR = 2.0


class OutputError(WhichroomError):
    """Standard output failed. Whatever is printed from now on is discarded."""

    @property
    def reader_left(self) -> bool:
        """As `head` does, which is no cause for a message."""
        return isinstance(self.__cause__, BrokenPipeError)


def prepare_streams() -> None:
    # A closed stream's number would go to the next file opened, and what is printed would go into it.
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)


def discard(stream: IO[str]) -> None:
    """Point a failed stream at nothing, so that flushing it at exit does not fail again."""
    with suppress(OSError), open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


def printable(text: str) -> str:
    """Escape what a terminal would obey rather than show."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def write_line(line: str) -> None:
    try:
        if sys.stdout.isatty():
            tqdm.write(line)
        else:
            print(line)
    except OSError as error:
        discard(sys.stdout)
        raise OutputError(f"cannot write to standard output: {error.strerror}") from error


def say(line: str = "") -> None:
    write_line(printable(line))


def note(line: str) -> None:
    try:
        tqdm.write(printable(line), file=sys.stderr)
        sys.stderr.flush()
    except OSError:
        discard(sys.stderr)


class Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


def say_json(record: dict[str, Any]) -> None:
    write_line(json.dumps(record))


def csv_line(cells: Iterable[object]) -> str:
    line = io.StringIO()
    # A spreadsheet runs text that starts like a formula.
    starts = ("=", "+", "-", "@", "\t", "\r")
    csv.writer(line).writerow(
        f"'{cell}" if isinstance(cell, str) and cell.startswith(starts) else cell for cell in cells
    )
    return line.getvalue().removesuffix("\r\n")


def progress_bar(
    items: Iterable[Item], /, *, total: int | Callable[[], int | None] | None = None
) -> Iterator[Item]:
    """Appears only in a long run, and writes seldom to a log. `total` may give a count not yet known."""
    # With tqdm's own delay, a message would draw the bar early, and closing it would not clear it.
    due = time.monotonic() + SECONDS_BEFORE_A_BAR
    interval = 0.2 if sys.stderr.isatty() else 5
    bar = None
    try:
        for done, item in enumerate(items, 1):
            yield item
            if time.monotonic() < due:
                continue
            expected = total() if callable(total) else total
            try:
                if bar is None:
                    bar = tqdm(total=expected, initial=done - 1, unit="", leave=False, mininterval=interval)
                bar.total = expected
                bar.update()
            except OSError:
                discard(sys.stderr)
    finally:
        if bar is not None:
            bar.close()
