"""whichroom where"""

import click

from whichroom.cli.options import json_option
from whichroom.cli.output import say, say_json
from whichroom.errors import WhichroomError
from whichroom.mapping.finding import point_in
from whichroom.mapping.room import Room
from whichroom.mapping.room_map import RoomMap


# So that a point such as -3.5,2 is not taken for an option.
@click.command("where", context_settings={"ignore_unknown_options": True})
@click.argument("query")
@click.argument("path", metavar="MAP.geojson")
@click.option("--all", "every", is_flag=True, help="Every match, best first.")
@json_option
def command(query: str, path: str, every: bool, as_json: bool) -> None:
    """Find a room on a map, by its scene, id or name, an object in it, or a point X,Y."""
    room_map = RoomMap.load(path)
    rooms = room_map.find(query) if every else list(filter(None, [room_map.where(query)]))
    if not rooms and point_in(query):
        raise WhichroomError(f"{path} has no room at {query}")
    if not rooms:
        raise WhichroomError(f"{path} has no {query}; it has {room_map.contents}")
    for room in rooms:
        say_room(room, room_map.frame, as_json)


def say_room(room: Room, frame: str, as_json: bool) -> None:
    """`frame` names the coordinates. Those of `odom` mean nothing after the robot restarts."""
    if as_json:
        say_json({**room.properties(), "frame": frame or None})
        return
    x, y, z = room.position
    place = f"x {x:7.2f}  y {y:7.2f}  z {z:7.2f}  in {frame or 'the frame of the poses'}"
    called = f"{room.id} ({room.name})" if room.name else room.id
    say(f"{room.scene:<20} {place}  {room.confidence:4.0%}, visited for {room.seconds:3.0f} s  {called}")
