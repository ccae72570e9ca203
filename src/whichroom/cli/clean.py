"""whichroom clean"""

from dataclasses import asdict

import click

from whichroom.cli.options import json_option
from whichroom.cli.output import note, progress_bar, say, say_json
from whichroom.errors import UsageError
from whichroom.learning.clean import clean
from whichroom.plots.contact_sheet import write_contact_sheet
from whichroom.storage import check_writable


@click.command("clean")
@click.argument("folder", metavar="DIR")
@click.option("-o", "--output", "--html", metavar="FILE.html", help="Write a contact sheet to review.")
@json_option
def command(folder: str, output: str | None, as_json: bool) -> None:
    """List mislabelled, irrelevant, unusable and duplicate photos. Changes none of them."""
    if output:
        if not output.lower().endswith((".html", ".htm")):
            raise UsageError(f"the contact sheet's name must end in .html, unlike {output}")
        check_writable(output)
    cleaning = clean(folder, progress=progress_bar)
    for finding in cleaning.findings:
        if as_json:
            say_json(asdict(finding))
        else:
            say(f"{finding.kind:<12} {finding.source}: {finding.reason}")
    note(f"Flagged {len(cleaning.findings)} of {cleaning.photos} photos. `teach --clean` leaves them out.")
    if output:
        write_contact_sheet(cleaning, output)
