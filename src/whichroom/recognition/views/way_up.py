"""Which way up a picture is. `tools/fit/way_up.py` fits the classifier."""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from PIL import Image

from whichroom.arrays import Floats, read_arrays, softmax
from whichroom.encoder.encoders import Encoder
from whichroom.recognition.result import Box

WEIGHTS = "way_up.npz"
# By default, a picture that is less likely than this to be upright is tried all four ways.
HARDLY_UPRIGHT = 0.2
# Another way must then lead the expected one by this mean log probability.
TURN_MARGIN = 2.0


class Expectation(NamedTuple):
    turns: int = 0
    """The clockwise quarter turns to try first."""
    doubt_below: float = HARDLY_UPRIGHT
    """The probability of being upright below which the others are tried. At 0 they never are."""


def layout(tokens: Floats) -> Floats:
    """The mean token, and how tokens change down and across. The pooled vector says too little of that."""
    side = math.isqrt(len(tokens))
    grid = tokens.reshape(side, side, -1)
    rows = grid.sum(axis=1)
    columns = grid.sum(axis=0)
    steps = np.linspace(-1, 1, side, dtype=np.float32)[:, None]
    sums = [rows.sum(axis=0), (steps * rows).sum(axis=0), (steps * columns).sum(axis=0)]
    features: Floats = np.concatenate(sums) / len(tokens)
    return features


def turn_probabilities(encoder: Encoder, tokens: Floats) -> Floats:
    """That the picture needs 0, 1, 2 or 3 clockwise quarter turns."""
    weights = _weights(encoder)
    # Not a matrix product, for which BLAS would start threads that spin on the encoder's cores.
    return softmax((weights[:, :-1] * layout(tokens)).sum(axis=1) + weights[:, -1])


def best_turn(probabilities: Sequence[Floats]) -> int:
    """From the `turn_probabilities` of one picture after 0, 1, 2 and 3 turns, taken together."""
    scores = np.mean(
        [np.roll(np.log(each + 1e-6), turns) for turns, each in enumerate(probabilities)], axis=0
    )
    scores[0] += TURN_MARGIN
    return int(scores.argmax())


def turned(image: Image.Image, turns: int) -> Image.Image:
    """By that many clockwise quarter turns."""
    return image.rotate(-90 * turns, expand=True) if turns % 4 else image


def turned_back(box: Box, turns: int) -> Box:
    """From the turned picture to the picture as it was given."""
    for _ in range(turns % 4):
        box = Box(box.y0, 1 - box.x1, box.y1, 1 - box.x0)
    return box


@cache
def _weights(encoder: Encoder) -> Floats:
    return read_arrays(encoder.fitted(WEIGHTS))["weights"]
