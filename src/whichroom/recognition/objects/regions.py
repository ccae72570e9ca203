"""Box an object, from the evidence for it at each patch."""

import numpy as np

from whichroom.arrays import Flags, Floats
from whichroom.recognition.result import Box

# A patch belongs to an object if its evidence is this far from the picture's low to the object's peak.
EXTENT = 0.6
# Neighbouring patches disagree often enough to cut an object into pieces, so each counts this much.
NEIGHBOUR_WEIGHT = 0.3


def boxes_around_peaks(maps: Floats) -> list[Box]:
    """`maps` is (objects, rows, columns)."""
    grid = maps.shape[-1]
    maps = _blurred(maps)
    lower_quartiles = np.sort(maps.reshape(-1, grid**2))[:, grid**2 // 4, None, None]
    peaks = maps.max(axis=(1, 2), keepdims=True)
    at_peak = maps == peaks
    high_enough = maps >= lower_quartiles + EXTENT * (peaks - lower_quartiles)
    boxes = []
    for region in _grown(at_peak, high_enough | at_peak):
        ys, xs = np.nonzero(region)
        boxes.append(Box(*(float(edge) / grid for edge in (xs.min(), ys.min(), xs.max() + 1, ys.max() + 1))))
    return boxes


def _blurred(maps: Floats) -> Floats:
    grid = maps.shape[-1]
    neighbours = np.eye(grid, k=1) + np.eye(grid, k=-1)
    blur = (np.eye(grid) + NEIGHBOUR_WEIGHT * neighbours).astype(np.float32)
    blur /= blur.sum(axis=1, keepdims=True)
    return blur @ maps @ blur.T


def _grown(regions: Flags, allowed: Flags) -> Flags:
    """Each region with all the allowed patches that are joined to it."""
    while True:
        grown = regions.copy()
        grown[:, 1:] |= regions[:, :-1]
        grown[:, :-1] |= regions[:, 1:]
        grown[:, :, 1:] |= regions[:, :, :-1]
        grown[:, :, :-1] |= regions[:, :, 1:]
        grown &= allowed
        if np.array_equal(grown, regions):
            return regions
        regions = grown
