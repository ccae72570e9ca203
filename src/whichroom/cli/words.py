"""whichroom words"""

import click

from whichroom.cli.options import figure_option, with_recognizer
from whichroom.cli.output import say
from whichroom.plots.word_map import draw_word_map
from whichroom.recognizer import Recognizer, engine_of


@click.command("words")
@figure_option(required=False)
@with_recognizer
def command(recognizer: Recognizer, output: str | None) -> None:
    """List the objects that can be named, or with -o map them and the scenes by t-SNE."""
    if output:
        draw_word_map(recognizer, output)
    else:
        for word in engine_of(recognizer).setup.parser.words:
            say(word)
