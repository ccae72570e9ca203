"""Each room's goal, in a YAML file for Nav2's simple commander."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from whichroom.errors import UsageError
from whichroom.geometry import turn_of
from whichroom.mapping.room import Room
from whichroom.storage import File, replacing
from whichroom.taxonomy.catalogue import UNKNOWN

HEADING = "# whichroom goals"
VERSION = 1


def write_named_poses(path: File, rooms: Sequence[Room], up: str, frame: str, overwrite: bool) -> None:
    import yaml

    if up != "z":
        raise UsageError(f"Nav2 needs z to be up, and this map has {up} up")
    # A grid's own description, or Nav2's parameters, are easily named by mistake.
    if not overwrite and os.path.isfile(path) and not _is_ours(path):
        raise UsageError(
            f"{path} is not a file of whichroom's goals; choose another name, or pass --overwrite"
        )
    reachable = [room for room in rooms if room.goal]
    by_name = {room.id: room for room in reachable}
    by_name |= {room.name: room for room in reachable if room.name}
    # As `where` answers: the longest visited of each.
    for key in ("scene", "kind"):
        for room in reachable:
            by_name.setdefault(getattr(room, key), room)
    by_name.pop(UNKNOWN, None)
    poses = {name: _pose_of(room) for name, room in by_name.items()}
    document = {"version": VERSION, "frame_id": frame or "map", "poses": poses}
    content = yaml.safe_dump(document, allow_unicode=True, sort_keys=False, default_flow_style=None)
    with replacing(path) as partial:
        partial.write_text(f"{HEADING}\n{content}", "utf-8")


def _is_ours(path: File) -> bool:
    with Path(path).open("rb") as file:
        return file.read(len(HEADING)) in (b"", HEADING.encode())


def _pose_of(room: Room) -> dict[str, Any]:
    assert room.goal
    x, y, yaw = room.goal
    return {
        "room": room.id,
        "floor": room.floor,
        "position": {"x": x, "y": y, "z": 0.0},
        "orientation": {axis: round(part, 6) for axis, part in zip("xyzw", turn_of(yaw), strict=True)},
    }
