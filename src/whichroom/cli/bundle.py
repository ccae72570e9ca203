"""whichroom bundle"""

import os

import click

from whichroom.bundling import bundle
from whichroom.cli.options import with_recognizer
from whichroom.cli.output import say
from whichroom.recognizer import Recognizer


@click.command("bundle")
@click.option("-o", "--output", required=True, metavar="FILE", help="The bundle to write.")
@with_recognizer
def command(recognizer: Recognizer, output: str) -> None:
    """Pack the encoder, the scenes and a model into one file that needs no network."""
    bundle(recognizer, output)
    say(f"Wrote {output} ({os.path.getsize(output) / 1e6:.0f} MB); pass it as --bundle.")
