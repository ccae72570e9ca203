"""Tables, timing and the machine."""

import hashlib
import re
import subprocess
import sys
import time
from functools import cache, partial
from pathlib import Path

from tools.data import DATA, float_runner
from whichroom import Recognizer, evaluate
from whichroom.encoder.image import shared_runner
from whichroom.parallel import usable_cores
from whichroom.recognition.setup import Setup
from whichroom.recognition.views.viewer import Viewer
from whichroom.recognizer import engine_of

WHICHROOM = [sys.executable, "-m", "whichroom"]
# Started from a small process, because a child's peak memory begins at its parent's size.
METER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000)
"""


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def percent(share):
    return f"{100 * share:.1f}"


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def whole_process(*arguments, command=WHICHROOM):
    """Seconds, and peak memory in MB."""
    output = subprocess.check_output([sys.executable, "-c", METER, *command, *map(str, arguments)])
    return tuple(map(float, output.split()))


def machine():
    info = Path("/proc/cpuinfo").read_text()
    name = re.search(r"model name\s*: (.*)", info)[1]
    family = re.search(r"cpu family\s*: (.*)", info)[1]
    return f"{name} (family {family}), {usable_cores()} cores, {'with' if 'vnni' in info else 'without'} VNNI"


class RememberingViewer(Viewer):
    """Encodes each picture once, however many lists of candidates it is ranked among."""

    def __init__(self, runner):
        super().__init__(runner, Setup(runner.encoder))
        self._views = {}

    def look_quickly(self, image, threads=None):
        return self._remembered(image, "quickly", partial(super().look_quickly, image, threads))

    def look(self, image, *, threads=None, expected=None):
        return self._remembered(
            image, expected, partial(super().look, image, threads=threads, expected=expected)
        )

    def _remembered(self, image, how, see):
        key = hashlib.sha256(image.tobytes()).digest(), image.size, how
        if key not in self._views:
            self._views[key] = see()._replace(tokens=None, image=None)
        return self._views[key]


@cache
def _viewer(encoder, exact=False):
    return RememberingViewer(float_runner(encoder) if exact else shared_runner(encoder))


def remembering(environment=None, preset=None, **options):
    """A real recognizer that shares its encodings. The preset `float` is the float model's full pass."""
    recognizer = Recognizer(environment, preset="accurate" if preset == "float" else preset, **options)
    engine = engine_of(recognizer)
    engine.viewer = _viewer(engine.setup.encoder, preset == "float")
    engine.quick_viewer = _viewer(engine.setup.encoder.quick)
    return recognizer


def evaluated(folder, environment=None, preset=None, **options):
    return evaluate(remembering(environment, preset, **options), DATA / folder)
