"""The rooms and doors between two rooms."""

import heapq
import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

from whichroom.mapping.room import Doorway, Room


class Route(NamedTuple):
    rooms: tuple[Room, ...]
    """From the first to the last."""
    doors: tuple[Doorway, ...]
    """One into each room after the first."""


def shortest_route(rooms: Sequence[Room], start: Room, end: Room) -> Route | None:
    """By straight lines from door to door."""
    by_id = {room.id: room for room in rooms}
    tie_breaks = itertools.count()
    queue: list[tuple[float, int, tuple[Doorway, ...]]] = [(0.0, next(tie_breaks), ())]
    passed: set[Doorway] = set()
    while queue:
        length, _, doors = heapq.heappop(queue)
        room = by_id[doors[-1].to] if doors else start
        if room.id == end.id:
            return Route((start, *(by_id[door.to] for door in doors)), doors)
        if doors and doors[-1] in passed:
            continue
        passed.update(doors[-1:])
        here = doors[-1].position if doors else _middle(start)
        for door in room.doors:
            is_way_back = bool(doors) and door.position == here
            if door not in passed and not is_way_back:
                further = length + math.dist(here, door.position)
                if door.to == end.id:
                    further += math.dist(door.position, _middle(end))
                heapq.heappush(queue, (further, next(tie_breaks), (*doors, door)))
    return None


def _middle(room: Room) -> tuple[float, float]:
    return room.goal[:2] if room.goal else room.shape.centroid.coords[0]
