"""Which way up a camera is mounted, from its first clear views."""

from whichroom.recognition.views.viewer import View
from whichroom.recognition.views.way_up import Expectation

# It is known when one way leads by this many clear views.
LEAD = 3
# Or after this many views of any kind, as looking all four ways is slow.
MOST_VIEWS = 20
# A view with this probability of being upright is a clear one.
CLEARLY_UPRIGHT = 0.8
# One with less than this puts even a known mounting in doubt.
PLAINLY_TURNED = 0.01


class Mounting:
    def __init__(self) -> None:
        self._votes = [0, 0, 0, 0]
        self._views = 0

    @property
    def turns(self) -> int:
        """The clockwise quarter turns that most likely make a frame upright."""
        return self._votes.index(max(self._votes))

    @property
    def is_known(self) -> bool:
        second, best = sorted(self._votes)[-2:]
        return best - second >= LEAD or self._views >= MOST_VIEWS

    @property
    def expectation(self) -> Expectation:
        return Expectation(self.turns, PLAINLY_TURNED if self.is_known else CLEARLY_UPRIGHT)

    def count(self, view: View) -> None:
        if self.is_known:
            return
        self._views += 1
        if not view.is_poor and view.turn_odds[0] > CLEARLY_UPRIGHT:
            self._votes[view.turns] += 1
