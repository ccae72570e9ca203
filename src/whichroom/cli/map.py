"""whichroom map"""

from typing import Any

import click

from whichroom.cli.files import Output, overwrite_option, protect
from whichroom.cli.options import (
    POSES_HELP,
    RECOGNIZER_OPTIONS,
    SOURCE_OPTIONS,
    json_option,
    open_recognizer,
    protected_source,
    recognizer_options,
    source_options,
)
from whichroom.cli.output import progress_bar
from whichroom.cli.where import say_room
from whichroom.errors import UsageError, WhichroomError
from whichroom.mapping.floor import Axis
from whichroom.mapping.path import RESETS, Resets
from whichroom.mapping.room_map import MAP_SUFFIXES, POSES_SUFFIXES, RoomMap
from whichroom.mapping.survey import Survey
from whichroom.plots import draw_map
from whichroom.sources.frames import Source
from whichroom.sources.grids.opening import open_grid
from whichroom.storage import FIGURE_SUFFIXES
from whichroom.tracking.tracker import Tracker


@click.command("map")
@click.argument("names", nargs=-1, metavar="[SOURCE]...")
@click.option(
    "--grid", metavar="FILE", help="A map_server YAML file, or a bag. Default: the source's own /map."
)
@click.option("--update", metavar="OLD.geojson", help="Add to this map. Its ids and names stay.")
@click.option("--poses", metavar="FILE", multiple=True, help=f"{POSES_HELP} One for each source.")
@click.option(
    "-o",
    "--output",
    "outputs",
    type=Output(*MAP_SUFFIXES, *POSES_SUFFIXES, *FIGURE_SUFFIXES),
    multiple=True,
    help="The map as FILE.geojson, its goals as FILE.yaml, or a floor plan. Repeatable.",
)
@overwrite_option
@recognizer_options
@source_options
@click.option("--fov", type=float, metavar="DEGREES", help="Horizontal. Default: from CameraInfo, else 60.")
@click.option(
    "--up", type=click.Choice(["x", "y", "z"]), help="The poses' vertical axis. Default: the flattest."
)
@click.option("--partial", is_flag=True, help="Map even if some rooms have no position, or lie off the grid.")
@click.option(
    "--resets",
    type=click.Choice(RESETS),
    default="refuse",
    help="If the position leaps back to its start: join the two parts, or keep the leap.",
)
@json_option
def command(
    names: tuple[str, ...],
    grid: str | None,
    update: str | None,
    poses: tuple[str, ...],
    outputs: tuple[str, ...],
    overwrite: bool,
    fov: float | None,
    up: Axis | None,
    partial: bool,
    resets: Resets,
    as_json: bool,
    **options: Any,
) -> None:
    """Map a building's rooms, from recordings with poses, an occupancy grid, or both."""
    # SciPy is slow to import, and `whichroom --help` loads every command.
    from whichroom.mapping.mapper import Mapper

    if not (names or grid or update):
        raise UsageError("give a recording, --grid or --update")
    protect([])
    sources = _open_sources(names, poses, {name: options[name] for name in SOURCE_OPTIONS})
    old = RoomMap.load(update) if update else None
    choices = {name: options[name] for name in RECOGNIZER_OPTIONS}
    recognizer = None
    if sources:
        encoder = old.choose_encoder(choices["encoder"]) if old else choices["encoder"]
        recognizer = open_recognizer({**choices, "encoder": encoder})
    surveys = [Survey(resets, fov) for _ in sources]

    mapper = Mapper(old, up, partial=partial)
    own_grids = [source.read_grid for source in sources if source.read_grid]
    if grid:
        walls, files = open_grid(grid)
        protect(files)
        mapper.use_grid(walls)
    elif own_grids:
        mapper.use_grid(own_grids[-1](), optional=True)
    for source, survey in zip(sources, surveys, strict=True):
        for _, track in progress_bar(Tracker(recognizer, objects=True).follow(source)):
            survey.add(track)
    room_map = mapper.build(surveys)

    if not room_map.rooms:
        raise WhichroomError("no room was found, so there is nothing to map")
    _write(room_map, outputs, overwrite)
    for room in room_map.rooms:
        say_room(room, room_map.frame, as_json)


def _open_sources(names: tuple[str, ...], poses: tuple[str, ...], choices: dict[str, Any]) -> list[Source]:
    if poses and len(poses) != len(names):
        raise UsageError(f"give --poses once for each source, in order: not {len(poses)} for {len(names)}")
    sources = []
    for name, own_poses in zip(names, poses or [None] * len(names), strict=True):
        source = protected_source(name, own_poses, choices)
        if source.why_no_positions:
            raise UsageError(source.why_no_positions)
        sources.append(source)
    return sources


def _write(room_map: RoomMap, outputs: tuple[str, ...], overwrite: bool) -> None:
    """The map's own file may be refused, and the others should then stay as they are too."""
    for suffixes in (MAP_SUFFIXES, POSES_SUFFIXES):
        for output in outputs:
            if output.lower().endswith(suffixes):
                room_map.save(output, overwrite=overwrite)
    for output in outputs:
        if output.lower().endswith(FIGURE_SUFFIXES):
            draw_map(room_map, output)
