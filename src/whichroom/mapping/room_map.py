"""Which room is where, seen from above, and the file that stores it."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeAlias

from whichroom.encoder.encoders import DEFAULT_ENCODER
from whichroom.errors import UsageError
from whichroom.geometry import Point
from whichroom.mapping.floors import LOWEST_STOREY
from whichroom.storage import FIGURE_SUFFIXES, File, check_outputs, check_rooms_kept, replacing
from whichroom.taxonomy.choices import match_scene
from whichroom.textfiles import read_text

Axis: TypeAlias = Literal["x", "y", "z"]

VERSION = 1
# With that axis up, these two are seen from above without mirroring.
PLANES = {"x": (1, 2), "y": (2, 0), "z": (0, 1)}
# A room of the same scene within this many metres of an old room's position stands for it.
SAME_PLACE = 1.0
MAX_CHARACTERS = 100_000_000


class _NewerFormatError(UsageError):
    pass


@dataclass(frozen=True)
class Room:
    scene: str
    position: Point
    """A place near its middle where the camera has really been, in the poses' own coordinates."""
    confidence: float
    seconds: float
    outline: dict[str, Any]
    """A GeoJSON polygon in the map's plane."""

    def properties(self) -> dict[str, Any]:
        """Everything but the outline."""
        return {key: value for key, value in vars(self).items() if key != "outline"}


@dataclass(frozen=True)
class RoomMap:
    rooms: tuple[Room, ...]
    """Longest visited first."""
    visited: tuple[tuple[float, float], ...]
    up: Axis
    frame: str
    """The ROS frame of its coordinates; empty for a file of poses."""
    encoder: str = DEFAULT_ENCODER.name
    """The name of the encoder that named its rooms."""

    def where(self, scene: str) -> Room | None:
        """The longest-visited room of that `scene`, by any spelling or alias."""
        wanted = match_scene(scene, [room.scene for room in self.rooms])
        return next((room for room in self.rooms if room.scene == wanted), None)

    def height_of(self, room: Room) -> float:
        """In metres: where the camera was on the vertical axis, in that `room`."""
        return room.position["xyz".index(self.up)]

    def save(self, path: File, *, overwrite: bool = False) -> None:
        """Write GeoJSON to `path`. Only with `overwrite` does it replace a map whose rooms would be lost."""
        if os.fspath(path).lower().endswith(FIGURE_SUFFIXES):
            raise UsageError(f"a map is saved as GeoJSON, not as {path}; `whichroom map -o` draws one")
        check_outputs([path])
        if not overwrite and (old := _map_at(path)):
            check_rooms_kept(path, (room.scene for room in old.rooms if not self._has_room_like(room, old)))
        features = [
            {"type": "Feature", "geometry": room.outline, "properties": room.properties()}
            for room in self.rooms
        ]
        about = {
            "format": "whichroom map",
            "version": VERSION,
            "up": self.up,
            "frame": self.frame,
            "encoder": self.encoder,
            "visited": self.visited,
        }
        with replacing(path) as partial:
            partial.write_text(
                json.dumps({"type": "FeatureCollection", "features": features, "whichroom": about})
            )

    @classmethod
    def load(cls, path: File) -> "RoomMap":
        """Read what `save` wrote to `path`."""
        text = read_text(Path(path), MAX_CHARACTERS)
        try:
            document = json.loads(text)
            about = document["whichroom"]
            if about["version"] <= VERSION:
                if about["up"] not in PLANES:
                    raise ValueError("up is not an axis")
                rooms = tuple(_room_from(feature) for feature in document["features"])
                # A map that names none was made when there was only this one.
                encoder = str(about.get("encoder", "base"))
                return cls(rooms, _points(about["visited"]), about["up"], str(about["frame"]), encoder)
        except (LookupError, TypeError, ValueError, OverflowError, RecursionError) as error:
            raise UsageError(f"{path} is damaged, or is not a whichroom map ({error})") from error
        raise _NewerFormatError(
            f"{path} has the newer format {about['version']}; upgrade whichroom to read it"
        )

    def _has_room_like(self, room: Room, its_map: "RoomMap") -> bool:
        import shapely.geometry

        spot = shapely.Point([room.position[axis] for axis in PLANES[its_map.up]])
        return any(
            own.scene == room.scene
            and abs(self.height_of(own) - its_map.height_of(room)) < LOWEST_STOREY
            and shapely.geometry.shape(own.outline).distance(spot) < SAME_PLACE
            for own in self.rooms
        )


def _map_at(path: File) -> RoomMap | None:
    try:
        return RoomMap.load(path) if os.path.isfile(path) else None
    except _NewerFormatError:
        raise
    except UsageError:
        return None


def _room_from(feature: dict[str, Any]) -> Room:
    fields = feature["properties"]
    outline = feature["geometry"]
    x, y, z = map(_number, fields["position"])
    rings = [_points(ring) for ring in outline["coordinates"]]
    if outline["type"] != "Polygon" or min(map(len, rings)) < 4:
        raise ValueError("an outline is not a polygon")
    return Room(
        str(fields["scene"]), (x, y, z), _number(fields["confidence"]), _number(fields["seconds"]), outline
    )


def _points(pairs: Any) -> tuple[tuple[float, float], ...]:
    return tuple((_number(x), _number(y)) for x, y in pairs)


def _number(value: Any) -> float:
    if not abs(value) < 1e12:
        raise ValueError("a number is out of range")
    return float(value)
