"""whichroom where"""

import click

from whichroom.cli.options import json_option
from whichroom.cli.output import say, say_json
from whichroom.errors import WhichroomError
from whichroom.mapping.room_map import Room, RoomMap


@click.command("where")
@click.argument("scene")
@click.argument("path", metavar="MAP.geojson")
@json_option
def command(scene: str, path: str, as_json: bool) -> None:
    """Give a room's position on a map that `whichroom map` wrote."""
    room_map = RoomMap.load(path)
    if not (room := room_map.where(scene)):
        known = ", ".join(dict.fromkeys(each.scene for each in room_map.rooms)) or "no rooms"
        raise WhichroomError(f"{path} has no {scene}; it has {known}")
    say_room(room, room_map.frame, as_json)


def say_room(room: Room, frame: str, as_json: bool) -> None:
    """`frame` names the coordinates. Those of `odom` mean nothing after the robot restarts."""
    if as_json:
        say_json({**room.properties(), "frame": frame or None})
        return
    x, y, z = room.position
    place = f"x {x:7.2f}  y {y:7.2f}  z {z:7.2f}  in {frame or 'the frame of the poses'}"
    say(f"{room.scene:<20} {place}  {room.confidence:.0%}, seen for {room.seconds:.0f} s")
