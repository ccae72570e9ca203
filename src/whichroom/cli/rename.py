"""whichroom rename"""

import click

from whichroom.cli.where import say_room
from whichroom.mapping.room_map import RoomMap


@click.command("rename")
@click.argument("room")
@click.argument("name")
@click.argument("path", metavar="MAP.geojson")
def command(room: str, name: str, path: str) -> None:
    """Give a room of a map your own name. An empty one takes it away."""
    room_map = RoomMap.load(path)
    renamed = room_map.rename(room, name)
    room_map.save(path, overwrite=True)
    say_room(renamed, room_map.frame, as_json=False)
