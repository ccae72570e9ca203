"""The scene parser: name each patch, then each object. `tools/fit_objects.py` fits it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from whichroom.arrays import Flags, Floats, Integers, read_arrays, sigmoid, unit
from whichroom.encoder import GRID
from whichroom.encoder.text import encode_groups
from whichroom.recognition.result import Box, Object
from whichroom.taxonomy.catalogue import scenes
from whichroom.taxonomy.vocabulary import vocabulary

VECTORS = files("whichroom.recognition") / "objects.npz"
TEMPLATES = ("a photo of a {}.", "{}", "a close-up photo of the {}.")
# How much a word loses, at each patch, for trailing the best word there.
COMPETITION = 0.5
# A word that few scenes list needs more evidence. This keeps boats out of kitchens.
RARITY_WEIGHT = 0.02
COMMON = 8
# A patch belongs to an object if its evidence is this far from the picture's low to the object's peak.
EXTENT = 0.6
# Neighbouring patches disagree often enough to cut an object into pieces.
BLUR = (np.eye(GRID) + 0.3 * (np.eye(GRID, k=1) + np.eye(GRID, k=-1))).astype(np.float32)
BLUR /= BLUR.sum(axis=1, keepdims=True)


def embed_words(words: Sequence[str]) -> Floats:
    wordings = [vocabulary().wording.get(word, [word]) for word in words]
    return encode_groups(
        [[template.format(text) for text in texts for template in TEMPLATES] for texts in wordings]
    )


@dataclass(frozen=True)
class ObjectSpace:
    vectors: Floats
    """`embed_words` of the built-in words."""
    patch_centre: Floats
    logistic: Floats
    """The slope and the midpoint that turn evidence into a score."""


@cache
def object_space() -> ObjectSpace:
    return ObjectSpace(**read_arrays(VECTORS))


def word_vectors_of(words: Sequence[str]) -> dict[str, Floats]:
    """Only a word that is not built in needs the text tower."""
    known = dict(zip(vocabulary().words, object_space().vectors, strict=True))
    if new := [word for word in words if word not in known]:
        known.update(zip(new, embed_words(new), strict=True))
    return {word: known[word] for word in words}


class Parse(NamedTuple):
    evidence: Floats
    """(rows, columns, words)"""
    scores: Floats
    """For each word, the probability that it is in view."""

    @property
    def labels(self) -> Integers:
        return self.evidence.argmax(axis=2)  # type: ignore[no-any-return]

    @property
    def present(self) -> Flags:
        return self.scores >= 0.5


class SceneParser:
    def __init__(self, own: Mapping[str, Floats] | None = None, space: ObjectSpace | None = None) -> None:
        self._space = space or object_space()
        built_in = vocabulary().words
        own = own or {}
        added = [word for word in own if word not in built_in]
        self.words = (*built_in, *added)
        vectors = np.vstack([self._space.vectors, *(own[word] for word in added)])
        self.vectors = unit(vectors - self._space.vectors.mean(axis=0))
        expected = {*vocabulary().surfaces, "door", "window", *own}
        listings = [COMMON if word in expected else _listings(word) for word in self.words]
        self._prior = (RARITY_WEIGHT * np.log(np.minimum(listings, COMMON) / COMMON + 0.01)).astype(
            np.float32
        )
        self._kinds = [
            (self.words.index(kind), self.words.index(general))
            for kind, general in vocabulary().kind_of.items()
        ]

    def parse(self, patches: Floats) -> Parse:
        similarity = (patches - self._space.patch_centre) @ self.vectors.T + self._prior
        evidence = similarity - COMPETITION * (similarity.max(axis=1, keepdims=True) - similarity)
        for kind, general in self._kinds:
            # Just under the kind's own evidence, so that the label map keeps the precise word.
            evidence[:, general] = np.maximum(evidence[:, general], evidence[:, kind] - 1e-3)
        slope, midpoint = self._space.logistic
        # Two patches, because single ones fire by accident.
        best_two = np.partition(evidence, -2, axis=0)[-2:].mean(axis=0)
        return Parse(evidence.reshape(GRID, GRID, -1), sigmoid(slope * (best_two - midpoint)))

    def objects(self, parse: Parse) -> tuple[Object, ...]:
        """Each word in view once, best first, boxed where it is clearest."""
        order = [index for index in np.argsort(-parse.scores) if parse.scores[index] >= 0.5]
        listed = [index for index in order if self.words[index] not in vocabulary().surfaces]
        boxes = _regions_around_peaks(parse.evidence[:, :, listed].transpose(2, 0, 1))
        return tuple(
            Object(self.words[index], float(parse.scores[index]), box)
            for index, box in zip(listed, boxes, strict=True)
        )


@cache
def _listings(word: str) -> int:
    return sum(word in scene.objects for scene in scenes().values())


def _regions_around_peaks(maps: Floats) -> list[Box]:
    maps = BLUR @ maps @ BLUR.T
    lows = np.sort(maps.reshape(-1, GRID * GRID))[:, GRID * GRID // 4, None, None]
    peaks = maps.max(axis=(1, 2), keepdims=True)
    allowed = (maps >= lows + EXTENT * (peaks - lows)) | (maps == peaks)
    regions = maps == peaks
    while True:
        grown = regions.copy()
        grown[:, 1:] |= regions[:, :-1]
        grown[:, :-1] |= regions[:, 1:]
        grown[:, :, 1:] |= regions[:, :, :-1]
        grown[:, :, :-1] |= regions[:, :, 1:]
        if np.array_equal(grown := grown & allowed, regions):
            break
        regions = grown
    spans = [np.nonzero(region) for region in regions]
    return [
        Box(*(float(edge) / GRID for edge in (xs.min(), ys.min(), xs.max() + 1, ys.max() + 1)))
        for ys, xs in spans
    ]
