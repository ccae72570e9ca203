"""Which room is where, seen from above."""

import json
import math
import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np

from whichroom.errors import UsageError
from whichroom.storage import replacing
from whichroom.taxonomy.catalogue import UNKNOWN
from whichroom.taxonomy.choices import match_scene
from whichroom.textfiles import read_text
from whichroom.tracking.track import Track

Axis: TypeAlias = Literal["x", "y", "z"]
Point: TypeAlias = tuple[float, float, float]

VERSION = 1
CELL = 0.25
# How far from its path the camera vouches for a room, in metres.
REACH = 0.75
SHORTEST_STAY = 1.0
# With that axis up, these two are seen from above without mirroring.
PLANES = {"x": (1, 2), "y": (2, 0), "z": (0, 1)}
MAX_CHARACTERS = 100_000_000


@dataclass(frozen=True)
class Room:
    scene: str
    position: Point
    """A place near its middle where the camera has really been, in the poses' own coordinates."""
    confidence: float
    seconds: float
    outline: dict[str, Any]
    """A GeoJSON polygon in the map's plane."""


@dataclass(frozen=True)
class RoomMap:
    rooms: tuple[Room, ...]
    """Longest visited first."""
    visited: tuple[tuple[float, float], ...]
    up: Axis
    frame: str

    def where(self, scene: str) -> Room | None:
        """The longest-visited room of that name."""
        wanted = match_scene(scene, [room.scene for room in self.rooms])
        return next((room for room in self.rooms if room.scene == wanted), None)

    def save(self, path: str | os.PathLike[str]) -> None:
        features = [
            {
                "type": "Feature",
                "geometry": room.outline,
                "properties": {key: value for key, value in vars(room).items() if key != "outline"},
            }
            for room in self.rooms
        ]
        about = {
            "format": "whichroom map",
            "version": VERSION,
            "up": self.up,
            "frame": self.frame,
            "visited": self.visited,
        }
        with replacing(path) as partial:
            partial.write_text(
                json.dumps({"type": "FeatureCollection", "features": features, "whichroom": about})
            )

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "RoomMap":
        text = read_text(Path(path), MAX_CHARACTERS)
        try:
            document = json.loads(text)
            about = document["whichroom"]
            if about["version"] <= VERSION:
                rooms = tuple(_room_from(feature) for feature in document["features"])
                return cls(rooms, tuple(map(tuple, about["visited"])), about["up"], about["frame"])
        except (KeyError, TypeError, ValueError, RecursionError) as error:
            raise UsageError(f"{path} is damaged, or is not a whichroom map ({error})") from error
        raise UsageError(f"{path} has the newer format {about['version']}; upgrade whichroom to read it")


def _room_from(feature: dict[str, Any]) -> Room:
    fields = feature["properties"]
    x, y, z = map(float, fields["position"])
    return Room(
        str(fields["scene"]),
        (x, y, z),
        float(fields["confidence"]),
        float(fields["seconds"]),
        feature["geometry"],
    )


@dataclass
class _Cell:
    point: Point
    seconds: dict[str, float]
    votes: dict[str, float]


def build_map(tracks: Iterable[Track], up: Axis | None = None) -> RoomMap:
    """Memory grows with the ground covered, not with time. `up` defaults to the flattest axis."""
    by_frame: dict[str, dict[tuple[int, ...], _Cell]] = defaultdict(dict)
    previous = 0.0
    for track in tracks:
        elapsed, previous = min(max(track.time - previous, 0), 1), track.time
        if (position := track.position) and all(map(math.isfinite, point := position[:3])):
            key = tuple(round(value / CELL) for value in point)
            cell = by_frame[position.frame].setdefault(
                key, _Cell(point, defaultdict(float), defaultdict(float))
            )
            if track.scene != UNKNOWN:
                cell.seconds[track.scene] += elapsed
                cell.votes[track.scene] += elapsed * track.confidence
    if not by_frame:
        raise UsageError("no frame has a position: pass --poses, or use a bag with odometry or TF")
    # Until localisation starts, a robot's positions are in another frame.
    frame = max(by_frame, key=lambda name: len(by_frame[name]))
    cells = list(by_frame[frame].values())
    points = np.array([cell.point for cell in cells])
    axes: tuple[Axis, ...] = ("z", "y", "x")
    # z is up unless another axis is clearly flatter. A named frame follows ROS, where it always is.
    up = up or (
        "z" if frame else axes[int(np.argmin(np.maximum(points.std(axis=0)[::-1], 0.02) * [0.7, 1, 1.5]))]
    )
    flat = points[:, PLANES[up]]
    rooms = sorted(_rooms(cells, flat), key=lambda room: -room.seconds)
    return RoomMap(tuple(rooms), tuple((x, y) for x, y in flat.round(3).tolist()), up, frame)


def _rooms(cells: list[_Cell], flat: Any) -> Iterable[Room]:
    """Each spot of floor goes to the scene with the most votes nearby, and joined-up spots are a room."""
    import shapely

    spots = np.rint(flat / CELL).astype(int)
    span = range(-round(REACH / CELL), round(REACH / CELL) + 1)
    disc = [
        (x, y, math.exp(-(x * x + y * y) / 2))
        for x in span
        for y in span
        if math.hypot(x, y) <= span[-1] + 0.5
    ]
    floor: dict[tuple[int, int], dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for cell, (column, row) in zip(cells, spots.tolist(), strict=True):
        for scene, votes in cell.votes.items():
            for x, y, weight in disc:
                floor[column + x, row + y][scene] += votes * weight
    tiles = defaultdict(list)
    for (x, y), tally in floor.items():
        tiles[max(tally, key=lambda scene: tally[scene])].append(
            shapely.box(*(np.array([x - 0.5, y - 0.5, x + 0.5, y + 0.5]) * CELL))
        )
    visited = shapely.STRtree(shapely.points(spots * CELL))
    for scene, own in tiles.items():
        for region in shapely.get_parts(shapely.union_all(own)):
            inside = [index for index in visited.query(region, "contains") if cells[index].seconds[scene]]
            if (seconds := sum(cells[index].seconds[scene] for index in inside)) >= SHORTEST_STAY:
                middle = inside[np.linalg.norm(flat[inside] - flat[inside].mean(axis=0), axis=1).argmin()]
                confidence = sum(cells[index].votes[scene] for index in inside) / seconds
                outline = json.loads(shapely.to_geojson(shapely.geometry.polygon.orient(region.simplify(0))))
                yield Room(scene, cells[middle].point, round(confidence, 4), round(seconds, 2), outline)
