"""Doors to walk through, from a few small convolutions over the tokens. `tools/fit_doors.py` trains them."""

from functools import cache
from importlib.resources import files

import numpy as np

from whichroom.arrays import Floats, read_arrays, sigmoid
from whichroom.encoder import GRID, WIDTH
from whichroom.recognition.objects.lens import Lens
from whichroom.recognition.result import Box, Door

WEIGHTS = files("whichroom.recognition") / "doors.npz"
DILATIONS = (1, 2, 3, 1)
# Each patch proposes four boxes, since a door's leaf can be thinner than a patch.
CELLS = 2 * GRID
CENTRES = (np.stack(np.meshgrid(range(CELLS), range(CELLS)), axis=-1).reshape(-1, 2) + 0.5) / CELLS
SAME_BOX = 0.55
SAME_DOOR = 0.5
MAX_DOORS = 8


def overlaps(box: Floats, others: Floats) -> tuple[Floats, Floats]:
    """The intersection with each other box, over their union and over the smaller of the two."""
    shared = (
        (np.minimum(box[2:], others[:, 2:]) - np.maximum(box[:2], others[:, :2])).clip(min=0).prod(axis=1)
    )
    own, theirs = (box[2:] - box[:2]).prod(), (others[:, 2:] - others[:, :2]).prod(axis=1)
    return shared / (own + theirs - shared + 1e-9), shared / (np.minimum(own, theirs) + 1e-9)


def _convolve(x: Floats, weight: Floats, bias: Floats, dilation: int) -> Floats:
    """3×3 with zero padding, for each network of the ensemble: x is (networks, patches, channels)."""
    padded = np.zeros((len(x), GRID + 2 * dilation, GRID + 2 * dilation, x.shape[-1]), np.float32)
    padded[:, dilation:-dilation, dilation:-dilation] = x.reshape(len(x), GRID, GRID, -1)
    starts = range(0, 3 * dilation, dilation)
    windows = np.concatenate([padded[:, y : y + GRID, x : x + GRID] for y in starts for x in starts], axis=-1)
    return windows.reshape(len(x), GRID * GRID, -1) @ weight + bias[:, None]


class DoorFinder:
    def __init__(self, weights: dict[str, Floats]) -> None:
        self._weights = weights

    def propose(self, tokens: Floats) -> tuple[Floats, Floats]:
        """For each cell, a box and how good the networks expect it to be."""
        weights = self._weights
        depths = tokens.reshape(len(tokens), -1, WIDTH).transpose(1, 0, 2)
        x = np.concatenate(depths @ weights["projection"], axis=1) - weights["centre"]
        x = np.maximum(x @ weights["weight_in"] + weights["bias_in"][:, None], 0)
        for layer, dilation in enumerate(DILATIONS):
            x = x + np.maximum(
                _convolve(x, weights[f"weight_{layer}"], weights[f"bias_{layer}"], dilation), 0
            )
        x = _convolve(x, weights["weight_out"], weights["bias_out"], 1).mean(axis=0)
        cells = x.reshape(GRID, GRID, 5, 2, 2).transpose(0, 3, 1, 4, 2).reshape(-1, 5)
        centres, halves = CENTRES + 0.1 * cells[:, 1:3], np.exp(cells[:, 3:] - 2)
        return np.hstack([centres - halves, centres + halves]).clip(0, 1), sigmoid(cells[:, 0])

    def find(self, tokens: Floats, lens: Lens) -> tuple[Door, ...]:
        boxes, quality = self.propose(tokens)
        slope, midpoint = self._weights["logistic"]
        scores = sigmoid(slope * (quality - midpoint))
        doors: list[Door] = []
        while len(doors) < MAX_DOORS and scores[best := scores.argmax()] >= 0.5:
            votes = quality**2 * (overlaps(boxes[best], boxes)[0] > SAME_BOX)
            votes[best] = quality[best] ** 2
            merged = votes @ boxes / votes.sum()
            box = Box(*map(float, merged))
            doors.append(Door(float(scores[best]), box, lens.bearing((box.x0 + box.x1) / 2)))
            scores[overlaps(merged, boxes)[1] > SAME_DOOR] = scores[best] = 0
        return tuple(doors)


@cache
def door_finder() -> DoorFinder:
    return DoorFinder(read_arrays(WEIGHTS))
