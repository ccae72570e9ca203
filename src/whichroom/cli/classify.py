"""whichroom classify"""

import itertools
import sys
import threading
from dataclasses import replace

import click

from whichroom.cli.options import (
    field_of_view_option,
    json_option,
    objects_option,
    picture_argument,
    with_recognizer,
)
from whichroom.cli.output import progress_bar, say, say_csv, say_json
from whichroom.errors import UsageError
from whichroom.recognition.result import Failure, Result
from whichroom.recognizer import Recognizer
from whichroom.sources.folders import find_photos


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
def command(
    recognizer: Recognizer,
    paths: tuple[str, ...],
    top: int | None,
    as_json: bool,
    as_csv: bool,
    objects: bool,
    field_of_view: float | None,
) -> None:
    """Name the room in photos, in folders of photos, or in one photo on standard input (-)."""
    if as_json and as_csv:
        raise UsageError("choose one of --json and --csv")
    top = top or (5 if as_json else 1)
    stream = recognizer.classify_many(
        map(picture_argument, paths), top=top, objects=objects, field_of_view=field_of_view
    )
    results = (replace(result, source="-") if result.source is None else result for result in stream)
    if (first := next(results, None)) is None:
        raise UsageError(f"no photos in {', '.join(paths)}")
    listed = min(top, len(recognizer.scenes)) if top > 1 else 0
    if as_csv:
        ranked = [f"{column}_{place + 1}" for place in range(listed) for column in ("scene", "probability")]
        say_csv(
            [
                "source",
                "scene",
                "confidence",
                "environment",
                "alternative",
                "error",
                *ranked,
                *["objects", "doors"] * objects,
            ]
        )
    elif not as_json:
        say(f"{'scene':<20} {'confidence':>10}  {'environment':<11}  source")
    bar = progress_bar(itertools.chain([first], results))
    # Counting a large tree takes a while, so results do not wait for it.
    threading.Thread(
        target=lambda: setattr(bar, "total", sum(1 for _ in find_photos(paths))), daemon=True
    ).start()
    failed = False
    for result in bar:
        failed |= isinstance(result, Failure)
        if as_json:
            say_json(result.to_dict())
        elif as_csv:
            say_csv(_cells(result, listed, objects))
        else:
            say(_row(result, listed))
    sys.exit(int(failed))


def _cells(result: Result | Failure, listed: int, objects: bool) -> list[object]:
    if isinstance(result, Failure):
        return [result.source, "", "", "", "", result.error, *[""] * 2 * (listed + objects)]
    cells: list[object] = [
        result.source,
        result.scene,
        round(result.confidence, 4),
        result.environment,
        result.alternative,
        "",
    ]
    cells += [cell for scene, probability in result.top[:listed] for cell in (scene, round(probability, 4))]
    if objects:
        cells += ["; ".join(each.name for each in result.objects or ()), len(result.doors or ())]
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
