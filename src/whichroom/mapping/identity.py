"""Give freshly found rooms their ids: an older map's where it had the room, and else new ones."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from whichroom.errors import UsageError
from whichroom.mapping.editing import merged, with_doors_mended
from whichroom.mapping.room import Room, outline_of
from whichroom.taxonomy.catalogue import UNKNOWN
from whichroom.taxonomy.names import name_key

# A fresh room is part of one that the user merged if this share of it lies inside.
MOSTLY = 0.6


class Ids:
    """Hands out ids that no room has."""

    def __init__(self, rooms: Iterable[Room] = (), draft: Sequence[Room] = ()) -> None:
        """The rooms of a `draft` lend theirs to a room of the same scene in the same place."""
        self._taken = {
            name_key(each) for room in rooms for each in (room.id, room.name, *room.aliases) if each
        }
        self._draft = [room for room in draft if name_key(room.id) not in self._taken]
        self._taken |= {name_key(room.id) for room in draft}
        self._numbers: dict[str, Iterator[int]] = defaultdict(lambda: itertools.count(1))

    def for_rooms(self, rooms: Sequence[Room]) -> list[str]:
        lent: dict[str, int] = {}
        for index, (room, match) in enumerate(zip(rooms, _most_overlapped(rooms, self._draft), strict=True)):
            if match is not None and self._draft[match].scene == room.scene:
                lent.setdefault(self._draft[match].id, index)
        self._draft = [room for room in self._draft if room.id not in lent]
        borrowed = {index: id_ for id_, index in lent.items()}
        return [borrowed.get(index) or self._next_for(room) for index, room in enumerate(rooms)]

    def _next_for(self, room: Room) -> str:
        # `unknown-1` would be a poor id for what a later visit finds to be the kitchen.
        stem = "room" if room.scene == UNKNOWN else re.sub(r"\s+", "_", room.scene)
        candidates = (f"{stem}-{number}" for number in self._numbers[stem])
        found = next(each for each in candidates if name_key(each) not in self._taken)
        self._taken.add(name_key(found))
        return found


def identified(fresh: Sequence[Room], old: Sequence[Room], ids: Ids, *, has_new_walls: bool) -> list[Room]:
    """One floor's rooms. No old room is lost.

    With `has_new_walls`, old rooms were only guesses along a path, and several may turn out to be one.
    """
    fresh = _merged_as_before(fresh, old)
    claims: dict[int | None, list[Room]] = defaultdict(list)
    for room, index in zip(old, _most_overlapped(old, fresh), strict=True):
        claims[index].append(room)

    new_ids = iter(ids.for_rooms([room for index, room in enumerate(fresh) if not claims[index]]))
    heirs: dict[str, list[Room]] = {}
    for index, room in enumerate(fresh):
        claimants = sorted(claims[index], key=lambda each: (not each.name, -each.shape.area))
        room = replace(room, aliases=())
        if not claimants:
            heirs[room.id] = [replace(room, id=next(new_ids))]
        elif len(claimants) == 1 or (has_new_walls and not claimants[1].name):
            heirs[room.id] = [_successor(room, claimants)]
        else:
            heirs[room.id] = _shared_out(room, claimants)
    return with_doors_mended([*_with_fresh_doors(fresh, heirs), *claims[None]])


def _most_overlapped(rooms: Sequence[Room], among: Sequence[Room]) -> list[int | None]:
    import shapely

    shapes = [room.shape for room in among]
    tree = shapely.STRtree(shapes)
    found = []
    for shape in (room.shape for room in rooms):
        shared = {int(index): shape.intersection(shapes[index]).area for index in tree.query(shape)}
        best = max(shared, key=lambda index: shared[index], default=None)
        # Neighbours overlap a little where a doorway's line has moved.
        is_same = best is not None and shared[best] > 0.1 * min(shape.area, shapes[best].area)
        found.append(best if is_same else None)
    return found


def _merged_as_before(fresh: Sequence[Room], old: Sequence[Room]) -> list[Room]:
    wholes = [room for room in old if room.aliases]
    parts: dict[int, list[Room]] = defaultdict(list)
    rooms = []
    for room, index in zip(fresh, _most_overlapped(fresh, wholes), strict=True):
        if index is not None and room.shape.intersection(wholes[index].shape).area > MOSTLY * room.shape.area:
            parts[index].append(room)
        else:
            rooms.append(room)
    for index, own_parts in parts.items():
        rooms += _joined(own_parts, wholes[index])
    return with_doors_mended(rooms)


def _joined(parts: list[Room], whole: Room) -> list[Room]:
    """From the part that the whole had its goal in, and then whichever touch."""
    import shapely

    if len(parts) == 1:
        return parts
    anchor = shapely.Point(whole.goal[:2]) if whole.goal else whole.shape.centroid
    room, *rest = sorted(parts, key=lambda part: part.shape.distance(anchor))
    apart = []
    while rest:
        nearest = min(rest, key=lambda part: part.shape.distance(room.shape))
        rest.remove(nearest)
        try:
            room = merged(room, nearest)
        except UsageError:
            apart.append(nearest)
    return [room, *apart]


def _successor(room: Room, claimants: list[Room]) -> Room:
    first, *absorbed = claimants
    aliases = [*first.aliases, *(alias for each in absorbed for alias in (each.id, *each.aliases))]
    room = replace(room, id=first.id, name=first.name, aliases=tuple(aliases))
    if room.scene != UNKNOWN:
        return room
    return replace(
        room, scene=first.scene, kind=first.kind, confidence=first.confidence, objects=first.objects
    )


def _shared_out(room: Room, claimants: list[Room]) -> list[Room]:
    """Rooms that were apart stay so. The first takes what floor the fresh room adds."""
    import shapely

    first, *others = claimants
    rest = room.shape.difference(shapely.union_all([each.shape for each in others]))
    joined = shapely.make_valid(rest.union(first.shape))
    own = max(shapely.get_parts(joined), key=lambda part: part.intersection(first.shape).area)
    return [replace(first, outline=outline_of(own)), *others]


def _with_fresh_doors(fresh: Sequence[Room], heirs: dict[str, list[Room]]) -> list[Room]:
    """A fresh room's door goes to whichever of its heirs is nearest, and so does the room beyond."""
    import shapely

    def heir_at(fresh_id: str, position: tuple[float, float]) -> str:
        if len(heirs[fresh_id]) == 1:
            return heirs[fresh_id][0].id
        return min(heirs[fresh_id], key=lambda heir: heir.shape.distance(shapely.Point(position))).id

    rooms = []
    for room in fresh:
        for heir in heirs[room.id]:
            doors = [
                door._replace(to=heir_at(door.to, door.position))
                for door in room.doors
                if heir_at(room.id, door.position) == heir.id
            ]
            kept = heir.doors if len(heirs[room.id]) > 1 else ()
            rooms.append(replace(heir, doors=(*doors, *kept)))
    return rooms
