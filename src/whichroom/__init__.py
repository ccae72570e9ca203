"""Tell which indoor place a camera sees."""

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
from whichroom.learning.clean import Cleaning, Finding, clean
from whichroom.learning.evaluate import Evaluation, evaluate
from whichroom.learning.finetune import finetune
from whichroom.learning.recipe import Recipe
from whichroom.learning.teach import Lesson, teach
from whichroom.recognition.result import Box, Door, Failure, Guess, Object, Result
from whichroom.recognizer import Recognizer
from whichroom.taxonomy.position import Fix

__all__ = [
    "Box",
    "Cleaning",
    "Door",
    "EncoderError",
    "Evaluation",
    "Explanation",
    "Failure",
    "Finding",
    "Fix",
    "Guess",
    "Lesson",
    "MissingExtraError",
    "ModelError",
    "Object",
    "PictureError",
    "Recipe",
    "Recognizer",
    "Result",
    "SourceError",
    "UsageError",
    "WhichroomError",
    "clean",
    "evaluate",
    "explain",
    "finetune",
    "teach",
]
