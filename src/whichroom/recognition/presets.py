"""When a cheap first pass is answer enough."""

import math
from typing import NamedTuple

from whichroom.errors import UsageError
from whichroom.recognition.pipeline import Scores


class Preset(NamedTuple):
    sure: float
    """The probability that the first guess must reach."""
    doubt: tuple[float, float] = (0, 0)
    """Between these, the probability that any candidate is present is too close to call."""

    @property
    def glances(self) -> bool:
        return self.sure <= 1

    def accepts(self, scores: Scores) -> bool:
        return bool(
            scores.probabilities.max() >= self.sure and not self.doubt[0] < scores.presence < self.doubt[1]
        )


PRESETS = {"fast": Preset(0), "balanced": Preset(0.77, (0.15, 0.6)), "accurate": Preset(math.inf)}
DEFAULT_PRESET = "balanced"


def choose_preset(name: str) -> Preset:
    if name not in PRESETS:
        raise UsageError(f"no preset {name!r}; the presets are {', '.join(PRESETS)}")
    return PRESETS[name]
