"""A view's scores, and the one rule that makes an answer `unknown`."""

from enum import Enum, auto
from typing import NamedTuple

from whichroom.arrays import Flags, Floats
from whichroom.recognition.scenes.calibration import confidence
from whichroom.recognition.scenes.scorer import Similarities

# Below this presence, the picture more likely shows something else than a candidate.
LEAST_PRESENCE = 0.5
# Othman and Rad's fallback: below this confidence, offer the second guess.
WEAK_CONFIDENCE = 0.6


class Observation(NamedTuple):
    """What scoring needs of a view."""

    vector: Floats
    objects: Flags | None = None
    """Which of the parser's words are in view."""
    network_output: Floats | None = None
    """From the model's CNN, if it has one."""
    is_poor: bool = False
    """Whether the picture is very dark, over-exposed or a narrow strip."""


class Refusal(Enum):
    NO_CANDIDATE = auto()
    POOR_PICTURE = auto()


class Scores(NamedTuple):
    seen: Observation
    logits: Similarities
    probabilities: Floats
    """Of each candidate, supposing that the picture shows one of them."""
    presence: Floats
    """The probability that it does."""

    @property
    def confidence(self) -> float:
        """The probability that the first guess is right."""
        return float(confidence(self.probabilities, self.presence))

    @property
    def is_weak(self) -> bool:
        return self.confidence < WEAK_CONFIDENCE

    @property
    def is_too_poor(self) -> bool:
        """A poor picture counts only if it is clear all the same."""
        return self.seen.is_poor and self.is_weak

    @property
    def refusal(self) -> Refusal | None:
        """Why the answer is `unknown`, if it is."""
        if self.presence < LEAST_PRESENCE:
            return Refusal.NO_CANDIDATE
        if self.is_too_poor:
            return Refusal.POOR_PICTURE
        return None
