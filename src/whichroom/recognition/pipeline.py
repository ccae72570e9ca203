"""From what the encoder saw to a result. No I/O."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from whichroom.arrays import Flags, Floats, logsumexp, sigmoid, softmax, unit
from whichroom.recognition.objects.parser import SceneParser
from whichroom.recognition.objects.reranking import WordVectors
from whichroom.recognition.objects.text_table import Reranker, word_table
from whichroom.recognition.result import Guess, Result
from whichroom.recognition.scenes.calibration import confidence, default_calibration, hedge
from whichroom.recognition.scenes.candidates import Candidates
from whichroom.recognition.scenes.scorer import Similarities, TextScorer
from whichroom.recognition.scenes.space import SceneSpace, scene_space
from whichroom.recognition.taught.model import Model
from whichroom.recognition.taught.scorer import TaughtScorer
from whichroom.taxonomy.catalogue import UNKNOWN, outside_places

# Othman and Rad's fallback: below this confidence, offer the second guess. A poor picture is then `unknown`.
WEAK_CONFIDENCE = 0.6
# An environment's own wording is weaker evidence than its scenes.
ENVIRONMENT_WORDING_WEIGHT = 0.5


class Scores(NamedTuple):
    probabilities: Floats
    """Of each candidate, if one is present."""
    presence: Floats
    """The probability that one is."""


class Observation(NamedTuple):
    vector: Floats
    objects: Flags | None = None
    """Which of the parser's words are in view."""
    network_output: Floats | None = None
    """From the model's CNN, if it has one."""
    is_poor: bool = False
    """Whether the picture is very dark, over-exposed or a narrow strip."""


class Evidence(NamedTuple):
    """One view, as the tracker weighs it."""

    probabilities: Floats
    presence: float
    strength: float
    """The best logit: high for a clear view of anywhere."""
    informative: float
    """The probability that it is not a blank wall, a blur or the like."""
    view: Floats
    """A unit vector, for comparing views."""


class Pipeline:
    def __init__(
        self,
        candidates: Candidates,
        model: Model | None = None,
        reranker: Reranker | None = None,
        space: SceneSpace | None = None,
    ) -> None:
        self.candidates = candidates
        self._model = model
        self._reranker = reranker or Reranker(SceneParser())
        self._space = space or scene_space()
        if model:
            self._space = replace(
                self._space,
                taught={**self._space.taught, **dict(zip(model.scenes, model.directions, strict=True))},
            )
            self._taught = TaughtScorer(model, candidates.scenes, self._reranker.parser.words)
        self.scorer = TextScorer(candidates, self._space)
        self._calibration = default_calibration()
        self._log_prior = candidates.log_prior
        self._environment_weights = self._space.environment_weights(candidates.environments)

    @cached_property
    def word_vectors(self) -> WordVectors:
        """The table that re-ranks, or that would."""
        parser = self._reranker.parser
        if self._reranker.table == "model":
            return self._taught.table_over(len(self.candidates.scenes), len(parser.words))
        return word_table(self.candidates.scenes, parser, self._space, self._reranker.lexicon)

    def presence(self, vectors: Floats) -> Floats:
        return self._presence(self._logits(vectors))

    def score(self, seen: Observation) -> Scores:
        return self._score(seen, self._logits(seen.vector))

    def evidence(self, seen: Observation) -> Evidence:
        logits = self._logits(seen.vector)
        probabilities, presence = self._score(seen, logits)
        places, views = np.split(logits.elsewhere, [outside_places()])
        # A corner that looks like a kitchen, where none is a candidate, speaks for the cafeteria.
        credited = (
            probabilities + np.exp(logits.rivals - logsumexp(logits.candidates)) @ self.scorer.resemblance
        )
        inside = logits.candidates.max()
        outside = np.concatenate([logits.rivals, places]).max()
        strength = max(inside, outside - 2)
        informative = sigmoid(2 * (max(inside, outside) - views.max() - 0.5))
        view = unit(seen.vector - self._space.mean_image)
        return Evidence(credited / credited.sum(), float(presence), float(strength), float(informative), view)

    def recognise(self, seen: Observation, top: int = 5) -> Result:
        conditional, presence = self.score(seen)
        probabilities = hedge(conditional, presence)
        order = np.argsort(-conditional, kind="stable")[: max(top, 2)]
        guesses = tuple(
            Guess(self.candidates.scenes[index].id, float(probabilities[index])) for index in order
        )
        if presence < 0.5:
            return Result(UNKNOWN, float(1 - presence), self.given_environment, guesses[:top])
        sureness = float(confidence(conditional, presence))
        is_weak = sureness < WEAK_CONFIDENCE
        if is_weak and seen.is_poor:
            return Result(UNKNOWN, 1 - sureness, self.given_environment, guesses[:top])
        alternative = guesses[1].scene if is_weak and len(guesses) > 1 else None
        environment = self.given_environment or self._infer_environment(seen.vector, conditional)
        return Result(guesses[0].scene, sureness, environment, guesses[:top], alternative)

    def _logits(self, vectors: Floats) -> Similarities:
        logits = self.scorer(vectors).scaled(self._calibration.scale)
        if not self._model:
            return logits
        bonus = self._taught.familiarity(vectors)
        return logits._replace(
            candidates=logits.candidates + bonus + self._taught.handicap, matches=logits.matches + bonus
        )

    def _presence(self, logits: Similarities) -> Floats:
        presence = self._calibration.presence(logits.matches, logits.rivals, logits.elsewhere)
        if not self._model:
            return presence
        loosened: Floats = presence / (presence + (1 - presence) * np.exp(-self._model.presence_bias))
        return loosened

    def _score(self, seen: Observation, logits: Similarities) -> Scores:
        probabilities = softmax(logits.candidates + self._log_prior)
        table = self._reranker.table
        if self._model:
            objects = seen.objects if table == "model" else None
            probabilities = self._taught.divide(probabilities, seen.vector, objects, seen.network_output)
        if table == "text" and seen.objects is not None:
            probabilities = self.word_vectors.rescore(seen.objects, probabilities)
        return Scores(probabilities, self._presence(logits))

    @property
    def given_environment(self) -> str | None:
        possible = self.candidates.environments
        return possible[0].id if len(possible) == 1 else None

    def _infer_environment(self, vector: Floats, probabilities: Floats) -> str | None:
        """The likeliest of the environments that hold the best scene."""
        if not self.candidates.environments:
            return None
        joint = self.candidates.joint_prior
        from_scenes = (joint / joint.sum(axis=0) * probabilities).sum(axis=1)
        similarities = self._environment_weights @ (vector - self._space.image_centre)
        from_wording = softmax(ENVIRONMENT_WORDING_WEIGHT * self._calibration.scale * similarities)
        holds_best = joint[:, probabilities.argmax()] > 0
        return self.candidates.environments[int(np.argmax(from_scenes * from_wording * holds_best))].id
