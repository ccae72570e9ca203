"""Numbered pieces that are joined into ever larger regions."""

import numpy as np

from whichroom.arrays import Integers


class Regions:
    def __init__(self, count: int) -> None:
        self._parents = list(range(count))

    def find(self, piece: int) -> int:
        """The piece that stands for this one's region."""
        parents = self._parents
        while parents[piece] != piece:
            parents[piece] = parents[parents[piece]]
            piece = parents[piece]
        return piece

    def join(self, one: int, other: int) -> None:
        """Both stand for their regions. From now on, `one` stands for the two."""
        self._parents[other] = one

    def of_each_piece(self) -> Integers:
        return np.array([self.find(piece) for piece in range(len(self._parents))])
