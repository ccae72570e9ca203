"""Hold photos out without splitting one video, or near-duplicates, across the two sides."""

from collections.abc import Iterator

import numpy as np

from whichroom.arrays import Flags, Floats, Integers
from whichroom.learning.samples import Samples

# Each fold then learns from four fifths of the photos, which is near enough to all.
FOLDS = 5
# How many rows are compared with the others at once.
BLOCK = 256


def earlier_twins(vectors: Floats, threshold: float) -> Iterator[tuple[int, Integers]]:
    """Each row that has earlier rows at least this similar, with those rows. Blocks bound the memory."""
    for start in range(0, len(vectors), BLOCK):
        close = np.tril(vectors[start : start + BLOCK] @ vectors[: start + BLOCK].T >= threshold, start - 1)
        for row in np.flatnonzero(close.any(axis=1)):
            yield start + int(row), np.flatnonzero(close[row])


def groups_of(samples: Samples) -> Integers:
    groups: Integers = np.unique(samples.sources, return_inverse=True)[1]
    for row, twins in earlier_twins(samples.vectors, samples.encoder.thresholds.same_moment):
        if (groups[twins] != groups[row]).any():
            groups[np.isin(groups, groups[twins])] = groups[row]
    return groups


def held_out_folds(labels: Integers, groups: Integers) -> list[Flags]:
    """Disjoint masks, each leaving every scene something to learn from. A scene's only group is in none."""
    fold_of = np.full(groups.max() + 1, -1)
    dealt = 0
    for label in np.unique(labels):
        own = np.unique(groups[labels == label])
        own = np.random.default_rng(0).permutation(own[fold_of[own] < 0])
        fold_of[own] = (dealt + np.arange(len(own))) % FOLDS
        dealt += len(own)
    folds = []
    for fold in range(FOLDS):
        mask = fold_of[groups] == fold
        learnable = np.isin(labels, labels[~mask])
        mask &= ~np.isin(groups, groups[~learnable])
        if mask.any():
            folds.append(mask)
    return folds
