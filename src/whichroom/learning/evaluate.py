"""Accuracy on a labelled folder."""

import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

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


class _Marked(NamedTuple):
    """One photo's answer beside its true scene."""

    truth: str
    answer: str
    guesses: list[str]
    confidence: float
    """That the first guess is right."""

    @classmethod
    def of(cls, truth: str, result: Result) -> "_Marked":
        # `unknown` is in no ranking, so a photo to refuse is judged by its answer.
        if truth == UNKNOWN:
            return cls(truth, result.scene, [result.scene], result.confidence)
        return cls(truth, result.scene, [guess.scene for guess in result.top], result.top[0].probability)

    def is_among_first(self, places: int) -> bool:
        return self.truth in self.guesses[:places]


def summarise(
    outcomes: Iterable[tuple[str, Result | Failure]], code: dict[str, Flags] | None = None
) -> Evaluation:
    """`outcomes` pair each true scene with its result. `code` holds an ECOC model's row for each scene."""
    photos = []
    failures = []
    columns_right = []
    for truth, result in outcomes:
        if isinstance(result, Failure):
            failures.append(result)
            continue
        photos.append(_Marked.of(truth, result))
        if code and truth in code:
            columns_right.append((np.array(result.columns) > 0.5) == code[truth])
    if not photos:
        raise PictureError(f"no photo could be read; {failures[0].source}: {failures[0].error}")

    is_right = np.array([photo.is_among_first(1) for photo in photos])
    top1 = float(is_right.mean())
    confusion = _confusion(photos, place=0)
    mistaken = [photo for photo in photos if not photo.is_among_first(1)]
    return Evaluation(
        photos=len(photos),
        top1=top1,
        top2=float(np.mean([photo.is_among_first(2) for photo in photos])),
        top5=float(np.mean([photo.is_among_first(5) for photo in photos])),
        top1_interval=wilson_interval(top1, len(photos)),
        answered_right=float(np.mean([photo.answer == photo.truth for photo in photos])),
        refused=float(np.mean([photo.answer == UNKNOWN for photo in photos])),
        calibration_error=calibration_error(np.array([photo.confidence for photo in photos]), is_right),
        recall={scene: counts.get(scene, 0) / sum(counts.values()) for scene, counts in confusion.items()},
        confusion=confusion,
        second_confusion=_confusion(mistaken, place=1),
        failures=tuple(failures),
        columns=tuple(np.mean(columns_right, axis=0).tolist()) if columns_right else (),
    )


def _confusion(photos: list[_Marked], place: int) -> dict[str, dict[str, int]]:
    """True scene → the guess at that place → photos."""
    counts: dict[str, Counter[str]] = {}
    for photo in photos:
        counts.setdefault(photo.truth, Counter()).update(photo.guesses[place : place + 1])
    return {scene: dict(guesses) for scene, guesses in counts.items()}
