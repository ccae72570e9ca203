"""Exact t-SNE on cosine distances. scikit-learn has it, but is a large install for one picture."""

import numpy as np

from whichroom.arrays import Floats, softmax, unit

# About how many neighbours each point keeps close.
PERPLEXITY = 8
STEPS = 800
MOMENTUM = 0.8
# For the first steps neighbours attract this much more, so that clusters form before they spread.
EXAGGERATION = 4
EXAGGERATED_STEPS = 100


def tsne(vectors: Floats) -> Floats:
    """A point in the plane for each vector."""
    count = len(vectors)
    neighbours = _neighbour_probabilities(vectors)
    wanted = (neighbours + neighbours.T) / (2 * count)
    points = np.random.default_rng(0).normal(0, 1e-2, (count, 2))
    velocity = np.zeros_like(points)
    for step in range(STEPS):
        offsets = points[:, None] - points
        closeness = 1 / (1 + (offsets**2).sum(axis=2)) - np.eye(count)
        exaggeration = EXAGGERATION if step < EXAGGERATED_STEPS else 1
        attraction = (exaggeration * wanted - closeness / closeness.sum()) * closeness
        gradient = (attraction[..., None] * offsets).sum(axis=1)
        velocity = MOMENTUM * velocity - count / 2 * gradient
        points += velocity
    return points


def _neighbour_probabilities(vectors: Floats) -> Floats:
    """Each row's sharpness is found by bisection, so that it has the wanted perplexity."""
    not_itself = 1e6 * np.eye(len(vectors))
    distances = 1 - unit(vectors) @ unit(vectors).T + not_itself
    log_sharpness = np.zeros((len(vectors), 1))
    for halving in range(20):
        neighbours = softmax(-np.exp(log_sharpness) * distances)
        entropy = -(neighbours * np.log(neighbours + 1e-30)).sum(axis=1, keepdims=True)
        log_sharpness += 8 / 2**halving * np.sign(entropy - np.log(PERPLEXITY))
    return neighbours
