"""Turn a robot's messages into frames that know where they were taken. Serves bags and live ROS."""

import math
from functools import partial
from typing import Any

import numpy as np

from whichroom.arrays import Floats
from whichroom.sources.frames import Frame, Position
from whichroom.sources.ros_images import decode_message
from whichroom.taxonomy.position import Fix, receiver_fix

FIXED_FRAMES = ("map", "odom", "world", "earth")
BODY_FRAMES = ("base_link", "base_footprint")
# A position older than this says nothing about whether the robot has moved.
STALE_SECONDS = 1.0
# Indoors, receivers go on reporting ever worse fixes.
WORST_FIX_METRES = 100.0


def stamp_of(message: Any, received: float) -> float:
    """Some drivers leave the stamp at zero."""
    return float(message.header.stamp.sec + message.header.stamp.nanosec / 1e9) or received


def _vector(point: Any) -> Floats:
    return np.array([point.x, point.y, point.z])


class RobotState:
    """The latest position and good GPS fix. `now` is when a message was received."""

    def __init__(self) -> None:
        self.fix: Fix | None = None
        self._odometry: tuple[float, Position] | None = None
        self._links: dict[str, tuple[float, str, Any]] = {}

    def frame(self, image: Any, now: float) -> Frame:
        return Frame(
            stamp_of(image, now),
            partial(decode_message, image),
            self._position(image.header.frame_id, now),
            self.fix,
        )

    def hear_fix(self, message: Any) -> None:
        error = (
            math.sqrt(max(*message.position_covariance[:5:4], 0))
            if message.position_covariance_type
            else None
        )
        fix = receiver_fix(message.latitude, message.longitude, error)
        if message.status.status >= 0 and fix and fix.error <= WORST_FIX_METRES:
            self.fix = fix

    def hear_odometry(self, message: Any, now: float) -> None:
        point = message.pose.pose.position
        self._odometry = now, Position(point.x, point.y, point.z, message.header.frame_id.strip("/"))

    def hear_transforms(self, message: Any, now: float, static: bool) -> None:
        for each in message.transforms:
            self._links[each.child_frame_id.strip("/")] = (
                -math.inf if static else now,
                each.header.frame_id.strip("/"),
                each.transform,
            )

    def _position(self, camera: str, now: float) -> Position | None:
        for start in (*BODY_FRAMES, camera.strip("/")):
            if position := self._from_transforms(start, now):
                return position
        return self._odometry[1] if self._odometry and abs(now - self._odometry[0]) <= STALE_SECONDS else None

    def _from_transforms(self, name: str, now: float) -> Position | None:
        point, newest, visited = np.zeros(3), -math.inf, set()
        while name in self._links and name not in visited:
            visited.add(name)
            heard, name, transform = self._links[name]
            axis = _vector(transform.rotation)
            point = (
                point
                + 2 * np.cross(axis, np.cross(axis, point) + transform.rotation.w * point)
                + _vector(transform.translation)
            )
            newest = max(newest, heard)
        # A tree that ends at the robot's own body would claim that it never moves.
        is_fixed = any(fixed in name.lower() for fixed in FIXED_FRAMES)
        return (
            Position(point[0], point[1], point[2], name)
            if is_fixed and abs(now - newest) <= STALE_SECONDS
            else None
        )
