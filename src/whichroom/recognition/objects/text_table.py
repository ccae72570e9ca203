"""A word-vector table for any list of scenes, from text alone."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from whichroom.arrays import Floats, softmax, unit
from whichroom.errors import UsageError
from whichroom.recognition.objects.parser import SceneParser
from whichroom.recognition.objects.reranking import WordVectors, tf_idf
from whichroom.recognition.scenes.space import SceneSpace
from whichroom.taxonomy.catalogue import Scene

# Phrases → their vectors, with zeros for those it lacks.
Lexicon: TypeAlias = Callable[[Sequence[str]], Floats]

# Made from wordings or a lexicon, or trained by `teach`.
Table: TypeAlias = Literal["text", "model"]

# Of the softmax over the five similarities. More lets a wrong object overturn a clear picture.
SHARPNESS = 2.0
# Turns the text similarity of objects and a scene into how often each is seen there.
AFFINITY = 12.0
# A scene's objects are listed most typical first, and each counts this much less.
RANK_DECAY = 0.15


class Reranker(NamedTuple):
    parser: SceneParser
    table: Table | None = None
    lexicon: Lexicon | None = None


def word_table(
    scenes: Sequence[Scene], parser: SceneParser, space: SceneSpace, lexicon: Lexicon | None = None
) -> WordVectors:
    scene_vectors = unit(space.scene_directions(scenes))
    listed = np.zeros((len(parser.words), len(scenes)), np.float32)
    for column, scene in enumerate(scenes):
        for rank, word in enumerate(scene.objects):
            listed[parser.words.index(word), column] = 1 / (1 + RANK_DECAY * rank)
    by_wording = softmax(AFFINITY * parser.vectors @ scene_vectors.T, axis=0)
    counts = listed / listed.sum(axis=0).clip(min=1) + by_wording
    if lexicon is None:
        return WordVectors(parser.vectors, scene_vectors, tf_idf(counts), SHARPNESS)
    vectors = lexicon([*parser.words, *(scene.name for scene in scenes)])
    objects, scene_vectors = np.split(vectors, [len(parser.words)])
    for scene, vector in zip(scenes, scene_vectors, strict=True):
        if not vector.any():
            raise UsageError(f"the word vectors have no word of the scene {scene.name!r}")
    return WordVectors(objects, scene_vectors, tf_idf(counts), SHARPNESS)
