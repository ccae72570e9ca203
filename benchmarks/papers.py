"""The papers' CNN recipes beside our models, on rooms5."""

import json
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.common import percent, seconds, table
from tools.data import DATA, photos, scene_list
from whichroom import Recipe, Recognizer, evaluate, finetune, teach
from whichroom.encoder.cache import cache_folder, cached
from whichroom.encoder.encoders import BASE
from whichroom.recognition.taught.ecoc import decode
from whichroom.recognizer import engine_of

TRAIN, TEST = DATA / "rooms5/train", DATA / "rooms5/test"
SCALED_DOWN = Recipe(epochs=1, frozen=15, size=128, bfloat16=True)


def cnn_rows(name, model, clean, **settings):
    time = f"{seconds(lambda: finetune(TRAIN, model, replace(SCALED_DOWN, **settings), clean=clean)):.0f} s"
    recognizer = Recognizer(model=model)
    if (code := engine_of(recognizer).setup.model.code) is None:
        evaluation = evaluate(recognizer, TEST)
        return [(name, percent(evaluation.top1), percent(evaluation.top2), time)]
    columns = np.array([result.columns for result in recognizer.classify_many(photos(TEST))])
    truth = np.array([[recognizer.scenes.index(path.parent.name)] for path in photos(TEST)])
    rows = []
    for decoder, by_regression in (("distance", False), ("regression", True)):
        right = np.argsort(-decode(code, columns, by_regression)) == truth
        rows.append(
            (
                f"{name}, by {decoder}",
                percent(right[:, 0].mean()),
                percent(right[:, :2].sum(axis=1).mean()),
                time,
            )
        )
    return rows


def cnns(model):
    runs = [
        (f"{label}, {'cleaned' if clean else 'raw'}", clean, {"architecture": architecture})
        for label, architecture in (("VGG16", "vgg16"), ("ResNet-50", "resnet50"))
        for clean in (False, True)
    ]
    for name, clean, settings in [*runs, ("15 VGG16s, cleaned, ECOC", True, {"head": "ecoc"})]:

        def run(target, name=name, clean=clean, settings=settings):
            target.write_text(json.dumps(cnn_rows(name, model, clean, **settings)))

        yield from json.loads(cached(f"papers/{name}.json", run).read_text())


def ours(model):
    evaluation = evaluate(Recognizer(scenes=scene_list("rooms5")), TEST)
    yield "whichroom, untaught", percent(evaluation.top1), percent(evaluation.top2), "none"
    shutil.rmtree(cache_folder() / BASE.checkpoint.cache_name / "photos", ignore_errors=True)
    time = seconds(lambda: teach(TRAIN, model))
    evaluation = evaluate(Recognizer(model=model), TEST)
    yield "whichroom, taught", percent(evaluation.top1), percent(evaluation.top2), f"{time:.0f} s"


def report():
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "rooms.model")
        yield table(["", "top-1", "top-2", "training time"], [*cnns(model), *ours(model)])
