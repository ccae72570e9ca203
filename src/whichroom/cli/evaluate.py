"""whichroom evaluate"""

import sys

import click

from whichroom.cli.files import FIGURE, protect
from whichroom.cli.options import json_option, with_recognizer
from whichroom.cli.output import note, progress_bar, say, say_json
from whichroom.learning.dataset import labelled_paths
from whichroom.learning.evaluate import Evaluation, evaluate
from whichroom.plots.confusion import draw_confusion
from whichroom.recognizer import Recognizer, engine_of


@click.command("evaluate")
@click.argument("folder", metavar="DIR")
@with_recognizer
@click.option("-o", "--confusion", metavar="FILE.png", type=FIGURE, help="Draw the confusion matrix.")
@click.option("--details", is_flag=True, help="Add the second guesses, and an ECOC model's columns.")
@json_option
def command(recognizer: Recognizer, folder: str, confusion: str | None, details: bool, as_json: bool) -> None:
    """Measure accuracy on a folder with one subfolder per scene."""
    protect(labelled_paths(folder))
    evaluation = evaluate(recognizer, folder, progress=progress_bar)
    if confusion:
        draw_confusion(evaluation, confusion)
    for failure in evaluation.failures:
        note(f"Left out {failure.source}: {failure.error}")
    if as_json:
        say_json(evaluation.to_dict())
    else:
        _report(evaluation, len(recognizer.scenes))
        if details:
            _report_details(evaluation, recognizer)
    sys.exit(int(bool(evaluation.failures)))


def _report(evaluation: Evaluation, candidates: int) -> None:
    low, high = evaluation.top1_interval
    say(f"{evaluation.photos} photos, ranked among {candidates} scenes")
    say(f"answered right     {evaluation.answered_right:.1%}")
    say(f"unknown            {evaluation.refused:.1%}")
    say("The ranking, whether or not the answer was unknown:")
    say(f"top-1              {evaluation.top1:.1%}  (95% interval {low:.1%} to {high:.1%})")
    say(f"top-2              {evaluation.top2:.1%}")
    say(f"top-5              {evaluation.top5:.1%}")
    say(f"calibration error  {evaluation.calibration_error:.3f}")
    say()
    say(f"{'scene':<20} {'photos':>6} {'recall':>7}  taken for")
    for scene, row in evaluation.confusion.items():
        mistakes = _commonest({guess: count for guess, count in row.items() if guess != scene})
        say(f"{scene:<20} {sum(row.values()):>6} {evaluation.recall[scene]:>7.1%}  {mistakes}".rstrip())


def _report_details(evaluation: Evaluation, recognizer: Recognizer) -> None:
    say()
    say(f"{'scene':<20} {'wrong':>6}  second guess for those")
    for scene, row in evaluation.second_confusion.items():
        say(f"{scene:<20} {sum(row.values()):>6}  {_commonest(row)}")
    model = engine_of(recognizer).setup.model
    if evaluation.columns and model and model.code is not None:
        say()
        say(f"column  accuracy  code for {', '.join(scene.id for scene in model.scenes)}")
        for number, (accuracy, bits) in enumerate(zip(evaluation.columns, model.code.T, strict=True), 1):
            say(f"{number:>6}  {accuracy:>8.1%}  {''.join(str(int(bit)) for bit in bits)}")


def _commonest(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} {counts[name]}" for name in sorted(counts, key=lambda name: -counts[name])[:4])
