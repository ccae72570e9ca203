"""The node's map: the grid in, the room's id and markers out, and a room's name into a goal."""

import json
from typing import Any

from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import OccupancyGrid
from rclpy.qos import QoSProfile
from std_msgs.msg import Header, String
from std_srvs.srv import Trigger
from visualization_msgs.msg import MarkerArray

from whichroom.errors import WhichroomError
from whichroom.geometry import Position
from whichroom.mapping.live import LiveMap
from whichroom.mapping.room_map import RoomMap
from whichroom.ros.markers import goal_pose, markers_of
from whichroom.ros.qos import LATCHED
from whichroom.sources.grids.grid import Grid
from whichroom.tracking.track import Track


class Navigation:
    def __init__(self, node: Any, live: LiveMap) -> None:
        self._node = node
        self._live = live
        self._position: Position | None = None
        self._drawn: RoomMap | None = None
        self._grid_problem = ""
        self.room_id = ""
        """Empty while the robot is in no room of the map."""
        self._room_id = node.create_publisher(String, "~/room_id", LATCHED)
        self._markers = node.create_publisher(MarkerArray, "~/markers", LATCHED)
        self._goal = node.create_publisher(PoseStamped, "goal_pose", 10)
        self._outcome = node.create_publisher(String, "~/go_to_result", 10)
        # The first hears a grid that was sent before the node began, and the second one that is not latched.
        for quality in (LATCHED, QoSProfile(depth=1)):
            node.create_subscription(OccupancyGrid, "map", self._hear_grid, quality)
        node.create_subscription(String, "~/go_to", self._go_to, 10)
        node.create_service(Trigger, "~/save_map", self._save)

    @property
    def problem(self) -> str:
        if self._live.current and not self._is_on_the_map:
            return self._live.problem or f"no position in the frame {self._live.current.frame}"
        return self._grid_problem or self._live.problem

    def follow(self, track: Track) -> None:
        self._position = track.position
        self._live.add(track)
        self._publish_room()

    def refresh(self) -> None:
        self._live.tick()
        room_map = self._live.current
        if room_map and room_map is not self._drawn:
            self._drawn = room_map
            self._markers.publish(markers_of(room_map))
            self._publish_room()

    @property
    def _is_on_the_map(self) -> bool:
        return bool(
            self._position and self._live.current and self._position.frame == self._live.current.frame
        )

    def _publish_room(self) -> None:
        room = self._live.room_at(self._position)
        room_id = room.id if room else ""
        if room_id != self.room_id:
            self.room_id = room_id
            self._room_id.publish(String(data=room_id))

    def _hear_grid(self, message: Any) -> None:
        try:
            self._live.hear_grid(Grid.of_message(message))
            self._grid_problem = ""
        except WhichroomError as error:
            self._grid_problem = str(error)

    def _go_to(self, message: Any) -> None:
        try:
            room = self._live.destination(message.data, self._position)
        except WhichroomError as error:
            self._node.get_logger().warning(f"Not going anywhere: {error}")
            self._outcome.publish(String(data=json.dumps({"query": message.data, "error": str(error)})))
            return
        assert self._live.current
        header = Header(stamp=self._node.get_clock().now().to_msg(), frame_id=self._live.current.frame)
        self._goal.publish(PoseStamped(header=header, pose=goal_pose(room)))
        self._outcome.publish(String(data=json.dumps({"query": message.data, "room": room.id})))

    def _save(self, request: Any, response: Any) -> Any:
        try:
            self._live.save()
        except WhichroomError as error:
            response.message = str(error)
        else:
            response.success = True
            response.message = f"saved {self._live.path}"
        return response
