import shutil
from fractions import Fraction

import av
import numpy as np
import pytest
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory, timestamp_pb2
from mcap.writer import IndexType, Writer
from mcap_protobuf.writer import Writer as ProtobufWriter
from PIL import Image

from tests.recordings import QUARTER_TURN, START, Recorder, drive, jpeg, write_bag
from whichroom import UsageError
from whichroom.sources.opening import open_source

SHADES = list(range(20, 240, 20))
PICTURES = [Image.new("RGB", (64, 48), (shade, 0, 90)) for shade in SHADES]
TIMES = [index / 2 for index in range(len(SHADES))]
NOISE = [
    Image.fromarray(each) for each in np.random.default_rng(0).integers(0, 255, (20, 240, 320, 3), np.uint8)
]
KINDS = ["ros1", "SQLITE3", "MCAP"]


def frames(source, **options):
    return list(open_source(source, **options).frames)


def places(source, **options):
    return [
        frame.position and (round(frame.position.x, 3), frame.position.frame)
        for frame in frames(source, **options)
    ]


def only_file(bag):
    return bag if bag.is_file() else next(each for each in bag.iterdir() if each.name != "metadata.yaml")


@pytest.fixture
def assert_whole(caplog):
    def check(source, first=0, **options):
        read = frames(source, **options)
        assert [frame.time - START for frame in read] == pytest.approx(TIMES[first:], abs=1e-3)
        assert [frame.read().getpixel((9, 9))[0] for frame in read] == pytest.approx(SHADES[first:], abs=8)
        assert not caplog.text

    return check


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


def cameras(tmp_path, encodings):
    recorder = Recorder("MCAP")
    for time, image in zip(TIMES, PICTURES, strict=True):
        for topic, encoding in encodings.items():
            if encoding == "jpeg":
                recorder.compressed(topic, time, jpeg(image))
            else:
                data = None if encoding == "rgb8" else bytes(64 * 48 * (1 if encoding == "mono8" else 2))
                recorder.image(topic, time, image, encoding=encoding, data=data)
    return recorder.write(tmp_path / "bag")


@pytest.mark.parametrize(
    "encodings",
    [
        {"/oak/rgb/image_raw/compressed": "jpeg", "/oak/stereo/image_raw": "16UC1"},
        {"/cam/image_raw": "rgb8", "/cam/image_raw/compressed": "jpeg", "/cam/image_rect_color": "rgb8"},
        {"/camera/color/image_raw": "rgb8", "/camera/infra1/image": "mono8", "/camera/infra2/image": "mono8"},
        {"/depth_camera/image_raw": "rgb8", "/depth_camera/points_image": "16UC1"},
    ],
)
def test_the_colour_camera_is_picked_unasked(encodings, assert_whole, tmp_path):
    assert_whole(cameras(tmp_path, encodings))


@pytest.mark.parametrize(
    ("encodings", "cause"),
    [
        (
            {"/left/image_raw": "rgb8", "/right/image_raw": "rgb8"},
            "--topic: /left/image_raw, /right/image_raw",
        ),
        ({"/left/image_raw": "16UC1"}, "only depth"),
        ({"/left/image_raw": "32FC1", "/depth": "mono16"}, "only depth"),
    ],
)
def test_an_unclear_camera_is_refused(encodings, cause, tmp_path):
    bag = cameras(tmp_path, encodings)
    with pytest.raises(UsageError, match=cause):
        frames(bag)
    assert len(frames(bag, topic="left/image_raw")) == len(PICTURES)


@pytest.mark.parametrize("kind", KINDS)
def test_a_truncated_bag_gives_what_it_has(kind, tmp_path, caplog):
    file = only_file(bag := write_bag(tmp_path / "a.bag", NOISE, kind))
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 2 // 3])
    rescued = frames(bag)
    assert 8 < len(rescued) < 20 and rescued[3].read().tobytes() == NOISE[3].tobytes()
    assert "truncated" in caplog.text


@pytest.mark.parametrize("kind", KINDS)
def test_a_bad_message_costs_only_itself(kind, tmp_path, caplog):
    recorder = drive(PICTURES, kind)
    for index in (1, 6):
        *about, data = recorder.records[index]
        recorder.records[index] = (*about, data[:30])
    read = frames(recorder.write(tmp_path / "a.bag"))
    assert len(read) == len(PICTURES) - 1 and read[-1].position.x == TIMES[-1]
    assert "2 damaged" in caplog.text and "truncated" not in caplog.text


def test_a_bad_chunk_costs_only_itself(tmp_path, caplog):
    bag = drive(NOISE, "ros1").write(tmp_path / "a.bag", "BZ2")
    with bag.open("r+b") as file:
        file.seek(bag.stat().st_size // 3)
        file.write(bytes(100))
    times = [frame.time - START for frame in frames(bag)]
    assert (
        12 < len(times) < 20 and times[-1] == 9.5 and times == sorted(set(times)) and "damaged" in caplog.text
    )


@pytest.mark.parametrize(
    "stamp",
    [lambda time: 0, lambda time: -START, lambda time: min(time, 1), lambda time: time + 1e6 * (time > 2)],
)
def test_stamps_that_freeze_or_leap_give_way_to_the_time_of_recording(stamp, assert_whole, tmp_path):
    recorder = Recorder("SQLITE3")
    for time, image in zip(TIMES, PICTURES, strict=True):
        recorder.image("/camera", time, image, stamp=stamp(time))
    assert_whole(recorder.write(tmp_path / "bag"))


def robot(tmp_path, messages, camera="/tb1/camera/image", frame="camera"):
    """`messages(recorder, time)` adds what comes before each picture."""
    recorder = Recorder("MCAP")
    for time, image in zip(TIMES, PICTURES, strict=True):
        messages(recorder, time)
        recorder.image(camera, time, image, frame)
    return recorder.write(tmp_path / "bag")


TWO_ROBOTS = {
    "tf topics": lambda bag, name, time, x: bag.link(f"/{name}/tf", time, "odom", "base_link", x),
    "tf prefixes": lambda bag, name, time, x: bag.link("/tf", time, "odom", f"{name}/base_link", x),
    "odometry": lambda bag, name, time, x: bag.odometry(f"/{name}/odom", time, x),
}


@pytest.mark.parametrize("layout", TWO_ROBOTS)
def test_the_cameras_own_robot_gives_the_position(layout, tmp_path):
    def both(bag, time):
        for name, x in (("tb0", 50), ("tb1", time), ("tb2", 50)):
            TWO_ROBOTS[layout](bag, name, time, x)

    assert places(robot(tmp_path / "own", both)) == [(time, "odom") for time in TIMES]
    unclear = robot(tmp_path / "unclear", both, camera="/image")
    assert places(unclear) == [None] * len(TIMES)
    named = {"tf topics": "/tb1/tf", "tf prefixes": "tb1/base_link", "odometry": "tb1/odom"}[layout]
    assert places(unclear, poses=named) == [(time, "odom") for time in TIMES]


@pytest.mark.parametrize("above", ["earth", "utm", "site"])
@pytest.mark.parametrize("by_tf", [True, False])
def test_positions_are_carried_up_to_the_map_and_no_further(by_tf, above, tmp_path):
    def chain(bag, time):
        bag.link("/tf_static", time, above, "map", 500_000)
        bag.link("/tf", time, "map", "odom", 5, QUARTER_TURN)
        bag.link("/tf", time, "odom", "base_link", time) if by_tf else bag.odometry("/odom", time, time)

    position = frames(robot(tmp_path, chain))[4].position
    assert position.point == pytest.approx((5, 2, 0)) and position.frame == "map"
    assert position.orientation == pytest.approx(QUARTER_TURN)


def test_stamped_poses_are_read_but_goals_are_not(tmp_path):
    def poses(bag, time):
        bag.pose("/slam/camera_pose", time, time)
        bag.pose("/goal_pose", time, 50)

    assert places(robot(tmp_path, poses)) == [(time, "map") for time in TIMES]


def test_a_live_localiser_does_not_revive_dead_odometry(tmp_path):
    def dying(bag, time):
        bag.link("/tf", time, "map", "odom", 0)
        if time < 2:
            bag.link("/tf", time, "odom", "base_link", time)

    assert places(robot(tmp_path, dying))[8:] == [None] * 3


def test_a_real_robots_bag(data):
    assert min(frames(data / "bags/aruco_images.bag")[0].read().size) > 400
