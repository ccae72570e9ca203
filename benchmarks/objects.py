"""Objects, doors, re-ranking, and what they cost."""

from statistics import median

import numpy as np

from benchmarks.common import percent, seconds, table
from tools.data import PHOTO_SETS, WALKS, boxes, photos, scene_list, walk_pictures
from whichroom import Recognizer
from whichroom.learning.evaluate import summarise
from whichroom.parallel import ordered_map, usable_cores
from whichroom.recognition.objects.doors import overlaps
from whichroom.recognition.verdict import Observation
from whichroom.recognizer import engine_of
from whichroom.sources.photos.decoding import read_photo


def f1(said, true):
    return 2 * (said & true).sum() / (said.sum() + true.sum())


def objects(recognizer):
    truth = [{name for name, _ in found} for found in boxes("objects/test").values()]
    results = recognizer.classify_many(photos("objects/test"), objects=True)
    named = [{each.name for each in result.objects} for result in results]
    classes = sorted(set().union(*truth))
    said, true = (
        np.array([[name in each for name in classes] for each in lists]) for lists in (named, truth)
    )
    per_class = [f1(said[:, column], true[:, column]) for column in range(len(classes))]
    yield "objects: F1 over all labels", "≥ 0.80", f"{f1(said, true):.3f}"
    yield "objects: precision, recall", "", f"{true[said].mean():.2f}, {said[true].mean():.2f}"
    listed = ", ".join(f"{name} {score:.2f}" for name, score in zip(classes, per_class, strict=True))
    yield "objects: mean of the classes' F1", "", f"{np.mean(per_class):.3f} ({listed})"


def doors(recognizer):
    hits, alarms = [], []
    results = recognizer.classify_many(photos("doors/test"), objects=True)
    for found, result in zip(boxes("doors/test").values(), results, strict=True):
        if true := [box for name, box in found if name == "door"]:
            hits.append(
                bool(result.doors) and overlaps(np.array(result.doors[0].box), np.array(true))[0].max() >= 0.5
            )
        else:
            alarms.append(bool(result.doors))
    yield (
        f"doors: best box has IoU ≥ 0.5, % of {len(hits)} photos with a door",
        "≥ 70",
        percent(np.mean(hits)),
    )
    yield f"doors: one reported, % of {len(alarms)} photos without", "≤ 10", percent(np.mean(alarms))


def cost():
    plain, full = Recognizer("home", preset="accurate"), Recognizer("home", rerank=True)
    paths = photos("objects/test")[:24]
    ratios = [
        seconds(lambda: list(full.classify_many(paths, objects=True)))
        / seconds(lambda: list(plain.classify_many(paths)))
        for _ in range(5)
    ]
    yield (
        "objects, doors and re-ranking: % more time than the full pass alone",
        "≤ 15",
        percent(median(ratios) - 1),
    )


def with_and_without(recognizer, pictures, truth):
    engine = engine_of(recognizer)
    views = ordered_map(
        lambda each: engine.viewer.look(read_photo(each).image, parse=True, threads=1),
        pictures,
        usable_cores(),
    )
    pipeline = engine.pipeline_at(None)
    pairs = [
        [
            pipeline.result(pipeline.score(Observation(view.vector, objects)))
            for objects in (None, view.parse.present)
        ]
        for view in views
    ]
    before, after = (summarise(zip(truth, results, strict=False)) for results in zip(*pairs, strict=True))
    gain = f"{100 * (after.top1 - before.top1):+.1f}"
    return (
        percent(before.top1),
        percent(after.top1),
        gain,
        f"{before.calibration_error:.3f} → {after.calibration_error:.3f}",
    )


def reranking():
    for name in PHOTO_SETS:
        paths = photos(f"{name}/test")
        yield (
            name,
            *with_and_without(
                Recognizer(scenes=scene_list(name), rerank=True), paths, [path.parent.name for path in paths]
            ),
        )
    for name, (environment, scene) in WALKS.items():
        pictures = walk_pictures(name)
        yield name, *with_and_without(Recognizer(environment, rerank=True), pictures, [scene] * len(pictures))


def report():
    recognizer = Recognizer("home")
    yield table(["", "target", "measured"], [*objects(recognizer), *doors(recognizer), *cost()])
    yield table(["top-1", "without re-ranking", "with", "gain", "ECE"], reranking())
