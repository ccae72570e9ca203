"""From what the encoder saw to a result. No I/O."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from whichroom.arrays import Flags, Floats, logsumexp, sigmoid, softmax, unit
from whichroom.recognition.calibration import default_calibration, hedge
from whichroom.recognition.candidates import Candidates
from whichroom.recognition.model import Model
from whichroom.recognition.objects import SceneParser
from whichroom.recognition.result import Guess, Result
from whichroom.recognition.scene_space import SceneSpace, scene_space
from whichroom.recognition.scores import TextScorer
from whichroom.recognition.taught import TaughtScorer
from whichroom.recognition.word_tables import Reranker, word_table
from whichroom.recognition.word_vectors import WordVectors
from whichroom.taxonomy.catalogue import UNKNOWN, outside_places

# Othman and Rad's fallback: below this confidence, offer the second guess.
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
        return word_table(self.candidates.scenes, self._reranker.parser, self._space, self._reranker.lexicon)

    def presence(self, vectors: Floats) -> Floats:
        return self._logits(vectors)[1]

    def score(self, seen: Observation) -> Scores:
        logits, presence = self._logits(seen.vector)
        probabilities = softmax(logits + self._log_prior)
        if self._model:
            probabilities = self._taught.divide(probabilities, *seen)
        if self._reranker.enabled and seen.objects is not None:
            probabilities = self.word_vectors.rescore(seen.objects, probabilities)
        return Scores(probabilities, presence)

    def evidence(self, seen: Observation) -> Evidence:
        probabilities, presence = self.score(seen)
        logits = self._logits(seen.vector)[0]
        _, rivals, elsewhere = (self._calibration.scale * group for group in self.scorer(seen.vector))
        places, views = np.split(elsewhere, [outside_places()])
        # A corner that looks like a kitchen, where none is a candidate, speaks for the cafeteria.
        credited = probabilities + np.exp(rivals - logsumexp(logits)) @ self.scorer.resemblance
        outside = np.concatenate([rivals, places]).max()
        strength = max(logits.max(), outside - 2)
        informative = sigmoid(2 * (max(logits.max(), outside) - views.max() - 0.5))
        view = unit(seen.vector - self._space.mean_image)
        return Evidence(credited / credited.sum(), float(presence), float(strength), float(informative), view)

    def _logits(self, vectors: Floats) -> tuple[Floats, Floats]:
        logits, rivals, elsewhere = (self._calibration.scale * group for group in self.scorer(vectors))
        if not self._model:
            return logits, self._calibration.presence(logits, rivals, elsewhere)
        logits = self._taught.favour_familiar(logits, vectors)
        presence = self._calibration.presence(logits, rivals, elsewhere)
        return logits + self._taught.handicap, presence / (
            presence + (1 - presence) * np.exp(-self._model.presence_bias)
        )

    def recognise(self, seen: Observation, top: int = 5) -> Result:
        conditional, presence = self.score(seen)
        probabilities = hedge(conditional, presence)
        order = np.argsort(-conditional, kind="stable")[: max(top, 2)]
        guesses = tuple(
            Guess(self.candidates.scenes[index].id, float(probabilities[index])) for index in order
        )
        if presence < 0.5:
            return Result(UNKNOWN, float(1 - presence), self.given_environment, guesses[:top])
        scene, confidence = guesses[0] if len(guesses) > 1 else (guesses[0].scene, float(presence))
        alternative = guesses[1].scene if confidence < WEAK_CONFIDENCE and len(guesses) > 1 else None
        environment = self.given_environment or self._infer_environment(seen.vector, conditional)
        return Result(scene, confidence, environment, guesses[:top], alternative)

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
