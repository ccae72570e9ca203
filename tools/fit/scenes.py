"""Regenerate the built-in scenes' vectors, and the correction that every scene's vector goes through."""

import numpy as np

from tools.data import PHOTO_SETS, encoded, save_arrays
from whichroom.encoder.text import encode_texts
from whichroom.recognition.scenes.space import (
    NAME_TEMPLATES,
    VECTORS,
    SceneSpace,
    caption,
    embed_elsewhere,
    embed_environments,
    embed_scenes,
)
from whichroom.taxonomy.catalogue import scenes

# Chosen for the accuracy on scenes held out of the fit (benchmarks/accuracy.py repeats that check).
IMAGE_NUISANCE = 0.04
WORDING_NUISANCE = 0.05
RANK = 128


def training_photos(encoder, sparing=False):
    # rooms5 has eight times as many photos of each scene as the others.
    sets = [
        encoded(encoder, f"{name}/train", 5 if sparing and name == "rooms5" else 1) for name in PHOTO_SETS
    ]
    labels = np.array([path.parent.name for paths, _ in sets for path in paths])
    return np.concatenate([vectors for _, vectors in sets]), labels


def scatter(groups):
    """The covariance within groups, each counted equally, scaled to a mean variance of 1."""
    covariance = sum(np.cov(group.T) for group in groups)
    return covariance * len(covariance) / np.trace(covariance)


def fit_space(encoder, vectors, labels):
    by_scene = [vectors[labels == label] for label in np.unique(labels)]
    names = [
        encode_texts(encoder, [each.format(scene.name) for each in NAME_TEMPLATES])
        for scene in scenes().values()
    ]
    captions = [
        encode_texts(encoder, [caption(text) for text in scene.descriptions]) for scene in scenes().values()
    ]
    variances, axes = np.linalg.eigh(
        IMAGE_NUISANCE * scatter(by_scene) + WORDING_NUISANCE * scatter(names + captions)
    )
    return SceneSpace(
        encoder=encoder,
        wordings=embed_scenes(encoder, list(scenes().values())),
        elsewhere=embed_elsewhere(encoder),
        environments=embed_environments(encoder),
        mean_image=np.mean([group.mean(axis=0) for group in by_scene], axis=0),
        # With these rows as N, I - NᵀN is the inverse of I + the covariance.
        nuisance=(axes[:, -RANK:] * np.sqrt(variances[-RANK:] / (1 + variances[-RANK:]))).T,
    )


def fit(encoder, sparing):
    space = fit_space(encoder, *training_photos(encoder, sparing))
    arrays = {name: value for name, value in vars(space).items() if isinstance(value, np.ndarray)}
    save_arrays(encoder.fitted(VECTORS), arrays)
