"""ROS 1 and ROS 2 bags, without ROS."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

from whichroom.errors import SourceError, UsageError
from whichroom.sources.bag_salvage import Record, salvage
from whichroom.sources.frames import Frame
from whichroom.sources.ros_messages import RobotState

IMAGES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
ODOMETRY, FIX = "nav_msgs/msg/Odometry", "sensor_msgs/msg/NavSatFix"
TRANSFORMS = ("tf2_msgs/msg/TFMessage", "tf/msg/tfMessage")

log = logging.getLogger(__name__)


def bag_frames(path: Path, topic: str | None = None) -> Iterator[Frame]:
    is_ros1 = ".bag" in path.suffixes and path.is_file()
    store = get_typestore(Stores.ROS1_NOETIC if is_ros1 else Stores.ROS2_HUMBLE)
    if is_ros1:
        store.register(_transform_type())
    deserialise = store.deserialize_ros1 if is_ros1 else store.deserialize_cdr
    robot, frames = RobotState(), 0
    with ExitStack() as stack:
        records = _open(path, topic, stack)
        try:
            for name, kind, now, data in records:
                message: Any = deserialise(data, TRANSFORMS[0] if kind in TRANSFORMS else kind)
                if kind in IMAGES:
                    frames += 1
                    yield robot.frame(message, now)
                elif kind == ODOMETRY:
                    robot.hear_odometry(message, now)
                elif kind == FIX:
                    robot.hear_fix(message)
                else:
                    robot.hear_transforms(message, now, static=name.endswith("_static"))
        except Exception as error:  # Damage surfaces as the errors of three formats and their compressors.
            if not frames:
                raise SourceError(f"cannot read {path}: {error}") from error
            log.warning("%s is truncated or damaged; read what it has, %d frames", path, frames)
    if not frames:
        raise SourceError(f"{path} holds no frames")


def _transform_type() -> Any:
    from rosbags.typesys import get_types_from_msg

    return get_types_from_msg("geometry_msgs/TransformStamped[] transforms", TRANSFORMS[0])


def _open(path: Path, topic: str | None, stack: ExitStack) -> Iterator[Record]:
    try:
        reader = stack.enter_context(AnyReader([path], default_typestore=get_typestore(Stores.ROS2_HUMBLE)))
    except Exception as error:  # A recording that was cut off has no index.
        topics = {record.topic: record.kind for record in salvage(path)}
        if not topics:
            raise SourceError(f"cannot read the bag {path}: {error}") from error
        log.warning("%s is truncated or was not closed; reading what it has", path)
        salvaged = _choose(topics, topic, path)
        return (record for record in salvage(path) if record.topic in salvaged)
    wanted = _choose({each.topic: each.msgtype for each in reader.connections if each.msgcount}, topic, path)
    messages = reader.messages([each for each in reader.connections if each.topic in wanted])
    return (Record(each.topic, each.msgtype, nanoseconds / 1e9, data) for each, nanoseconds, data in messages)


def _choose(topics: dict[str, str], camera: str | None, path: Path) -> set[str]:
    """The camera's topic, with one each of odometry and GPS, and the transforms."""
    cameras = sorted(name for name, kind in topics.items() if kind in IMAGES)
    if not cameras:
        raise UsageError(f"{path} has no camera topic; it has {', '.join(sorted(topics)) or 'none at all'}")
    if camera is None:
        matches = [name for name in cameras if "depth" not in name.lower()] or cameras
    else:
        matches = [name for name in cameras if name.strip("/") == camera.strip("/")]
    if len(matches) != 1:
        problem = "has several camera topics" if camera is None else f"has no camera topic {camera}"
        raise UsageError(f"{path} {problem}; choose one with --topic: {', '.join(cameras)}")
    # Two odometries have different origins, and would look like constant motion.
    singles = (
        min((name for name in topics if topics[name] == kind), key=len, default="")
        for kind in (ODOMETRY, FIX)
    )
    return {matches[0], *singles, *(name for name, kind in topics.items() if kind in TRANSFORMS)}
