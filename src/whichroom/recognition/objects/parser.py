"""The scene parser: name each patch, then each object. `tools/fit/objects.py` fits it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from whichroom.arrays import Flags, Floats, Integers, read_arrays, sigmoid, unit
from whichroom.encoder.encoders import Encoder
from whichroom.encoder.text import encode_groups
from whichroom.recognition.objects.regions import boxes_around_peaks
from whichroom.recognition.result import Object
from whichroom.taxonomy.catalogue import scenes
from whichroom.taxonomy.vocabulary import vocabulary

VECTORS = "objects.npz"
TEMPLATES = ("a photo of a {}.", "{}", "a close-up photo of the {}.")
# How much a word loses, at each patch, for trailing the best word there.
COMPETITION = 0.5
# A word that few scenes list needs more evidence. This keeps boats out of kitchens.
RARITY_WEIGHT = 0.02
# A word that this many scenes list is not rare.
COMMON = 8
# From this score, an object is in view.
IN_VIEW = 0.5


def embed_words(encoder: Encoder, words: Sequence[str]) -> Floats:
    wordings = [vocabulary().wording.get(word, [word]) for word in words]
    groups = [[template.format(text) for text in texts for template in TEMPLATES] for texts in wordings]
    return encode_groups(encoder, groups)


@dataclass(frozen=True)
class ObjectSpace:
    vectors: Floats
    """`embed_words` of the built-in words."""
    patch_centre: Floats
    logistic: Floats
    """The slope and the midpoint that turn evidence into a score."""


@cache
def object_space(encoder: Encoder) -> ObjectSpace:
    return ObjectSpace(**read_arrays(encoder.fitted(VECTORS)))


def word_vectors_of(encoder: Encoder, words: Sequence[str]) -> dict[str, Floats]:
    """Only a word that is not built in needs the text tower."""
    known = dict(zip(vocabulary().words, object_space(encoder).vectors, strict=True))
    if new := [word for word in words if word not in known]:
        known.update(zip(new, embed_words(encoder, new), strict=True))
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
        return self.scores >= IN_VIEW


class SceneParser:
    def __init__(
        self, encoder: Encoder, own: Mapping[str, Floats] | None = None, space: ObjectSpace | None = None
    ) -> None:
        """`own` holds the user's words. `space` stands in for the encoder's while that is fitted."""
        self._grid = encoder.grid
        self._space = space or object_space(encoder)
        built_in = vocabulary().words
        own = own or {}
        added = [word for word in own if word not in built_in]
        self.words = (*built_in, *added)
        vectors = np.vstack([self._space.vectors, *(own[word] for word in added)])
        self.vectors = unit(vectors - self._space.vectors.mean(axis=0))
        expected = {*vocabulary().surfaces, "door", "window", *own}
        listings = [COMMON if word in expected else _listings(word) for word in self.words]
        commonness = np.minimum(listings, COMMON) / COMMON
        self._prior = (RARITY_WEIGHT * np.log(commonness + 0.01)).astype(np.float32)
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
        return Parse(evidence.reshape(self._grid, self._grid, -1), sigmoid(slope * (best_two - midpoint)))

    def objects(self, parse: Parse) -> tuple[Object, ...]:
        """Each word in view once, best first, boxed where it is clearest."""
        order = [index for index in np.argsort(-parse.scores) if parse.scores[index] >= IN_VIEW]
        listed = [index for index in order if self.words[index] not in vocabulary().surfaces]
        boxes = boxes_around_peaks(parse.evidence[:, :, listed].transpose(2, 0, 1))
        return tuple(
            Object(self.words[index], float(parse.scores[index]), box)
            for index, box in zip(listed, boxes, strict=True)
        )


@cache
def _listings(word: str) -> int:
    return sum(word in scene.objects for scene in scenes().values())
