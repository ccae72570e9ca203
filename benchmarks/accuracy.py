"""Accuracy, calibration and refusals with no training."""

import numpy as np

from benchmarks.common import evaluated, percent, remembering, table
from tools.data import PHOTO_SETS, encoded, photos, scene_list
from tools.fit.scenes import fit_space, training_photos
from whichroom import Recognizer
from whichroom.encoder.encoders import BASE
from whichroom.recognition.scenes.candidates import Candidates
from whichroom.recognition.scenes.scorer import TextScorer
from whichroom.recognition.scenes.space import embed_scenes
from whichroom.taxonomy.choices import choose_scenes

SHOPS = ("bakery", "bookstore", "candy_store", "clothing_store", "supermarket")


def candidate_choices(name):
    environment = "home" if name == "rooms5" else name
    return {
        f"`-e {environment}`": {"environment": environment},
        "none": {},
        "the paper's `--scenes`": {"scenes": scene_list(name)},
    }


def photo_sets():
    for name in PHOTO_SETS:
        for label, options in candidate_choices(name).items():
            run = evaluated(f"{name}/test", **options)
            yield [
                f"{name} ({run.photos} photos of {len(run.recall)} scenes)",
                label,
                len(Recognizer(**options).scenes),
                f"**{percent(run.answered_right)}**",
                percent(run.refused),
                f"{percent(run.top1)} ({'–'.join(map(percent, run.top1_interval))})",
                percent(run.top2),
                percent(run.top5),
                f"{run.calibration_error:.3f}",
            ]


def refusals():
    shops = [path for path in photos("mall/test") if path.parent.name in SHOPS]
    for name, paths in (("not-a-room", photos("not-a-room")), ("the five shops in mall/test", shops)):
        results = remembering("home").classify_many(paths)
        yield name, percent(np.mean([result.scene == "unknown" for result in results]))


def fairness():
    """Recall of each scene with no fitting, with its photos left out of the fit, and with them in."""
    vectors, labels = training_photos(BASE)
    folds = [np.unique(labels)[start::3] for start in range(3)]
    spaces = [
        fit_space(BASE, vectors[~np.isin(labels, fold)], labels[~np.isin(labels, fold)]) for fold in folds
    ]
    for name in PHOTO_SETS:
        candidates = Candidates.listed(choose_scenes(scene_list(name)))
        paths, encodings = encoded(BASE, f"{name}/test")
        truth = np.array([path.parent.name for path in paths])
        ids = np.array(candidates.ids)
        plain = ids[(encodings @ embed_scenes(BASE, candidates.scenes)[:, 0].T).argmax(axis=1)] == truth
        left_out, included = [], []
        for fold, space in zip(folds, spaces, strict=True):
            right = ids[TextScorer(candidates, space)(encodings).candidates.argmax(axis=1)] == truth
            for scene in np.unique(truth):
                (left_out if scene in fold else included).append(right[truth == scene].mean())
        yield name, *(percent(np.mean(each)) for each in (plain, left_out, included))


def report():
    header = ["set", "options", "candidates", "answered right", "`unknown`", "top-1 (95% interval)"]
    yield table([*header, "top-2", "top-5", "ECE"], photo_sets())
    yield table(["`unknown` with `-e home`", "%"], refusals())
    yield table(
        ["top-1", "five plain templates", "scene left out of the fit", "scene in the fit"], fairness()
    )
