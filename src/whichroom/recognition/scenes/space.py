"""A linear scorer for any scene, from its wording alone.

Raw text vectors share a large common part, and each has its own bias. Here every scene, built in or
not, goes through one correction that knows no scene by name. `tools/fit/scenes.py` fits it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any

import numpy as np

from whichroom.arrays import Floats, read_arrays
from whichroom.encoder.encoders import Encoder
from whichroom.encoder.text import encode_groups, encode_texts
from whichroom.taxonomy import catalogue
from whichroom.taxonomy.catalogue import Environment, Scene

VECTORS = "scenes.npz"
# The share of the mean picture that is taken off every picture, which removes most of each scene's bias.
CENTRING = 0.65
NAME_TEMPLATES = (
    "a photo of a {}.",
    "this is a photo of a {}.",
    "the interior of a {}.",
    "a picture taken in a {}.",
    "a low resolution photo of a {}.",
)


def caption(description: str) -> str:
    return f"a photo of {description.rstrip('.')}."


def embed_scenes(encoder: Encoder, scenes: Sequence[Scene]) -> Floats:
    """(scenes, 2, width): the mean vectors of each scene's name and of its descriptions (zero if none)."""
    names = [[template.format(scene.name) for template in NAME_TEMPLATES] for scene in scenes]
    captions = [[caption(text) for text in scene.descriptions] for scene in scenes]
    groups = [group for pair in zip(names, captions, strict=True) for group in pair]
    return encode_groups(encoder, groups).reshape(len(scenes), 2, -1)


def embed_elsewhere(encoder: Encoder) -> Floats:
    return encode_texts(encoder, [caption(text) for text in catalogue.elsewhere()])


def embed_environments(encoder: Encoder) -> Floats:
    descriptions = [each.description for each in catalogue.environments().values()]
    return encode_texts(encoder, [f"a photo taken inside {description}." for description in descriptions])


@dataclass(frozen=True)
class SceneSpace:
    encoder: Encoder
    wordings: Floats
    """`embed_scenes` of the built-in scenes."""
    elsewhere: Floats
    """Text vectors of the places and views in elsewhere.toml."""
    environments: Floats
    """Text vectors of the built-in environments."""
    mean_image: Floats
    nuisance: Floats
    """Directions in which pictures of one scene, or wordings of one scene, differ most."""
    taught: Mapping[Scene, Floats] = field(default_factory=dict)
    """Directions that a model or a bundle brings for its scenes, in place of a wording."""

    def including(self, directions: Mapping[Scene, Floats]) -> "SceneSpace":
        return replace(self, taught={**self.taught, **directions}) if directions else self

    @cached_property
    def image_centre(self) -> Floats:
        return CENTRING * self.mean_image

    @property
    def elsewhere_directions(self) -> Floats:
        directions: Floats = self.elsewhere - self.wordings[:, 1].mean(axis=0)
        return directions

    @property
    def name_directions(self) -> Floats:
        """Of the built-in scenes, by their names alone."""
        directions: Floats = self.wordings[:, 0] - self.wordings[:, 0].mean(axis=0)
        return directions

    def scene_directions(self, scenes: Sequence[Scene]) -> Floats:
        """How each scene's wording differs from the average scene's."""
        known = {**self._built_in, **self.taught}
        if new := [scene for scene in scenes if scene not in known]:
            known.update(zip(new, self._directions(embed_scenes(self.encoder, new)), strict=True))
        return np.array([known[scene] for scene in scenes])

    @cached_property
    def _built_in(self) -> dict[Scene, Floats]:
        return dict(zip(catalogue.scenes().values(), self._directions(self.wordings), strict=True))

    def _directions(self, wordings: Floats) -> Floats:
        present = wordings.any(axis=2, keepdims=True)
        directions: Floats = ((wordings - self.wordings.mean(axis=0)) * present).sum(axis=1)
        return directions

    def environment_weights(self, environments: Sequence[Environment]) -> Floats:
        """Zero for a user's own environment, which has no wording."""
        weights = self.discriminant(self.environments - self.environments.mean(axis=0))
        known = dict(zip(catalogue.environments().values(), weights, strict=True))
        return np.array([known.get(each, np.zeros_like(self.image_centre)) for each in environments])

    def denoise(self, directions: Floats) -> Floats:
        """With the nuisance directions damped."""
        return directions - directions @ self.nuisance.T @ self.nuisance

    def discriminant(self, directions: Floats) -> Floats:
        """The weights that score a picture for each direction, all on one scale."""
        weights = self.denoise(directions)
        scaled: Floats = weights / np.sqrt((weights * directions).sum(axis=1, keepdims=True))
        return scaled


@cache
def scene_space(encoder: Encoder) -> SceneSpace:
    arrays: dict[str, Any] = read_arrays(encoder.fitted(VECTORS))
    return SceneSpace(encoder, **arrays)
