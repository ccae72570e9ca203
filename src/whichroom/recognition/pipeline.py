"""From what an encoder saw to a result, for one list of candidates. No I/O."""

from functools import cached_property

import numpy as np

from whichroom.arrays import Floats, softmax
from whichroom.recognition.objects.parser import SceneParser
from whichroom.recognition.objects.reranking import WordVectors
from whichroom.recognition.objects.text_table import Reranker, word_table
from whichroom.recognition.result import Guess, Result
from whichroom.recognition.scenes.calibration import calibration_of, evened_out
from whichroom.recognition.scenes.candidates import Candidates
from whichroom.recognition.scenes.scorer import Similarities, TextScorer
from whichroom.recognition.scenes.space import SceneSpace
from whichroom.recognition.taught.model import Model
from whichroom.recognition.taught.scorer import TaughtScorer
from whichroom.recognition.verdict import Observation, Refusal, Scores
from whichroom.taxonomy.catalogue import UNKNOWN

# An environment's own wording is weaker evidence than its scenes.
ENVIRONMENT_WORDING_WEIGHT = 0.5


class Pipeline:
    def __init__(
        self,
        candidates: Candidates,
        space: SceneSpace,
        model: Model | None = None,
        reranker: Reranker | None = None,
    ) -> None:
        """The model and the reranker must be of the space's own encoder."""
        self.candidates = candidates
        self.space = space
        self._model = model
        self._reranker = reranker or Reranker(SceneParser(space.encoder))
        if model:
            self.space = space.including(dict(zip(model.scenes, model.directions, strict=True)))
            self._taught = TaughtScorer(model, candidates.scenes, self._reranker.parser.words)
        self.scorer = TextScorer(candidates, self.space)
        self._calibration = calibration_of(space.encoder)
        self._log_prior = candidates.log_prior
        self._ranking_scale = self._calibration.anywhere_scale if candidates.is_anywhere else 1.0
        self._environment_weights = space.environment_weights(candidates.environments)

    @cached_property
    def word_vectors(self) -> WordVectors:
        """The table that re-ranks, or that would."""
        parser = self._reranker.parser
        if self._reranker.table == "model":
            return self._taught.table_over(len(self.candidates.scenes), len(parser.words))
        return word_table(self.candidates.scenes, parser, self.space, self._reranker.lexicon)

    @property
    def given_environment(self) -> str | None:
        possible = self.candidates.environments
        return possible[0].id if len(possible) == 1 else None

    def score(self, seen: Observation) -> Scores:
        logits = self.logits(seen.vector)
        probabilities = softmax(self._ranking_scale * (logits.candidates + self._log_prior))
        table = self._reranker.table
        if self._model:
            objects = seen.objects if table == "model" else None
            probabilities = self._taught.divide(probabilities, seen.vector, objects, seen.network_output)
        if table == "text" and seen.objects is not None:
            probabilities = self.word_vectors.rescore(seen.objects, probabilities)
        return Scores(seen, logits, probabilities, self.presence(logits))

    def result(self, scores: Scores, top: int = 5) -> Result:
        shown = evened_out(scores.probabilities, scores.presence)
        order = np.argsort(-scores.probabilities, kind="stable")[: max(top, 2)]
        guesses = tuple(Guess(self.candidates.scenes[index].id, float(shown[index])) for index in order)
        if refusal := scores.refusal:
            doubted = scores.presence if refusal is Refusal.NO_CANDIDATE else scores.confidence
            return Result(UNKNOWN, float(1 - doubted), self.given_environment, guesses[:top])
        alternative = guesses[1].scene if scores.is_weak and len(guesses) > 1 else None
        environment = self.given_environment or self._infer_environment(scores)
        return Result(guesses[0].scene, scores.confidence, environment, guesses[:top], alternative)

    def logits(self, vectors: Floats) -> Similarities:
        """Of one vector, or of many."""
        logits = self.scorer(vectors).scaled(self._calibration.scale)
        if not self._model:
            return logits
        bonus = self._taught.familiarity(vectors)
        return logits._replace(
            candidates=logits.candidates + bonus + self._taught.handicap, matches=logits.matches + bonus
        )

    def presence(self, logits: Similarities) -> Floats:
        """The probability that the picture shows any of the candidates."""
        presence = self._calibration.presence(logits.matches, logits.other_scenes, logits.elsewhere)
        if not self._model:
            return presence
        loosened: Floats = presence / (presence + (1 - presence) * np.exp(-self._model.presence_bias))
        return loosened

    def _infer_environment(self, scores: Scores) -> str | None:
        """The likeliest of the environments that hold the best scene."""
        if not self.candidates.environments:
            return None
        joint = self.candidates.joint_prior
        from_scenes = (joint / joint.sum(axis=0) * scores.probabilities).sum(axis=1)
        similarities = self._environment_weights @ (scores.seen.vector - self.space.image_centre)
        from_wording = softmax(ENVIRONMENT_WORDING_WEIGHT * self._calibration.scale * similarities)
        holds_best = joint[:, scores.probabilities.argmax()] > 0
        return self.candidates.environments[int(np.argmax(from_scenes * from_wording * holds_best))].id
