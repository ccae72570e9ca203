"""Plays a robot to a real `whichroom ros` process: robot.py raw|compressed KITCHEN BEDROOM SITES"""

import json
import signal
import subprocess
import sys
import time

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from PIL import Image as Picture
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from sensor_msgs.msg import CompressedImage, Image, NavSatFix, NavSatStatus
from std_msgs.msg import String

from tests.recordings import jpeg

transport, kitchen, bedroom, sites = sys.argv[1:]
ros_arguments = ["--ros-args", "-r", "image:=/front", "-p", f"sites:={sites}", "-p", "field_of_view:=70.0"]
process = subprocess.Popen([sys.executable, "-m", "whichroom", "ros", "-e", "office", *ros_arguments])
rclpy.init()
node = rclpy.create_node("robot")
kind, topic = (Image, "/front") if transport == "raw" else (CompressedImage, "/front/compressed")
camera = node.create_publisher(kind, topic, qos_profile_sensor_data)
receiver = node.create_publisher(NavSatFix, "/fix", qos_profile_sensor_data)
heard = {}
node.create_subscription(
    DiagnosticArray, "/diagnostics", lambda array: heard.update(status=array.status[0]), 10
)
for name in ("state", "doors"):
    node.create_subscription(
        String, f"/whichroom/{name}", lambda text, name=name: heard.update({name: json.loads(text.data)}), 10
    )


def show(path, fix, until):
    deadline = time.monotonic() + 30
    picture = path and Picture.open(path).resize((160, 120))
    if transport == "raw":
        message = Image(
            height=120,
            width=160,
            encoding="bgr8",
            step=480,
            data=picture.tobytes("raw", "BGR") if path else b"",
        )
    else:
        message = CompressedImage(format="jpg", data=jpeg(picture) if path else b"")
    while not until():
        assert time.monotonic() < deadline and process.poll() is None, heard
        message.header.stamp, message.header.frame_id = node.get_clock().now().to_msg(), "eye"
        receiver.publish(fix)
        camera.publish(message)
        for _ in range(5):
            rclpy.spin_once(node, timeout_sec=0.01)
        time.sleep(0.05)


def environment():
    return (
        {each.key: each.value for each in heard["status"].values}["environment"]
        if "status" in heard
        else None
    )


try:
    show(None, NavSatFix(), lambda: environment() == "office" and "tracking" not in heard["status"].message)
    show(
        kitchen,
        NavSatFix(status=NavSatStatus(status=0)),
        lambda: heard.get("state", {}).get("scene") == "kitchen",
    )
    show(
        kitchen,
        NavSatFix(status=NavSatStatus(status=0), latitude=10.0, longitude=20.0),
        lambda: environment() == "home",
    )
    show(bedroom, NavSatFix(), lambda: heard["state"]["scene"] == "bedroom" and "doors" in heard)
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    node.create_subscription(String, "/whichroom/room", lambda text: heard.update(room=text.data), latched)
    del heard["status"]
    show(bedroom, NavSatFix(), lambda: "room" in heard and "status" in heard)
finally:
    process.send_signal(signal.SIGINT)
print(
    json.dumps(
        {**heard, "status": heard["status"].message, "environment": environment(), "exit": process.wait(30)}
    )
)
