"""Let a model's scenes compete with untaught ones.

Their wording, and how familiar the view is, decide how likely the taught scenes are together. That is on
the same scale as any other scene. The model's own head only divides that probability among them.
"""

from collections.abc import Sequence

import numpy as np

from whichroom.arrays import Flags, Floats, softmax
from whichroom.recognition.objects.reranking import WordVectors
from whichroom.recognition.taught.model import Model
from whichroom.taxonomy.catalogue import Scene, scenes

# An office that the model does not recognise is "office", not "Anna's office".
OWN_SCENE_HANDICAP = 2.0


class TaughtScorer:
    def __init__(self, model: Model, candidates: Sequence[Scene], words: Sequence[str]) -> None:
        self._model = model
        column_of = {scene.id: column for column, scene in enumerate(candidates)}
        self._rows = [row for row, scene in enumerate(model.scenes) if scene.id in column_of]
        self._columns = [column_of[model.scenes[row].id] for row in self._rows]
        self._word_rows = [words.index(word) if word in words else -1 for word in model.words]
        self.handicap = np.zeros(len(candidates), np.float32)
        for row, column in zip(self._rows, self._columns, strict=True):
            scene = model.scenes[row]
            if scene.id not in scenes() and scene.family in column_of:
                self.handicap[column] = -OWN_SCENE_HANDICAP

    def familiarity(self, vectors: Floats) -> Floats:
        """A bonus to each candidate's logit."""
        bonus = np.zeros((*vectors.shape[:-1], len(self.handicap)), np.float32)
        bonus[..., self._columns] = self._model.familiarity(vectors)[..., self._rows]
        return bonus

    def table_over(self, candidates: int, words: int) -> WordVectors:
        """The model's own table, laid out by the candidates and the parser's words. Others get zeros."""
        own = self._model.word_vectors
        assert own is not None
        # The extra row takes the words that the parser no longer has.
        objects = np.zeros((words + 1, own.objects.shape[1]), np.float32)
        objects[self._word_rows] = own.objects
        scene_vectors = np.zeros((candidates, own.scenes.shape[1]), np.float32)
        scene_vectors[self._columns] = own.scenes[self._rows]
        weights = np.zeros((words + 1, candidates), np.float32)
        weights[np.ix_(self._word_rows, self._columns)] = own.weights[:, self._rows]
        return WordVectors(objects[:-1], scene_vectors, weights[:-1], own.sharpness)

    def divide(
        self, probabilities: Floats, vector: Floats, objects: Flags | None, network_output: Floats | None
    ) -> Floats:
        if not self._rows:
            return probabilities
        shares = softmax(self._model.logits(vector, network_output).astype(float))
        if self._model.word_vectors and objects is not None:
            shares = self._model.word_vectors.rescore(np.append(objects, False)[self._word_rows], shares)
        shares = shares[self._rows] + 1e-300
        divided = probabilities.copy()
        divided[self._columns] = probabilities[self._columns].sum() * shares / shares.sum()
        return divided
