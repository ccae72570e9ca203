"""What whichroom says about a picture."""

from dataclasses import dataclass
from typing import Any, NamedTuple


class Guess(NamedTuple):
    scene: str
    probability: float


@dataclass(frozen=True)
class Result:
    scene: str
    """The best candidate, or "unknown" if the picture shows none of them."""
    confidence: float
    """The probability that `scene` is right."""
    environment: str | None
    top: tuple[Guess, ...]
    """The best candidates in order, also when `scene` is "unknown"."""
    alternative: str | None = None
    """The second guess, where the first is weak."""
    source: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        return {
            "source": self.source,
            "scene": self.scene,
            "confidence": round(self.confidence, 4),
            "environment": self.environment,
            "alternative": self.alternative,
            "top": [
                {"scene": scene, "probability": round(probability, 4)} for scene, probability in self.top
            ],
        }


@dataclass(frozen=True)
class Failure:
    """Stands in a stream of results for a picture that could not be read."""

    source: str | None
    error: str

    def to_dict(self) -> dict[str, Any]:
        return {"source": self.source, "error": self.error}
