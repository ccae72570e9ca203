"""Bring a map of format 1 up to date. It had no ids, floors, goals or views."""

from dataclasses import replace
from typing import Any

import numpy as np

from whichroom.mapping.files.values import number, pair, polygon, text, triple
from whichroom.mapping.floor import Axis, Floor, Sighting, Spot, to_plane
from whichroom.mapping.heights import floor_heights, nearest_floors
from whichroom.mapping.identity import Ids
from whichroom.mapping.room import Room
from whichroom.recognition.objects.lens import TYPICAL_FIELD_OF_VIEW
from whichroom.taxonomy.catalogue import kind_of

# A room's name stands in for its views, with this weight at each spot.
VIEW_WEIGHT = 0.5


def migrate(features: list[Any], visited: list[Any], up: Axis) -> tuple[list[Room], list[Floor]]:
    rooms = [_room(feature) for feature in features]
    places = np.array([to_plane(room.position, up) for room in rooms]).reshape(-1, 3)
    levels = floor_heights(places[:, 2]) if rooms else np.zeros(1)
    numbers = nearest_floors(places[:, 2], levels).tolist()
    rooms = [
        replace(room, id=id_, floor=floor, goal=(x, y, 0.0))
        for room, id_, floor, (x, y, _) in zip(
            rooms, Ids().for_rooms(rooms), numbers, places.tolist(), strict=True
        )
    ]
    return rooms, _floors(rooms, levels.tolist(), [pair(point) for point in visited])


def _room(feature: Any) -> Room:
    fields = feature["properties"]
    scene = text(fields["scene"])
    return Room(
        scene=scene,
        position=triple(fields["position"]),
        confidence=number(fields["confidence"]),
        seconds=number(fields["seconds"]),
        outline=polygon(feature["geometry"]),
        kind=kind_of(scene),
    )


def _floors(rooms: list[Room], heights: list[float], visited: list[tuple[float, float]]) -> list[Floor]:
    """Each spot of the path goes on the floor of each room that holds it, or else on the lowest."""
    import shapely

    paths: list[list[Spot]] = [[] for _ in heights]
    sightings: list[list[Sighting]] = [[] for _ in heights]
    tree = shapely.STRtree(shapely.points(np.reshape(visited, (-1, 2))))
    unplaced = set(range(len(visited)))
    for room in rooms:
        inside = sorted(tree.query(room.shape, "intersects"))
        unplaced.difference_update(inside)
        for index in inside:
            x, y = visited[index]
            place = x, y, heights[room.floor]
            paths[room.floor].append(Spot(*place, max(room.seconds, 0) / len(inside)))
            view = Sighting(*place, None, TYPICAL_FIELD_OF_VIEW, VIEW_WEIGHT, {room.scene: 1.0}, {})
            sightings[room.floor].append(view)
    paths[0] += [Spot(*visited[index], heights[0], 0.0) for index in sorted(unplaced)]
    return list(map(Floor, heights, map(tuple, paths), map(tuple, sightings)))
