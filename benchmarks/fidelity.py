"""What int8 and the presets give up against the float model."""

from benchmarks.common import evaluated, percent, table
from benchmarks.tracking import frames_of, tracked
from tools.data import PHOTO_SETS, WALKS, float_runner, scene_list
from whichroom import Recognizer
from whichroom.encoder.encoders import BASE
from whichroom.recognition.presets import PRESETS
from whichroom.recognizer import engine_of


def rows():
    for name in PHOTO_SETS:
        runs = [
            evaluated(f"{name}/test", preset=preset, scenes=scene_list(name))
            for preset in ("float", *PRESETS)
        ]
        yield name, *(percent(run.top1) for run in runs)
    for name, (environment, scene) in WALKS.items():
        exact, ours = Recognizer(environment), Recognizer(environment)
        engine_of(exact).viewer.runner = float_runner(BASE)
        runs = [tracked(recognizer, frames_of(name)) for recognizer in (exact, ours)]
        reference, right = (percent(sum(track.scene == scene for track in run) / len(run)) for run in runs)
        yield f"{name}, tracked", reference, *[right] * len(PRESETS)


def report():
    yield table(["", "float32", *(f"`{name}`" for name in PRESETS)], rows())
