"""Teaching and cleaning."""

import tracemalloc
from dataclasses import replace

import numpy as np

from benchmarks.common import percent, seconds, table
from tools.data import DATA, photos
from whichroom.arrays import unit
from whichroom.encoder.encoders import BASE
from whichroom.learning.clean import find_faults
from whichroom.learning.dataset import scene_folders
from whichroom.learning.evaluate import summarise
from whichroom.learning.fitting import fit_model
from whichroom.learning.samples import Samples, encode_files
from whichroom.recognition.objects.parser import SceneParser
from whichroom.recognition.objects.text_table import Reranker
from whichroom.recognition.pipeline import Pipeline
from whichroom.recognition.scenes.candidates import Candidates
from whichroom.recognition.scenes.space import scene_space
from whichroom.recognition.setup import Setup
from whichroom.recognition.taught.model import HEADS
from whichroom.recognition.verdict import Observation
from whichroom.recognizer import Recognizer, engine_of

TARGETS = {"rooms5": 93.5, "school": 87, "mall": 82}


def load(folder):
    files = scene_folders(DATA / folder)
    return tuple(files), encode_files(BASE, list(files.values()))[0]


def scored(scenes, model, test, candidates=None):
    reranker = Reranker(SceneParser(BASE), Setup(model=model).table)
    pipeline = Pipeline(candidates or Candidates.listed(scenes), scene_space(BASE), model, reranker)
    results = (
        pipeline.result(pipeline.score(Observation(*seen)))
        for seen in zip(test.vectors, test.objects, strict=True)
    )
    return summarise(zip((scenes[label].id for label in test.labels), results, strict=True))


def few(samples, count, seed):
    draw = np.random.default_rng(seed)
    rows = [
        draw.permutation(np.flatnonzero(samples.labels == label))[:count]
        for label in np.unique(samples.labels)
    ]
    return samples[np.concatenate(rows)]


def accuracy():
    for name, target in TARGETS.items():
        (scenes, train), (_, test) = load(f"{name}/train"), load(f"{name}/test")
        plain = scored(scenes, None, test).top1
        heads = [scored(scenes, fit_model(scenes, train, head).model, test) for head in HEADS]
        gains = [
            np.mean(
                [
                    scored(scenes, fit_model(scenes, few(train, count, seed)).model, test).top1
                    for seed in range(10)
                ]
            )
            - plain
            for count in (1, 5, 20)
        ]
        taught = [f"{percent(each.top1)} / {each.calibration_error:.3f}" for each in heads]
        yield name, target, percent(plain), *taught, *(f"{100 * gain:+.1f}" for gain in gains)


def competition():
    """Teach every other scene, and rank among the whole environment."""
    for name in ("school", "mall"):
        (scenes, train), (_, test) = load(f"{name}/train"), load(f"{name}/test")
        model = fit_model(*train[train.labels % 2 == 0].among(scenes)).model
        candidates = engine_of(Recognizer(name)).pipeline_at(None).candidates
        cells = []
        for side in (0, 1):
            own = test[test.labels % 2 == side]
            cells.append(
                " → ".join(percent(scored(scenes, each, own, candidates).top1) for each in (None, model))
            )
        yield name, *cells


def cost():
    scenes, samples = load("rooms5/train")
    recognizer, sample = Recognizer(), list(samples.sources[:100])
    list(recognizer.classify_many(sample[:2]))
    encoding = seconds(lambda: list(recognizer.classify_many(sample))) / len(sample) * len(samples)
    beyond = seconds(lambda: fit_model(*load("rooms5/train")))
    yield (
        "teaching 2,000 photos beyond encoding, % of the encoding",
        "≤ 10",
        f"{percent(beyond / encoding)} ({beyond:.1f} s)",
    )
    peaks = []
    for copies in (1, 10):
        many = samples[np.tile(np.arange(len(samples)), copies)]
        noise = np.random.default_rng(0).normal(0, 0.01, many.vectors.shape).astype(np.float32)
        many = replace(many, vectors=unit(many.vectors + noise), sources=np.arange(len(many)))
        tracemalloc.start()
        fit_model(scenes, many)
        peaks.append(tracemalloc.get_traced_memory()[1] / 1e6)
        tracemalloc.stop()
    yield (
        "peak MB of the fit: 2,000 vectors, and 20,000 (noisy copies)",
        "linear",
        f"{peaks[0]:.0f}, {peaks[1]:.0f}",
    )


def cleaning(name, split="test"):
    scenes, samples = load(f"{name}/{split}")
    draw = np.random.default_rng(0)
    count = len(samples) // 10
    swapped = draw.choice(len(samples), count, replace=False)
    samples.labels[swapped] = (samples.labels[swapped] + draw.integers(1, len(scenes), count)) % len(scenes)
    strays = encode_files(BASE, [list(map(str, photos("not-a-room")[:count]))])[0]
    strays = replace(strays, labels=draw.integers(len(scenes), size=len(strays)))
    columns = vars(samples).keys() - {"encoder"}
    mixed = Samples(
        BASE, **{name: np.concatenate([getattr(samples, name), getattr(strays, name)]) for name in columns}
    )
    flagged = np.isin(np.arange(len(mixed)), list(find_faults(scenes, mixed)))
    shares = flagged[swapped], flagged[len(samples) :], np.delete(flagged[: len(samples)], swapped)
    return name, *(percent(each.mean()) for each in shares)


def report():
    header = ["set", "target", "untaught", *(f"{head}: top-1 / ECE" for head in HEADS)]
    yield table([*header, "gain from 1 photo a scene", "5", "20"], accuracy())
    yield table(
        ["half the scenes taught, with `-e`", "taught scenes' top-1", "untaught scenes' top-1"], competition()
    )
    yield table(["", "target", "measured"], cost())
    header = ["`clean` flags, %", "swapped labels (≥ 90)", "non-rooms (≥ 90)", "the rest (≤ 10)"]
    yield table(header, map(cleaning, ("rooms5", "home", "school", "mall")))
