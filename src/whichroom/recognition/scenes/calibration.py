"""From similarities to probabilities that mean what they say. `tools/fit_calibration.py` fits these."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from whichroom.arrays import Floats, logsumexp, sigmoid

CALIBRATION = files("whichroom.recognition") / "calibration.json"
# However unlikely a candidate is to be present, this much of the ranking shows in the probabilities.
FAINTEST_RANKING = 0.01


@dataclass(frozen=True)
class Calibration:
    scale: float
    """Turns a similarity into a logit."""
    indoor_bias: float
    lead_weight: float
    match_weight: float
    candidate_bias: float

    def presence(self, candidates: Floats, rivals: Floats, elsewhere: Floats) -> Floats:
        """P(an indoor scene) × P(one of the candidates | an indoor scene), from three groups of logits."""
        match, rival = logsumexp(candidates), logsumexp(rivals)
        indoors = sigmoid(np.logaddexp(match, rival) - logsumexp(elsewhere) + self.indoor_bias)
        return indoors * sigmoid(
            self.lead_weight * (match - rival) + self.match_weight * match + self.candidate_bias
        )


def confidence(probabilities: Floats, presence: Floats) -> Floats:
    """The probability that the ranking's leader is right, which needs a candidate to be present at all."""
    # A picture of none of them mostly has a flat ranking too, so the plain product would count that twice.
    right: Floats = np.minimum(np.sqrt(presence) * probabilities.max(axis=-1), presence)
    return right


def hedge(probabilities: Floats, presence: Floats) -> Floats:
    """Even out the ranking until its leader has just its `confidence`.

    They still sum to 1, so the leader keeps more where an even share is more than that.
    """
    even = 1 / probabilities.shape[-1]
    best = probabilities.max(axis=-1, keepdims=True)
    wanted = confidence(probabilities, presence)[..., None]
    share = ((wanted - even) / np.maximum(best - even, 1e-9)).clip(FAINTEST_RANKING, 1)
    hedged: Floats = share * probabilities + (1 - share) * even
    return hedged


@cache
def default_calibration() -> Calibration:
    return Calibration(**json.loads(CALIBRATION.read_text()))
