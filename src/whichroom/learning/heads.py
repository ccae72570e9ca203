"""Fit a model to labelled vectors, starting from the text vectors so that a few photos do no harm."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from whichroom.arrays import Flags, Floats, Integers, sigmoid, softmax, unit
from whichroom.recognition.scenes.calibration import default_calibration
from whichroom.recognition.scenes.space import scene_space
from whichroom.recognition.taught.ecoc import code_for, column_logits
from whichroom.recognition.taught.model import Head, Memory, Model
from whichroom.taxonomy import catalogue
from whichroom.taxonomy.catalogue import Scene

PHOTO_GAIN = 300.0
# With this many photos, their mean counts half. A user's own scene has no wording, so it needs fewer.
HALF_TRUST, HALF_TRUST_OWN = 60, 10
VIEWS_KEPT = 48
COLUMN_RIDGE = 1.0


class Parts(NamedTuple):
    """Three sources of evidence, which `combine` weighs."""

    scenes: tuple[Scene, ...]
    directions: Floats
    from_text: Floats
    from_photos: Floats
    memory: Memory


def fit_parts(scenes: tuple[Scene, ...], vectors: Floats, labels: Integers) -> Parts:
    space = scene_space()
    by_scene = [vectors[labels == label] for label in range(len(scenes))]
    anchored, directions = zip(
        *(_anchor(scene, own) for scene, own in zip(scenes, by_scene, strict=True)), strict=True
    )
    text = default_calibration().scale * space.discriminant(np.stack(directions))
    views = [_spread_out(unit(own - space.mean_image)) for own in by_scene]
    memory = Memory(space.mean_image, np.concatenate(views), np.cumsum([0, *map(len, views[:-1])]))
    from_text = np.column_stack([text, -text @ space.image_centre])
    return Parts(anchored, np.stack(directions), from_text, _discriminant(scenes, by_scene), memory)


def combine(parts: Parts, mix: Floats) -> Model:
    weights = (mix[0] * parts.from_text + mix[1] * parts.from_photos).astype(np.float32)
    return Model(parts.scenes, parts.directions, parts.memory, weights, float(mix[2]))


def _anchor(scene: Scene, vectors: Floats) -> tuple[Scene, Floats]:
    """A built-in scene keeps its wording. "Anna's office" borrows those that its photos match."""
    space, built_in = scene_space(), list(catalogue.scenes().values())
    if scene.id in catalogue.scenes():
        return scene, space.scene_directions([scene])[0]
    directions = np.concatenate([space.scene_directions(built_in), space.elsewhere_directions])
    logits = default_calibration().scale * (vectors - space.image_centre) @ space.discriminant(directions).T
    shares = softmax(logits).mean(axis=0)
    return replace(scene, kind_of=built_in[int(shares[: len(built_in)].argmax())].family), shares @ unit(
        directions
    )


def _discriminant(scenes: tuple[Scene, ...], by_scene: list[Floats]) -> Floats:
    """Nearest class mean, ignoring the directions in which photos of any one scene vary."""
    means = np.stack([own.mean(axis=0) for own in by_scene])
    halves = [HALF_TRUST if scene.id in catalogue.scenes() else HALF_TRUST_OWN for scene in scenes]
    trust = np.array(
        [len(own) / (len(own) + half) for own, half in zip(by_scene, halves, strict=True)], np.float32
    )
    centre = trust @ means / trust.sum()
    weights = PHOTO_GAIN * trust[:, None] * scene_space().denoise(scene_space().denoise(means - centre))
    return np.column_stack([weights, -(weights * (means + centre) / 2).sum(axis=1)])


def _spread_out(views: Floats) -> Floats:
    """Up to `VIEWS_KEPT` of them, each the least like those before."""
    views = views[:: len(views) // (10 * VIEWS_KEPT) + 1]
    chosen, closeness = [0], views @ views[0]
    while len(chosen) < VIEWS_KEPT and closeness.min() < 0.98:
        chosen.append(int(closeness.argmin()))
        closeness = np.maximum(closeness, views @ views[chosen[-1]])
    return views[chosen]


def add_columns(model: Model, head: Head, vectors: Floats, labels: Integers) -> Model:
    """Train one logistic classifier for each column of the code."""
    if head == "linear":
        return model
    code = code_for(len(model.scenes))
    start = column_logits(code, model.scene_logits(vectors)).astype(np.float32)
    return replace(
        model, head=head, code=code, column_weights=_logistic(vectors, code[labels], start, labels)
    )


def _logistic(vectors: Floats, targets: Flags, start: Floats, labels: Integers, steps: int = 30) -> Floats:
    """Ridge-penalised corrections to `start`, by Nesterov's method, with every scene weighing the same."""
    centre = vectors.mean(axis=0)
    x = vectors - centre
    counts = np.bincount(labels)
    balance = (np.median(counts) / counts)[labels, None].astype(np.float32)
    # Safe while no direction holds over a third of the variance: a sigmoid's slope is at most 1/4.
    rate = 1 / ((balance * x**2).sum() / 12 + COLUMN_RIDGE)
    weights = previous = np.zeros((targets.shape[1], x.shape[1]), np.float32)
    for step in range(steps):
        ahead, previous = weights + step / (step + 3) * (weights - previous), weights
        weights = ahead - rate * (
            (balance * (sigmoid(start + x @ ahead.T) - targets)).T @ x + COLUMN_RIDGE * ahead
        )
    return np.column_stack([weights, -weights @ centre])
