"""Objects, doors and tracking with the large encoder."""

import numpy as np

from benchmarks.common import percent, table
from benchmarks.objects import doors, objects
from benchmarks.tracking import frames_of, tracked
from tools.data import WALKS
from whichroom import Recognizer


def walks():
    for name, (environment, scene) in WALKS.items():
        tracks = tracked(Recognizer(environment, encoder="large"), frames_of(name))
        yield f"{name}: % of frames right", "", percent(np.mean([track.scene == scene for track in tracks]))


def report():
    recognizer = Recognizer("home", encoder="large", preset="accurate")
    yield table(["", "target", "measured"], [*objects(recognizer), *doors(recognizer), *walks()])
