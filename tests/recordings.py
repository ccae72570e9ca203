"""Small videos and bags for tests."""

import io
from fractions import Fraction

import av
import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore


def write_video(path, images, times, rotation=0, **options):
    with av.open(str(path), "w", **options) as container:
        stream = container.add_stream("libx264", rate=30, options={"preset": "ultrafast", "g": "5"})
        stream.width, stream.height = images[0].size
        stream.codec_context.time_base = Fraction(1, 1000)
        if rotation:
            stream.set_display_rotation(rotation)
        for image, time in zip(images, times, strict=True):
            frame = av.VideoFrame.from_image(image)
            frame.pts, frame.time_base = round(time * 1000), Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def jpeg(image):
    image.save(file := io.BytesIO(), "JPEG")
    return file.getvalue()


def write_bag(path, images, kind, cameras=("/camera",), motion="odometry"):
    """Two frames a second, moving along x at 1 m/s. `kind` is ros1, SQLITE3 or MCAP."""
    ros1 = kind == "ros1"
    store = get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_HUMBLE)
    store.register(
        get_types_from_msg("geometry_msgs/TransformStamped[] transforms", "tf2_msgs/msg/TFMessage")
    )

    def make(name, *fields):
        return store.types[name.replace("/", "/msg/")](*fields)

    def header(time, frame):
        return make(
            "std_msgs/Header",
            *[0] * ros1,
            make("builtin_interfaces/Time", int(time), int(time % 1 * 1e9)),
            frame,
        )

    def link(time, parent, child, x, turn=(0, 0, 0, 1)):
        transform = make(
            "geometry_msgs/Transform",
            make("geometry_msgs/Vector3", x, 0, 0),
            make("geometry_msgs/Quaternion", *turn),
        )
        return make(
            "tf2_msgs/TFMessage",
            [make("geometry_msgs/TransformStamped", header(time, parent), child, transform)],
        )

    def messages(time, x, image):
        if motion == "odometry":
            pose = make(
                "geometry_msgs/Pose",
                make("geometry_msgs/Point", x, 0, 0),
                make("geometry_msgs/Quaternion", 0, 0, 0, 1),
            )
            twist = make("geometry_msgs/Twist", *[make("geometry_msgs/Vector3", 0, 0, 0)] * 2)
            parts = [
                make(f"geometry_msgs/{name}WithCovariance", part, np.zeros(36))
                for name, part in (("Pose", pose), ("Twist", twist))
            ]
            yield "/odom", make("nav_msgs/Odometry", header(time, "odom"), "base_link", *parts)
        elif motion == "tf":
            yield "/tf_static", link(time, "map", "odom", 5, turn=(0, 0, 0.5**0.5, 0.5**0.5))
            yield "/tf", link(time, "odom", "base_link", x)
        for camera in cameras:
            fields = image.height, image.width, "rgb8", 0, image.width * 3, np.asarray(image).ravel()
            yield camera, make("sensor_msgs/Image", header(time, "camera"), *fields)

    writer = (
        rosbag1.Writer(path)
        if ros1
        else rosbag2.Writer(path, version=8, storage_plugin=rosbag2.StoragePlugin[kind])
    )
    serialise, connections = store.serialize_ros1 if ros1 else store.serialize_cdr, {}
    with writer:
        for index, image in enumerate(images):
            time = 1_700_000_000 + index / 2
            for order, (topic, message) in enumerate(messages(time, index / 2, image)):
                if topic not in connections:
                    connections[topic] = writer.add_connection(topic, message.__msgtype__, typestore=store)
                writer.write(
                    connections[topic], int(time * 1e9) + order, serialise(message, message.__msgtype__)
                )
    return path
