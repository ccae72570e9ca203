"""Put a trajectory on its recording's clock and into metres, or say why that cannot be known."""

import logging
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from whichroom.arrays import Floats
from whichroom.errors import UsageError
from whichroom.geometry import Position, unit_quaternion
from whichroom.sources.frames import Frame
from whichroom.sources.poses.trajectory import METRES_PER_UNIT, Trajectory

SECONDS_PER_UNIT = (1.0, 1e-3, 1e-6, 1e-9)
# No tracker gives poses closer together than this many seconds.
SHORTEST_STEP = 2e-4
# Nor further apart than this.
LONGEST_STEP = 30.0
# A time past this is a date, and not seconds since something started.
DATE = 1e8
# Ends that lie this many seconds apart are the same moment.
SAME_MOMENT = 1.0
# So are those that lie this share of the recording apart, as clocks drift.
SAME_MOMENT_SHARE = 0.02
# Poses that lie within the recording and span this share of it are on its clock.
MOST_OF_IT = 0.8
# In metres a second. A camera that is slower is standing still.
SLOWEST_WALK = 0.03
# Indoors, a camera is seldom quicker than this.
QUICKEST_WALK = 3.0
# It is never this quick, so the unit cannot be metres.
IMPOSSIBLE_SPEED = 10.0
# Between poses this close in time, the way is taken to be straight.
SHORT_GAP_SECONDS = 2.0
# And between those this close in place.
SHORT_GAP_METRES = 1.0

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class PoseOptions:
    """What the user says of a trajectory. Whatever is None is found from the data."""

    offset: float | None = None
    rate: float | None = None
    unit: str | None = None
    frame_rate_is_guessed: bool = False

    def __post_init__(self) -> None:
        if self.offset is not None and not abs(self.offset) < DATE:
            raise UsageError(f"the poses' offset must be a number of seconds, not {self.offset}")
        if self.rate is not None and not 1e-6 < self.rate < 1e6:
            raise UsageError(f"the poses' rate must be positive, not {self.rate}")
        if self.unit is not None and self.unit not in METRES_PER_UNIT:
            raise UsageError(f"no unit {self.unit!r}; the units are {', '.join(METRES_PER_UNIT)}")


def with_poses(
    frames: Iterable[Frame], frame_times: Sequence[float], trajectory: Trajectory, options: PoseOptions
) -> Iterator[Frame]:
    """The frames, each with its position if it has one. Any refusal comes at once."""
    times = _pose_times(trajectory, np.array(frame_times), options)
    rows = np.flatnonzero(np.isfinite(trajectory.points[:, 0]))
    times, first_at_each = np.unique(times[rows], return_index=True)
    rows = rows[first_at_each]
    points = trajectory.points[rows]
    scale = METRES_PER_UNIT[options.unit or _length_unit(times, points, trajectory.name)]
    path = _Path(times, scale * points, trajectory.orientations[rows])
    return (replace(frame, position=path.at(frame.time)) for frame in frames)


def _pose_times(trajectory: Trajectory, frames: Floats, options: PoseOptions) -> Floats:
    """When each pose was taken, by the frames' clock."""
    stamps = trajectory.stamps
    name = trajectory.name
    start = float(frames.min()) + (options.offset or 0)
    one_each = len(stamps) == len(frames)
    if options.rate:
        evenly: Floats = start + np.arange(len(stamps)) / options.rate
        return evenly
    if len(stamps) > 1 and not np.ptp(stamps):
        if one_each:
            return frames + (options.offset or 0)
        raise UsageError(
            f"{name} has no times, and its {len(stamps):,} poses are not one for each of the "
            f"{len(frames):,} frames; --pose-rate gives the poses a second"
        )
    _check_one_run(trajectory)
    if options.offset is None and _are_frame_numbers(stamps, len(frames)):
        return frames[np.array(stamps - stamps.min(), np.int64)]
    times = _in_seconds(stamps, frames, name)
    if options.offset is not None:
        return start + (times - float(times.min()))
    shift = _shift(times, frames)
    is_as_long = abs(np.ptp(times) - np.ptp(frames)) <= SAME_MOMENT + SAME_MOMENT_SHARE * np.ptp(frames)
    if shift is not None and (is_as_long or not options.frame_rate_is_guessed):
        return times + shift
    if one_each:
        log.warning("The poses are on another clock; taking them to be one for each frame.")
        return frames[stamps.argsort(kind="stable").argsort()]
    raise UsageError(
        f"cannot tell how the poses in {name} ({np.ptp(times):,.1f} s from {times.min():,.1f}) line up with "
        f"the frames ({np.ptp(frames):,.1f} s from {frames.min():,.1f}); --pose-offset says how many seconds "
        "into the recording the first pose is, and --fps gives a frame folder's rate"
    )


def _check_one_run(trajectory: Trajectory) -> None:
    """Shuffled lines make a shorter path when sorted. Two runs with a clock each make a far longer one."""

    def length(points: Floats) -> float:
        return float(np.nansum(np.linalg.norm(np.diff(points, axis=0), axis=1)))

    in_order = trajectory.points[trajectory.stamps.argsort(kind="stable")]
    if length(in_order) > 2 * length(trajectory.points):
        raise UsageError(
            f"the times in {trajectory.name} start again midway; split the file, or give the poses a second "
            "as --pose-rate"
        )


def _are_frame_numbers(stamps: Floats, frames: int) -> bool:
    """Whole numbers that run from the first frame to the last, or to nearly the last."""
    is_counting = stamps.min() in (0, 1) and np.array_equal(stamps, stamps.round())
    return bool(is_counting and 0.95 * (frames - 1) <= np.ptp(stamps) <= frames - 1)


def _in_seconds(stamps: Floats, frames: Floats, name: str) -> Floats:
    steps = np.diff(np.unique(stamps))
    step = float(np.median(steps)) if len(steps) else 1.0
    readings = [stamps * unit for unit in SECONDS_PER_UNIT if SHORTEST_STEP <= step * unit <= LONGEST_STEP]
    if not readings:
        raise UsageError(f"the times in {name} fit no unit; give the poses a second as --pose-rate")
    for times in readings:
        if _share_dates(times, frames):
            return times
    duration = max(float(np.ptp(frames)), SHORTEST_STEP)
    return min(readings, key=lambda times: abs(math.log(max(float(np.ptp(times)), SHORTEST_STEP) / duration)))


def _share_dates(times: Floats, frames: Floats) -> bool:
    return bool(frames.min() > DATE and times.min() <= frames.max() and frames.min() <= times.max())


def _shift(times: Floats, frames: Floats) -> float | None:
    """What to add to the poses' times, if that is clear."""
    if _share_dates(times, frames):
        return 0.0
    late_start = float(times.min() - frames.min())
    late_end = float(times.max() - frames.max())
    slack = max(SAME_MOMENT, SAME_MOMENT_SHARE * float(np.ptp(frames)))
    starts_together = abs(late_start) <= slack
    ends_together = abs(late_end) <= slack
    if abs(late_start - late_end) <= slack and not (starts_together or ends_together):
        log.warning("The poses last as long as the frames, on another clock; taking them to start together.")
        return -late_start
    covers_most = late_start > 0 > late_end and np.ptp(times) >= MOST_OF_IT * np.ptp(frames)
    # A bag's or TUM folder's clock does not start at zero, so poses that span it do so by no accident.
    surrounds = frames.min() > 0 and late_start < 0 < late_end
    return 0.0 if starts_together or ends_together or covers_most or surrounds else None


def _length_unit(times: Floats, points: Floats, name: str) -> str:
    # Half a second apart, a tracker's jitter does not pass for speed.
    _, rows = np.unique(np.floor(2 * (times - times[0])), return_index=True)
    speeds = np.linalg.norm(np.diff(points[rows], axis=0), axis=1) / np.diff(times[rows]).clip(min=1e-3)
    moving = speeds[speeds > SLOWEST_WALK]
    speed = float(np.quantile(moving, 0.75, method="lower")) if len(moving) else 0.0
    if speed <= IMPOSSIBLE_SPEED:
        return "m"
    units = [
        unit for unit, scale in METRES_PER_UNIT.items() if SLOWEST_WALK <= speed * scale <= QUICKEST_WALK
    ]
    if len(units) != 1:
        raise UsageError(
            f"the camera in {name} moves {speed:,.0f} units a second, so they are hardly metres; "
            "--pose-unit says what they are"
        )
    log.warning("Taking the poses to be in %s, by their speed; --pose-unit says otherwise.", units[0])
    return units[0]


class _Path:
    """Poses in order of time, in seconds and metres."""

    def __init__(self, times: Floats, points: Floats, orientations: Floats) -> None:
        self._times = times
        self._points = points
        self._orientations = orientations
        usual_step = float(np.median(np.diff(times))) if len(times) > 1 else 0.0
        self._short_gap = max(SHORT_GAP_SECONDS, 2 * usual_step)

    def at(self, time: float) -> Position | None:
        after = min(int(np.searchsorted(self._times, time)), len(self._times) - 1)
        before = after - 1 if after and time < self._times[after] else after
        nearest = min(before, after, key=lambda row: abs(self._times[row] - time))
        if before != after and self._is_straight(before, after):
            share = (time - self._times[before]) / (self._times[after] - self._times[before])
            point = self._points[before] + share * (self._points[after] - self._points[before])
        elif abs(self._times[nearest] - time) <= self._short_gap / 2:
            point = self._points[nearest]
        else:
            return None
        x, y, z = point.tolist()
        return Position(x, y, z, orientation=unit_quaternion(*self._orientations[nearest].tolist()))

    def _is_straight(self, before: int, after: int) -> bool:
        """Not across a long gap, nor a leap: the camera was never on the line between."""
        seconds = self._times[after] - self._times[before]
        metres = math.dist(self._points[before], self._points[after])
        return bool(metres <= SHORT_GAP_METRES or metres / QUICKEST_WALK <= seconds <= self._short_gap)
