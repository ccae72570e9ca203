"""whichroom explain"""

import click

from whichroom.cli.files import protect
from whichroom.cli.options import field_of_view_option, figure_option, picture_argument, with_recognizer
from whichroom.cli.output import say
from whichroom.explanation import explain
from whichroom.plots.explanation import draw_explanation
from whichroom.recognizer import Recognizer

STANDARD_INPUT = 0


@click.command("explain")
@click.argument("photo")
@figure_option(required=False)
@with_recognizer
@field_of_view_option
def command(recognizer: Recognizer, photo: str, output: str | None, field_of_view: float | None) -> None:
    """Say why a photo got its answer, and draw the objects, doors and scores."""
    protect([STANDARD_INPUT if photo == "-" else photo])
    explanation = explain(recognizer, picture_argument(photo), field_of_view=field_of_view)
    if output:
        draw_explanation(explanation, output)
    say(explanation.reason)
