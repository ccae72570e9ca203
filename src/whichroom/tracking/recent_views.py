"""How a view compares with those just before it."""

from collections import deque

import numpy as np

from whichroom.arrays import Floats, sigmoid
from whichroom.encoder.thresholds import Thresholds

# A view is new if it is unlike this many before it: about four seconds of them.
RECENT_VIEWS = 8
# It is strange if it is unlike all of this many.
REMEMBERED_VIEWS = 24
# The last seconds' views do not count for that, as they may be of the new room already.
STRANGE_SECONDS = 2.0
# The difference in cosine over which a view goes from familiar to strange.
STRANGE_SOFTNESS = 0.04


class RecentViews:
    def __init__(self, thresholds: Thresholds) -> None:
        self._thresholds = thresholds
        self._views: deque[tuple[float, Floats]] = deque(maxlen=REMEMBERED_VIEWS)

    def add(self, view: Floats, time: float) -> None:
        self._views.append((time, view))

    def novelty(self, view: Floats) -> float:
        """0 for a copy of a recent view, up to 1 for a wholly new one."""
        recent = list(self._views)[-RECENT_VIEWS:]
        closest = max((float(each @ view) for _, each in recent), default=0)
        same = self._thresholds.same_view
        new = self._thresholds.new_view
        return min(max((same - closest) / (same - new), 0), 1)

    def strangeness(self, view: Floats, time: float) -> float:
        """The probability that the camera has come somewhere else."""
        older = [each for when, each in self._views if time - when > STRANGE_SECONDS]
        closest = max((float(each @ view) for each in older), default=0)
        return float(sigmoid(np.array((self._thresholds.other_room - closest) / STRANGE_SOFTNESS)))
