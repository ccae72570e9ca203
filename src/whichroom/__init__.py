"""Tell which indoor place a camera sees."""

from whichroom.bundling import bundle
from whichroom.errors import (
    EncoderError,
    MissingExtraError,
    ModelError,
    PictureError,
    SourceError,
    UsageError,
    WhichroomError,
)
from whichroom.explanation import Explanation, explain
from whichroom.geometry import Position
from whichroom.learning.clean import Cleaning, Finding, clean
from whichroom.learning.evaluate import Evaluation, evaluate
from whichroom.learning.finetune import finetune
from whichroom.learning.recipe import Recipe
from whichroom.learning.teach import Lesson, teach
from whichroom.mapping.building import build_map
from whichroom.mapping.room import Doorway, Room, SeenObject
from whichroom.mapping.room_map import RoomMap
from whichroom.mapping.routes import Route
from whichroom.plots import draw_map
from whichroom.recognition.result import Box, Door, Failure, Guess, Object, Result
from whichroom.recognizer import Recognizer
from whichroom.sources.frames import Frame, Source
from whichroom.taxonomy.position import Fix
from whichroom.tracking.track import Segment, Track, segments
from whichroom.tracking.tracker import Tracker

__all__ = [
    "Box",
    "Cleaning",
    "Door",
    "Doorway",
    "EncoderError",
    "Evaluation",
    "Explanation",
    "Failure",
    "Finding",
    "Fix",
    "Frame",
    "Guess",
    "Lesson",
    "MissingExtraError",
    "ModelError",
    "Object",
    "PictureError",
    "Position",
    "Recipe",
    "Recognizer",
    "Result",
    "Room",
    "RoomMap",
    "Route",
    "SeenObject",
    "Segment",
    "Source",
    "SourceError",
    "Track",
    "Tracker",
    "UsageError",
    "WhichroomError",
    "build_map",
    "bundle",
    "clean",
    "draw_map",
    "evaluate",
    "explain",
    "finetune",
    "segments",
    "teach",
]
