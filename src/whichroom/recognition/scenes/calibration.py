"""From similarities to probabilities that mean what they say. `tools/fit/calibration.py` fits these."""

import json
from dataclasses import dataclass
from functools import cache

import numpy as np

from whichroom.arrays import Floats, logsumexp, sigmoid
from whichroom.encoder.encoders import Encoder

CALIBRATION = "calibration.json"
# However unlikely a candidate is to be present, this much of the ranking shows in the probabilities.
FAINTEST_RANKING = 0.01


@dataclass(frozen=True)
class Calibration:
    scale: float
    """Turns a similarity into a logit."""
    indoor_bias: float
    """Added to the log odds of an indoor scene against anything in elsewhere.toml."""
    lead_weight: float
    """How much it counts that the candidates fit better than the other scenes."""
    match_weight: float
    """How much it counts that they fit at all."""
    candidate_bias: float
    anywhere_scale: float = 1.0
    """Multiplies the ranking's logits when nothing is known of the place, as the prior may then be wrong."""

    def presence(self, candidates: Floats, other_scenes: Floats, elsewhere: Floats) -> Floats:
        """The probability that the picture shows any of the candidates, from three groups of logits."""
        match = logsumexp(candidates)
        other_match = logsumexp(other_scenes)
        is_indoors = sigmoid(np.logaddexp(match, other_match) - logsumexp(elsewhere) + self.indoor_bias)
        lead = match - other_match
        is_candidate = sigmoid(self.lead_weight * lead + self.match_weight * match + self.candidate_bias)
        return is_indoors * is_candidate


def confidence(probabilities: Floats, presence: Floats) -> Floats:
    """The probability that the ranking's leader is right, which needs a candidate to be present at all."""
    # A picture of none of them mostly has a flat ranking too, so the plain product would count that twice.
    right: Floats = np.minimum(np.sqrt(presence) * probabilities.max(axis=-1), presence)
    return right


def evened_out(probabilities: Floats, presence: Floats) -> Floats:
    """Even out the ranking until its leader has just its `confidence`.

    They still sum to 1, so the leader keeps more where an even share is more than that.
    """
    even = 1 / probabilities.shape[-1]
    best = probabilities.max(axis=-1, keepdims=True)
    wanted = confidence(probabilities, presence)[..., None]
    share = ((wanted - even) / np.maximum(best - even, 1e-9)).clip(FAINTEST_RANKING, 1)
    evened: Floats = share * probabilities + (1 - share) * even
    return evened


@cache
def calibration_of(encoder: Encoder) -> Calibration:
    return Calibration(**json.loads(encoder.fitted(CALIBRATION).read_text()))
