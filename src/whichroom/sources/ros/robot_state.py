"""Turn a robot's messages into frames that know where they were taken. Serves bags and live ROS."""

import math
from functools import partial
from typing import Any

from whichroom.sources.frames import Frame
from whichroom.sources.ros.images import decode_message
from whichroom.sources.ros.locator import Locator
from whichroom.taxonomy.position import Fix, receiver_fix

# Indoors, receivers go on reporting ever worse fixes.
WORST_FIX_METRES = 100.0
# A stamp that gains this many seconds on the time of arrival has been set, as when a robot finds NTP.
CLOCK_SET_SECONDS = 60.0


class StampClock:
    """A camera's stamps, except where they stand still or leap. There, the time of arrival stands in."""

    def __init__(self) -> None:
        self._stamp: float | None = None
        self._received = 0.0
        self._time = 0.0

    def time(self, stamp: float, received: float) -> float:
        """Both in seconds. Some drivers leave the stamp at zero."""
        if self._stamp is None:
            self._stamp = stamp
            self._received = received
            self._time = stamp or received
        waited = received - self._received
        if stamp == self._stamp or not stamp:
            return self._time + waited
        step = stamp - self._stamp
        self._time += waited if step > waited + CLOCK_SET_SECONDS or not self._stamp else step
        self._stamp = stamp
        self._received = received
        return self._time


class RobotState:
    """The latest position, lens and good GPS fix. `now` is when a message was received."""

    def __init__(self, locator: Locator | None = None) -> None:
        self.fix: Fix | None = None
        self.locator = locator or Locator()
        self._clock = StampClock()
        self._field_of_view: float | None = None

    def frame(self, image: Any, now: float) -> Frame:
        stamp = image.header.stamp
        return Frame(
            self._clock.time(float(stamp.sec + stamp.nanosec / 1e9), now),
            partial(decode_message, image),
            self.locator.position(image.header.frame_id, now),
            self.fix,
            mounting=self.locator.mounting(image.header.frame_id),
            field_of_view=self._field_of_view,
        )

    def hear_camera_info(self, message: Any) -> None:
        # ROS 1 and Foxglove spell it with a capital.
        matrix = message.K if hasattr(message, "K") else message.k
        focal_length = float(matrix[0])
        # A camera that was never calibrated reports zeros.
        if message.width and 0 < focal_length < math.inf:
            self._field_of_view = math.degrees(2 * math.atan(message.width / 2 / focal_length))

    def hear_fix(self, message: Any) -> None:
        error = None
        if message.position_covariance_type:
            east = message.position_covariance[0]
            north = message.position_covariance[4]
            error = math.sqrt(max(east, north, 0))
        fix = receiver_fix(message.latitude, message.longitude, error)
        if message.status.status >= 0 and fix and fix.error <= WORST_FIX_METRES:
            self.fix = fix
