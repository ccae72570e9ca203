"""A record's bytes → an object shaped like the standard ROS message of its kind."""

from functools import cache
from types import SimpleNamespace
from typing import Any

import zstandard
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from whichroom.sources.bags.parts import ZSTD
from whichroom.sources.bags.records import MAX_RECORD, Record, Topic

ENCODINGS = ("ros1", "cdr", "protobuf")
IMAGES = (
    "sensor_msgs/Image",
    "sensor_msgs/CompressedImage",
    "ffmpeg_image_transport_msgs/FFMPEGPacket",
    "foxglove_msgs/CompressedVideo",
    "foxglove.RawImage",
    "foxglove.CompressedImage",
    "foxglove.CompressedVideo",
)
# Localisers such as AMCL publish this, and only when the robot has moved.
LASTING_POSE = "geometry_msgs/PoseWithCovarianceStamped"
# The steadiest first.
POSES = ("nav_msgs/Odometry", "geometry_msgs/PoseStamped", "foxglove.PoseInFrame", LASTING_POSE)
TRANSFORMS = ("tf2_msgs/TFMessage", "tf/tfMessage", "foxglove.FrameTransform", "foxglove.FrameTransforms")
FIXES = ("sensor_msgs/NavSatFix", "foxglove.LocationFix")
LENSES = ("sensor_msgs/CameraInfo", "foxglove.CameraCalibration")
GRIDS = ("nav_msgs/OccupancyGrid",)

# The kinds that rosbags does not know. A bag's own definitions are not used, as vendors' are often invalid.
DEFINITIONS = {
    "tf2_msgs/msg/TFMessage": ["geometry_msgs/TransformStamped[] transforms"],
    "tf/msg/tfMessage": ["geometry_msgs/TransformStamped[] transforms"],
    "ffmpeg_image_transport_msgs/msg/FFMPEGPacket": [
        "std_msgs/Header header",
        "int32 width",
        "int32 height",
        "string encoding",
        "uint64 pts",
        "uint8 flags",
        "bool is_bigendian",
        "uint8[] data",
    ],
    "foxglove_msgs/msg/CompressedVideo": [
        "builtin_interfaces/Time timestamp",
        "string frame_id",
        "uint8[] data",
        "string format",
    ],
}


class MessageReader:
    """For one bag. A damaged message raises whatever its format's library raises."""

    def __init__(self) -> None:
        self._protobuf_readers: dict[str, Any] = {}

    def read(self, record: Record) -> Any:
        topic, data = record.topic, record.data
        if topic.encoding == "protobuf":
            return _from_foxglove(topic.kind, self._protobuf_reader(topic)(data))
        store = _type_store(topic.encoding)
        definition = store.get_msgdef(topic.kind.replace("/", "/msg/"))
        # The store's own methods refuse the fields that RealSense and Orbbec add after the standard ones.
        if topic.encoding == "ros1":
            message, _ = definition.deserialize_ros1(data, 0, definition.cls, store)
        else:
            if data.startswith(ZSTD):
                data = _decompressed(data)
            parse = definition.deserialize_cdr_le if data[1] else definition.deserialize_cdr_be
            message, _ = parse(memoryview(data)[4:], 0, definition.cls, store)
        if topic.kind.startswith("foxglove"):
            header = SimpleNamespace(stamp=message.timestamp, frame_id=message.frame_id)
            return SimpleNamespace(header=header, format=message.format, data=message.data)
        return message

    def _protobuf_reader(self, topic: Topic) -> Any:
        from mcap_protobuf.decoder import DecoderFactory

        if topic.name not in self._protobuf_readers:
            self._protobuf_readers[topic.name] = DecoderFactory().decoder_for("protobuf", topic.schema)
        return self._protobuf_readers[topic.name]


@cache
def _type_store(encoding: str) -> Any:
    store = get_typestore(Stores.ROS1_NOETIC if encoding == "ros1" else Stores.ROS2_HUMBLE)
    for name, fields in DEFINITIONS.items():
        if name not in store.types:
            store.register(get_types_from_msg("\n".join(fields), name))
    return store


def _decompressed(data: bytes) -> bytes:
    if zstandard.frame_content_size(data) > MAX_RECORD:
        raise ValueError(f"past the limit of {MAX_RECORD:,} bytes")
    return zstandard.decompress(data, MAX_RECORD)


def _from_foxglove(kind: str, message: Any) -> Any:
    if kind in TRANSFORMS:
        return SimpleNamespace(
            transforms=list(map(_from_transform, getattr(message, "transforms", [message])))
        )
    fields = {field.name: getattr(message, field.name) for field in message.DESCRIPTOR.fields}
    if kind in FIXES:
        return SimpleNamespace(**fields, status=SimpleNamespace(status=0))
    stamp = SimpleNamespace(sec=message.timestamp.seconds, nanosec=message.timestamp.nanos)
    header = SimpleNamespace(stamp=stamp, frame_id=message.frame_id)
    return SimpleNamespace(**fields, header=header, is_bigendian=False)


def _from_transform(transform: Any) -> Any:
    header = SimpleNamespace(frame_id=transform.parent_frame_id)
    return SimpleNamespace(header=header, child_frame_id=transform.child_frame_id, transform=transform)
