"""Array types, and the few operations that every layer needs."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Integers: TypeAlias = NDArray[np.integer[Any]]
Flags: TypeAlias = NDArray[np.bool_]
Pixels: TypeAlias = NDArray[np.uint8]


def read_arrays(resource: Any) -> dict[str, Floats]:
    """The arrays in a packaged .npz file, as float32."""
    with resource.open("rb") as file, np.load(file) as arrays:
        return {name: array.astype(np.float32) for name, array in arrays.items()}


def unit(vectors: Floats) -> Floats:
    """Scale the last axis to length 1. A zero vector stays zero."""
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return scaled


# SciPy has the next three, but is slow to import.
def logsumexp(values: Floats, axis: int = -1) -> Floats:
    total: Floats = np.logaddexp.reduce(values, axis=axis)
    return total


def softmax(logits: Floats, axis: int = -1) -> Floats:
    weights = np.exp(logits - logits.max(axis=axis, keepdims=True))
    shares: Floats = weights / weights.sum(axis=axis, keepdims=True)
    return shares


def sigmoid(logits: Floats) -> Floats:
    probabilities: Floats = np.exp(-np.logaddexp(0, -logits))
    return probabilities
