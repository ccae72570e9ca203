"""Fit a model to labelled vectors, starting from the text vectors so that a few photos do no harm."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from whichroom.arrays import Flags, Floats, Integers, sigmoid, softmax, unit
from whichroom.encoder.encoders import Encoder
from whichroom.learning.samples import Samples
from whichroom.recognition.scenes.calibration import calibration_of
from whichroom.recognition.scenes.space import SceneSpace, scene_space
from whichroom.recognition.taught.ecoc import code_for, column_logits
from whichroom.recognition.taught.model import Head, Memory, Model
from whichroom.taxonomy import catalogue
from whichroom.taxonomy.catalogue import Scene

# Puts the photos' scores on about the scale of the wording's.
PHOTO_GAIN = 300.0
# With this many photos, their mean counts half.
HALF_TRUST = 60
# A user's own scene has no wording to fall back on, so it needs fewer.
HALF_TRUST_OWN = 10
# Of each scene. More make the model larger, and recognise no more.
VIEWS_KEPT = 48
# A view with this cosine to a kept one adds nothing.
KEPT_ALREADY = 0.98
# The penalty that keeps an ECOC column near what the scenes' scores imply.
COLUMN_RIDGE = 1.0


class Parts(NamedTuple):
    """Three sources of evidence, which `combine` weighs."""

    encoder: Encoder
    scenes: tuple[Scene, ...]
    directions: Floats
    from_text: Floats
    from_photos: Floats
    memory: Memory


def fit_parts(scenes: tuple[Scene, ...], samples: Samples) -> Parts:
    space = scene_space(samples.encoder)
    by_scene = [samples.vectors[samples.labels == label] for label in range(len(scenes))]
    anchors = [_anchor(space, scene, own) for scene, own in zip(scenes, by_scene, strict=True)]
    directions = np.stack([direction for _, direction in anchors])
    text = calibration_of(space.encoder).scale * space.discriminant(directions)
    views = [_spread_out(unit(own - space.mean_image)) for own in by_scene]
    return Parts(
        encoder=space.encoder,
        scenes=tuple(scene for scene, _ in anchors),
        directions=directions,
        from_text=np.column_stack([text, -text @ space.image_centre]),
        from_photos=_discriminant(space, scenes, by_scene),
        memory=Memory(space.mean_image, np.concatenate(views), np.cumsum([0, *map(len, views[:-1])])),
    )


def combine(parts: Parts, mix: Floats) -> Model:
    """`mix` weighs the wording, the photos and familiarity."""
    text_weight, photo_weight, familiarity_weight = mix
    weights = (text_weight * parts.from_text + photo_weight * parts.from_photos).astype(np.float32)
    return Model(
        parts.encoder, parts.scenes, parts.directions, parts.memory, weights, float(familiarity_weight)
    )


def _anchor(space: SceneSpace, scene: Scene, vectors: Floats) -> tuple[Scene, Floats]:
    """A built-in scene keeps its wording. "Anna's office" borrows those that its photos match."""
    if scene.id in catalogue.scenes():
        return scene, space.scene_directions([scene])[0]
    built_in = list(catalogue.scenes().values())
    directions = np.concatenate([space.scene_directions(built_in), space.elsewhere_directions])
    scale = calibration_of(space.encoder).scale
    logits = scale * (vectors - space.image_centre) @ space.discriminant(directions).T
    shares = softmax(logits).mean(axis=0)
    likeliest = built_in[int(shares[: len(built_in)].argmax())]
    return replace(scene, kind_of=likeliest.family), shares @ unit(directions)


def _discriminant(space: SceneSpace, scenes: tuple[Scene, ...], by_scene: list[Floats]) -> Floats:
    """Nearest class mean, ignoring the directions in which photos of any one scene vary."""
    means = np.stack([own.mean(axis=0) for own in by_scene])
    halves = [HALF_TRUST if scene.id in catalogue.scenes() else HALF_TRUST_OWN for scene in scenes]
    trust = np.array(
        [len(own) / (len(own) + half) for own, half in zip(by_scene, halves, strict=True)], np.float32
    )
    centre = trust @ means / trust.sum()
    weights = PHOTO_GAIN * trust[:, None] * space.denoise(space.denoise(means - centre))
    return np.column_stack([weights, -(weights * (means + centre) / 2).sum(axis=1)])


def _spread_out(views: Floats) -> Floats:
    """Up to `VIEWS_KEPT` of them, each the least like those before."""
    views = views[:: len(views) // (10 * VIEWS_KEPT) + 1]
    chosen = [0]
    closeness = views @ views[0]
    while len(chosen) < VIEWS_KEPT and closeness.min() < KEPT_ALREADY:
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
        ahead = weights + step / (step + 3) * (weights - previous)
        previous = weights
        weights = ahead - rate * (
            (balance * (sigmoid(start + x @ ahead.T) - targets)).T @ x + COLUMN_RIDGE * ahead
        )
    return np.column_stack([weights, -weights @ centre])
