"""A watershed of the clearance: each cell belongs to the most open spot that it can climb to."""

import itertools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from whichroom.arrays import Floats, Integers
from whichroom.mapping.walls.raster import ALL_NEIGHBOURS

Labels = NDArray[np.int32]

# This bounds the memory that a large grid takes.
CELLS_AT_ONCE = 100_000


class Gap(NamedTuple):
    """The most open spot on the border of two labels."""

    one: int
    other: int
    clearance: float
    place: tuple[float, float]


def find_basins(clearance: Floats) -> tuple[Labels, Floats]:
    """Each cell's basin, from 1, and each basin's greatest clearance. The outermost cells must be zero."""
    uphill = _steepest_neighbours(clearance)
    is_top = (uphill == np.arange(uphill.size, dtype=np.int32).reshape(uphill.shape)) & (clearance > 0)
    tops, count = ndimage.label(is_top, ALL_NEIGHBOURS)
    peaks = np.zeros(count + 1, np.float32)
    for strip in _strips(uphill):
        peaks[tops.ravel()[strip]] = clearance.ravel()[strip]
    peaks[0] = 0
    _climb(uphill.ravel())
    for strip in _strips(uphill):
        uphill.ravel()[strip] = tops.ravel()[uphill.ravel()[strip]]
    return uphill, peaks


def _strips(raster: Labels) -> list[slice]:
    return [slice(start, start + CELLS_AT_ONCE) for start in range(0, raster.size, CELLS_AT_ONCE)]


def _climb(uphill: Labels) -> None:
    """Point each cell at its top."""
    for strip in _strips(uphill):
        while not np.array_equal(further := uphill[uphill[strip]], uphill[strip]):
            uphill[strip] = further


def _steepest_neighbours(clearance: Floats) -> Labels:
    """As indices into the flattened raster. A top points at itself, and so does a wall."""
    width = clearance.shape[1]
    heights = clearance.ravel()
    uphill = np.arange(heights.size, dtype=np.int32)
    for strip in _strips(uphill):
        part = strip.start + np.flatnonzero(heights[strip])
        own = heights[part]
        steepest = np.zeros(len(part), np.float32)
        best = part.copy()
        for down, right in itertools.product((-1, 0, 1), repeat=2):
            if down or right:
                neighbours = part + (down * width + right)
                slope = (heights[neighbours] - own) / np.float32(np.hypot(down, right))
                np.copyto(best, neighbours, where=slope > steepest)
                np.maximum(steepest, slope, out=steepest)
        uphill[part] = best
    return uphill.reshape(clearance.shape)


def find_gaps(labels: Labels, clearance: Floats) -> list[Gap]:
    """One for each two labels that touch, widest first."""
    width = labels.shape[1]
    flat = labels.ravel()
    first, second = border_cells(labels)
    lows = np.minimum(flat[first], flat[second])
    highs = np.maximum(flat[first], flat[second])
    clearances = np.minimum(clearance.ravel()[first], clearance.ravel()[second])
    widest_first = np.argsort(-clearances, kind="stable")
    pairs = lows.astype(np.int64) << 32 | highs
    _, ranks = np.unique(pairs[widest_first], return_index=True)
    return [
        Gap(int(lows[at]), int(highs[at]), float(clearances[at]), divmod(int(first[at]), width)[::-1])
        for at in widest_first[np.sort(ranks)]
    ]


def border_cells(labels: Labels) -> tuple[Integers, Integers]:
    """Each two cells side by side that have different labels, as indices into the flattened raster."""
    flat = labels.ravel()
    firsts = []
    seconds = []
    for step in (1, labels.shape[1]):
        cells = np.flatnonzero((flat[:-step] != flat[step:]) & (flat[:-step] > 0) & (flat[step:] > 0))
        firsts.append(cells)
        seconds.append(cells + step)
    return np.concatenate(firsts), np.concatenate(seconds)
