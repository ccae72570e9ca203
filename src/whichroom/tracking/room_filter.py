"""A Bayes filter over rooms, in continuous time.

Each new view earns a budget of evidence, the less the more it resembles recent views, and the budget is
spent at a fixed rate per second. So the frame rate does not matter, and copies of a view add nothing.
"""

import math
from collections import deque

import numpy as np

from whichroom.arrays import Floats, sigmoid
from whichroom.geometry import Position
from whichroom.recognition.pipeline import Evidence
from whichroom.taxonomy.catalogue import UNKNOWN

BUDGET, RATE = 4.0, 2.0
LONGEST_STEP = 1.0
# A view earns nothing at this similarity to a recent one, and the whole budget this far below it.
SAME_VIEW, NEW_VIEW = 0.99, 0.2
RECENT_VIEWS, REMEMBERED_VIEWS = 8, 24
# Below this similarity to all views but the last seconds', the camera is somewhere else.
STRANGE, STRANGE_SECONDS = 0.5, 2.0
# The logit at which a view is half clear, and the weight left to one that is not clear at all.
CLEAR, UNCLEAR_WEIGHT = 8.0, 0.3
# The chance of a new room for each unit of clear evidence; its multiples for unclear and strange views.
HAZARD, UNCLEAR_HAZARD, STRANGE_HAZARD = 3e-4, 0.1, 30.0
# No view can speak against a room more strongly than this ratio.
LIKELIHOOD_FLOOR = 0.003
# Robots mostly are among the candidates, and their poor views look like all sorts of other places.
OUTSIDE_ODDS = 0.1
FIRST_BELIEF, SWITCH_BELIEF = 0.5, 0.6
SURE, SHORTEST_MOVE = 0.7, 0.5
SUPPORT_MEMORY = 6.0
# Standing still holds a room against other views for only this many seconds, as the odometry may be dead.
LONGEST_PIN = 6.0
# After this many seconds, or metres, with nothing to see, the room is forgotten.
BLIND_SECONDS, BLIND_METRES = 120.0, 8.0


class RoomFilter:
    def __init__(self, scenes: list[str]) -> None:
        self.states = [*scenes, UNKNOWN]
        self._position: Position | None = None
        self._is_blind = False
        self._forget()

    def _forget(self) -> None:
        self._blindness = self._pinned_seconds = 0.0
        self._belief = np.full(len(self.states), 1 / len(self.states))
        self._room: int | None = None
        self._views: deque[tuple[float, Floats]] = deque(maxlen=REMEMBERED_VIEWS)
        self._budget = self._weight = self._hazard = self._distinct = 0.0
        self._shares = self._likelihood = self._belief
        self._support, self._support_weight = self._belief, 0.0
        self._last_seen_at: Position | None = None

    def fade(self, seconds: float, position: Position | None, is_new_view: bool) -> None:
        """Comes before `look`. Time and way count if the camera saw nothing, or sent nothing, meanwhile."""
        last, self._position = self._position, position or self._position
        if not (self._is_blind or (is_new_view and seconds > 2 * LONGEST_STEP)):
            return
        self._blindness += seconds / BLIND_SECONDS
        if position and last and position.frame == last.frame:
            self._blindness += math.dist(position.point, last.point) / BLIND_METRES
        if self._blindness >= 1:
            self._forget()

    def look(self, evidence: Evidence, time: float) -> None:
        self._is_blind = evidence.informative < 0.5
        if not self._is_blind:
            self._blindness = 0.0
        similarities = [float(view @ evidence.view) for _, view in self._views]
        older = [
            each
            for each, (when, _) in zip(similarities, self._views, strict=True)
            if time - when > STRANGE_SECONDS
        ]
        novelty = min(max((SAME_VIEW - max(similarities[-RECENT_VIEWS:], default=0)) / NEW_VIEW, 0), 1)
        strange = float(sigmoid(np.array((STRANGE - max(older, default=0)) / 0.04)))
        clear = float(sigmoid(np.array((evidence.strength - CLEAR) / 1.2)))
        self._views.append((time, evidence.view))
        self._budget = min(self._budget + novelty * BUDGET, BUDGET)
        self._distinct += novelty * evidence.informative
        self._weight = evidence.informative * (UNCLEAR_WEIGHT + (1 - UNCLEAR_WEIGHT) * max(clear, strange))
        self._hazard = evidence.informative * HAZARD * (UNCLEAR_HAZARD + clear**2 + STRANGE_HAZARD * strange)
        shares = np.append(evidence.probabilities * evidence.presence, OUTSIDE_ODDS * (1 - evidence.presence))
        self._shares, self._likelihood = shares / shares.sum(), shares / shares.max() + LIKELIHOOD_FLOOR

    def advance(self, seconds: float, position: Position | None = None) -> None:
        if self._room is not None and self._shares.argmax() == self._room:
            self._last_seen_at, self._pinned_seconds = position, 0.0
        elif self._is_pinned(position):
            self._pinned_seconds += seconds
            return
        if not (spent := min(self._budget, RATE * min(seconds, LONGEST_STEP))):
            return
        self._budget -= spent
        change, weight = self._hazard * spent, self._weight * spent
        belief = ((1 - change) * self._belief + change / len(self.states)) * self._likelihood**weight
        self._belief = belief / belief.sum()
        self._support_weight = min(self._support_weight + weight, SUPPORT_MEMORY)
        self._support = self._support + weight / max(self._support_weight, 1e-9) * (
            self._shares - self._support
        )
        best = int(self._belief.argmax())
        if best != self._room and self._belief[best] > (
            FIRST_BELIEF if self._room is None else SWITCH_BELIEF
        ):
            self._room, self._distinct, self._last_seen_at = best, 1.0, position
            self._support, self._support_weight = self._shares, weight

    def _is_pinned(self, position: Position | None) -> bool:
        """A robot that was sure of its room, and has not moved, is looking through a door."""
        last = self._last_seen_at
        if not (position and last) or position.frame != last.frame or self._pinned_seconds > LONGEST_PIN:
            return False
        # Odometry that reports not even a turn while the view changes, or only zeros, is dead.
        is_dead = position == last and (position.orientation is not None or not any(position.point))
        if is_dead or math.dist(position.point, last.point) > SHORTEST_MOVE:
            return False
        scene, confidence = self.answer()
        return scene != UNKNOWN and confidence >= SURE

    def answer(self) -> tuple[str, float]:
        if self._room is None:
            return UNKNOWN, float(1 - self._belief[:-1].max())
        # The belief takes views to be independent, but a room that misleads once misleads again. So the
        # confidence is that of the typical recent view, raised for having several.
        ceiling = 1 - (1 - min(self._support[self._room], 0.99)) ** (min(self._distinct, 12) ** 0.45)
        faded = 1 - self._blindness / 2
        return self.states[self._room], float(faded * min(self._belief[self._room], ceiling))

    def ranking(self) -> list[tuple[str, float]]:
        """The answer, then the other states, which share the remaining probability."""
        scene, confidence = self.answer()
        others = (self._belief + self._support + 1e-12) * (np.array(self.states) != scene)
        others *= (1 - confidence) / others.sum()
        return [
            (scene, confidence),
            *((self.states[index], float(others[index])) for index in np.argsort(-others)[:-1]),
        ]
