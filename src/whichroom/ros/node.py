"""Topics in, topics out. docs/ros.md lists them."""

import json
import math
import signal
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any

import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from nav_msgs.msg import Odometry
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.clock import Clock, ClockType  # type: ignore[attr-defined,unused-ignore]
from rclpy.exceptions import InvalidNamespaceException
from sensor_msgs.msg import CameraInfo, NavSatFix
from std_msgs.msg import String

from whichroom.errors import PictureError, UsageError
from whichroom.mapping.live import LiveMap
from whichroom.recognition.request import Request
from whichroom.recognizer import Recognizer
from whichroom.ros.camera import CameraSubscription
from whichroom.ros.navigation import Navigation
from whichroom.ros.qos import LATCHED, NEWEST, STATIC_TRANSFORMS, TRANSFORMS
from whichroom.sources.ros.robot_state import RobotState
from whichroom.tracking.track import Track
from whichroom.tracking.tracker import Tracker

try:
    from vision_msgs.msg import Classification, ObjectHypothesis
except ImportError:
    Classification = ObjectHypothesis = None
try:
    from tf2_msgs.msg import TFMessage
except ImportError:
    TFMessage = None

# After this long with no image, the diagnostics warn.
SILENCE_SECONDS = 3.0


class RoomNode:
    def __init__(self, node: Any, defaults: dict[str, Any]) -> None:
        self._node = node
        given = {name: self._parameter(name, default) for name, default in defaults.items()}
        options = {name: value for name, value in given.items() if value not in (None, "")}
        self._field_of_view = Request(field_of_view=options.pop("field_of_view", None)).field_of_view
        self.map = LiveMap(options.pop("map", None))
        if self.map.current:
            options["encoder"] = self.map.current.choose_encoder(options.get("encoder"))
        self._tracker = Tracker(Recognizer(**options))
        self._tracker.warm_up()
        self._robot = RobotState()
        self._track: Track | None = None
        self._heard = -math.inf
        self._problem = ""
        self._room = node.create_publisher(String, "~/room", LATCHED)
        self._state = node.create_publisher(String, "~/state", 10)
        self._doors = node.create_publisher(String, "~/doors", 10)
        self._classification = Classification and node.create_publisher(
            Classification, "~/classification", 10
        )
        self._diagnostics = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._camera = CameraSubscription(node, self._hear_image)
        self._navigation = Navigation(node, self.map)
        self._listen_to_the_robot()
        # Simulated time stands still until someone publishes /clock.
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        node.create_timer(0.2, self._camera.refresh, clock=steady)
        node.create_timer(0.2, self._navigation.refresh, clock=steady)
        node.create_timer(1.0, self._report, clock=steady)

    def _listen_to_the_robot(self) -> None:
        subscribe = self._node.create_subscription
        locator = self._robot.locator

        def hear_transforms(static: bool) -> Callable[[Any], None]:
            return lambda message: locator.hear_transforms(message, time.monotonic(), static)

        subscribe(NavSatFix, "fix", self._robot.hear_fix, NEWEST)
        subscribe(Odometry, "odom", lambda message: locator.hear_pose(message, time.monotonic()), NEWEST)
        subscribe(CameraInfo, self._camera.info_topic, self._robot.hear_camera_info, NEWEST)
        if TFMessage:
            subscribe(TFMessage, "/tf", hear_transforms(static=False), TRANSFORMS)
            subscribe(TFMessage, "/tf_static", hear_transforms(static=True), STATIC_TRANSFORMS)

    def _parameter(self, name: str, default: Any) -> Any:
        # rclpy writes the name into the descriptor, so each parameter needs its own.
        descriptor = ParameterDescriptor(read_only=True, dynamic_typing=True)
        return self._node.declare_parameter(name, default, descriptor).value

    def _hear_image(self, message: Any) -> None:
        self._heard = time.monotonic()
        frame = self._robot.frame(message, self._heard)
        frame = replace(frame, field_of_view=self._field_of_view or frame.field_of_view)
        self._tracker.finds_objects = self.map.is_active
        try:
            track = self._tracker.step(frame)
        except PictureError as error:
            self._problem = str(error)
            self._node.get_logger().warning(self._problem, throttle_duration_sec=10)
            return
        if not self._track or track.scene != self._track.scene:
            self._room.publish(String(data=track.scene))
        self._track = track
        self._problem = ""
        self._navigation.follow(track)
        stamp = message.header.stamp
        header = {"stamp": {"sec": stamp.sec, "nanosec": stamp.nanosec}, "frame_id": message.header.frame_id}
        state = {**header, **track.to_dict(), "room": self._navigation.room_id or None}
        self._state.publish(String(data=json.dumps(state)))
        if self._classification:
            results = [
                ObjectHypothesis(class_id=scene, score=score) for scene, score in self._tracker.ranking()
            ]
            self._classification.publish(Classification(header=message.header, results=results))
        # Only for the frames that were encoded, so that a bearing belongs to its stamp.
        if self._tracker.looked and self._doors.get_subscription_count():
            seen = self._tracker.last_result(objects=True, field_of_view=frame.field_of_view)
            doors = seen and seen.to_dict()["doors"]
            self._doors.publish(String(data=json.dumps({**header, "doors": doors})))

    def _report(self) -> None:
        silent = time.monotonic() - self._heard > SILENCE_SECONDS
        problem = self._camera.silence if silent else self._problem or self._navigation.problem
        values = {
            **(self._track.to_dict() if self._track else {}),
            "environment": self._tracker.environment or "",
        }
        status = DiagnosticStatus(
            level=DiagnosticStatus.WARN if problem else DiagnosticStatus.OK,
            name=self._node.get_name(),
            message=problem or "tracking",
            values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
        )
        report = DiagnosticArray(status=[status])
        report.header.stamp = self._node.get_clock().now().to_msg()
        self._diagnostics.publish(report)


def run(arguments: Sequence[str], namespace: str, defaults: dict[str, Any]) -> None:
    try:
        rclpy.init(args=["whichroom", *arguments])
    except RuntimeError as error:
        raise UsageError(f"ROS refused its arguments: {error}") from error
    try:
        node = _create_node(namespace)
        room_node = RoomNode(node, defaults)
        with closing(room_node.map):
            _spin(node)
    finally:
        rclpy.try_shutdown()


def _spin(node: Any) -> None:
    try:
        rclpy.spin(node)
    except KeyboardInterrupt:
        pass
    except Exception:
        # A signal shuts ROS down at any moment, and whichever call is under way then fails in its own way.
        if rclpy.ok():
            raise
    finally:
        # Ctrl-C reaches the node twice under `ros2 launch`, and must not cut short the saving of the map.
        signal.signal(signal.SIGINT, signal.SIG_IGN)


def _create_node(namespace: str) -> Any:
    try:
        return rclpy.create_node("whichroom", namespace=namespace)
    except InvalidNamespaceException as error:
        raise UsageError(f"ROS refused the namespace {namespace!r}") from error
