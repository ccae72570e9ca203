"""When the quick pass is answer enough."""

from dataclasses import dataclass

from whichroom.encoder.encoders import Encoder
from whichroom.errors import UsageError
from whichroom.recognition.verdict import Scores


@dataclass(frozen=True)
class Acceptance:
    """What the quick pass must reach, for there to be no full pass."""

    probability: float
    """Of its first guess."""
    unclear_presence: tuple[float, float] = (0, 0)
    """Between these, whether the picture shows any candidate is too close to call."""

    def accepts(self, scores: Scores) -> bool:
        low, high = self.unclear_presence
        return bool(scores.probabilities.max() >= self.probability and not low < scores.presence < high)


@dataclass(frozen=True)
class Preset:
    """Where an acceptance is None, there is no quick pass."""

    own: Acceptance | None
    """For an encoder that makes its own quick pass."""
    smaller: Acceptance | None
    """For one that leaves it to a smaller encoder."""

    def acceptance(self, encoder: Encoder) -> Acceptance | None:
        return self.smaller if encoder.smaller else self.own


# A second look by a larger encoder gains more than one by the same, so it is taken more readily.
PRESETS = {
    "fast": Preset(own=Acceptance(0), smaller=Acceptance(0.5)),
    "balanced": Preset(own=Acceptance(0.77, (0.15, 0.6)), smaller=Acceptance(0.85, (0.15, 0.6))),
    "accurate": Preset(own=None, smaller=None),
}
DEFAULT_PRESET = "balanced"


def choose_preset(name: str) -> Preset:
    if name not in PRESETS:
        raise UsageError(f"no preset {name!r}; the presets are {', '.join(PRESETS)}")
    return PRESETS[name]
