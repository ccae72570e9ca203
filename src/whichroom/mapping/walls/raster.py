"""Measuring on a raster. Places are (column, row), and lengths are in cells."""

import itertools
import math
from typing import Any

import contourpy
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from whichroom.arrays import Flags, Floats

ALL_NEIGHBOURS = np.ones((3, 3), bool)
# SciPy takes 40 bytes a cell for distances, so a large raster is measured in tiles of this side.
TILE = 600
MOST_CELLS = 1_000_000
# Half a cell, so that a ray does not slip through a thin wall.
RAY_STEP = 0.5


def clearance(is_open: Flags, limit: float) -> Floats:
    """From each cell to the nearest that is not open, up to `limit`."""
    distances = np.zeros(is_open.shape, np.float32)
    margin = math.ceil(limit) + 1
    # Nothing is open beyond the edge.
    padded = np.pad(is_open, 1)
    for top, left in itertools.product(*(range(0, side, TILE) for side in is_open.shape)):
        own = distances[top : top + TILE, left : left + TILE]
        first_row = max(top + 1 - margin, 0)
        first_column = max(left + 1 - margin, 0)
        tile = padded[first_row : top + TILE + margin, first_column : left + TILE + margin]
        if tile.all():
            own[:] = limit
        elif tile.any():
            measured = ndimage.distance_transform_edt(tile)[top + 1 - first_row :, left + 1 - first_column :]
            own[:] = np.minimum(measured[: len(own), : own.shape[1]], limit)
    return distances


def stride_for(inside: Flags) -> int:
    """Of a large room, every so many cells are enough to find its shape and its middle."""
    stride = math.ceil(math.sqrt(inside.size / MOST_CELLS))
    return stride if inside[::stride, ::stride].any() else 1


def polygons_of(inside: Flags) -> list[list[Floats]]:
    """For each part, its outer ring and then its holes. A tall part comes in strips, to save memory."""
    padded = np.pad(inside, 1)
    parts = []
    for top in range(0, len(padded) - 1, TILE):
        contours = contourpy.contour_generator(z=padded[top : top + TILE + 1], fill_type="OuterOffset")
        filled: Any = contours.filled(0.5, 2)
        for points, starts in zip(*filled, strict=True):
            parts.append(np.split(points + np.array([-1, top - 1]), starts[1:-1]))
    return parts


def values_at(raster: NDArray[Any], places: Floats) -> NDArray[Any]:
    """Zero beyond the edge."""
    columns = np.rint(places[..., 0]).astype(np.int64)
    rows = np.rint(places[..., 1]).astype(np.int64)
    height, width = raster.shape
    is_inside = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
    values: NDArray[Any] = raster[rows * is_inside, columns * is_inside] * is_inside
    return values


def directions(angles: Floats) -> Floats:
    return np.stack([np.cos(angles), np.sin(angles)], axis=-1)


def ray_lengths(raster: NDArray[Any], starts: Floats, angles: Floats, limit: float) -> Floats:
    """How far each ray gets before the raster is zero. `starts` and `angles` are broadcast together."""
    starts, steps = np.broadcast_arrays(starts, directions(angles))
    shape = starts.shape[:-1]
    starts = starts.reshape(-1, 2)
    steps = steps.reshape(-1, 2)
    lengths = np.zeros(len(starts))
    going = np.arange(len(starts))
    for length in np.arange(0, limit, RAY_STEP):
        going = going[values_at(raster, starts[going] + length * steps[going]) != 0]
        if not len(going):
            break
        lengths[going] = length
    return lengths.reshape(shape)


def cell_counts(labels: NDArray[Any], count: int) -> NDArray[np.int64]:
    """For each label up to `count`. It goes by strips, as `bincount` makes a wide copy of its input."""
    counts = np.zeros(count + 1, np.int64)
    for top in range(0, len(labels), TILE):
        counts += np.bincount(labels[top : top + TILE].ravel(), minlength=count + 1)
    return counts
