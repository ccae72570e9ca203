"""Photos a second beside the peers, and the cost of a whole process."""

import random
import tempfile
from functools import partial
from pathlib import Path
from statistics import median

from PIL import Image

from benchmarks.common import machine, seconds, table, whole_process
from benchmarks.peers import peers
from tools.data import photos, scene_list
from whichroom import Recognizer

SETS = ("rooms5", "school")


def throughput():
    """Seconds a photo for each runner. They take turns, so a noisy neighbour slows them alike."""
    others = peers()
    times = {}
    for name in SETS:
        recognizer = Recognizer(scenes=scene_list(name))
        runners = {("whichroom", 0): (lambda paths, each=recognizer: list(each.classify_many(paths)), 96)}
        runners |= {
            (peer, size): (partial(run, size=size), 8) for peer, run in others.items() for size in (1, 8)
        }
        for turn in range(3):
            paths = random.Random(turn).sample(photos(f"{name}/test"), 96)
            for key, (run, count) in runners.items():
                if turn == 0:
                    run(paths[-2:])
                times.setdefault(key, {}).setdefault(name, []).append(
                    seconds(partial(run, paths[:count])) / count
                )
    best = {}
    for (runner, _), by_set in times.items():
        best[runner] = min(best.get(runner, 1e9), sum(map(median, by_set.values())) / len(SETS))
    return best


def processes():
    photo = photos("home/test")[0]
    with tempfile.TemporaryDirectory() as folder:
        Image.open(photo).resize((8000, 6000)).save(large := Path(folder, "large.jpg"))
        for name, path in [("one photo", photo), ("one 48-megapixel JPEG", large)]:
            runs = [whole_process("classify", path, "-e", "home") for _ in range(3)]
            yield name, f"{median(run[0] for run in runs):.2f}", f"{max(run[1] for run in runs):.0f}"


def report():
    yield f"Machine: {machine()}."
    best = throughput()
    rows = [(name, f"{1 / each:.1f}", f"{each / best['whichroom']:.1f}×") for name, each in best.items()]
    yield table(["", "photos a second", "whichroom is faster by"], rows)
    yield table(["warm `classify`, whole process", "seconds", "peak MB"], processes())
