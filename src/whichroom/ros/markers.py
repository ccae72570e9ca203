"""A map → what RViz draws, and a room's goal → what Nav2 takes."""

from typing import Any

from geometry_msgs.msg import Point, Pose, Quaternion, Vector3
from PIL import ImageColor
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from whichroom.geometry import turn_of
from whichroom.mapping.colours import colours_of
from whichroom.mapping.room import Room
from whichroom.mapping.room_map import RoomMap

# In metres: clear of the grid, which RViz draws at zero.
LIFT = 0.02
LABEL_HEIGHT = 0.6


def goal_pose(room: Room) -> Any:
    assert room.goal
    x, y, yaw = room.goal
    _, _, z, w = turn_of(yaw)
    return Pose(position=Point(x=x, y=y), orientation=Quaternion(z=z, w=w))


def markers_of(room_map: RoomMap) -> Any:
    # With no stamp, RViz takes the newest transform.
    header = Header(frame_id=room_map.frame)
    colours = colours_of(room_map.rooms)
    markers = [Marker(header=header, action=Marker.DELETEALL)]
    for number, room in enumerate(room_map.rooms):
        red, green, blue = (value / 255 for value in ImageColor.getrgb(colours[room.id]))
        colour = ColorRGBA(r=red, g=green, b=blue, a=1.0)
        level = room_map.floors[room.floor].height - room_map.floors[0].height + LIFT
        for fields in _parts_of(room, level):
            markers.append(Marker(header=header, id=number, color=colour, **fields))
    return MarkerArray(markers=markers)


def _parts_of(room: Room, level: float) -> list[dict[str, Any]]:
    def points(pairs: Any) -> list[Any]:
        return [Point(x=x, y=y, z=level) for x, y in pairs]

    outline = points(room.outline["coordinates"][0])
    x, y, _ = room.goal or room.position
    label = Pose(position=Point(x=x, y=y, z=level + LABEL_HEIGHT))
    text = room.name or room.id
    parts = [
        {"ns": "rooms", "type": Marker.LINE_STRIP, "points": outline, "scale": Vector3(x=0.06)},
        {
            "ns": "names",
            "type": Marker.TEXT_VIEW_FACING,
            "text": text,
            "pose": label,
            "scale": Vector3(z=0.35),
        },
    ]
    if doors := points(door.position for door in room.doors):
        parts.append(
            {
                "ns": "doors",
                "type": Marker.SPHERE_LIST,
                "points": doors,
                "scale": Vector3(x=0.2, y=0.2, z=0.2),
            }
        )
    if room.goal:
        goal = goal_pose(room)
        goal.position.z = level
        parts.append(
            {"ns": "goals", "type": Marker.ARROW, "pose": goal, "scale": Vector3(x=0.5, y=0.08, z=0.08)}
        )
    return parts
