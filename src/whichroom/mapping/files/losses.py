"""Refuse to save a map over one that holds more."""

import os
from pathlib import Path

from whichroom.errors import UsageError
from whichroom.mapping.files.geojson import FORMAT, MAX_CHARACTERS, NewerFormatError, Stored, read_map
from whichroom.mapping.floor import to_plane
from whichroom.mapping.heights import LOWEST_STOREY
from whichroom.mapping.room import Room
from whichroom.storage import File, check_rooms_kept
from whichroom.taxonomy.catalogue import UNKNOWN

# A room within this many metres of an old room's position can stand for it.
SAME_PLACE = 1.0


def check_nothing_lost(path: File, new: Stored) -> None:
    import shapely

    old = _map_at(path)
    if old is None:
        return
    tree = shapely.STRtree([room.shape for room in new.rooms])
    lost = []
    for room in old.rooms:
        x, y, height = to_plane(room.position, old.up)
        nearby = [new.rooms[index] for index in tree.query(shapely.Point(x, y), "dwithin", SAME_PLACE)]
        # A grid that no camera has been on has no height of its own.
        if old.floors[room.floor].path:
            nearby = [each for each in nearby if abs(new.floors[each.floor].height - height) < LOWEST_STOREY]
        if not any(_stands_for(each, room) for each in nearby):
            lost.append(room.name or room.scene)
    check_rooms_kept(path, lost)


def _stands_for(new: Room, old: Room) -> bool:
    has_its_id = old.id in (new.id, *new.aliases)
    if old.name and not (old.name in (new.name, *new.aliases) or (has_its_id and new.name)):
        return False
    if not set(old.aliases) <= set(new.aliases):
        return False
    return old.scene in (new.scene, UNKNOWN) or (has_its_id and new.scene != UNKNOWN)


def _map_at(path: File) -> Stored | None:
    try:
        return read_map(path) if os.path.isfile(path) else None
    except NewerFormatError:
        raise
    except UsageError as error:
        # One slip in an editor must not cost all the names in it.
        if os.path.getsize(path) <= MAX_CHARACTERS and FORMAT.encode() in Path(path).read_bytes():
            raise UsageError(f"{error}; mend it, choose another name, or pass --overwrite") from error
        return None
