"""Nav2 has no wheel. This takes the calls of its simple commander, and prints the goal."""

import json

from geometry_msgs.msg import PoseStamped
from rclpy.node import Node
from rclpy.serialization import deserialize_message, serialize_message


class BasicNavigator(Node):
    def __init__(self):
        super().__init__("basic_navigator")

    def goToPose(self, pose):
        sent = deserialize_message(serialize_message(pose), PoseStamped)
        print(json.dumps([sent.header.frame_id, sent.pose.position.x, sent.pose.position.y]))
        return True
