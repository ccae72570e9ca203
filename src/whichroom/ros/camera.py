"""Subscribe to a camera in the way that it publishes."""

from collections.abc import Callable
from typing import Any

from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CompressedImage, Image

IMAGE_TYPES = {"sensor_msgs/msg/Image": Image, "sensor_msgs/msg/CompressedImage": CompressedImage}


class CameraSubscription:
    """A topic's type and reliability are only known once someone publishes it, and change with a restart."""

    def __init__(self, node: Any, hear: Callable[[Any], None]) -> None:
        self._node = node
        self._hear = hear
        self._base = node.resolve_topic_name("image")
        self._subscription = None
        self._terms: tuple[str, str, Any] | None = None

    @property
    def info_topic(self) -> str:
        """By ROS's convention, it lies beside the camera's."""
        namespace = str(self._base).removesuffix("/compressed").rpartition("/")[0]
        return f"{namespace}/camera_info"

    @property
    def silence(self) -> str:
        """What to report when no picture arrives."""
        if not self._terms:
            return f"no images on {self._base}"
        topic, _, reliability = self._terms
        if topic == self._base and reliability == ReliabilityPolicy.BEST_EFFORT:
            return f"no images on {topic}; large raw frames need a reliable publisher, or large-frames.xml"
        return f"no images on {topic}"

    def refresh(self) -> None:
        terms = self._offered()
        if terms is None or terms == self._terms:
            return
        if self._subscription:
            self._node.destroy_subscription(self._subscription)
        topic, kind, reliability = self._terms = terms
        # A depth of 1 is always the newest picture.
        quality = QoSProfile(depth=1, reliability=reliability)
        self._subscription = self._node.create_subscription(IMAGE_TYPES[kind], topic, self._hear, quality)

    def _offered(self) -> tuple[str, str, Any] | None:
        raw = self._terms_of(self._base)
        # Best effort loses a frame with any one of its packets, and a raw frame has many.
        if raw and raw[2] == ReliabilityPolicy.RELIABLE:
            return raw
        return self._terms_of(f"{self._base}/compressed") or raw

    def _terms_of(self, topic: str) -> tuple[str, str, Any] | None:
        everyone = self._node.get_publishers_info_by_topic(topic)
        publishers = [each for each in everyone if each.topic_type in IMAGE_TYPES]
        if not publishers:
            return None
        # A reliable subscription does not hear a best-effort publisher at all.
        is_reliable = all(each.qos_profile.reliability == ReliabilityPolicy.RELIABLE for each in publishers)
        reliability = ReliabilityPolicy.RELIABLE if is_reliable else ReliabilityPolicy.BEST_EFFORT
        return topic, publishers[0].topic_type, reliability
