"""Where something is, and which way it faces."""

import math
from typing import NamedTuple, TypeAlias

Point: TypeAlias = tuple[float, float, float]
# x, y, z, w
Quaternion: TypeAlias = tuple[float, float, float, float]

NO_TURN: Quaternion = (0.0, 0.0, 0.0, 1.0)
# In metres: more than any coordinate on Earth.
FARTHEST = 1e8


class Position(NamedTuple):
    """In metres."""

    x: float
    y: float
    z: float = 0.0
    frame: str = ""
    """The name of its coordinate frame, if it has one."""
    orientation: Quaternion | None = None

    @property
    def point(self) -> Point:
        return self.x, self.y, self.z

    @property
    def is_real(self) -> bool:
        """A localiser that is lost reports NaN, or something enormous."""
        return all(abs(value) < FARTHEST for value in self.point)


def unit_quaternion(x: float, y: float, z: float, w: float) -> Quaternion | None:
    """None for the zeros or NaN that stand for no orientation."""
    length = math.hypot(x, y, z, w)
    if not 1e-6 < length < math.inf:
        return None
    return x / length, y / length, z / length, w / length


def turn_of(yaw: float) -> Quaternion:
    """About z, by that many radians."""
    return 0.0, 0.0, math.sin(yaw / 2), math.cos(yaw / 2)


def compose(outer: Position, inner: Position) -> Position:
    """`inner` is relative to `outer`. The result is in `outer`'s own frame."""
    turn = outer.orientation or NO_TURN
    x, y, z = rotate(turn, inner.point)
    orientation = inner.orientation and _multiply(turn, inner.orientation)
    return Position(outer.x + x, outer.y + y, outer.z + z, outer.frame, orientation)


def invert(pose: Position) -> Position:
    turn = _conjugate(pose.orientation or NO_TURN)
    x, y, z = rotate(turn, pose.point)
    return Position(-x, -y, -z, pose.frame, turn)


def rotate(turn: Quaternion, point: Point) -> Point:
    return _multiply(_multiply(turn, (*point, 0.0)), _conjugate(turn))[:3]


def _conjugate(turn: Quaternion) -> Quaternion:
    x, y, z, w = turn
    return -x, -y, -z, w


def _multiply(left: Quaternion, right: Quaternion) -> Quaternion:
    ax, ay, az, aw = left
    bx, by, bz, bw = right
    return (
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
        aw * bw - ax * bx - ay * by - az * bz,
    )
