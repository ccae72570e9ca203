"""Score candidates against image vectors with no training."""

from typing import NamedTuple

import numpy as np

from whichroom.arrays import Floats
from whichroom.recognition.candidates import Candidates
from whichroom.recognition.scene_space import SceneSpace
from whichroom.taxonomy import catalogue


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
            space.scene_weights(space.wording_vectors(candidates.scenes)),
            space.scene_weights(space.wordings)[is_rival],
            space.caption_weights(space.elsewhere),
        )
        self._weights = np.concatenate(groups)
        self._splits = np.cumsum([len(group) for group in groups[:2]])
        self._centre = space.image_centre

    def __call__(self, vectors: Floats) -> Similarities:
        # Not `@`: BLAS would wake its own threads, which then spin on the encoder's cores.
        similarities = np.einsum("...d,sd->...s", vectors - self._centre, self._weights)
        return Similarities(*np.split(similarities, self._splits, axis=-1))
