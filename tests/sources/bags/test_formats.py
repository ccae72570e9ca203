import shutil
from fractions import Fraction

import av
import numpy as np
import pytest
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory, timestamp_pb2
from mcap.writer import IndexType, Writer
from mcap_protobuf.writer import Writer as ProtobufWriter

from tests.recordings import START, Recorder, drive, jpeg, write_bag
from tests.sources.bags.samples import KINDS, PICTURES, TIMES, frames, only_file, places


@pytest.mark.parametrize("kind", KINDS)
def test_the_content_picks_the_reader(kind, assert_whole, tmp_path):
    bag = write_bag(tmp_path / "x.bag", PICTURES, kind)
    assert_whole(bag)
    assert places(bag) == [(time, "odom") for time in TIMES]
    for name in ("walk.bag.mcap", "walk.mp4", "walk"):
        assert_whole(shutil.copyfile(only_file(bag), tmp_path / name))
    if bag.is_dir():
        (bag / "metadata.yaml").write_text('rosbag2_bagfile_information: {storage_identifier: ""}')
        assert_whole(bag / "metadata.yaml")


@pytest.mark.parametrize("mode", ["FILE", "MESSAGE"])
@pytest.mark.parametrize("kind", KINDS[1:])
def test_zstd_with_and_without_its_folder(kind, mode, assert_whole, tmp_path):
    bag = drive(PICTURES, kind).write(tmp_path / "bag", mode)
    assert_whole(bag)
    assert_whole(shutil.move(only_file(bag), tmp_path / "alone"))


@pytest.mark.parametrize(
    "split", [lambda records: (records[:8], records[8:]), lambda records: (records[::2], records[1::2])]
)
def test_ros1_in_several_files(split, assert_whole, tmp_path):
    recorder = drive(PICTURES, "ros1")
    for number, records in enumerate(split(recorder.records)):
        recorder.records = records
        recorder.write(tmp_path / f"walk_{9 - number}.bag")
    assert_whole(tmp_path)
    assert places(tmp_path) == [(time, "odom") for time in TIMES]


@pytest.mark.parametrize(
    "options", [{}, {"use_chunking": False}, {"index_types": IndexType.NONE, "use_statistics": False}]
)
def test_ros1_in_mcap_with_or_without_an_index(options, assert_whole, tmp_path):
    with (tmp_path / "a.mcap").open("wb") as file:
        writer = Writer(file, **options)
        writer.start("ros1")
        channels = {}
        for topic, kind, nanoseconds, data in drive(PICTURES, "ros1").records:
            if topic not in channels:
                schema = writer.register_schema(kind.replace("/msg", ""), "ros1msg", b"")
                channels[topic] = writer.register_channel(topic, "ros1", schema)
            writer.add_message(channels[topic], nanoseconds, data, nanoseconds)
        writer.finish()
    assert_whole(tmp_path / "a.mcap")


def foxglove_types():
    pool = descriptor_pool.DescriptorPool()
    pool.AddSerializedFile(timestamp_pb2.DESCRIPTOR.serialized_pb)
    file = descriptor_pb2.FileDescriptorProto(
        name="foxglove.proto",
        package="foxglove",
        syntax="proto3",
        dependency=["google/protobuf/timestamp.proto"],
    )
    stamped = {"timestamp": ".google.protobuf.Timestamp", "frame_id": "string"}
    layouts = {
        "CompressedImage": {**stamped, "data": "bytes", "format": "string"},
        "RawImage": {
            **stamped,
            "width": "fixed32",
            "height": "fixed32",
            "encoding": "string",
            "step": "fixed32",
            "data": "bytes",
        },
        "Vector3": dict.fromkeys("xyz", "double"),
        "Quaternion": dict.fromkeys("xyzw", "double"),
        "Pose": {"position": ".foxglove.Vector3", "orientation": ".foxglove.Quaternion"},
        "PoseInFrame": {**stamped, "pose": ".foxglove.Pose"},
        "FrameTransform": {
            "parent_frame_id": "string",
            "child_frame_id": "string",
            "translation": ".foxglove.Vector3",
            "rotation": ".foxglove.Quaternion",
        },
        "LocationFix": {"latitude": "double", "longitude": "double", "position_covariance_type": "int32"},
    }
    for name, fields in layouts.items():
        message = file.message_type.add(name=name)
        for number, (key, kind) in enumerate(fields.items(), 1):
            typed = (
                {"type": "TYPE_MESSAGE", "type_name": kind}
                if "." in kind
                else {"type": f"TYPE_{kind.upper()}"}
            )
            message.field.add(name=key, number=number, **typed)
    pool.Add(file)
    return {
        name: message_factory.GetMessageClass(pool.FindMessageTypeByName(f"foxglove.{name}"))
        for name in layouts
    }


@pytest.mark.parametrize("raw", [False, True])
def test_protobuf(raw, assert_whole, tmp_path):
    types = foxglove_types()
    with ProtobufWriter(str(tmp_path / "a.mcap")) as writer:
        for time, image in zip(TIMES, PICTURES, strict=True):
            stamp = {"seconds": int(START + time), "nanos": int(time % 1 * 1e9)}
            if raw:
                picture = types["RawImage"](
                    timestamp=stamp, width=64, height=48, encoding="rgb8", data=image.tobytes()
                )
            else:
                picture = types["CompressedImage"](timestamp=stamp, data=jpeg(image), format="jpeg")
            messages = {
                "/tf": types["FrameTransform"](
                    parent_frame_id="map", child_frame_id="odom", translation={"x": 10}
                ),
                "/pose": types["PoseInFrame"](frame_id="odom", pose={"position": {"x": time}}),
                "/gps": types["LocationFix"](latitude=1, longitude=2),
                "/camera": picture,
            }
            for order, (topic, message) in enumerate(messages.items()):
                writer.write_message(topic, message, round((START + time) * 1e9) + order, 0)
    assert_whole(tmp_path / "a.mcap")
    assert places(tmp_path / "a.mcap") == [(10 + time, "map") for time in TIMES]
    assert frames(tmp_path / "a.mcap")[0].fix.longitude == 2


@pytest.mark.parametrize("first", [0, 2])
@pytest.mark.parametrize("delayed", [0, 2])
@pytest.mark.parametrize("message", ["CompressedImage", "FFMPEGPacket", "CompressedVideo"])
def test_h264_from_its_start_or_midway(message, delayed, first, assert_whole, tmp_path):
    encoder = av.CodecContext.create("libx264", "w")
    encoder.width, encoder.height, encoder.pix_fmt, encoder.time_base = 64, 48, "yuv420p", Fraction(1, 2)
    encoder.options = {"x264-params": f"keyint=4:min-keyint=4:scenecut=0:bframes={delayed}:b-adapt=0"}
    packets = []
    for index, image in enumerate(PICTURES):
        picture = av.VideoFrame.from_image(image)
        picture.pts = index
        packets += encoder.encode(picture)
    packets += encoder.encode(None)
    recorder = Recorder("MCAP")
    sizes = "int32 width", "int32 height", "string encoding", "uint64 pts", "uint8 flags", "bool is_bigendian"
    recorder.define(
        "ffmpeg_image_transport_msgs/FFMPEGPacket", "std_msgs/Header header", *sizes, "uint8[] data"
    )
    recorder.define(
        "foxglove_msgs/CompressedVideo",
        "builtin_interfaces/Time timestamp",
        "string frame_id",
        "uint8[] data",
        "string format",
    )
    for time, packet in list(zip(TIMES, packets, strict=True))[first:]:
        header, data = recorder.header(time, "camera"), np.frombuffer(bytes(packet), np.uint8)
        fields = {
            "CompressedImage": ("sensor_msgs", header, "h264", data),
            "FFMPEGPacket": ("ffmpeg_image_transport_msgs", header, 64, 48, "libx264", 0, 0, False, data),
            "CompressedVideo": ("foxglove_msgs", header.stamp, "camera", data, "h264"),
        }[message]
        recorder.add("/camera", time, recorder.make(f"{fields[0]}/{message}", *fields[1:]))
    assert_whole(recorder.write(tmp_path / "bag"), first=4 if first else 0)


def test_vendors_add_fields_and_put_jpeg_in_raw_images(assert_whole, tmp_path):
    recorder = Recorder("ros1")
    for time, image in zip(TIMES, PICTURES, strict=True):
        recorder.image(
            "/color", time, image, encoding="MJPG", data=jpeg(image), change=lambda data: data + bytes(8)
        )
    assert_whole(recorder.write(tmp_path / "a.bag"))
