"""whichroom map"""

import click

from whichroom.cli.options import json_option, source_options, with_recognizer
from whichroom.cli.watch import followed
from whichroom.cli.where import say_room
from whichroom.plots.figures import check_figure_path
from whichroom.plots.walks import draw_map
from whichroom.recognizer import Recognizer
from whichroom.sources.opening import open_source
from whichroom.storage import check_distinct, check_writable
from whichroom.tracking.room_map import Axis, build_map


@click.command("map")
@source_options
@click.option(
    "-o", "--output", "outputs", multiple=True, metavar="FILE", help="A picture, or FILE.geojson. Repeatable."
)
@with_recognizer
@click.option(
    "--up", type=click.Choice(["x", "y", "z"]), help="The poses' vertical axis. Default: the flattest."
)
@json_option
def command(
    recognizer: Recognizer,
    source: str,
    fps: float | None,
    topic: str | None,
    poses: str | None,
    outputs: tuple[str, ...],
    up: Axis | None,
    as_json: bool,
) -> None:
    """Map which room is where, from --poses or a bag's own odometry or TF."""
    for output in outputs:
        (check_writable if _is_geojson(output) else check_figure_path)(output)
        check_distinct(output, poses or source)
    opened = open_source(source, fps=fps, topic=topic, poses=poses, need_positions=True)
    room_map = build_map((track for _, track in followed(recognizer, opened)), up)
    for output in outputs:
        if _is_geojson(output):
            room_map.save(output)
        else:
            draw_map(room_map, output)
    for room in room_map.rooms:
        say_room(room, as_json)


def _is_geojson(path: str) -> bool:
    return path.lower().endswith((".geojson", ".json"))
