"""Chen et al., section III-C: re-rank the top five scenes by the objects in view."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from whichroom.arrays import Flags, Floats, Integers, softmax, unit

# The paper re-ranks this many.
TOP = 5
# In training, by how much the true scene's similarity should lead.
MARGIN = 0.1


class Reranking(NamedTuple):
    """The columns of the paper's figure 4."""

    top: Integers
    """T: the five best candidates before re-ranking."""
    confidences: Floats
    """ACC"""
    similarities: Floats
    """Cosines, before normalising."""
    products: Floats
    """ACC × normalised similarity, rescaled to the probability that the five had together."""


@dataclass(frozen=True, eq=False)
class WordVectors:
    objects: Floats
    """O: (objects, width)"""
    scenes: Floats
    """S: (scenes, width)"""
    weights: Floats
    """W: (objects, scenes)"""
    sharpness: float
    """Of the softmax that normalises similarities. Dividing by their sum would fail on negative ones."""

    def rerank(self, present: Flags, probabilities: Floats) -> Reranking:
        """Algorithm 1, procedure 2. The answer is `top` in descending order of `products`."""
        top = np.argsort(-probabilities, kind="stable")[:TOP]
        confidences = probabilities[top]
        image_vectors = self.weights[present][:, top].T @ self.objects[present]  # Lines 2 to 5.
        similarities = (unit(image_vectors) * unit(self.scenes[top])).sum(axis=1)  # Line 6.
        products = confidences * softmax(self.sharpness * similarities)  # Lines 7 and 8.
        return Reranking(top, confidences, similarities, products * confidences.sum() / products.sum())

    def rescore(self, present: Flags, probabilities: Floats) -> Floats:
        """Every candidate's probability after re-ranking."""
        reranking = self.rerank(present, probabilities)
        # Only the five change places: the sixth must not pass the fifth.
        rescored = np.minimum(probabilities, 0.99 * reranking.products.min())
        rescored[reranking.top] = reranking.products
        normalised: Floats = rescored / rescored.sum()
        return normalised


def tf_idf(counts: Floats) -> Floats:
    """W from (objects, scenes) counts, with each scene a document."""
    frequency = counts / np.maximum(counts.sum(axis=0), 1e-12)
    # Dense counts put a little of everything everywhere, so a document counts by its share of the peak.
    documents = (counts / np.maximum(counts.max(axis=1, keepdims=True), 1e-12)).sum(axis=1, keepdims=True)
    weights: Floats = frequency * np.log((1 + counts.shape[1]) / np.maximum(documents, 1))
    return weights


def hinge(table: WordVectors, present: Flags, top: Integers, truth: Integers) -> tuple[float, list[Floats]]:
    """Figure 3's loss over a batch, and its gradients for O, S and W.

    The true scene's similarity should beat that of each other scene in the picture's `top` by the margin.
    """
    # Each array is (pictures, the true scene and then the top ones, ...).
    columns = np.column_stack([truth, top])
    mixes = table.weights.T[columns] * present[:, None]
    images = mixes @ table.objects
    scenes = table.scenes[columns]
    cosines = (unit(images) * unit(scenes)).sum(axis=2, keepdims=True)
    is_wrong_scene = (columns != truth[:, None])[..., None]
    violations = np.maximum(MARGIN - cosines[:, :1] + cosines, 0) * is_wrong_scene
    loss = float(violations.sum() / len(truth))

    # The loss's gradient for each of those arrays, from last to first.
    by_cosine = (violations > 0).astype(np.float32) / len(truth)
    by_cosine[:, 0] = -by_cosine.sum(axis=1)
    by_image = by_cosine * _cosine_gradient(images, scenes, cosines)
    by_scene = by_cosine * _cosine_gradient(scenes, images, cosines)
    by_mix = by_image @ table.objects.T * present[:, None]

    def rows(array: Floats) -> Floats:
        return array.reshape(columns.size, -1)

    rows_of_scene = (np.arange(len(table.scenes))[:, None] == columns.ravel()).astype(np.float32)
    by_objects = rows(mixes).T @ rows(by_image)
    by_scenes = rows_of_scene @ rows(by_scene)
    by_weights = (rows_of_scene @ rows(by_mix)).T
    return loss, [by_objects, by_scenes, by_weights]


def _cosine_gradient(own: Floats, other: Floats, cosines: Floats) -> Floats:
    """Of their cosines, for `own`."""
    lengths = np.linalg.norm(own, axis=2, keepdims=True).clip(1e-6)
    gradient: Floats = (unit(other) - cosines * unit(own)) / lengths
    return gradient


def train(table: WordVectors, present: Flags, top: Integers, truth: Integers, steps: int = 60) -> WordVectors:
    """Learn V and W by gradient descent on the hinge loss, each step moving them by a fixed small share."""
    draw = np.random.default_rng(0)
    for step in range(steps):
        batch = draw.choice(len(truth), min(len(truth), 64), replace=False)
        _, gradients = hinge(table, present[batch], top[batch], truth[batch])
        rate = 0.01 * (1 - step / steps)
        objects, scenes, weights = (
            value - rate * gradient * np.linalg.norm(value) / (np.linalg.norm(gradient) + 1e-12)
            for value, gradient in zip((table.objects, table.scenes, table.weights), gradients, strict=True)
        )
        table = replace(table, objects=objects, scenes=scenes, weights=weights.clip(min=0))
    return table
