"""Options that several commands share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from whichroom.cli.output import note
from whichroom.recognizer import Recognizer

Command = Callable[..., Any]

environment_option = click.option(
    "-e", "--environment", metavar="ID", help="home, school, mall… or your own FILE.toml. Default: inferred."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")

RECOGNIZER_OPTIONS = {
    "environment": environment_option,
    "scenes": click.option("--scenes", metavar="A,B,C", help="The candidates, or a file with one a line."),
    "sites": click.option(
        "--sites", metavar="FILE", help="GeoJSON sites, to pick the environment by position."
    ),
    "gps": click.option("--gps", metavar="LAT,LON[,ERROR]", help="The position. Default: the picture's own."),
}


def with_recognizer(command: Command) -> Command:
    """Add the options that pick the candidates, and pass the command a `recognizer` in their place."""

    @wraps(command)
    def wrapper(**options: Any) -> Any:
        choices = {name: options.pop(name) for name in RECOGNIZER_OPTIONS}
        recognizer = Recognizer(**choices)
        if choices["gps"] and not recognizer.at_known_site:
            note(f"No site in {choices['sites']} is near {choices['gps']}; the position is not used.")
        return command(recognizer=recognizer, **options)

    decorated: Command = wrapper
    for option in reversed(RECOGNIZER_OPTIONS.values()):
        decorated = option(decorated)
    return decorated
