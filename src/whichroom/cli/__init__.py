"""The `whichroom` command. Each subcommand is a module of the same name, loaded when called."""

import importlib
import logging
import sys
import warnings
from typing import Any

import click
from PIL import Image

from whichroom.cli.output import Notes, OutputError, discard, note, prepare_streams
from whichroom.cli.stopping import unwinding_on_signals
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
    "rename",
    "ros",
    "serve",
    "bundle",
    "cluster",
    "scenes",
    "words",
)
HANDLE_OWN_SIGNALS = ("ros", "serve")


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"whichroom.cli.{cmd_name}").command
        return command

    def main(self, *arguments: Any, **options: Any) -> Any:
        """Whatever the user or the machine did wrong ends in one line."""
        prepare_streams()
        try:
            return super().main(*arguments, **options)
        except WhichroomError as error:
            if not (isinstance(error, OutputError) and error.reader_left):
                note(f"Error: {error}")
            sys.exit(2 if isinstance(error, UsageError) else 1)
        except OSError as error:
            discard(sys.stdout)
            note(f"Error: {error}")
        except MemoryError:
            note("Error: out of memory")
        sys.exit(1)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="whichroom")
@click.pass_context
def main(context: click.Context) -> None:
    """Tell which indoor place a camera sees."""
    logging.getLogger("whichroom").handlers = [Notes()]
    logging.getLogger("whichroom").setLevel(logging.INFO)
    # Our own pixel limit applies, and a photo's damaged tags are no concern of the user's.
    warnings.simplefilter("ignore", Image.DecompressionBombWarning)
    warnings.filterwarnings("ignore", category=UserWarning, module="PIL")
    if context.invoked_subcommand not in HANDLE_OWN_SIGNALS:
        context.with_resource(unwinding_on_signals())
