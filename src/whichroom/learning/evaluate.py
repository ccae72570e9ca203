"""Accuracy on a labelled folder."""

import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from whichroom.arrays import Flags
from whichroom.errors import PictureError, UsageError
from whichroom.learning.dataset import labelled_files
from whichroom.learning.metrics import calibration_error, wilson_interval
from whichroom.progress import Progress, silent
from whichroom.recognition.result import Failure, Result
from whichroom.recognizer import Recognizer, engine_of
from whichroom.taxonomy.catalogue import UNKNOWN
from whichroom.taxonomy.choices import match_scene
from whichroom.taxonomy.names import NameIndex


@dataclass(frozen=True)
class Evaluation:
    photos: int
    top1: float
    """Like `top2` and `top5`, it scores the ranking, whether or not the answer was "unknown"."""
    top2: float
    top5: float
    top1_interval: tuple[float, float]
    answered_right: float
    """Top-1 with each "unknown" for a scene's photo counted as wrong."""
    refused: float
    calibration_error: float
    recall: dict[str, float]
    confusion: dict[str, dict[str, int]]
    """True scene → first guess → photos."""
    second_confusion: dict[str, dict[str, int]]
    """True scene → second guess → photos, where the first guess was wrong."""
    failures: tuple[Failure, ...]
    columns: tuple[float, ...] = ()
    """With an ECOC model, each binary classifier's accuracy."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def evaluate(
    recognizer: Recognizer, folder: str | os.PathLike[str], *, progress: Progress = silent
) -> Evaluation:
    """Measure accuracy on labelled photos.

    Args:
        recognizer: Its candidates are what the photos are ranked among.
        folder: Each subfolder is named for a candidate. One called "unknown" holds photos to refuse.
        progress: Wraps the results, as `tqdm` does.
    """
    files = labelled_files(folder)
    scene_of = match_folders(files, recognizer.scenes)
    truth = [scene_of[name] for name, paths in files.items() for _ in paths]
    results = recognizer.classify_many(path for paths in files.values() for path in paths)
    model = engine_of(recognizer).setup.model
    code = None
    if model and model.code is not None:
        code = {scene.id: row for scene, row in zip(model.scenes, model.code, strict=True)}
    return summarise(zip(truth, progress(results, total=len(truth)), strict=True), code)


def match_folders(names: Iterable[str], candidates: list[str]) -> dict[str, str]:
    index = NameIndex({id_: id_ for id_ in (*candidates, UNKNOWN)}, [("not a room", UNKNOWN)])
    matched = {}
    for name in names:
        if not (scene := index.find(name) or match_scene(name, candidates)):
            nearest = ", ".join(index.nearest(name))
            raise UsageError(
                f"the folder {name!r} is none of the candidates; the nearest are {nearest}. "
                "Rename it, or choose other candidates."
            )
        matched[name] = scene
    return matched


def summarise(
    outcomes: Iterable[tuple[str, Result | Failure]], code: dict[str, Flags] | None = None
) -> Evaluation:
    columns_right = []
    failures = []
    ranks = []
    confidences = []
    refusals = []
    answers = []
    firsts: dict[str, Counter[str]] = {}
    seconds: dict[str, Counter[str]] = {}
    for truth, result in outcomes:
        if isinstance(result, Failure):
            failures.append(result)
            continue
        if code and truth in code:
            columns_right.append((np.array(result.columns) > 0.5) == code[truth])
        guesses = [guess.scene for guess in result.top] if truth != UNKNOWN else [result.scene]
        ranks.append(guesses.index(truth) if truth in guesses else np.inf)
        confidences.append(result.top[0].probability if truth != UNKNOWN else result.confidence)
        refusals.append(result.scene == UNKNOWN)
        answers.append(result.scene == truth)
        firsts.setdefault(truth, Counter())[guesses[0]] += 1
        if guesses[0] != truth:
            seconds.setdefault(truth, Counter()).update(guesses[1:2])
    if not ranks:
        raise PictureError(f"no photo could be read; {failures[0].source}: {failures[0].error}")
    rank = np.array(ranks)
    top1, top2, top5 = (float(np.mean(rank < places)) for places in (1, 2, 5))
    return Evaluation(
        photos=len(rank),
        top1=top1,
        top2=top2,
        top5=top5,
        top1_interval=wilson_interval(top1, len(rank)),
        answered_right=float(np.mean(answers)),
        refused=float(np.mean(refusals)),
        calibration_error=calibration_error(np.array(confidences), rank == 0),
        recall={scene: counts[scene] / counts.total() for scene, counts in firsts.items()},
        confusion={scene: dict(counts) for scene, counts in firsts.items()},
        second_confusion={scene: dict(counts) for scene, counts in seconds.items()},
        failures=tuple(failures),
        columns=tuple(np.mean(columns_right, axis=0).tolist()) if columns_right else (),
    )
