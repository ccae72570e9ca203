"""Camera positions from a TUM trajectory file."""

import logging
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from whichroom.arrays import Floats
from whichroom.errors import UsageError
from whichroom.sources.frames import Frame, Position
from whichroom.textfiles import read_text

MAX_CHARACTERS = 200_000_000
# Further than this from any pose, a frame has no position.
LONGEST_GAP = 1.0
# Clocks that start further apart than this are different clocks.
SAME_CLOCK = 3_600.0

log = logging.getLogger(__name__)


def read_poses(path: Path) -> Floats:
    """Rows of time, x, y, z in order of time, from lines of `time x y z qx qy qz qw`."""
    rows: list[list[float]] = []
    for number, line in enumerate(read_text(path, MAX_CHARACTERS).splitlines(), 1):
        cells = re.findall(r'[^\s,;"]+', line.partition("#")[0])
        if not cells or (not rows and cells[0][0].isalpha()):
            continue
        try:
            values = [float(cell) for cell in cells]
        except ValueError:
            values = []
        if len(values) != 8 or not all(map(math.isfinite, values)):
            raise UsageError(
                f"{path}, line {number}: expected eight numbers (time x y z qx qy qz qw), not {line[:80]!r}"
            )
        rows.append(values[:4])
    if not rows:
        raise UsageError(f"{path} holds no poses")
    return np.array(sorted(rows))


def with_poses(frames: Iterable[Frame], poses: Floats) -> Iterator[Frame]:
    times, offset = poses[:, 0].copy(), None
    for frame in frames:
        if offset is None:
            offset = 0.0 if times[0] - SAME_CLOCK <= frame.time <= times[-1] else times[0] - frame.time
            if offset:
                log.warning("The poses are on another clock; taking the first to be at the first frame.")
        time = frame.time + offset
        after = int(np.searchsorted(times, time))
        near = poses[max(after - 1, 0) : after + 1]
        if np.abs(near[:, 0] - time).min() > LONGEST_GAP:
            yield replace(frame, position=None)
        else:
            x, y, z = (float(np.interp(time, near[:, 0], near[:, axis])) for axis in (1, 2, 3))
            yield replace(frame, position=Position(x, y, z))
