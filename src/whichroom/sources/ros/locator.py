"""Where the camera's own robot is, from TF or from a topic of poses."""

import logging
import math
import re
from functools import lru_cache
from typing import Any, NamedTuple

from whichroom.geometry import NO_TURN, Position, compose, unit_quaternion

# Frames that stand still, from the least to the most useful. `map` is the one that robots navigate in.
FIXED_FRAMES = ("earth", "utm", "odom", "world", "map")
BODY_FRAME = re.compile(r"(.*?)[/_]?base_(link|footprint)")
# A position older than this says nothing about whether the robot has moved.
STALE_SECONDS = 2.0
MAX_DEPTH = 64

log = logging.getLogger(__name__)


class _Heard(NamedTuple):
    pose: Position
    when: float


@lru_cache(maxsize=1024)
def usefulness(frame: str) -> int:
    """0 for a frame that may move with the robot."""
    words = re.findall(r"[a-z]+", frame.rpartition("/")[2].lower().replace("odometry", "odom"))
    return max((FIXED_FRAMES.index(word) + 1 for word in words if word in FIXED_FRAMES), default=0)


class Locator:
    """`now` is when a message was received."""

    def __init__(self, camera_topic: str = "", body: str | None = None, topic_only: bool = False) -> None:
        """`body` is the TF frame to follow. With `topic_only`, TF only carries a topic's poses to the map."""
        self._camera_topic = camera_topic
        self._body = body
        self._topic_only = topic_only
        self._links: dict[str, _Heard] = {}
        self._bodies: dict[str, str] = {}
        self._pose: _Heard | None = None
        self._pose_lasts = False
        self._pose_body = ""
        self._has_warned = False

    def hear_pose(self, message: Any, now: float, lasts: bool = False) -> None:
        """Odometry or a stamped pose. One that `lasts` is published only when the robot moves."""
        pose = getattr(message.pose, "pose", message.pose)
        self._pose = _Heard(_pose_of(pose.position, pose.orientation, message.header.frame_id), now)
        self._pose_lasts = lasts
        self._pose_body = getattr(message, "child_frame_id", "").strip("/")

    def hear_transforms(self, message: Any, now: float, static: bool) -> None:
        for each in message.transforms:
            child = each.child_frame_id.strip("/")
            pose = _pose_of(each.transform.translation, each.transform.rotation, each.header.frame_id)
            self._links[child] = _Heard(pose, -math.inf if static else now)
            if body := BODY_FRAME.fullmatch(child):
                self._bodies.setdefault(body[1], child)

    def position(self, camera_frame: str, now: float) -> Position | None:
        found = [self._from_topic(now)]
        if not self._topic_only:
            found.insert(0, self._from_transforms(camera_frame.strip("/"), now))
        real = [position for position in found if position and position.is_real]
        return max(real, key=lambda position: usefulness(position.frame), default=None)

    def mounting(self, camera_frame: str) -> Position | None:
        """The camera's pose on the body whose position this gives, if TF has it."""
        camera = camera_frame.strip("/")
        named = self._pose_body if self._topic_only else self._body
        if named == camera:
            return None
        pose = Position(0, 0, 0, camera, NO_TURN)
        for link in self._chain(camera):
            pose = compose(link.pose, pose)
            is_body = pose.frame == named if named else BODY_FRAME.fullmatch(pose.frame)
            if is_body:
                return pose if pose.is_real else None
        return None

    def _from_topic(self, now: float) -> Position | None:
        if not self._pose or not (self._pose_lasts or abs(now - self._pose.when) <= STALE_SECONDS):
            return None
        return self._in_best_frame(self._pose.pose)

    def _from_transforms(self, camera: str, now: float) -> Position | None:
        start = self._body or self._own_body(camera)
        if start is None:
            return None
        pose = Position(0, 0, 0, start, NO_TURN)
        newest = -math.inf
        for link in self._chain(start):
            pose = compose(link.pose, pose)
            newest = max(newest, link.when)
            if usefulness(pose.frame):
                return self._in_best_frame(pose) if abs(now - newest) <= STALE_SECONDS else None
        # A tree that ends at the robot's own body would claim that it never moves.
        return None

    def _own_body(self, camera: str) -> str | None:
        """The body that carries the camera; else the only one, or the one in the camera's namespace."""
        above = [link.pose.frame for link in self._chain(camera)]
        for frame in above:
            if BODY_FRAME.fullmatch(frame):
                return frame
        if any(map(usefulness, above)):
            return camera
        if len(self._bodies) <= 1:
            return next(iter(self._bodies.values()), None)
        names = f"/{self._camera_topic}/ /{camera}/"
        own = [
            prefix for prefix in self._bodies if not prefix or re.search(f"/{re.escape(prefix)}[/_]", names)
        ]
        if own:
            return self._bodies[max(own, key=len)]
        if not self._has_warned:
            self._has_warned = True
            bodies = ", ".join(self._bodies.values())
            log.warning("TF does not say which of %s carries the camera; name it with --poses.", bodies)
        return None

    def _in_best_frame(self, pose: Position) -> Position:
        best = pose
        for link in self._chain(pose.frame):
            pose = compose(link.pose, pose)
            if usefulness(pose.frame) > usefulness(best.frame):
                best = pose
        return best

    def _chain(self, frame: str) -> list[_Heard]:
        """The links from a frame up to its root. Bad data can make a loop."""
        links: list[_Heard] = []
        while frame in self._links and len(links) < MAX_DEPTH:
            links.append(self._links[frame])
            frame = links[-1].pose.frame
        return links


def _pose_of(point: Any, turn: Any, frame: str) -> Position:
    orientation = unit_quaternion(turn.x, turn.y, turn.z, turn.w)
    return Position(float(point.x), float(point.y), float(point.z), frame.strip("/"), orientation)
