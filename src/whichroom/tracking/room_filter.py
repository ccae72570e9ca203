"""A Bayes filter over rooms, in continuous time.

Each new view earns a budget of evidence, the less the more it resembles recent views, and the budget is
spent at a fixed rate per second. So the frame rate does not matter, and copies of a view add nothing.
"""

import math

import numpy as np

from whichroom.arrays import sigmoid
from whichroom.encoder.thresholds import Thresholds
from whichroom.geometry import Position
from whichroom.taxonomy.catalogue import UNKNOWN
from whichroom.tracking.evidence import Evidence
from whichroom.tracking.recent_views import RecentViews

# A wholly new view counts as this many independent looks, if no other replaces it meanwhile.
BUDGET = 4.0
# How many of those are spent each second.
RATE = 2.0
# One frame never spends more than this many seconds' worth, however long the gap before it.
LONGEST_STEP = 1.0
# The difference in logit over which a view goes from unclear to clear.
CLEAR_SOFTNESS = 1.2
# The weight left to a view that is not clear at all.
UNCLEAR_WEIGHT = 0.3
# The chance of a new room, for each clear look.
HAZARD = 3e-4
# An unclear look has this share of that chance, so that poor views do not move the answer.
UNCLEAR_HAZARD = 0.1
# A view unlike all earlier ones has this multiple of it, so that a new room is followed promptly.
STRANGE_HAZARD = 30.0
# No view can speak against a room more strongly than this ratio.
LIKELIHOOD_FLOOR = 0.003
# Robots mostly are among the candidates, and their poor views look like all sorts of other places.
OUTSIDE_ODDS = 0.1
# The belief that the first answer needs.
FIRST_BELIEF = 0.5
# A change of answer needs more, so that it does not flicker between two rooms.
SWITCH_BELIEF = 0.6
# From this confidence, standing still holds a room against other views.
SURE = 0.7
# A robot that has moved fewer metres than this is standing still.
SHORTEST_MOVE = 0.5
# Standing still holds a room for only this many seconds, as the odometry may be dead.
LONGEST_PIN = 6.0
# The confidence follows about this many of the latest looks.
SUPPORT_MEMORY = 6.0
# No single view supports a room more than this.
MOST_SUPPORT = 0.99
# Distinct views of one room are not independent: n of them count as n to this power.
INDEPENDENCE = 0.45
# More distinct views than this add no confidence.
MOST_DISTINCT = 12
# After this many seconds with nothing to see, the room is forgotten.
BLIND_SECONDS = 120.0
# Or after this many metres, which is across most rooms.
BLIND_METRES = 8.0


class RoomFilter:
    """For each frame, call `fade`; then `look`, if the frame was encoded; then `advance`."""

    def __init__(self, scenes: list[str], thresholds: Thresholds) -> None:
        self.states = [*scenes, UNKNOWN]
        self._thresholds = thresholds
        self._position: Position | None = None
        self._is_blind = False
        self._forget()

    def _forget(self) -> None:
        even = np.full(len(self.states), 1 / len(self.states))
        self._belief = even
        self._room: int | None = None
        self._recent = RecentViews(self._thresholds)
        self._blindness = 0.0
        # The latest view.
        self._budget = 0.0
        self._weight = 0.0
        self._hazard = 0.0
        self._shares = even
        self._likelihood = even
        # What the views since the last change of room have said.
        self._support = even
        self._support_weight = 0.0
        self._distinct_views = 0.0
        self._last_seen_at: Position | None = None
        self._pinned_seconds = 0.0

    def fade(self, seconds: float, position: Position | None, is_new_view: bool) -> None:
        """Time and way count against the room if the camera saw nothing, or sent nothing, meanwhile."""
        last = self._position
        self._position = position or last
        was_silent = is_new_view and seconds > 2 * LONGEST_STEP
        if not (self._is_blind or was_silent):
            return
        self._blindness += seconds / BLIND_SECONDS
        if position and last and position.frame == last.frame:
            self._blindness += math.dist(position.point, last.point) / BLIND_METRES
        if self._blindness >= 1:
            self._forget()

    def look(self, evidence: Evidence, time: float) -> None:
        """Make this the view that `advance` spends."""
        informative = evidence.informative
        self._is_blind = informative < 0.5
        if not self._is_blind:
            self._blindness = 0.0

        novelty = self._recent.novelty(evidence.view)
        strange = self._recent.strangeness(evidence.view, time)
        clear = float(sigmoid(np.array((evidence.strength - self._thresholds.clear_logit) / CLEAR_SOFTNESS)))
        self._recent.add(evidence.view, time)

        self._budget = min(self._budget + novelty * BUDGET, BUDGET)
        self._distinct_views += novelty * informative
        self._weight = informative * (UNCLEAR_WEIGHT + (1 - UNCLEAR_WEIGHT) * max(clear, strange))
        self._hazard = informative * HAZARD * (UNCLEAR_HAZARD + clear**2 + STRANGE_HAZARD * strange)
        shares = np.append(evidence.probabilities * evidence.presence, OUTSIDE_ODDS * (1 - evidence.presence))
        self._shares = shares / shares.sum()
        self._likelihood = shares / shares.max() + LIKELIHOOD_FLOOR

    def advance(self, seconds: float, position: Position | None = None) -> None:
        """Spend the latest view's budget for that long."""
        if self._room is not None and self._shares.argmax() == self._room:
            self._last_seen_at = position
            self._pinned_seconds = 0.0
        elif self._is_pinned(position):
            self._pinned_seconds += seconds
            return
        looks = min(self._budget, RATE * min(seconds, LONGEST_STEP))
        if not looks:
            return
        self._budget -= looks
        weight = self._weight * looks
        self._update_belief(self._hazard * looks, weight)
        self._update_support(weight)
        self._update_room(weight, position)

    def answer(self) -> tuple[str, float]:
        if self._room is None:
            return UNKNOWN, float(1 - self._belief[:-1].max())
        # The belief takes views to be independent, but a room that misleads once misleads again. So the
        # confidence is that of the typical recent view, raised for having several.
        typical_doubt = 1 - min(self._support[self._room], MOST_SUPPORT)
        witnesses = min(self._distinct_views, MOST_DISTINCT) ** INDEPENDENCE
        confidence = min(self._belief[self._room], 1 - typical_doubt**witnesses)
        faded = 1 - self._blindness / 2
        return self.states[self._room], float(faded * confidence)

    def ranking(self) -> list[tuple[str, float]]:
        """The answer, then the other states, which share the remaining probability."""
        scene, confidence = self.answer()
        shares = (self._belief + self._support + 1e-12) * (np.array(self.states) != scene)
        shares *= (1 - confidence) / shares.sum()
        # The answer's own share is zero, so it comes last.
        others = [(self.states[index], float(shares[index])) for index in np.argsort(-shares)[:-1]]
        return [(scene, confidence), *others]

    def _update_belief(self, chance_of_change: float, weight: float) -> None:
        predicted = (1 - chance_of_change) * self._belief + chance_of_change / len(self.states)
        belief = predicted * self._likelihood**weight
        self._belief = belief / belief.sum()

    def _update_support(self, weight: float) -> None:
        self._support_weight = min(self._support_weight + weight, SUPPORT_MEMORY)
        share = weight / max(self._support_weight, 1e-9)
        self._support = self._support + share * (self._shares - self._support)

    def _update_room(self, weight: float, position: Position | None) -> None:
        best = int(self._belief.argmax())
        needed = FIRST_BELIEF if self._room is None else SWITCH_BELIEF
        if best == self._room or self._belief[best] <= needed:
            return
        self._room = best
        self._last_seen_at = position
        self._support = self._shares
        self._support_weight = weight
        self._distinct_views = 1.0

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
