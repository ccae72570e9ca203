"""What one frame shows on its own, and where its camera points. Maps are made from these."""

from dataclasses import dataclass

from whichroom.arrays import Floats
from whichroom.geometry import Position
from whichroom.recognition.engine import Decision
from whichroom.recognition.objects.lens import Lens
from whichroom.recognition.objects.parser import IN_VIEW, SceneParser
from whichroom.sources.frames import Frame
from whichroom.taxonomy.catalogue import Scene
from whichroom.taxonomy.vocabulary import vocabulary


@dataclass(frozen=True, eq=False)
class Sight:
    scenes: tuple[Scene, ...]
    probabilities: Floats
    """Of each scene, supposing that the frame shows one of them."""
    presence: float
    """The probability that it does. Zero for a picture that is too poor to tell."""
    objects: dict[str, float]
    mounting: Position | None
    field_of_view: float | None
    """Across the upright picture, in degrees."""


def sight_of(frame: Frame, decision: Decision, parser: SceneParser) -> Sight:
    view, pipeline, scores = decision
    objects = {}
    if view.parse:
        for word, score in zip(parser.words, view.parse.scores.tolist(), strict=True):
            if score >= IN_VIEW and word not in vocabulary().surfaces:
                objects[word] = score
    field_of_view = frame.field_of_view
    if field_of_view:
        field_of_view = Lens.of(view.image, view.turns % 2 == 1, field_of_view, False).field_of_view
    presence = 0.0 if scores.is_too_poor else float(scores.presence)
    scenes = pipeline.candidates.scenes
    return Sight(scenes, scores.probabilities, presence, objects, frame.mounting, field_of_view)
