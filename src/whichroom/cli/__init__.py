"""The `whichroom` command. Each subcommand is a module of the same name, loaded when called."""

import importlib
import io
import logging
import sys
import warnings
from typing import Any

import click
from PIL import Image

from whichroom.cli.output import Notes, printable
from whichroom.errors import UsageError, WhichroomError

COMMANDS = (
    "classify",
    "explain",
    "evaluate",
    "teach",
    "clean",
    "finetune",
    "watch",
    "map",
    "where",
    "ros",
    "serve",
    "bundle",
    "cluster",
    "scenes",
    "words",
)


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"whichroom.cli.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except WhichroomError as error:
            click.echo(f"Error: {printable(str(error))}", err=True)
            ctx.exit(2 if isinstance(error, UsageError) else 1)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="whichroom")
def main() -> None:
    """Tell which indoor place a camera sees."""
    logging.getLogger("whichroom").handlers = [Notes()]
    logging.getLogger("whichroom").setLevel(logging.INFO)
    # Our own pixel limit applies.
    warnings.simplefilter("ignore", Image.DecompressionBombWarning)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
