"""Replays a house to a real node, and then asks it for rooms: house_robot.py HOUSE MAP COMMAND…"""

import array
import itertools
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import rclpy
from builtin_interfaces.msg import Time
from geometry_msgs.msg import PoseStamped, Quaternion
from nav_msgs.msg import OccupancyGrid
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import CameraInfo, CompressedImage
from std_msgs.msg import Header, String
from std_srvs.srv import Trigger
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

from tests.recordings import OPTICAL_TURN, house_frames, jpeg, percentages
from whichroom.sources.grids.opening import open_grid

house, map_path, *command = sys.argv[1:]
is_first_run = not os.path.exists(map_path)
latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
rclpy.init()
node = rclpy.create_node("robot")
camera = node.create_publisher(CompressedImage, "camera/image_raw/compressed", 5)
lens = node.create_publisher(CameraInfo, "camera/camera_info", 5)
moving = node.create_publisher(TFMessage, "/tf", 100)
fixed = node.create_publisher(TFMessage, "/tf_static", latched)
grids = node.create_publisher(OccupancyGrid, "map", latched)
orders = node.create_publisher(String, "whichroom/go_to", 10)
heard = {}
for kind, topic, quality in (
    (String, "whichroom/state", 10),
    (String, "whichroom/room_id", latched),
    (String, "whichroom/go_to_result", 10),
    (MarkerArray, "whichroom/markers", latched),
    (PoseStamped, "goal_pose", 10),
):
    heard[topic] = []
    node.create_subscription(kind, topic, heard[topic].append, quality)


def wait_for(condition, patience=120):
    deadline = time.monotonic() + patience
    while not condition() and time.monotonic() < deadline:
        assert process.poll() is None
        rclpy.spin_once(node, timeout_sec=0.005)
    return condition()


def transform(parent, child, x, y, turn):
    message = TFMessage(header=Header(frame_id=parent), child_frame_id=child)
    message.transform.translation.x = float(x)
    message.transform.translation.y = float(y)
    message.transform.rotation = Quaternion(**dict(zip("xyzw", turn, strict=True)))
    return message


def publish_grid():
    grid = open_grid(Path(house) / "map.yaml")[0]
    message = OccupancyGrid(header=Header(frame_id="map"), data=array.array("b", percentages(grid)))
    message.info.height, message.info.width = grid.cells.shape
    message.info.resolution = grid.resolution
    message.info.origin.position.x, message.info.origin.position.y, _ = grid.origin
    grids.publish(message)


def drive(frames):
    for seconds, picture, x, y, turn in frames:
        stamp = Time(sec=1000 + int(seconds), nanosec=int(seconds % 1 * 1e9))
        image = CompressedImage(
            header=Header(stamp=stamp, frame_id="eye"), format="jpeg", data=jpeg(picture, quality=90)
        )
        answers = len(heard["whichroom/state"])
        for _ in range(20):
            moving.publish(transform("map", "base_link", x, y, turn))
            lens.publish(CameraInfo(width=320, height=240, k=[251.0, *[0.0] * 8]))
            time.sleep(0.03)
            camera.publish(image)
            if wait_for(lambda answers=answers: len(heard["whichroom/state"]) > answers, patience=3):
                break


def go_to(name):
    results = heard["whichroom/go_to_result"]
    results.clear()
    orders.publish(String(data=name))
    assert wait_for(lambda: results)
    return json.loads(results[0].data)


def save():
    client = node.create_client(Trigger, "whichroom/save_map")
    client.wait_for_service(30)
    reply = client.call_async(Trigger.Request())
    assert wait_for(reply.done)
    return reply.result().success


# Both before the node starts, as map_server and robot_state_publisher do.
fixed.publish(transform("base_link", "eye", 0, 0, OPTICAL_TURN))
if is_first_run:
    publish_grid()
process = subprocess.Popen(command)
try:
    assert wait_for(lambda: camera.get_subscription_count() and heard["whichroom/markers"])
    frames = house_frames(Path(house), "high")
    drive(frames if is_first_run else itertools.islice(frames, 4))
    outcome = {"saved": save() if is_first_run else None}
    outcome["results"] = [go_to(name) for name in ("Narnia", "unknown", "Kitchen")]
    assert wait_for(lambda: heard["goal_pose"])
finally:
    process.send_signal(signal.SIGINT if is_first_run else signal.SIGTERM)
outcome["goals"] = [
    (goal.header.frame_id, goal.pose.position.x, goal.pose.position.y) for goal in heard["goal_pose"]
]
outcome["room ids"] = [message.data for message in heard["whichroom/room_id"]]
outcome["last state"] = json.loads(heard["whichroom/state"][-1].data)
outcome["labels"] = [marker.text for marker in heard["whichroom/markers"][-1].markers if marker.text]
print(json.dumps({**outcome, "exit": process.wait(60)}))
