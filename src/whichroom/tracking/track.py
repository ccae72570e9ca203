"""What the tracker says about a frame, and the stays that those add up to."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from whichroom.encoder.encoders import DEFAULT_ENCODER
from whichroom.geometry import Position
from whichroom.tracking.sight import Sight


@dataclass(frozen=True)
class Track:
    frame: int
    time: float
    """Seconds since the first frame."""
    scene: str
    confidence: float
    position: Position | None = field(default=None, repr=False)
    encoder: str = field(default=DEFAULT_ENCODER.name, repr=False)
    """The name of the encoder that looked."""
    sight: Sight | None = field(default=None, repr=False, compare=False)
    """Set if this very frame was looked at, or was found unchanged."""

    def to_dict(self) -> dict[str, Any]:
        return {
            "frame": self.frame,
            "time": round(self.time, 3),
            "scene": self.scene,
            "confidence": round(self.confidence, 4),
        }


@dataclass(frozen=True)
class Segment:
    start: float
    end: float
    scene: str
    confidence: float
    """The mean over its frames."""

    def to_dict(self) -> dict[str, Any]:
        return {
            "start": round(self.start, 3),
            "end": round(self.end, 3),
            "scene": self.scene,
            "confidence": round(self.confidence, 4),
        }


class Stays:
    """Collects tracks into segments. Each ends where the next begins, unless time ran backwards."""

    def __init__(self) -> None:
        self.current: Segment | None = None
        self._frames = 0

    def add(self, track: Track) -> Segment | None:
        """The segment that this frame ends, if any."""
        stay = self.current
        if stay and track.scene == stay.scene and track.time >= stay.end:
            self._frames += 1
            mean = stay.confidence + (track.confidence - stay.confidence) / self._frames
            self.current = Segment(stay.start, track.time, stay.scene, mean)
            return None
        self.current = Segment(track.time, track.time, track.scene, track.confidence)
        self._frames = 1
        return stay and Segment(stay.start, max(stay.end, track.time), stay.scene, stay.confidence)


def segments(tracks: Iterable[Track]) -> Iterator[Segment]:
    """The stays in rooms that `tracks` add up to, each as soon as it ends."""
    stays = Stays()
    yield from filter(None, map(stays.add, tracks))
    if stays.current:
        yield stays.current
