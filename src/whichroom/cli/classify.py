"""whichroom classify"""

import itertools
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import click

from whichroom.cli.files import Output, protect
from whichroom.cli.options import (
    field_of_view_option,
    json_option,
    objects_option,
    picture_argument,
    with_recognizer,
)
from whichroom.cli.output import csv_line, progress_bar, say, say_json, write_line
from whichroom.errors import UsageError
from whichroom.recognition.result import Failure, Result
from whichroom.recognizer import Recognizer, engine_of
from whichroom.sources.photos.folders import find_photos
from whichroom.storage import replacing


@click.command("classify")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@with_recognizer
@click.option(
    "--top", type=click.IntRange(min=1), metavar="N", help="Guesses to list. Default: 5 in JSON, else 1."
)
@objects_option
@field_of_view_option
@json_option
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV with a header row.")
@click.option("-o", "--output", type=Output(".csv"), metavar="FILE.csv", help="Write a CSV file for Excel.")
def command(
    recognizer: Recognizer,
    paths: tuple[str, ...],
    top: int | None,
    as_json: bool,
    as_csv: bool,
    output: str | None,
    objects: bool,
    field_of_view: float | None,
) -> None:
    """Name the room in photos, in folders of photos, or in one photo on standard input (-)."""
    if as_json and (as_csv or output):
        raise UsageError("choose one of --json and CSV")
    protect(find_photos(paths))
    top = top or (5 if as_json else 1)
    stream = recognizer.classify_many(
        map(picture_argument, paths), top=top, objects=objects, field_of_view=field_of_view
    )
    results = (replace(result, source="-") if result.source is None else result for result in stream)
    first = next(results, None)
    if first is None:
        raise UsageError(f"no photos in {', '.join(paths)}")
    listed = min(top, engine_of(recognizer).setup.most_candidates) if top > 1 else 0
    columns = _columns(listed, objects)
    failed = False
    with _lines_to(output) as write:
        if as_csv or output:
            write(csv_line(columns))
        elif not as_json:
            say(f"{'scene':<20} {'confidence':>10}  {'environment':<11}  source")
        for result in progress_bar(itertools.chain([first], results), total=_counting(paths)):
            failed |= isinstance(result, Failure)
            if as_json:
                say_json(result.to_dict())
            elif as_csv or output:
                cells = _cells(result)
                write(csv_line(cells.get(column) for column in columns))
            else:
                say(_row(result, listed))
    sys.exit(int(failed))


@contextmanager
def _lines_to(output: str | None) -> Iterator[Callable[[str], object]]:
    if not output:
        yield write_line
        return
    # Excel takes a file for UTF-8 only if it starts with a byte order mark.
    with (
        replacing(output) as partial,
        partial.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file,
    ):
        yield lambda line: file.write(f"{line}\r\n")


def _counting(paths: Iterable[str]) -> Callable[[], int | None]:
    """Counting a large tree takes a while, so results do not wait for it."""
    counts: list[int] = []
    threading.Thread(target=lambda: counts.append(sum(1 for _ in find_photos(paths))), daemon=True).start()
    return lambda: counts[0] if counts else None


def _columns(listed: int, objects: bool) -> list[str]:
    columns = ["source", "scene", "confidence", "environment", "alternative", "error"]
    for place in range(1, listed + 1):
        columns += [f"scene_{place}", f"probability_{place}"]
    return [*columns, "objects", "doors"] if objects else columns


def _cells(result: Result | Failure) -> dict[str, object]:
    cells = result.to_dict()
    if isinstance(result, Failure):
        return cells
    for place, guess in enumerate(cells["top"], 1):
        cells[f"scene_{place}"] = guess["scene"]
        cells[f"probability_{place}"] = guess["probability"]
    cells["objects"] = "; ".join(each.name for each in result.objects or ())
    cells["doors"] = len(result.doors or ())
    return cells


def _row(result: Result | Failure, listed: int) -> str:
    if isinstance(result, Failure):
        return f"{'(error)':<44}  {result.source}: {result.error}"
    row = f"{result.scene:<20} {result.confidence:>10.0%}  {result.environment or '-':<11}  {result.source}"
    if listed:
        row += f"  ({', '.join(f'{scene} {probability:.0%}' for scene, probability in result.top)})"
    elif result.alternative:
        row += f"  (or {result.alternative})"
    things = [each.name for each in result.objects or ()] + [
        f"door at {door.bearing:+.0f}°" for door in result.doors or ()
    ]
    return f"{row}  [{', '.join(things)}]" if things else row
