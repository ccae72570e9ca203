"""whichroom bundle"""

import os

import click

from whichroom.bundling import bundle
from whichroom.cli.files import Output, overwrite_option
from whichroom.cli.options import with_recognizer
from whichroom.cli.output import say
from whichroom.errors import UsageError
from whichroom.recognizer import Recognizer


@click.command("bundle")
@click.option("-o", "--output", required=True, type=Output(), help="The bundle to write.")
@overwrite_option
@with_recognizer
def command(recognizer: Recognizer, output: str, overwrite: bool) -> None:
    """Pack the encoder, the scenes and a model into one file that needs no network."""
    if click.get_current_context().params["gps"]:
        raise UsageError("a bundle holds no GPS fix; pass --gps where it is used")
    bundle(recognizer, output, overwrite=overwrite)
    if os.path.isfile(output):
        say(f"Wrote {output} ({os.path.getsize(output) / 1e6:.0f} MB); pass it as --bundle.")
