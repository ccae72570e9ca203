"""whichroom finetune"""

from typing import Any

import click

from whichroom.cli.files import overwrite_option
from whichroom.cli.options import json_option, teaching_encoder_option
from whichroom.cli.output import progress_bar
from whichroom.cli.teach import clean_option, head_option, output_option, report
from whichroom.learning.finetune import finetune
from whichroom.learning.recipe import ARCHITECTURES, Recipe


@click.command("finetune")
@click.argument("folder", metavar="DIR")
@output_option
@overwrite_option
@click.option("--arch", "architecture", type=click.Choice(list(ARCHITECTURES)), default=Recipe.architecture)
@head_option
@click.option("--head-epochs", default=Recipe.head_epochs, help="Stage 1: the new layers, under Adam.")
@click.option("--epochs", default=Recipe.epochs, help="Stage 2: all but the frozen layers, under SGD.")
@click.option("--frozen", default=Recipe.frozen, help="Layers that stay fixed in stage 2.")
@click.option("--size", type=int, help="Picture side in pixels. Default: the architecture's own.")
@click.option("--batch", default=Recipe.batch)
@click.option("--bfloat16", is_flag=True, help="Mixed precision, for hardware that has it.")
@click.option("-e", "--environment", metavar="ID", help="Learn only this environment's scenes.")
@click.option("--places365", is_flag=True, help="The subfolders are Places365 categories.")
@teaching_encoder_option
@clean_option
@json_option
def command(
    folder: str,
    output: str,
    overwrite: bool,
    environment: str | None,
    encoder: str,
    places365: bool,
    clean: bool,
    as_json: bool,
    **recipe: Any,
) -> None:
    """Train a CNN by the papers' recipe. Run it again to resume after an interruption."""
    lesson = finetune(
        folder,
        output,
        Recipe(**recipe),
        environment=environment,
        encoder=encoder,
        places365=places365,
        clean=clean,
        overwrite=overwrite,
        progress=progress_bar,
    )
    report(lesson, output, as_json)
