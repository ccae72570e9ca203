"""Tell which indoor place a camera sees."""

from whichroom.errors import EncoderError, PictureError, UsageError, WhichroomError
from whichroom.learning.evaluate import Evaluation, evaluate
from whichroom.recognition.result import Failure, Guess, Result
from whichroom.recognizer import Recognizer
from whichroom.taxonomy.position import Fix

__all__ = [
    "EncoderError",
    "Evaluation",
    "Failure",
    "Fix",
    "Guess",
    "PictureError",
    "Recognizer",
    "Result",
    "UsageError",
    "WhichroomError",
    "evaluate",
]
