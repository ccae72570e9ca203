"""Join rooms, and keep their doors leading somewhere."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from whichroom.errors import UsageError
from whichroom.mapping.room import Doorway, Room, SeenObject, outline_of
from whichroom.taxonomy.catalogue import UNKNOWN

# In metres. Rooms with up to twice this between them can be merged.
HALF_GAP = 0.1
# Two doors between the same rooms that are closer than this are one.
SAME_DOOR = 1.0


def merged(kept: Room, absorbed: Room) -> Room:
    """What `kept` lacks, it takes from the other."""
    import shapely

    both = shapely.union(kept.shape, absorbed.shape)
    if both.geom_type != "Polygon":
        both = both.buffer(HALF_GAP, join_style="mitre").buffer(-HALF_GAP, join_style="mitre").union(both)
    if kept.floor != absorbed.floor or both.geom_type != "Polygon":
        raise UsageError(f"{kept.id} and {absorbed.id} do not touch, so they cannot be one room")
    named = absorbed if kept.scene == UNKNOWN else kept
    name = kept.name or absorbed.name
    aliases = [*kept.aliases, absorbed.id, *absorbed.aliases]
    if absorbed.name and absorbed.name != name:
        aliases.append(absorbed.name)
    best_scores = dict(sorted((*kept.objects, *absorbed.objects), key=lambda each: each.score))
    objects = sorted(map(SeenObject._make, best_scores.items()), key=lambda each: -each.score)
    return replace(
        kept,
        scene=named.scene,
        kind=named.kind,
        confidence=named.confidence,
        name=name,
        seconds=round(kept.seconds + absorbed.seconds, 2),
        outline=outline_of(both),
        goal=kept.goal or absorbed.goal,
        doors=(*kept.doors, *absorbed.doors),
        objects=tuple(objects),
        aliases=tuple(aliases),
    )


def with_doors_mended(rooms: Sequence[Room]) -> list[Room]:
    """Each door is listed once by both of its rooms."""
    now_called = {alias: room.id for room in rooms for alias in (*room.aliases, room.id)}
    between: dict[frozenset[str], list[tuple[float, float]]] = defaultdict(list)
    doors: dict[str, list[Doorway]] = defaultdict(list)
    for room in rooms:
        for door in room.doors:
            beyond = now_called.get(door.to)
            if beyond is None or beyond == room.id:
                continue
            known = between[frozenset((room.id, beyond))]
            if all(math.dist(each, door.position) >= SAME_DOOR for each in known):
                known.append(door.position)
                doors[room.id].append(Doorway(beyond, door.position))
                doors[beyond].append(Doorway(room.id, door.position))
    return [replace(room, doors=tuple(sorted(doors[room.id]))) for room in rooms]
