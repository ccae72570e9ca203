"""From similarities to probabilities that mean what they say. `tools/fit_calibration.py` fits these."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from whichroom.arrays import Floats, logsumexp, sigmoid

CALIBRATION = files("whichroom.recognition") / "calibration.json"
# 1 suits a mix of rooms and other pictures; 0 suits rooms alone. This serves both.
HEDGE_STRENGTH = 0.3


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


def hedge(probabilities: Floats, presence: Floats) -> Floats:
    """Spread the chance that no candidate is present evenly, as the ranking then says nothing."""
    share = presence[..., None] ** HEDGE_STRENGTH
    hedged: Floats = share * probabilities + (1 - share) / probabilities.shape[-1]
    return hedged


@cache
def default_calibration() -> Calibration:
    return Calibration(**json.loads(CALIBRATION.read_text()))
