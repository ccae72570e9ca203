"""Score candidates against image vectors with no training."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from whichroom.arrays import Floats, softmax, unit
from whichroom.recognition.candidates import Candidates
from whichroom.recognition.scene_space import SceneSpace
from whichroom.taxonomy import catalogue

RESEMBLANCE = 15.0


class Similarities(NamedTuple):
    candidates: Floats
    rivals: Floats
    """The built-in scenes that are not candidates, nor look like one."""
    elsewhere: Floats


class TextScorer:
    def __init__(self, candidates: Candidates, space: SceneSpace) -> None:
        families = {scene.family for scene in candidates.scenes}
        is_rival = [scene.family not in families for scene in catalogue.scenes().values()]
        groups = (
            space.scene_directions(candidates.scenes),
            space.scene_directions(list(catalogue.scenes().values()))[is_rival],
            space.elsewhere_directions,
        )
        self._weights = space.discriminant(np.concatenate(groups))
        self._splits = np.cumsum([len(group) for group in groups[:2]])
        self._centre = space.image_centre
        self._rivals = [
            scene for scene, rival in zip(catalogue.scenes().values(), is_rival, strict=True) if rival
        ]

    def __call__(self, vectors: Floats) -> Similarities:
        similarities = (vectors - self._centre) @ self._weights.T
        return Similarities(*np.split(similarities, self._splits, axis=-1))

    @cached_property
    def resemblance(self) -> Floats:
        """(rivals, candidates): each rival shared among the candidates that it looks like."""
        candidates, rivals, _ = np.split(unit(self._weights), self._splits)
        return softmax(RESEMBLANCE * rivals @ candidates.T)

    def contrast(self, patches: Floats, best: int, others: list[int]) -> Floats:
        """How much each patch favours one candidate over some others."""
        direction: Floats = self._weights[best] - (self._weights[others].mean(axis=0) if others else 0)
        return patches @ direction

    def best_outsider(self, vector: Floats) -> str:
        """In words, the likeliest thing that is not a candidate."""
        names = [f"{'an' if scene.name[0] in 'aeiou' else 'a'} {scene.name}" for scene in self._rivals]
        return [*names, *catalogue.elsewhere()][int(np.concatenate(self(vector)[1:]).argmax())]
