"""Small videos, bags and cameras for tests."""

import io
import threading
import time as clock
from contextlib import contextmanager, suppress
from fractions import Fraction
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import av
import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from whichroom.sources.grids.grid import FREE, OCCUPIED

START = 1_700_000_000
NO_TURN, QUARTER_TURN = (0, 0, 0, 1), (0, 0, 0.5**0.5, 0.5**0.5)
# From a body's axes to those of a camera that looks ahead.
OPTICAL_TURN = (-0.5, 0.5, -0.5, 0.5)


def write_video(path, images, times, rotation=0, **options):
    with av.open(f"file:{path}", "w", **options) as container:
        stream = container.add_stream("libx264", rate=30, options={"preset": "ultrafast", "g": "5"})
        stream.codec_context.width, stream.codec_context.height = images[0].size
        stream.codec_context.time_base = Fraction(1, 1000)
        if rotation:
            stream.set_display_rotation(rotation)
        for image, time in zip(images, times, strict=True):
            frame = av.VideoFrame.from_image(image)
            frame.pts, frame.time_base = round(time * 1000), Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def percentages(grid):
    """As `nav_msgs/OccupancyGrid` holds the cells."""
    return np.select([grid.cells == FREE, grid.cells == OCCUPIED], [0, 100], -1).astype(np.int8).ravel()


def house_frames(house, walk):
    """Two a second: (time, picture, x, y, orientation)."""
    poses = np.loadtxt(house / f"{walk}.tum").tolist()
    with av.open(house / f"{walk}.mp4") as video:
        for index, (frame, (time, x, y, _, *turn)) in enumerate(
            zip(video.decode(video=0), poses, strict=True)
        ):
            if index % 2 == 0:
                yield time, frame.to_image(), x, y, turn


def jpeg(image, **options):
    image.save(file := io.BytesIO(), "JPEG", **options)
    return file.getvalue()


@contextmanager
def http_camera(pictures):
    """A Motion JPEG camera on loopback, with a password. Each connection shows `pictures()`, 20 a second."""

    class Camera(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(403 if "wrong" in self.path else 200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            with suppress(ConnectionError):
                for data in map(jpeg, pictures()):
                    head = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(data)
                    self.wfile.write(head + data + b"\r\n")
                    clock.sleep(0.05)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Camera) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://user:secret@127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


class Recorder:
    """Collects messages for a bag. `kind` is ros1, SQLITE3 or MCAP. Times count from START."""

    def __init__(self, kind):
        self.kind = kind
        self.is_ros1 = kind == "ros1"
        self.store = get_typestore(Stores.ROS1_NOETIC if self.is_ros1 else Stores.ROS2_HUMBLE)
        self.define("tf2_msgs/TFMessage", "geometry_msgs/TransformStamped[] transforms")
        self.records = []

    def define(self, name, *fields):
        self.store.register(get_types_from_msg("\n".join(fields), name.replace("/", "/msg/")))

    def make(self, name, *fields):
        return self.store.types[name.replace("/", "/msg/")](*fields)

    def header(self, time, frame):
        stamp = self.make("builtin_interfaces/Time", int(START + time), int(time % 1 * 1e9))
        return self.make("std_msgs/Header", *[0] * self.is_ros1, stamp, frame)

    def add(self, topic, time, message, change=bytes):
        """`change` alters the message's bytes."""
        serialise = self.store.serialize_ros1 if self.is_ros1 else self.store.serialize_cdr
        data = change(bytes(serialise(message, message.__msgtype__)))
        self.records.append(
            (topic, message.__msgtype__, round((START + time) * 1e9) + 1000 * len(self.records), data)
        )

    def image(self, topic, time, image, frame="camera", stamp=None, encoding="rgb8", data=None, **options):
        data = np.frombuffer(image.tobytes() if data is None else data, np.uint8)
        fields = image.height, image.width, encoding, 0, len(data) // image.height, data
        header = self.header(time if stamp is None else stamp, frame)
        self.add(topic, time, self.make("sensor_msgs/Image", header, *fields), **options)

    def compressed(self, topic, time, data, format="jpeg"):
        fields = self.header(time, "camera"), format, np.frombuffer(data, np.uint8)
        self.add(topic, time, self.make("sensor_msgs/CompressedImage", *fields))

    def camera_info(self, topic, time, width, focal_length):
        matrices = np.zeros(5), np.diag([focal_length, focal_length, 1.0]).ravel(), np.zeros(9), np.zeros(12)
        whole = self.make("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False)
        fields = self.header(time, "camera"), width * 3 // 4, width, "plumb_bob", *matrices, 0, 0, whole
        self.add(topic, time, self.make("sensor_msgs/CameraInfo", *fields))

    def grid(self, topic, time, grid):
        header = self.header(time, "map")
        height, width = grid.cells.shape
        corner = self._pose(*grid.origin[:2])
        info = self.make("nav_msgs/MapMetaData", header.stamp, grid.resolution, width, height, corner)
        self.add(topic, time, self.make("nav_msgs/OccupancyGrid", header, info, percentages(grid)))

    def link(self, topic, time, parent, child, x, turn=NO_TURN, y=0):
        parts = self.make("geometry_msgs/Vector3", x, y, 0), self.make("geometry_msgs/Quaternion", *turn)
        transform = self.make("geometry_msgs/Transform", *parts)
        stamped = self.make("geometry_msgs/TransformStamped", self.header(time, parent), child, transform)
        self.add(topic, time, self.make("tf2_msgs/TFMessage", [stamped]))

    def pose(self, topic, time, x, frame="map"):
        self.add(topic, time, self.make("geometry_msgs/PoseStamped", self.header(time, frame), self._pose(x)))

    def odometry(self, topic, time, x, **options):
        twist = self.make("geometry_msgs/Twist", *[self.make("geometry_msgs/Vector3", 0, 0, 0)] * 2)
        parts = [
            self.make("geometry_msgs/PoseWithCovariance", self._pose(x), np.zeros(36)),
            self.make("geometry_msgs/TwistWithCovariance", twist, np.zeros(36)),
        ]
        message = self.make("nav_msgs/Odometry", self.header(time, "odom"), "base_link", *parts)
        self.add(topic, time, message, **options)

    def _pose(self, x, y=0):
        parts = self.make("geometry_msgs/Point", x, y, 0), self.make("geometry_msgs/Quaternion", *NO_TURN)
        return self.make("geometry_msgs/Pose", *parts)

    def write(self, path, compression=None):
        if self.is_ros1:
            writer = rosbag1.Writer(path)
            if compression:
                writer.set_compression(writer.CompressionFormat[compression])
        else:
            writer = rosbag2.Writer(path, version=8, storage_plugin=rosbag2.StoragePlugin[self.kind])
            if compression:
                writer.set_compression(rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD)
        connections = {}
        with writer:
            for topic, kind, nanoseconds, data in self.records:
                if topic not in connections:
                    connections[topic] = writer.add_connection(topic, kind, typestore=self.store)
                writer.write(connections[topic], nanoseconds, data)
        return path


def drive(images, kind, cameras=("/camera",), motion="odometry"):
    """Two frames a second, moving along x at 1 m/s."""
    recorder = Recorder(kind)
    for index, image in enumerate(images):
        time = x = index / 2
        if motion == "odometry":
            recorder.odometry("/odom", time, x)
        elif motion == "tf":
            recorder.link("/tf_static", time, "map", "odom", 5, QUARTER_TURN)
            recorder.link("/tf", time, "odom", "base_link", x)
        for camera in cameras:
            recorder.image(camera, time, image)
    return recorder


def write_bag(path, images, kind, **options):
    return drive(images, kind, **options).write(path)
