"""Score candidates against image vectors with no training."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from whichroom.arrays import Floats, softmax, unit
from whichroom.recognition.scenes.candidates import Candidates
from whichroom.recognition.scenes.space import SceneSpace
from whichroom.recognition.scenes.twins import find_twins, with_twins_wording
from whichroom.taxonomy import catalogue

# How sharply another scene's probability goes to the candidates that are most like it.
RESEMBLANCE = 15.0


class Similarities(NamedTuple):
    candidates: Floats
    matches: Floats
    """For each candidate, the better of itself and its twin: how well the picture fits what it means."""
    other_scenes: Floats
    """The built-in scenes that are not candidates, nor look like one."""
    elsewhere: Floats
    """The places and views in elsewhere.toml. One that a candidate means has the least there is."""

    def scaled(self, scale: float) -> "Similarities":
        return Similarities(*(scale * group for group in self))


class TextScorer:
    def __init__(self, candidates: Candidates, space: SceneSpace) -> None:
        built_in = list(catalogue.scenes().values())
        directions = space.scene_directions(candidates.scenes)
        known_directions = np.concatenate([space.scene_directions(built_in), space.elsewhere_directions])
        twins = find_twins(candidates.scenes, space.discriminant(directions), space)
        own = space.discriminant(with_twins_wording(candidates.scenes, directions, known_directions, twins))
        known = space.discriminant(known_directions)
        families = {scene.family for scene in candidates.scenes} | twins.families
        other_rows = [row for row, scene in enumerate(built_in) if scene.family not in families]
        self._other_scenes = [built_in[row] for row in other_rows]
        # All four groups are scored by one product.
        self._weights = np.concatenate([own, known[other_rows], known[len(built_in) :], known[twins.rows]])
        self._splits = np.cumsum([len(own), len(other_rows), len(space.elsewhere)])
        self._twins = twins
        self._centre = space.image_centre

    def __call__(self, vectors: Floats) -> Similarities:
        similarities = (vectors - self._centre) @ self._weights.T
        candidates, other_scenes, elsewhere, twins = np.split(similarities, self._splits, axis=-1)
        elsewhere[..., self._twins.meant_elsewhere] = -1
        matches = candidates.copy()
        matches[..., self._twins.columns] = np.maximum(candidates[..., self._twins.columns], twins)
        return Similarities(candidates, matches, other_scenes, elsewhere)

    @cached_property
    def resemblance(self) -> Floats:
        """(other scenes, candidates): each other scene shared among the candidates that it looks like."""
        candidates, other_scenes, *_ = np.split(unit(self._weights), self._splits)
        return softmax(RESEMBLANCE * other_scenes @ candidates.T)

    def contrast(self, patches: Floats, best: int, others: list[int]) -> Floats:
        """How much each patch favours one candidate over some others."""
        direction: Floats = self._weights[best] - (self._weights[others].mean(axis=0) if others else 0)
        return patches @ direction

    def best_outsider(self, logits: Similarities) -> str:
        """In words, the likeliest thing in one picture that is not a candidate."""
        names = [f"{'an' if scene.name[0] in 'aeiou' else 'a'} {scene.name}" for scene in self._other_scenes]
        best = int(np.concatenate([logits.other_scenes, logits.elsewhere]).argmax())
        return [*names, *catalogue.elsewhere()][best]
