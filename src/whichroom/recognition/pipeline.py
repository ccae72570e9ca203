"""From an image vector to a result. No I/O."""

import numpy as np

from whichroom.arrays import Floats, softmax
from whichroom.recognition.calibration import default_calibration, hedge
from whichroom.recognition.candidates import Candidates
from whichroom.recognition.result import Guess, Result
from whichroom.recognition.scene_space import SceneSpace, scene_space
from whichroom.recognition.scores import TextScorer
from whichroom.taxonomy.catalogue import UNKNOWN, environments

# Othman and Rad's fallback: below this confidence, offer the second guess.
WEAK_CONFIDENCE = 0.6
# An environment's own wording is weaker evidence than its scenes.
ENVIRONMENT_WORDING_WEIGHT = 0.5


class Pipeline:
    def __init__(self, candidates: Candidates, space: SceneSpace | None = None) -> None:
        self.candidates = candidates
        self._space = space or scene_space()
        self._scorer = TextScorer(candidates, self._space)
        self._calibration = default_calibration()
        self._log_prior = candidates.log_prior
        worded = dict(zip(environments().values(), self._space.environment_weights(), strict=True))
        unworded = np.zeros_like(self._space.image_centre)
        self._environment_weights = np.array([worded.get(each, unworded) for each in candidates.environments])

    def score(self, vectors: Floats) -> tuple[Floats, Floats]:
        """Each candidate's probability if one is present, and the probability that one is."""
        logits, rivals, elsewhere = (self._calibration.scale * group for group in self._scorer(vectors))
        return softmax(logits + self._log_prior), self._calibration.presence(logits, rivals, elsewhere)

    def recognise(self, vector: Floats, top: int = 5) -> Result:
        conditional, presence = self.score(vector)
        probabilities = hedge(conditional, presence)
        order = np.argsort(-conditional, kind="stable")[: max(top, 2)]
        guesses = tuple(
            Guess(self.candidates.scenes[index].id, float(probabilities[index])) for index in order
        )
        if presence < 0.5:
            return Result(UNKNOWN, float(1 - presence), self._given_environment(), guesses[:top])
        scene, confidence = guesses[0] if len(guesses) > 1 else (guesses[0].scene, float(presence))
        alternative = guesses[1].scene if confidence < WEAK_CONFIDENCE and len(guesses) > 1 else None
        environment = self._given_environment() or self._infer_environment(vector, conditional)
        return Result(scene, confidence, environment, guesses[:top], alternative)

    def _given_environment(self) -> str | None:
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
