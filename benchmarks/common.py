"""Tables, timing and the machine."""

import re
import subprocess
import sys
import time
from pathlib import Path

from tools.data import encoded
from whichroom.learning.evaluate import summarise
from whichroom.parallel import usable_cores
from whichroom.recognition.pipeline import Observation
from whichroom.recognition.presets import DEFAULT_PRESET, PRESETS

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


def results(pipeline, folder, preset=DEFAULT_PRESET):
    """Each photo's scene and its result, from cached encodings. The preset `float` is the float model."""
    paths, vectors = encoded(folder, "float" if preset == "float" else "full")
    for path, vector, glance in zip(paths, vectors, encoded(folder, "glance")[1], strict=True):
        settled = preset in PRESETS and PRESETS[preset].accepts(pipeline.score(Observation(glance)))
        yield path.parent.name, pipeline.recognise(Observation(glance if settled else vector))


def evaluated(pipeline, folder, preset=DEFAULT_PRESET):
    return summarise(results(pipeline, folder, preset))
