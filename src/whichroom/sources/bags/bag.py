"""A bag → frames that know where they were taken."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from whichroom.errors import SourceError, UsageError
from whichroom.sources.bags import messages
from whichroom.sources.bags.contents import Contents
from whichroom.sources.bags.records import Record
from whichroom.sources.bags.topics import (
    NOT_WHERE_IT_IS,
    are_rivals,
    choose_camera,
    find_topic,
    nearest_topics,
)
from whichroom.sources.frames import Frame
from whichroom.sources.grids.grid import Grid
from whichroom.sources.ros.images import codec_of
from whichroom.sources.ros.locator import Locator
from whichroom.sources.ros.robot_state import RobotState

log = logging.getLogger(__name__)


class Bag:
    def __init__(self, name: str, files: list[Path], camera: str | None, poses: str | None) -> None:
        """`camera` names a topic, and `poses` a topic or a TF frame. Either is chosen if it is None."""
        self._name = name
        self._contents = Contents(name, files)
        self._topics = self._contents.topics
        self._reader = self._contents.reader
        self._camera = self._choose_camera(camera)
        self._named_topic = poses and find_topic(poses, self._topics)
        self._body = poses.strip("/") if poses and not self._named_topic else None
        self._rivals: list[str] = []
        self._position_topics = self._choose_position_topics()

    @property
    def why_no_positions(self) -> str | None:
        if self._position_topics:
            return None
        if self._rivals:
            return (
                f"{self._name} has several robots; name the camera's with --poses: {', '.join(self._rivals)}"
            )
        return f"{self._name} has no TF, odometry or pose topic; pass --poses"

    @property
    def has_grid(self) -> bool:
        return self._contents.grid_topic(self._camera) is not None

    def read_grid(self) -> Grid:
        return self._contents.last_grid(self._camera)

    def frames(self, quietly: bool = False) -> Iterator[Frame]:
        """With `quietly`, damage is not reported."""
        named = self._named_topic and self._topics[self._named_topic].kind
        robot = RobotState(Locator(self._camera, self._body, topic_only=named in messages.POSES))
        fixes = nearest_topics(self._contents.of_kind(messages.FIXES), self._camera)[:1]
        lenses = nearest_topics(self._contents.of_kind(messages.LENSES), self._camera)[:1]
        decoder = None
        count = damaged = 0
        for record in self._contents.records({self._camera, *self._position_topics, *fixes, *lenses}):
            try:
                message = self._reader.read(record)
                frame = _hear(robot, record, message)
                codec = frame and codec_of(message)
            except Exception:  # Damage surfaces as the errors of three encodings. It costs only its message.
                damaged += 1
                continue
            if frame and codec:
                from whichroom.sources.bags.packets import PacketDecoder

                decoder = decoder or PacketDecoder(codec)
                yield from decoder.decode(frame, bytes(message.data))
            elif frame:
                count += 1
                yield frame
        if decoder:
            yield from decoder.flush()
            damaged += decoder.damaged
        if not (count or (decoder and decoder.has_begun)):
            raise SourceError(f"no message on {self._camera} in {self._name} can be read")
        if not quietly:
            self._report(damaged)

    def _report(self, damaged: int) -> None:
        if self._contents.is_damaged:
            log.warning("%s is truncated, damaged or was not closed; read what it has", self._name)
        if damaged:
            log.warning("Passed over %d damaged message(s) in %s", damaged, self._name)

    def _choose_camera(self, wanted: str | None) -> str:
        cameras = self._contents.of_kind(messages.IMAGES)
        if not cameras:
            held = ", ".join(f"{each.name} ({each.kind}, {each.encoding})" for each in self._topics.values())
            raise UsageError(f"{self._name} has no camera topic of a kind that can be read; it has {held}")
        if wanted is None:
            return choose_camera(self._samples(cameras), self._name)
        if found := find_topic(wanted, cameras):
            return found
        raise UsageError(
            f"{self._name} has no camera topic {wanted}; choose one with --topic: {', '.join(cameras)}"
        )

    def _samples(self, cameras: list[str]) -> dict[str, Any]:
        """The first sound message of each."""
        samples: dict[str, Any] = {}
        for record in self._contents.records(cameras):
            if record.topic.name not in samples:
                try:
                    message = self._reader.read(record)
                    codec_of(message)
                except Exception:  # `frames` counts the damage.
                    continue
                samples[record.topic.name] = message
            if len(samples) == len(cameras):
                break
        if not samples:
            raise SourceError(f"no message on {', '.join(cameras)} in {self._name} can be read")
        return samples

    def _choose_position_topics(self) -> list[str]:
        transforms = self._contents.of_kind(messages.TRANSFORMS)
        poses = self._contents.of_kind(messages.POSES)
        named = self._named_topic
        if (named and named not in (*poses, *transforms)) or (
            self._body and ("." in self._body or not transforms)
        ):
            raise UsageError(
                f"--poses {named or self._body} is no file, and no topic of poses in {self._name}, which has "
                f"{', '.join([*poses, *transforms]) or 'none'}"
            )
        neighbour = named or self._camera
        static = [name for name in transforms if name.endswith("_static")]
        chosen = self._one_robots([name for name in transforms if name not in static], neighbour)
        if self._body:
            chosen = chosen or transforms
        elif named in poses:
            chosen.append(str(named))
        elif not named:
            own = [name for name in poses if not NOT_WHERE_IT_IS.search(name.lower())]
            kinds = sorted({self._topics[name].kind for name in own}, key=messages.POSES.index)
            steadiest = [name for name in own if self._topics[name].kind == kinds[0]]
            # Two odometries have different origins, and would look like constant motion.
            chosen += self._one_robots(steadiest, neighbour)[:1]
        return [*chosen, *self._one_robots(static, neighbour)] if chosen else []

    def _one_robots(self, names: list[str], neighbour: str) -> list[str]:
        """Those nearest to `neighbour`; none, if they are several robots'."""
        nearest = nearest_topics(names, neighbour)
        if are_rivals(nearest):
            self._rivals += nearest
            return []
        return nearest


def _hear(robot: RobotState, record: Record, message: Any) -> Frame | None:
    kind = record.topic.kind
    if kind in messages.IMAGES:
        return robot.frame(message, record.time)
    if kind in messages.POSES:
        robot.locator.hear_pose(message, record.time, lasts=kind == messages.LASTING_POSE)
    elif kind in messages.TRANSFORMS:
        robot.locator.hear_transforms(message, record.time, static=record.topic.name.endswith("_static"))
    elif kind in messages.FIXES:
        robot.hear_fix(message)
    elif kind in messages.LENSES:
        robot.hear_camera_info(message)
    return None
