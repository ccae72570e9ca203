"""Whatever times the frames carry → a clock that only goes forward."""

import math
from typing import NamedTuple

from whichroom.errors import UsageError

# Camera stamps can arrive slightly out of order. A larger step back is a new recording.
JITTER = 0.2
# What a frame counts for when its stamp is the same as the last one's.
REPEATED_SECONDS = 0.5
# What a recording's first frame counts for: enough for a clear view to give an answer at once.
FIRST_SECONDS = 1.0


class Tick(NamedTuple):
    time: float
    """Seconds since the first frame."""
    pace: float
    """The same, but running on while the stamps stand still, so that the answer does not freeze."""
    seconds: float
    """What this frame added to `pace`."""
    restarts: bool


class Clock:
    def __init__(self) -> None:
        self._latest: float | None = None
        self._origin = 0.0
        self._borrowed = 0.0
        self._step = REPEATED_SECONDS

    def tick(self, stamp: float) -> Tick:
        if not math.isfinite(stamp):
            raise UsageError(f"a frame's time must be a number of seconds, not {stamp}")
        stamp = float(stamp)
        restarts = False
        if self._latest is None:
            self._origin = self._latest = stamp
            seconds = FIRST_SECONDS
        elif stamp < self._latest - JITTER:
            # The new recording follows on from the old one.
            self._origin += stamp - self._latest - min(self._step, FIRST_SECONDS)
            self._latest = stamp
            restarts, seconds = True, FIRST_SECONDS
        elif stamp == self._latest:
            seconds = REPEATED_SECONDS
            self._borrowed += seconds
        else:
            seconds = max(stamp - self._latest, 0)
            self._step = seconds or self._step
            self._latest = max(stamp, self._latest)
        time = self._latest - self._origin
        return Tick(time, time + self._borrowed, seconds, restarts)
