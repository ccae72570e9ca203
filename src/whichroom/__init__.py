"""Tell which indoor place a camera sees."""

from whichroom.errors import EncoderError, PictureError, UsageError, WhichroomError
from whichroom.explanation import Explanation, explain
from whichroom.learning.evaluate import Evaluation, evaluate
from whichroom.recognition.result import Box, Door, Failure, Guess, Object, Result
from whichroom.recognizer import Recognizer
from whichroom.taxonomy.position import Fix

__all__ = [
    "Box",
    "Door",
    "EncoderError",
    "Evaluation",
    "Explanation",
    "Failure",
    "Fix",
    "Guess",
    "Object",
    "PictureError",
    "Recognizer",
    "Result",
    "UsageError",
    "WhichroomError",
    "evaluate",
    "explain",
]
