"""whichroom cluster"""

import sys

import click

from whichroom.cli.options import field_of_view_option, objects_option, with_recognizer
from whichroom.cli.output import progress_bar, say
from whichroom.recognition.request import Request
from whichroom.recognizer import Recognizer, engine_of


@click.command("cluster")
@click.argument("source", metavar="FOLDER_OR_URI")
@click.option("-o", "--output", required=True, metavar="FOLDER_OR_URI", help="Where the Parquet files go.")
@with_recognizer
@click.option("--top", default=5, help="Guesses to keep.")
@objects_option
@field_of_view_option
@click.option("--address", help="A running Ray cluster, or `auto`. Default: start one on this machine.")
def command(
    recognizer: Recognizer,
    source: str,
    output: str,
    top: int,
    objects: bool,
    field_of_view: float | None,
    address: str | None,
) -> None:
    """Classify a large collection on Ray, into Parquet. A rerun skips finished photos."""
    from whichroom.cluster.job import classify_on_ray

    request = Request(top, objects, field_of_view)
    tally = classify_on_ray(engine_of(recognizer), source, output, request, address, progress_bar)
    say(f"{tally.classified} classified, {tally.failed} unreadable, {tally.skipped} already done")
    sys.exit(int(bool(tally.failed)))
