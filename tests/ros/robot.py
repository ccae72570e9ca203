"""Plays a robot to a real node: robot.py raw|compressed RELIABILITY KITCHEN BEDROOM SITES"""

import json
import os
import signal
import subprocess
import sys
import time
from importlib.resources import files

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from PIL import Image as Picture
from rcl_interfaces.srv import DescribeParameters
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy, qos_profile_sensor_data
from sensor_msgs.msg import CompressedImage, Image, NavSatFix, NavSatStatus
from std_msgs.msg import String

from tests.recordings import jpeg
from tests.ros.launching import launch_command

WIDTH, HEIGHT = 1280, 720
COUNTED_FRAMES = 25

transport, reliability, encoder, kitchen, bedroom, sites = sys.argv[1:]
# Nobody publishes /clock, and the node must work all the same.
command = launch_command(
    image="front", namespace="tb1", environment="office", encoder=encoder, sites=sites, use_sim_time="true"
)
process = subprocess.Popen([sys.executable, "-m", *command, "-p", "field_of_view:=70.0"])
if (transport, reliability) == ("raw", "BEST_EFFORT"):
    # For this publisher alone, as the docs advise. Releases differ in the variable's name.
    profile = str(files("whichroom.ros") / "large-frames.xml")
    os.environ.update(FASTDDS_DEFAULT_PROFILES_FILE=profile, FASTRTPS_DEFAULT_PROFILES_FILE=profile)
rclpy.init()
node = rclpy.create_node("robot", namespace="tb1")
kind, topic = (Image, "front") if transport == "raw" else (CompressedImage, "front/compressed")
camera = node.create_publisher(kind, topic, QoSProfile(depth=5, reliability=ReliabilityPolicy[reliability]))
if transport == "compressed":
    # The node should prefer the compressed topic to this one.
    lossy = node.create_publisher(Image, "front", qos_profile_sensor_data)
receiver = node.create_publisher(NavSatFix, "fix", qos_profile_sensor_data)
heard = {}
node.create_subscription(
    DiagnosticArray, "/diagnostics", lambda array: heard.update(status=array.status[0]), 10
)
for name in ("state", "doors"):
    node.create_subscription(
        String, f"whichroom/{name}", lambda text, name=name: heard.update({name: json.loads(text.data)}), 10
    )


def message_of(path):
    picture = path and Picture.open(path).resize((WIDTH, HEIGHT))
    if transport == "compressed":
        return CompressedImage(format="jpg", data=jpeg(picture) if path else b"")
    data = picture.tobytes("raw", "BGR") if path else b""
    return Image(height=HEIGHT, width=WIDTH, encoding="bgr8", step=3 * WIDTH, data=data)


def send(message, patience):
    """Whether the node answered this very frame."""
    stamp = message.header.stamp = node.get_clock().now().to_msg()
    message.header.frame_id = "eye"
    camera.publish(message)
    deadline = time.monotonic() + patience
    while time.monotonic() < deadline:
        rclpy.spin_once(node, timeout_sec=0.01)
        if heard.get("state", {}).get("stamp") == {"sec": stamp.sec, "nanosec": stamp.nanosec}:
            return True
    return False


def show(path, fix, until):
    deadline, message = time.monotonic() + 120, message_of(path)
    while not until():
        assert time.monotonic() < deadline and process.poll() is None, heard
        receiver.publish(fix)
        send(message, patience=0.1)


def environment():
    return (
        {each.key: each.value for each in heard["status"].values}["environment"]
        if "status" in heard
        else None
    )


def described(names):
    client = node.create_client(DescribeParameters, "whichroom/describe_parameters")
    client.wait_for_service(30)
    reply = client.call_async(DescribeParameters.Request(names=names))
    rclpy.spin_until_future_complete(node, reply, timeout_sec=30)
    return [each.name for each in reply.result().descriptors]


try:
    show(None, NavSatFix(), lambda: environment() == "office" and "tracking" not in heard["status"].message)
    fix = NavSatFix(status=NavSatStatus(status=0))
    show(kitchen, fix, lambda: heard.get("state", {}).get("scene") == "kitchen")
    fix.latitude, fix.longitude = 10.0, 20.0
    show(kitchen, fix, lambda: environment() == "home")
    show(bedroom, NavSatFix(), lambda: heard["state"]["scene"] == "bedroom" and "doors" in heard)
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    node.create_subscription(String, "whichroom/room", lambda text: heard.update(room=text.data), latched)
    del heard["status"]
    show(
        bedroom,
        NavSatFix(),
        lambda: "room" in heard and "status" in heard and heard["status"].message == "tracking",
    )
    outcome = {**heard, "status": heard["status"].message, "environment": environment()}
    message = message_of(bedroom)
    outcome["share answered"] = sum(send(message, patience=5) for _ in range(COUNTED_FRAMES)) / COUNTED_FRAMES
    outcome["parameters"] = described(["environment", "rotate"])
    outcome["subscribed as"] = node.get_subscriptions_info_by_topic(camera.topic_name)[
        0
    ].qos_profile.reliability.name
finally:
    process.send_signal(signal.SIGINT)
print(json.dumps({**outcome, "exit": process.wait(30)}))
