"""One view's scores, as the tracker weighs them."""

from typing import NamedTuple

import numpy as np

from whichroom.arrays import Floats, logsumexp, sigmoid, unit
from whichroom.recognition.pipeline import Pipeline
from whichroom.recognition.verdict import Scores
from whichroom.taxonomy.catalogue import outside_places

# In logits. A poor view looks like all sorts of other places, so those must be this much clearer.
OUTSIDE_HANDICAP = 2.0
# By how much a place must beat a blank wall, a blur and the like, for an even chance that it is one.
INFORMATIVE_LEAD = 0.5
# How quickly that chance grows with the lead.
INFORMATIVE_SLOPE = 2.0


class Evidence(NamedTuple):
    probabilities: Floats
    """Of each candidate, supposing that the view shows one of them."""
    presence: float
    """The probability that it does."""
    strength: float
    """The best logit: high for a clear view of anywhere."""
    informative: float
    """The probability that it is not a blank wall, a blur or the like."""
    view: Floats
    """A unit vector, for comparing views."""


def evidence_of(scores: Scores, pipeline: Pipeline) -> Evidence:
    logits = scores.logits
    places, empty_views = np.split(logits.elsewhere, [outside_places()])
    # A corner that looks like a kitchen, where none is a candidate, speaks for the cafeteria.
    other_odds = np.exp(logits.other_scenes - logsumexp(logits.candidates))
    credited = scores.probabilities + other_odds @ pipeline.scorer.resemblance
    inside = logits.candidates.max()
    outside = np.concatenate([logits.other_scenes, places]).max()
    lead = max(inside, outside) - empty_views.max()
    return Evidence(
        probabilities=credited / credited.sum(),
        presence=float(scores.presence),
        strength=float(max(inside, outside - OUTSIDE_HANDICAP)),
        informative=float(sigmoid(INFORMATIVE_SLOPE * (lead - INFORMATIVE_LEAD))),
        view=unit(scores.seen.vector - pipeline.space.mean_image),
    )
