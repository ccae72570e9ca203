"""Options that several commands share."""

import sys
from collections.abc import Callable, Reversible
from functools import wraps
from typing import Any

import click

from whichroom.cli.files import FIGURE, protect
from whichroom.cli.output import note
from whichroom.encoder.devices import DEVICES
from whichroom.encoder.encoders import DEFAULT_ENCODER, ENCODERS
from whichroom.recognition.presets import DEFAULT_PRESET, PRESETS
from whichroom.recognizer import Recognizer, engine_of
from whichroom.sources.frames import Source
from whichroom.sources.opening import open_source
from whichroom.sources.photos.decoding import MAX_BYTES
from whichroom.sources.poses.trajectory import METRES_PER_UNIT

Command = Callable[..., Any]

environment_option = click.option(
    "-e", "--environment", metavar="ID", help="home, school, mall… or your own FILE.toml. Default: inferred."
)
teaching_encoder_option = click.option(
    "--encoder",
    default=DEFAULT_ENCODER.name,
    metavar="|".join(ENCODERS),
    help="`large` is slower, and better.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")

objects_option = click.option("--objects", is_flag=True, help="Add the objects and doors in view.")
field_of_view_option = click.option(
    "--fov",
    "field_of_view",
    type=float,
    metavar="DEGREES",
    help="The horizontal field of view, for door bearings.",
)

RECOGNIZER_OPTIONS = {
    "environment": environment_option,
    "scenes": click.option("--scenes", metavar="A,B,C", help="The candidates, or a file with one a line."),
    "sites": click.option(
        "--sites", metavar="FILE", help="GeoJSON sites, to pick the environment by position."
    ),
    "gps": click.option("--gps", metavar="LAT,LON[,ERROR]", help="The position. Default: the picture's own."),
    "model": click.option("--model", metavar="FILE", help="A model from `teach` or `finetune`."),
    "bundle": click.option(
        "--bundle", envvar="WHICHROOM_BUNDLE", metavar="FILE", help="A file from `bundle`."
    ),
    "encoder": click.option(
        "--encoder",
        metavar="|".join(ENCODERS),
        help=f"`large` is slower, and better. Default: the model's or bundle's, else {DEFAULT_ENCODER.name}.",
    ),
    "device": click.option("--device", type=click.Choice(list(DEVICES), case_sensitive=False), default="cpu"),
    "preset": click.option(
        "--preset",
        type=click.Choice(list(PRESETS), case_sensitive=False),
        help=f"Speed against accuracy, for photos. Default: {DEFAULT_PRESET}.",
    ),
    "rotate": click.option(
        "--rotate",
        type=int,
        metavar="DEGREES",
        help="Turn each picture clockwise by 0, 90, 180 or 270. Default: the way up is found.",
    ),
    "words": click.option("--words", default="", metavar="A,B", help="More objects to look for."),
    "rerank": click.option(
        "--rerank/--no-rerank", default=None, help="Re-rank the top five by the objects in view."
    ),
    "word_vectors": click.option(
        "--word-vectors", metavar="FILE", help="Re-rank with these word2vec vectors."
    ),
}


def figure_option(required: bool) -> Callable[[Command], Command]:
    return click.option(
        "-o",
        "--output",
        required=required,
        metavar="FILE.png",
        type=FIGURE,
        help="The picture to write.",
    )


def picture_argument(path: str) -> str | bytes:
    return sys.stdin.buffer.read(MAX_BYTES + 1) if path == "-" else path


def with_recognizer(command: Command) -> Command:
    """Add the options that pick the candidates, and pass the command a `recognizer` in their place."""

    @wraps(command)
    def wrapper(**options: Any) -> Any:
        recognizer = open_recognizer({name: options.pop(name) for name in RECOGNIZER_OPTIONS})
        return command(recognizer=recognizer, **options)

    return recognizer_options(wrapper)


def open_recognizer(choices: dict[str, Any]) -> Recognizer:
    recognizer = Recognizer(**choices)
    engine = engine_of(recognizer)
    protect(engine.setup.files)
    if choices["gps"] and not engine.at_known_site:
        note(f"No site in {choices['sites']} is near {choices['gps']}; the position is not used.")
    return recognizer


def recognizer_options(command: Command) -> Command:
    return _decorated(command, RECOGNIZER_OPTIONS.values())


POSES_HELP = "The camera's trajectory, or a bag's topic or TF frame that gives it."
SOURCE_OPTIONS = {
    "fps": click.option("--fps", type=float, help="A frame folder's rate. Default: 1."),
    "topic": click.option("--topic", help="A bag's camera, if it has several."),
    "pose_offset": click.option(
        "--pose-offset", type=float, metavar="SECONDS", help="How far into the recording the first pose is."
    ),
    "pose_rate": click.option(
        "--pose-rate", type=float, metavar="HZ", help="Ignore the poses' stamps: they are evenly spaced."
    ),
    "pose_unit": click.option(
        "--pose-unit", type=click.Choice(list(METRES_PER_UNIT)), help="Default: found from the speed."
    ),
}


def with_source(command: Command) -> Command:
    """Add the options that name a moving source, and pass the command the open `source` in their place."""

    @click.argument("source")
    @click.option("--poses", metavar="FILE", help=POSES_HELP)
    @source_options
    @wraps(command)
    def wrapper(source: str, poses: str | None, **options: Any) -> Any:
        choices = {name: options.pop(name) for name in SOURCE_OPTIONS}
        return command(source=protected_source(source, poses, choices), **options)

    return wrapper


def source_options(command: Command) -> Command:
    return _decorated(command, SOURCE_OPTIONS.values())


def protected_source(name: str, poses: str | None, choices: dict[str, Any]) -> Source:
    """Opened, and refused if an output would replace any of its files."""
    source = open_source(name, poses=poses, **choices)
    protect(source.files)
    return source


def _decorated(command: Command, options: Reversible[Callable[[Command], Command]]) -> Command:
    for option in reversed(options):
        command = option(command)
    return command
