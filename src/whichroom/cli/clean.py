"""whichroom clean"""

from dataclasses import asdict

import click

from whichroom.cli.files import Output, protect
from whichroom.cli.options import json_option, teaching_encoder_option
from whichroom.cli.output import note, progress_bar, say, say_json
from whichroom.learning.clean import clean
from whichroom.learning.dataset import labelled_paths
from whichroom.plots.contact_sheet import write_contact_sheet


@click.command("clean")
@click.argument("folder", metavar="DIR")
@click.option(
    "-o",
    "--output",
    "--html",
    type=Output(".html", ".htm"),
    metavar="FILE.html",
    help="Write a contact sheet to review.",
)
@teaching_encoder_option
@json_option
def command(folder: str, output: str | None, encoder: str, as_json: bool) -> None:
    """List mislabelled, irrelevant, unusable and duplicate photos. Changes none of them."""
    protect(labelled_paths(folder))
    cleaning = clean(folder, encoder=encoder, progress=progress_bar)
    if output:
        write_contact_sheet(cleaning, output)
    for finding in cleaning.findings:
        if as_json:
            say_json(asdict(finding))
        else:
            say(f"{finding.kind:<12} {finding.source}: {finding.reason}")
    note(f"Flagged {len(cleaning.findings)} of {cleaning.photos} photos. `teach --clean` leaves them out.")
