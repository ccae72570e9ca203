"""What whichroom says about a picture."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from numpy.typing import NDArray


class Guess(NamedTuple):
    scene: str
    probability: float


class Box(NamedTuple):
    """Fractions of the upright picture."""

    x0: float
    y0: float
    x1: float
    y1: float


class Object(NamedTuple):
    name: str
    score: float
    box: Box


class Door(NamedTuple):
    score: float
    box: Box
    bearing: float
    """Degrees from the camera's axis, positive to the left."""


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
    objects: tuple[Object, ...] | None = None
    """Best first. Like `doors` and `label_map`, None unless asked for."""
    doors: tuple[Door, ...] | None = None
    label_map: NDArray[Any] | None = field(default=None, compare=False, repr=False)
    """The best word for each patch: 14×14 of them, or 16×16 with the large encoder."""
    columns: tuple[float, ...] | None = field(default=None, repr=False)
    """With an ECOC model, each binary classifier's probability."""

    def to_dict(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        record: dict[str, Any] = {
            "source": self.source,
            "scene": self.scene,
            "confidence": round(self.confidence, 4),
            "environment": self.environment,
            "alternative": self.alternative,
            "top": [
                {"scene": scene, "probability": round(probability, 4)} for scene, probability in self.top
            ],
        }
        for key, things in (("objects", self.objects), ("doors", self.doors)):
            if things is not None:
                record[key] = list(map(as_record, things))
        return record


def as_record(thing: Object | Door) -> dict[str, Any]:
    return {name: _rounded(value) for name, value in thing._asdict().items()}


def _rounded(value: Any) -> Any:
    if isinstance(value, Box):
        return [round(edge, 4) for edge in value]
    return round(value, 4) if isinstance(value, float) else value


@dataclass(frozen=True)
class Failure:
    """Stands in a stream of results for a picture that could not be read."""

    source: str | None
    error: str

    def to_dict(self) -> dict[str, Any]:
        return {"source": self.source, "error": self.error}
