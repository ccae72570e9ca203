"""A linear scorer for any scene, from its wording alone.

Raw text vectors share a large common part, and each has its own bias. Here every scene, built in or
not, goes through one correction that knows no scene by name. `tools/fit_scenes.py` fits it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from whichroom.arrays import Floats, read_arrays
from whichroom.encoder.text import encode_groups
from whichroom.taxonomy import catalogue
from whichroom.taxonomy.catalogue import Environment, Scene

VECTORS = files("whichroom.recognition") / "scenes.npz"
NAME_TEMPLATES = (
    "a photo of a {}.",
    "this is a photo of a {}.",
    "the interior of a {}.",
    "a picture taken in a {}.",
    "a low resolution photo of a {}.",
)


def caption(description: str) -> str:
    return f"a photo of {description.rstrip('.')}."


def embed_scenes(scenes: Sequence[Scene]) -> Floats:
    """(scenes, 2, width): the mean vectors of each scene's name and of its descriptions (zero if none)."""
    names = [[template.format(scene.name) for template in NAME_TEMPLATES] for scene in scenes]
    captions = [[caption(text) for text in scene.descriptions] for scene in scenes]
    groups = [group for pair in zip(names, captions, strict=True) for group in pair]
    return encode_groups(groups).reshape(len(scenes), 2, -1)


@dataclass(frozen=True)
class SceneSpace:
    wordings: Floats
    """`embed_scenes` of the built-in scenes."""
    elsewhere: Floats
    """Text vectors of the places and views in elsewhere.toml."""
    environments: Floats
    """Text vectors of the built-in environments."""
    image_centre: Floats
    nuisance: Floats
    """Directions in which pictures of one scene, or wordings of one scene, differ most."""

    def wording_vectors(self, scenes: Sequence[Scene]) -> Floats:
        known = dict(zip(catalogue.scenes().values(), self.wordings, strict=True))
        if new := [scene for scene in scenes if scene not in known]:
            known.update(zip(new, embed_scenes(new), strict=True))
        return np.stack([known[scene] for scene in scenes])

    def directions(self, wordings: Floats) -> Floats:
        """How each scene's wording differs from the average scene's."""
        present = wordings.any(axis=2, keepdims=True)
        directions: Floats = ((wordings - self.wordings.mean(axis=0)) * present).sum(axis=1)
        return directions

    def scene_weights(self, wordings: Floats) -> Floats:
        return self._discriminant(self.directions(wordings))

    def caption_weights(self, vectors: Floats) -> Floats:
        return self._discriminant(vectors - self.wordings[:, 1].mean(axis=0))

    def environment_weights(self, environments: Sequence[Environment]) -> Floats:
        """Zero for a user's own environment, which has no wording."""
        weights = self._discriminant(self.environments - self.environments.mean(axis=0))
        known = dict(zip(catalogue.environments().values(), weights, strict=True))
        return np.array([known.get(each, np.zeros_like(self.image_centre)) for each in environments])

    def _discriminant(self, directions: Floats) -> Floats:
        weights = directions - directions @ self.nuisance.T @ self.nuisance
        scaled: Floats = weights / np.sqrt((weights * directions).sum(axis=1, keepdims=True))
        return scaled


@cache
def scene_space() -> SceneSpace:
    return SceneSpace(**read_arrays(VECTORS))
