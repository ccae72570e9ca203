"""Ray beside the plain command, on many photos."""

import itertools
import tempfile
from pathlib import Path

import pyarrow.parquet

from benchmarks.common import WHICHROOM, percent, table, whole_process
from tools.data import photos
from tools.processes import LOOPBACK_ONLY

COUNT = 10_000


def report():
    with tempfile.TemporaryDirectory() as folder:
        (source := Path(folder, "in")).mkdir()
        for number, path in zip(range(COUNT), itertools.cycle(photos("rooms5") + photos("home"))):
            (source / f"{number}.jpg").symlink_to(path)
        plain, memory = whole_process("classify", source, "-e", "home", "--json")
        on_ray, _ = whole_process(
            "cluster",
            source,
            "-e",
            "home",
            "-o",
            output := Path(folder, "out"),
            command=[*LOOPBACK_ONLY, *WHICHROOM],
        )
        assert pyarrow.parquet.read_table(output).num_rows == COUNT
    rows = [
        ("`classify`", f"{COUNT / plain:.1f}", f"peak {memory:.0f} MB"),
        ("`cluster`", f"{COUNT / on_ray:.1f}", f"{percent(plain / on_ray)}% of that (target: 80)"),
    ]
    yield table(["rooms5 and home photos, `-e home`", "photos a second", ""], rows)
