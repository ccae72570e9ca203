"""Tracks → steps whose positions can share one map."""

import math
from typing import Literal, NamedTuple, TypeAlias

from whichroom.errors import UsageError
from whichroom.geometry import Position, compose, invert
from whichroom.taxonomy.catalogue import UNKNOWN
from whichroom.tracking.track import Track

Resets: TypeAlias = Literal["refuse", "join", "keep"]
RESETS: tuple[Resets, ...] = ("refuse", "join", "keep")

# One frame never counts for more seconds than this.
LONGEST_STEP = 1.0
# A tracker may change its answer within this many seconds of stopping, or of its last change.
SETTLED_SECONDS = 2.0
# A reset is a leap of at least this many metres.
SHORTEST_LEAP = 1.5
# It lands within this many metres of the start.
NEAR_THE_START = 0.75
# It is this many times as quick as the quickest step so far.
LEAP_SPEED = 2.5
# Speeds are taken over at least this many seconds, so that jitter does not count.
SPEED_SECONDS = 0.25


class Step(NamedTuple):
    seconds: float
    position: Position | None


class Stepper:
    def __init__(self, resets: Resets) -> None:
        if resets not in RESETS:
            raise UsageError(f"resets is one of {', '.join(RESETS)}, not {resets!r}")
        self._resets = resets
        self._odometers: dict[str, _Odometer] = {}
        self._time = 0.0
        self._scene = UNKNOWN
        self._unchanged_since = 0.0
        self._standing_at: Position | None = None
        self._standing_in: str | None = None

    def step(self, track: Track) -> Step:
        seconds = float(min(max(track.time - self._time, 0), LONGEST_STEP))
        self._time = track.time
        position = _plain(track.position)
        if self._is_frozen(track, position) or position is None:
            return Step(seconds, None)
        # A localiser's leaps on its map are corrections.
        if self._resets == "keep" or position.frame.endswith("map"):
            return Step(seconds, position)
        if position.frame not in self._odometers:
            self._odometers[position.frame] = _Odometer(position, track.time, self._resets)
        return Step(seconds, self._odometers[position.frame].read(position, track.time))

    def _is_frozen(self, track: Track, position: Position | None) -> bool:
        """If the room has changed and the pose has not, to the last digit, the odometry is dead."""
        if track.scene != self._scene:
            self._scene = track.scene
            self._unchanged_since = track.time
        if position != self._standing_at:
            self._standing_at = position
            self._standing_in = None
            self._unchanged_since = track.time
        has_settled = track.scene != UNKNOWN and track.time - self._unchanged_since >= SETTLED_SECONDS
        if self._standing_in is None and has_settled:
            self._standing_in = track.scene
        return self._standing_in not in (None, track.scene)


def _plain(position: Position | None) -> Position | None:
    """NumPy's numbers cannot be saved as JSON."""
    if position is None or not position.is_real:
        return None
    return position._replace(x=float(position.x), y=float(position.y), z=float(position.z))


class _Odometer:
    """Notices when positions start again from the beginning."""

    def __init__(self, start: Position, time: float, resets: Resets) -> None:
        self._resets = resets
        self._start = start
        self._last = start
        self._last_time = time
        self._mark = start
        self._mark_time = time
        self._top_speed = 0.0
        self._correction: Position | None = None

    def read(self, position: Position, time: float) -> Position:
        if self._is_reset(position, time):
            if self._resets == "refuse":
                raise UsageError(
                    f"at {time:.1f} s the position leaps {math.dist(position.point, self._last.point):.1f} m "
                    "back to its start, as when odometry is reset; --resets join carries on from where it "
                    "was, and --resets keep takes the leap as true"
                )
            self._correction = compose(self._corrected(self._last), invert(position))
            self._mark = position
            self._mark_time = time
        elif time - self._mark_time >= SPEED_SECONDS:
            speed = math.dist(position.point, self._mark.point) / (time - self._mark_time)
            self._top_speed = max(self._top_speed, speed)
            self._mark = position
            self._mark_time = time
        self._last = position
        self._last_time = time
        return self._corrected(position)

    def _is_reset(self, position: Position, time: float) -> bool:
        leap = math.dist(position.point, self._last.point)
        from_start = min(math.hypot(*position.point), math.dist(position.point, self._start.point))
        if leap < SHORTEST_LEAP or from_start > NEAR_THE_START or not self._top_speed:
            return False
        seconds = time - self._last_time
        # After a silence any speed is possible, but nobody comes back to exactly zero.
        return leap > LEAP_SPEED * self._top_speed * seconds or (
            seconds > 2 * LONGEST_STEP and not any(position.point)
        )

    def _corrected(self, position: Position) -> Position:
        return compose(self._correction, position) if self._correction else position
