"""Which rooms a user's words, or a point, mean."""

import re
from collections.abc import Callable, Sequence

from whichroom.mapping.room import Room
from whichroom.taxonomy.catalogue import usual_objects
from whichroom.taxonomy.choices import match_scene
from whichroom.taxonomy.names import NameIndex, name_key
from whichroom.taxonomy.vocabulary import vocabulary

NUMBER = r"\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*"
POINT = re.compile(rf"\s*\(?{NUMBER},{NUMBER}\)?\s*")
# In metres. Outlines are rounded, and must leave no crack in a doorway.
OUTLINE_SLACK = 0.06
LONGEST_QUERY = 1_000


def point_in(query: str) -> tuple[float, float] | None:
    found = POINT.fullmatch(query[:LONGEST_QUERY])
    return (float(found[1]), float(found[2])) if found else None


def rooms_at(rooms: Sequence[Room], x: float, y: float) -> list[Room]:
    """At most one on each floor."""
    import shapely

    point = shapely.Point(x, y)
    distances = shapely.distance([room.shape for room in rooms], point) if rooms else []
    by_floor: dict[int, Room] = {}
    for distance, room in sorted(zip(distances, rooms, strict=True), key=lambda pair: pair[0]):
        if distance <= OUTLINE_SLACK:
            by_floor.setdefault(room.floor, room)
    return [by_floor[floor] for floor in sorted(by_floor)]


def rooms_matching(rooms: Sequence[Room], query: str) -> list[Room]:
    """Best first: by id or name, then scene, then kind. Only if none is, by an object in it."""
    key = name_key(query)
    scene = match_scene(query, {each for room in rooms for each in (room.scene, room.kind)})
    tests: list[Callable[[Room], bool]] = [
        lambda room: key in map(name_key, filter(None, (room.id, room.name))),
        lambda room: key in map(name_key, room.aliases),
        lambda room: room.scene == scene,
        lambda room: room.kind == scene,
    ]
    found = {room.id: room for test in tests for room in rooms if test(room)}
    return list(found.values()) or _rooms_holding(rooms, query)


def _rooms_holding(rooms: Sequence[Room], query: str) -> list[Room]:
    names = {each.name: each.name for room in rooms for each in room.objects}
    wordings = [(text, name) for name in names for text in vocabulary().wording.get(name, [])]
    wanted = NameIndex(names, wordings).find(query)
    scores = {room.id: each.score for room in rooms for each in room.objects if each.name == wanted}

    # A toilet that was seen from a bedroom is most likely in the bathroom beyond.
    def rank(room: Room) -> tuple[bool, float]:
        return wanted in usual_objects(room.scene, room.kind), scores[room.id]

    return sorted((room for room in rooms if room.id in scores), key=rank, reverse=True)
