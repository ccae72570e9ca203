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
    def topic(self) -> str:
        return str(self._terms[0] if self._terms else self._base)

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
        for topic in (self._base, f"{self._base}/compressed"):
            everyone = self._node.get_publishers_info_by_topic(topic)
            publishers = [each for each in everyone if each.topic_type in IMAGE_TYPES]
            if not publishers:
                continue
            # Best effort loses a large frame with any one of its packets, but it alone hears every publisher.
            if all(each.qos_profile.reliability == ReliabilityPolicy.RELIABLE for each in publishers):
                return topic, publishers[0].topic_type, ReliabilityPolicy.RELIABLE
            return topic, publishers[0].topic_type, ReliabilityPolicy.BEST_EFFORT
        return None
