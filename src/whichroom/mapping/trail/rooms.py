"""A floor's path and views → its rooms."""

import itertools
import math
from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np
import shapely
from scipy.spatial import KDTree

from whichroom.arrays import Floats, Integers
from whichroom.mapping.floor import PATH_CELL, Axis, Floor, Spot, from_plane
from whichroom.mapping.naming import LEAST_CLARITY, TEMPER, Namer, credits_by_room
from whichroom.mapping.room import Doorway, Room, outline_of
from whichroom.mapping.survey import SHORTEST_STAY
from whichroom.mapping.trail.stretches import find_stretches, spots_in_view
from whichroom.mapping.trail.trail import Trail

# How far from its path the camera vouches for a room, in metres.
REACH = 0.75
# And how far from its nearest clear view.
LONGEST_BLIND_WAY = 1.5
# The log odds for a corridor, on a straight stretch with several branches.
THOROUGHFARE_ODDS = 2.0


def rooms_along_path(floor: Floor, namer: Namer, up: Axis) -> list[Room]:
    """Each one's id is its index, until `identity.py` gives it a lasting one."""
    floor = _seen_part(floor)
    if not floor.path:
        return []
    trail = Trail(floor.path_points)
    seen_spots = spots_in_view(trail, floor)
    votes = np.zeros((len(floor.path), len(namer.scenes)))
    for spots in seen_spots.T:
        np.add.at(votes, spots, namer.votes / seen_spots.shape[1])
    log_prior = THOROUGHFARE_ODDS * np.outer(trail.thoroughfare(), namer.is_corridor)
    stretches = find_stretches(trail, votes, log_prior)

    count = stretches.max() + 1
    credits = credits_by_room(stretches[seen_spots], np.ones(seen_spots.shape), count)
    members = _grouped(stretches, count)
    areas = _areas(trail, stretches, count)
    doors = _doors(trail, stretches)
    seconds = np.array([spot.seconds for spot in floor.path])
    rooms = []
    for index, (own, credit) in enumerate(zip(members, credits, strict=True)):
        name = namer.name(credit, TEMPER * log_prior[own].mean(axis=0))
        if seconds[own].sum() < SHORTEST_STAY:
            continue
        stood_at = own[seconds[own] > 0]
        support = votes[own, votes[own].sum(axis=0).argmax()]
        middle = np.average(trail.points[own], axis=0, weights=support + 1e-6)
        spot = floor.path[stood_at[np.linalg.norm(trail.points[stood_at] - middle, axis=1).argmin()]]
        arrival = floor.path[own[0]]
        rooms.append(
            Room(
                scene=name.scene,
                position=from_plane(spot.x, spot.y, spot.height, up),
                confidence=name.confidence,
                seconds=round(float(seconds[own].sum()), 2),
                outline=_smoothed(areas[index], spot),
                id=str(index),
                kind=name.kind,
                goal=(spot.x, spot.y, round(math.atan2(spot.y - arrival.y, spot.x - arrival.x), 3)),
                doors=tuple(doors[index]),
                objects=namer.objects(credit, name),
            )
        )
    return rooms


def _seen_part(floor: Floor) -> Floor:
    """Without the way that the camera went blind, which belongs to no room."""
    clear_views = floor.viewpoints[[each.weight >= LEAST_CLARITY for each in floor.sightings]]
    if not len(clear_views):
        return replace(floor, path=())
    distances, _ = KDTree(clear_views).query(floor.path_points)
    return replace(floor, path=tuple(itertools.compress(floor.path, distances <= LONGEST_BLIND_WAY)))


def _grouped(labels: Integers, count: int) -> list[Integers]:
    """The indices that have each label, in order."""
    ends = np.cumsum(np.bincount(labels, minlength=count))
    return np.split(np.argsort(labels, kind="stable"), ends[:-1])


def _areas(trail: Trail, stretches: Integers, count: int) -> list[Any]:
    """Each tile of floor within reach goes with the nearest spot."""
    reach = round(REACH / PATH_CELL)
    square = itertools.product(range(-reach, reach + 1), repeat=2)
    disc = np.array([offset for offset in square if math.hypot(*offset) <= reach + 0.5])
    own_tiles = np.rint(trail.points / PATH_CELL)
    tiles: Floats = np.unique((own_tiles[:, None] + disc).reshape(-1, 2), axis=0) * PATH_CELL
    _, nearest = KDTree(own_tiles * PATH_CELL).query(tiles)
    areas = []
    for own in _grouped(stretches[nearest], count):
        boxes = shapely.box(*(tiles[own] - PATH_CELL / 2).T, *(tiles[own] + PATH_CELL / 2).T)
        areas.append(shapely.union_all(boxes))
    return areas


def _smoothed(area: Any, inside: Spot) -> dict[str, Any]:
    """Without the tiles' steps, unless that would leave the spot outside."""
    point = shapely.Point(inside.x, inside.y)
    own = min(shapely.get_parts(area), key=point.distance)
    smooth = own.simplify(0.9 * PATH_CELL)
    return outline_of(smooth if smooth.contains(point) else own.simplify(0))


def _doors(trail: Trail, stretches: Integers) -> dict[int, list[Doorway]]:
    """Where the path first leads from one stretch to another."""
    crossings: dict[tuple[int, int], Floats] = {}
    for link in trail.links[np.argsort(trail.links.max(axis=1), kind="stable")]:
        one, other = sorted(stretches[link].tolist())
        if one != other:
            crossings.setdefault((one, other), trail.points[link].mean(axis=0))
    doors: dict[int, list[Doorway]] = defaultdict(list)
    for (one, other), point in crossings.items():
        x, y = point.round(3).tolist()
        doors[one].append(Doorway(str(other), (x, y)))
        doors[other].append(Doorway(str(one), (x, y)))
    return doors
