"""Split a large space whose ends clearly look different."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from whichroom.arrays import Flags, Floats
from whichroom.mapping.naming import CORRIDOR, ELONGATIONS, Credit, Namer
from whichroom.mapping.walls.basins import Labels
from whichroom.mapping.walls.raster import cell_counts, clearance, stride_for
from whichroom.mapping.walls.sight_lines import SightLines
from whichroom.mapping.walls.spaces import MOST_HALF_WIDTH, corner_of
from whichroom.sources.grids.grid import Grid

# In metres. A shorter space is one room, whatever stands in its corners.
SHORTEST_SPACE = 5.5
# Each area is at least this long.
SHORTEST_AREA = 2.0
CUT_SPACING = 0.25
# Each needs this much weight of views, and this confidence.
LEAST_WEIGHT = 1.5
LEAST_CONFIDENCE = 0.75
# A space that is narrower than this many metres, and long, is a corridor: its views show the rooms off it.
NARROWEST_SPACE = 2.5
# And so is any whose area is this many times its width squared.
MOST_ELONGATION = 8.0
# Each round may halve every space again.
ROUNDS = 3


class _Cut(NamedTuple):
    direction: Floats
    offset: float
    purity: float


def split_open_plans(labels: Labels, grid: Grid, lines: SightLines, namer: Namer) -> Labels:
    """The same array, if nothing is split."""
    for _ in range(ROUNDS):
        before = labels
        count = int(labels.max())
        boxes = ndimage.find_objects(labels)
        for label, (box, credit) in enumerate(zip(boxes, lines.credits(labels), strict=True), 1):
            if namer.weight_of(credit) < 2 * LEAST_WEIGHT:
                continue
            targets = lines.targets[credit.views] - corner_of(box)
            far_end = _far_end(before[box] == label, targets, credit, namer, grid.resolution)
            if far_end is not None:
                labels = labels.copy() if labels is before else labels
                count += 1
                labels[box][far_end] = count
        if labels is before:
            break
    return labels


def _far_end(inside: Flags, targets: Floats, credit: Credit, namer: Namer, resolution: float) -> Flags | None:
    """The cells to split off, if any."""
    stride = stride_for(inside)
    sample = inside[::stride, ::stride]
    places = stride * np.argwhere(sample)[:, ::-1]
    variances, axes = np.linalg.eigh(np.cov(places.T))
    # As for a rectangle, whichever way it is turned.
    lengths = np.sqrt(12 * variances.clip(min=0)) * resolution
    if lengths.max() < SHORTEST_SPACE or _is_corridor(sample, stride * resolution):
        return None
    cuts = []
    for direction in axes.T[lengths >= SHORTEST_SPACE]:
        along = places @ direction
        margin = SHORTEST_AREA / resolution
        offsets = np.arange(along.min() + margin, along.max() - margin, CUT_SPACING / resolution)
        purities = np.array([_purity(targets @ direction > offset, credit, namer) for offset in offsets])
        if purities.any():
            # Between two groups of views many cuts are as good, and the middle one is the fairest.
            cuts.append(
                _Cut(direction, float(np.median(offsets[purities == purities.max()])), purities.max())
            )
    if not cuts:
        return None
    cut = max(cuts, key=lambda each: each.purity)
    across, down = cut.direction
    rows, columns = np.ogrid[: len(inside), : inside.shape[1]]
    is_beyond = inside & (across * columns > cut.offset - down * rows)
    # A straight cut through a bent space leaves scraps, which go with the area that they touch.
    near_end = _largest_part(inside & ~_largest_part(is_beyond))
    far_end: Flags = inside & ~near_end
    return far_end


def _is_corridor(inside: Flags, resolution: float) -> bool:
    width = 2 * clearance(inside, MOST_HALF_WIDTH / resolution).max()
    elongation = inside.sum() / width**2
    is_narrow = width * resolution < NARROWEST_SPACE
    return bool(elongation > (ELONGATIONS[0] if is_narrow else MOST_ELONGATION))


def _purity(is_beyond: Flags, credit: Credit, namer: Namer) -> float:
    """How well a cut parts the views, as a share of their votes; 0 unless each side is clearly its own."""
    sides = [credit.only(chosen) for chosen in (is_beyond, ~is_beyond)]
    if min(map(namer.weight_of, sides)) < LEAST_WEIGHT:
        return 0.0
    names = [namer.name(side) for side in sides]
    kinds = {name.kind for name in names}
    if len(kinds - {CORRIDOR}) < 2 or min(name.confidence for name in names) < LEAST_CONFIDENCE:
        return 0.0
    agreeing = sum((side.weights @ namer.votes[side.views]).max() for side in sides)
    return float(agreeing / namer.weight_of(credit))


def _largest_part(cells: Flags) -> Flags:
    parts, count = ndimage.label(cells)
    largest: Flags = parts == 1 + cell_counts(parts, count)[1:].argmax()
    return largest
