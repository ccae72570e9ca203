"""Score a map against a simulated house's true rooms and doors."""

import json
import math
from collections import Counter

import numpy as np
import shapely

from whichroom.sources.grids.grid import FREE
from whichroom.sources.grids.opening import open_grid

# In metres.
DOOR_TOLERANCE = 0.75
GOAL_CLEARANCE = 0.3
LEAST_IOU = 0.5


def true_rooms(house):
    """name → (outline, the scenes that are right)"""
    rooms = json.loads((house / "truth.json").read_text())["rooms"]
    return {room["room"]: (shapely.Polygon(room["outline"]), room["scene"].split("|")) for room in rooms}


def score_with_grid(room_map, house):
    truth = true_rooms(house)
    matches = {
        name: room
        for name, (outline, _) in truth.items()
        for room in room_map.rooms
        if outline.intersection(room.shape).area >= LEAST_IOU * outline.union(room.shape).area
    }
    counts = Counter(rooms=len(truth), outlined=len(matches), goals=len(room_map.rooms))
    counts["named"] = sum(room.scene in truth[name][1] for name, room in matches.items())

    grid = open_grid(house / "map.yaml")[0]
    obstacles = grid.to_points(np.argwhere(grid.cells != FREE)[:, ::-1])
    for name, room in matches.items():
        if room.goal and truth[name][0].contains(shapely.Point(room.goal[:2])):
            nearest = np.linalg.norm(obstacles - room.goal[:2], axis=1).min() - grid.resolution / 2
            counts["good goals"] += int(nearest >= GOAL_CLEARANCE)

    name_of = {room.id: name for name, room in matches.items()}
    found = [
        ({name_of.get(room.id), name_of.get(door.to)}, door.position)
        for room in room_map.rooms
        for door in room.doors
        if room.id < door.to
    ]
    doors = json.loads((house / "truth.json").read_text())["doors"]
    counts.update({"doors": len(doors), "found doors": len(found)})
    for door in doors:
        counts["right doors"] += any(
            between == set(door["between"]) and math.dist(position, door["position"]) <= DOOR_TOLERANCE
            for between, position in found
        )
    return counts


def score_without_grid(room_map, house):
    """A true room is found if just one room is positioned in it, and that one is of the right kind."""
    counts = Counter()
    for outline, scenes in true_rooms(house).values():
        inside = [room for room in room_map.rooms if outline.contains(shapely.Point(room.position[:2]))]
        counts.update(rooms=1, found=int(len(inside) == 1 and inside[0].scene in scenes))
    return counts
