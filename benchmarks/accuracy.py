"""Accuracy, calibration and refusals with no training."""

import numpy as np

from benchmarks.common import evaluated, percent, results, table
from tools.data import PHOTO_SETS, encoded, scene_list
from tools.fit_scenes import fit_space, training_photos
from whichroom import Recognizer
from whichroom.recognition.pipeline import Pipeline
from whichroom.recognition.scene_space import embed_scenes

TARGETS = {"rooms5": 92, "home": 92, "school": 83, "mall": 75}
SHOPS = ("bakery", "bookstore", "candy_store", "clothing_store", "supermarket")


def pipeline(*environment, **choices):
    return Recognizer(*environment, **choices).pipeline_at(None)


def photo_sets():
    for name in PHOTO_SETS:
        listed = evaluated(pipeline(scenes=scene_list(name)), f"{name}/test")
        whole = evaluated(pipeline("home" if name == "rooms5" else name), f"{name}/test")
        inferred = evaluated(pipeline(), f"{name}/test")
        interval = "–".join(map(percent, listed.top1_interval))
        yield [
            f"{name} ({listed.photos})",
            TARGETS[name],
            f"**{percent(listed.top1)}** ({interval})",
            *map(percent, (listed.top2, listed.top5, listed.answered_right)),
            f"{listed.calibration_error:.3f}",
            f"{percent(whole.top1)} / {whole.calibration_error:.3f}",
            f"{percent(inferred.top1)} / {inferred.calibration_error:.3f}",
        ]


def refusals():
    home = pipeline("home")
    shops = [pair for pair in results(home, "mall/test") if pair[0] in SHOPS]
    groups = [("not-a-room", "≥ 90", results(home, "not-a-room")), ("the five shops in mall/test", "", shops)]
    for name, target, pairs in [*groups, ("home/test", "≤ 3", results(home, "home/test"))]:
        yield name, target, percent(np.mean([result.scene == "unknown" for _, result in pairs]))


def fairness():
    """Recall of each scene with no fitting, with its photos left out of the fit, and with them in."""
    vectors, labels = training_photos()
    folds = [np.unique(labels)[start::3] for start in range(3)]
    spaces = [fit_space(vectors[~np.isin(labels, fold)], labels[~np.isin(labels, fold)]) for fold in folds]
    for name in PHOTO_SETS:
        candidates = pipeline(scenes=scene_list(name)).candidates
        paths, encodings = encoded(f"{name}/test")
        guesses = (np.array(encodings) @ embed_scenes(candidates.scenes)[:, 0].T).argmax(axis=1)
        plain = [
            candidates.ids[guess] == path.parent.name for guess, path in zip(guesses, paths, strict=True)
        ]
        left_out, included = [], []
        for fold, space in zip(folds, spaces, strict=True):
            for scene, recall in evaluated(
                Pipeline(candidates, space=space), f"{name}/test", "accurate"
            ).recall.items():
                (left_out if scene in fold else included).append(recall)
        yield name, *(percent(np.mean(each)) for each in (plain, left_out, included))


def report():
    header = ["set (photos)", "target", "top-1 (95% interval)", "top-2", "top-5", "answered right", "ECE"]
    yield table([*header, "whole environment: top-1 / ECE", "none given: top-1 / ECE"], photo_sets())
    yield table(["refused with `-e home`", "target", "%"], refusals())
    yield table(
        ["top-1", "five plain templates", "scene left out of the fit", "scene in the fit"], fairness()
    )
