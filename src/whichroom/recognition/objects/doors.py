"""Doors to walk through, from a few small convolutions over the tokens. `tools/fit/doors.py` trains them."""

from functools import cache

import numpy as np

from whichroom.arrays import Floats, read_arrays, sigmoid
from whichroom.encoder.encoders import Encoder
from whichroom.recognition.objects.lens import Lens
from whichroom.recognition.result import Box, Door

WEIGHTS = "doors.npz"
# Of the hidden convolutions. Together they see as far as a door is tall.
DILATIONS = (1, 2, 3, 1)
# Boxes that overlap the best one by this share of their union are averaged with it.
SAME_BOX = 0.55
# Those that overlap a found door by this share of the smaller are that door again.
SAME_DOOR = 0.5
# The fit puts this score where few photos without a door reach it.
LEAST_SCORE = 0.5
MAX_DOORS = 8


def cell_centres(grid: int) -> Floats:
    """x and y, in reading order. Each patch has four cells, as a door's leaf can be thinner than one."""
    cells = 2 * grid
    centres: Floats = (
        np.stack(np.meshgrid(range(cells), range(cells)), axis=-1).reshape(-1, 2) + 0.5
    ) / cells
    return centres


def overlaps(box: Floats, others: Floats) -> tuple[Floats, Floats]:
    """The intersection with each other box, over their union and over the smaller of the two."""
    shared_sides = np.minimum(box[2:], others[:, 2:]) - np.maximum(box[:2], others[:, :2])
    shared = shared_sides.clip(min=0).prod(axis=1)
    own = (box[2:] - box[:2]).prod()
    theirs = (others[:, 2:] - others[:, :2]).prod(axis=1)
    return shared / (own + theirs - shared + 1e-9), shared / (np.minimum(own, theirs) + 1e-9)


class DoorFinder:
    def __init__(self, encoder: Encoder, weights: dict[str, Floats]) -> None:
        self._grid = encoder.grid
        self._width = encoder.width
        self._centres = cell_centres(encoder.grid)
        self._weights = weights

    def find(self, tokens: Floats, lens: Lens) -> tuple[Door, ...]:
        boxes, quality = self.propose(tokens)
        slope, midpoint = self._weights["logistic"]
        scores = sigmoid(slope * (quality - midpoint))
        doors: list[Door] = []
        while len(doors) < MAX_DOORS and scores.max() >= LEAST_SCORE:
            best = scores.argmax()
            over_union, _ = overlaps(boxes[best], boxes)
            votes = quality**2 * (over_union > SAME_BOX)
            votes[best] = quality[best] ** 2
            merged = votes @ boxes / votes.sum()
            box = Box(*map(float, merged))
            doors.append(Door(float(scores[best]), box, lens.bearing((box.x0 + box.x1) / 2)))
            _, over_smaller = overlaps(merged, boxes)
            scores[over_smaller > SAME_DOOR] = 0
            scores[best] = 0
        return tuple(doors)

    def propose(self, tokens: Floats) -> tuple[Floats, Floats]:
        """For each cell, a box and how good the networks expect it to be."""
        weights = self._weights
        depths = tokens.reshape(len(tokens), -1, self._width).transpose(1, 0, 2)
        features = np.concatenate(depths @ weights["projection"], axis=1) - weights["centre"]
        hidden = np.maximum(features @ weights["weight_in"] + weights["bias_in"][:, None], 0)
        for layer, dilation in enumerate(DILATIONS):
            hidden = hidden + np.maximum(self._convolve(hidden, str(layer), dilation), 0)
        by_patch = self._convolve(hidden, "out", 1).mean(axis=0)
        cells = by_patch.reshape(self._grid, self._grid, 5, 2, 2).transpose(0, 3, 1, 4, 2).reshape(-1, 5)
        centres = self._centres + 0.1 * cells[:, 1:3]
        half_sizes = np.exp(cells[:, 3:] - 2)
        return np.hstack([centres - half_sizes, centres + half_sizes]).clip(0, 1), sigmoid(cells[:, 0])

    def _convolve(self, hidden: Floats, layer: str, dilation: int) -> Floats:
        """3×3 with zero padding, in each network: `hidden` is (networks, patches, channels)."""
        grid, networks = self._grid, len(hidden)
        margin = dilation, dilation
        padded = np.pad(hidden.reshape(networks, grid, grid, -1), [(0, 0), margin, margin, (0, 0)])
        starts = range(0, 3 * dilation, dilation)
        shifted = [padded[:, y : y + grid, x : x + grid] for y in starts for x in starts]
        windows = np.concatenate(shifted, axis=-1).reshape(networks, grid * grid, -1)
        return windows @ self._weights[f"weight_{layer}"] + self._weights[f"bias_{layer}"][:, None]


@cache
def door_finder(encoder: Encoder) -> DoorFinder:
    return DoorFinder(encoder, read_arrays(encoder.fitted(WEIGHTS)))
