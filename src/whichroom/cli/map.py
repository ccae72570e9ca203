"""whichroom map"""

import click

from whichroom.cli.files import Output, overwrite_option
from whichroom.cli.options import json_option, with_recognizer, with_source
from whichroom.cli.output import progress_bar
from whichroom.cli.where import say_room
from whichroom.errors import UsageError, WhichroomError
from whichroom.mapping.building import build_map
from whichroom.mapping.path import RESETS, Resets
from whichroom.mapping.room_map import Axis
from whichroom.plots.walks import draw_map
from whichroom.recognizer import Recognizer
from whichroom.sources.frames import Source
from whichroom.storage import FIGURE_SUFFIXES
from whichroom.tracking.tracker import Tracker

MAP_SUFFIXES = (".geojson", ".json")


@click.command("map")
@with_recognizer
@with_source
@click.option(
    "-o",
    "--output",
    "outputs",
    type=Output(*MAP_SUFFIXES, *FIGURE_SUFFIXES),
    multiple=True,
    help="A picture, or FILE.geojson. Repeatable.",
)
@overwrite_option
@click.option(
    "--up", type=click.Choice(["x", "y", "z"]), help="The poses' vertical axis. Default: the flattest."
)
@click.option("--partial", is_flag=True, help="Map what has positions, even if some rooms have none.")
@click.option(
    "--resets",
    type=click.Choice(RESETS),
    default="refuse",
    help="If the position leaps back to its start: join the two parts, or keep the leap.",
)
@json_option
def command(
    recognizer: Recognizer,
    source: Source,
    outputs: tuple[str, ...],
    overwrite: bool,
    up: Axis | None,
    partial: bool,
    resets: Resets,
    as_json: bool,
) -> None:
    """Map which room is where, from --poses or a bag's own odometry or TF."""
    if source.why_no_positions:
        raise UsageError(source.why_no_positions)
    tracks = (track for _, track in progress_bar(Tracker(recognizer).follow(source)))
    room_map = build_map(tracks, up, partial=partial, resets=resets)
    if not room_map.rooms:
        raise WhichroomError("no room was recognised for as long as a second, so there is nothing to map")
    # The map's own file may be refused, and the picture should then stay as it is too.
    for output in sorted(outputs, key=lambda name: not _is_map(name)):
        if _is_map(output):
            room_map.save(output, overwrite=overwrite)
        else:
            draw_map(room_map, output)
    for room in room_map.rooms:
        say_room(room, room_map.frame, as_json)


def _is_map(path: str) -> bool:
    return path.lower().endswith(MAP_SUFFIXES)
