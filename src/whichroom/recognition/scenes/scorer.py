"""Score candidates against image vectors with no training."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from whichroom.arrays import Floats, softmax, unit
from whichroom.recognition.scenes.candidates import Candidates
from whichroom.recognition.scenes.space import SceneSpace
from whichroom.recognition.scenes.twins import find_twins, with_twins_wording
from whichroom.taxonomy import catalogue

RESEMBLANCE = 15.0


class Similarities(NamedTuple):
    candidates: Floats
    matches: Floats
    """For each candidate, the better of itself and its twin: how well the picture fits what it means."""
    rivals: Floats
    """The built-in scenes that are not candidates, nor look like one."""
    elsewhere: Floats
    """The places and views in elsewhere.toml. One that a candidate means has the least there is."""

    def scaled(self, scale: float) -> "Similarities":
        return Similarities(*(scale * group for group in self))


class TextScorer:
    def __init__(self, candidates: Candidates, space: SceneSpace) -> None:
        built_in = list(catalogue.scenes().values())
        directions = space.scene_directions(candidates.scenes)
        known = np.concatenate([space.scene_directions(built_in), space.elsewhere_directions])
        twins = find_twins(candidates.scenes, space.discriminant(directions), space)
        own = space.discriminant(with_twins_wording(candidates.scenes, directions, known, twins))
        others = space.discriminant(known)
        families = {scene.family for scene in candidates.scenes} | twins.families
        rivals = [row for row, scene in enumerate(built_in) if scene.family not in families]
        self._rivals = [built_in[row] for row in rivals]
        self._weights = np.concatenate([own, others[rivals], others[len(built_in) :], others[twins.rows]])
        self._splits = np.cumsum([len(own), len(rivals), len(space.elsewhere)])
        self._twins = twins
        self._centre = space.image_centre

    def __call__(self, vectors: Floats) -> Similarities:
        similarities = (vectors - self._centre) @ self._weights.T
        candidates, rivals, elsewhere, twins = np.split(similarities, self._splits, axis=-1)
        elsewhere[..., self._twins.meant_elsewhere] = -1
        matches = candidates.copy()
        matches[..., self._twins.columns] = np.maximum(candidates[..., self._twins.columns], twins)
        return Similarities(candidates, matches, rivals, elsewhere)

    @cached_property
    def resemblance(self) -> Floats:
        """(rivals, candidates): each rival shared among the candidates that it looks like."""
        candidates, rivals, *_ = np.split(unit(self._weights), self._splits)
        return softmax(RESEMBLANCE * rivals @ candidates.T)

    def contrast(self, patches: Floats, best: int, others: list[int]) -> Floats:
        """How much each patch favours one candidate over some others."""
        direction: Floats = self._weights[best] - (self._weights[others].mean(axis=0) if others else 0)
        return patches @ direction

    def best_outsider(self, vector: Floats) -> str:
        """In words, the likeliest thing that is not a candidate."""
        names = [f"{'an' if scene.name[0] in 'aeiou' else 'a'} {scene.name}" for scene in self._rivals]
        seen = self(vector)
        return [*names, *catalogue.elsewhere()][int(np.concatenate([seen.rivals, seen.elsewhere]).argmax())]
