"""whichroom teach"""

import sys
from dataclasses import asdict

import click

from whichroom.cli.files import Output, overwrite_option
from whichroom.cli.options import environment_option, json_option, teaching_encoder_option
from whichroom.cli.output import note, progress_bar, say, say_json
from whichroom.learning.teach import Lesson, teach
from whichroom.recognition.taught.model import HEADS, Head

output_option = click.option("-o", "--output", required=True, type=Output(), help="The model to write.")
head_option = click.option(
    "--head", type=click.Choice(HEADS), default="linear", help="One classifier, or one an ECOC column."
)
clean_option = click.option(
    "--clean", is_flag=True, help="Leave out the photos that `whichroom clean` flags."
)


@click.command("teach")
@click.argument("folder", metavar="DIR")
@output_option
@overwrite_option
@environment_option
@teaching_encoder_option
@head_option
@clean_option
@json_option
def command(
    folder: str,
    output: str,
    overwrite: bool,
    environment: str | None,
    encoder: str,
    head: Head,
    clean: bool,
    as_json: bool,
) -> None:
    """Learn your own rooms from one subfolder of photos or short videos for each."""
    lesson = teach(
        folder,
        output,
        environment=environment,
        encoder=encoder,
        head=head,
        clean=clean,
        overwrite=overwrite,
        progress=progress_bar,
    )
    report(lesson, output, as_json)


def report(lesson: Lesson, output: str, as_json: bool) -> None:
    for failure in lesson.failures:
        note(f"Left out {failure.source}: {failure.error}")
    if as_json:
        say_json(asdict(lesson))
    else:
        for scene, count in lesson.pictures.items():
            say(f"{scene:<24} {count:>6} pictures")
        if lesson.left_out:
            say(f"Cleaning left out {len(lesson.left_out)} pictures.")
        if lesson.after is None:
            say(
                "Accuracy was not measured: that takes two scenes, and separate photos or videos to hold out."
            )
        else:
            before = "" if lesson.before is None else f"{lesson.before:.1%} before, "
            say(f"Accuracy on {lesson.held_out} held-out pictures: {before}{lesson.after:.1%} after.")
        say(f"Wrote {output}; pass it as --model.")
    sys.exit(int(bool(lesson.failures)))
