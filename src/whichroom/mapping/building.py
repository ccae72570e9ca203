"""Tracks → a map of the rooms along the camera's path."""

import itertools
import json
import logging
import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from whichroom.arrays import Floats, Integers
from whichroom.errors import UsageError
from whichroom.geometry import Point
from whichroom.mapping.floors import floors_of, unevenness
from whichroom.mapping.path import Resets, steps_of
from whichroom.mapping.room_map import PLANES, Axis, Room, RoomMap
from whichroom.taxonomy.catalogue import UNKNOWN
from whichroom.tracking.track import Track

# The map's resolution, in metres.
CELL = 0.25
# How far from its path the camera vouches for a room, in metres.
REACH = 0.75
# A scene that was seen for fewer seconds is no room.
SHORTEST_STAY = 1.0
# A map is incomplete if it misses this share of the time in rooms.
MOST_UNPLACED = 0.2
# Or if it misses a scene that was seen for this many seconds.
NOTICEABLE_STAY = 2.0
# z is up unless another axis is flatter by these factors.
AXIS_HANDICAPS: dict[Axis, float] = {"z": 0.7, "y": 1.0, "x": 1.5}
# Below this unevenness, in metres, all axes are equally flat.
FLAT = 0.02

log = logging.getLogger(__name__)


@dataclass
class _Cell:
    point: Point
    seconds: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    votes: dict[str, float] = field(default_factory=lambda: defaultdict(float))


def build_map(
    tracks: Iterable[Track], up: Axis | None = None, *, partial: bool = False, resets: Resets = "refuse"
) -> RoomMap:
    """Map the rooms along a camera's path. Memory grows with the ground covered, not with time.

    Args:
        tracks: From a `Tracker` whose frames have positions.
        up: The poses' vertical axis. Default: the flattest.
        partial: Map what has positions, even if some rooms have none.
        resets: If the position leaps back to its start, "refuse", "join" the two parts or "keep" the leap.
    """
    if up is not None and up not in PLANES:
        raise UsageError(f"up is x, y or z, not {up!r}")
    by_frame: dict[str, dict[tuple[int, ...], _Cell]] = defaultdict(dict)
    seen: dict[str, float] = defaultdict(float)
    encoders: set[str] = set()
    for track, seconds, position in steps_of(tracks, resets):
        encoders.add(track.encoder)
        if track.scene != UNKNOWN:
            seen[track.scene] += seconds
        if position is None:
            continue
        key = tuple(round(value / CELL) for value in position.point)
        cell = by_frame[position.frame].setdefault(key, _Cell(position.point))
        if track.scene != UNKNOWN:
            cell.seconds[track.scene] += seconds
            cell.votes[track.scene] += seconds * float(track.confidence)
    if not by_frame:
        raise UsageError("no frame has a position: pass --poses, or use a bag with odometry or TF")
    if len(encoders) > 1:
        raise UsageError(f"a map has one encoder, but the tracks are from {' and '.join(sorted(encoders))}")
    # Until localisation starts, a robot's positions are in another frame.
    frame = max(by_frame, key=lambda name: len(by_frame[name]))
    cells = list(by_frame[frame].values())
    if not partial:
        _check_complete(seen, cells)
    points = np.array([cell.point for cell in cells])
    # A named frame follows ROS, where z is always up.
    up = up or ("z" if frame else _flattest_axis(points))
    flat = points[:, PLANES[up]]
    floors = floors_of(points[:, "xyz".index(up)])
    rooms: list[Room] = []
    for floor in np.unique(floors):
        rows = np.flatnonzero(floors == floor)
        rooms += _rooms([cells[row] for row in rows], flat[rows])
    rooms.sort(key=lambda room: -room.seconds)
    return RoomMap(tuple(rooms), tuple((x, y) for x, y in flat.round(3).tolist()), up, frame, encoders.pop())


def _check_complete(seen: dict[str, float], cells: list[_Cell]) -> None:
    placed: dict[str, float] = defaultdict(float)
    for cell in cells:
        for scene, seconds in cell.seconds.items():
            placed[scene] += seconds
    total = sum(seen.values())
    unplaced = total - sum(placed.values())
    lost = [scene for scene in seen if seen[scene] >= NOTICEABLE_STAY and placed[scene] < SHORTEST_STAY]
    if lost or unplaced > max(MOST_UNPLACED * total, NOTICEABLE_STAY):
        worst = lost or [max(seen, key=lambda scene: seen[scene] - placed[scene])]
        raise UsageError(
            f"the positions are missing, frozen or in another frame for {unplaced:.0f} of {total:.0f} s, "
            f"so the map would miss {', '.join(worst)}; --partial maps the rest"
        )
    if unplaced > NOTICEABLE_STAY:
        log.warning("The map leaves out %.0f of %.0f s, which have no position.", unplaced, total)


def _flattest_axis(points: Floats) -> Axis:
    def roughness(axis: Axis) -> float:
        return AXIS_HANDICAPS[axis] * max(unevenness(points[:, "xyz".index(axis)]), FLAT)

    return min(AXIS_HANDICAPS, key=roughness)


def _rooms(cells: list[_Cell], flat: Floats) -> Iterable[Room]:
    """Each spot of floor goes to the scene with the most votes nearby, and joined-up spots are a room."""
    import shapely

    spots = np.rint(flat / CELL).astype(int)
    visited = shapely.STRtree(shapely.points(spots * CELL))
    for scene, own_spots in _spots_by_scene(cells, spots).items():
        tiles = [shapely.box(*(np.array([x - 0.5, y - 0.5, x + 0.5, y + 0.5]) * CELL)) for x, y in own_spots]
        for region in shapely.get_parts(shapely.union_all(tiles)):
            inside = [index for index in visited.query(region, "contains") if cells[index].seconds[scene]]
            seconds = sum(cells[index].seconds[scene] for index in inside)
            if seconds < SHORTEST_STAY:
                continue
            from_middle = np.linalg.norm(flat[inside] - flat[inside].mean(axis=0), axis=1)
            position = cells[inside[from_middle.argmin()]].point
            confidence = sum(cells[index].votes[scene] for index in inside) / seconds
            outline = json.loads(shapely.to_geojson(shapely.geometry.polygon.orient(region.simplify(0))))
            yield Room(scene, position, round(confidence, 4), round(seconds, 2), outline)


def _spots_by_scene(cells: list[_Cell], spots: Integers) -> dict[str, list[tuple[int, int]]]:
    """Each cell votes on the spots within reach of its own, the less the further they are."""
    reach = round(REACH / CELL)
    offsets = itertools.product(range(-reach, reach + 1), repeat=2)
    disc = [(x, y, math.exp(-(x * x + y * y) / 2)) for x, y in offsets if math.hypot(x, y) <= reach + 0.5]
    tallies: dict[tuple[int, int], dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for cell, (column, row) in zip(cells, spots.tolist(), strict=True):
        for scene, votes in cell.votes.items():
            for x, y, weight in disc:
                tallies[column + x, row + y][scene] += votes * weight
    by_scene = defaultdict(list)
    for spot, tally in tallies.items():
        by_scene[max(tally, key=lambda scene: tally[scene])].append(spot)
    return by_scene
