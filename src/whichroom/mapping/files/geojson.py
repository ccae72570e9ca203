"""A map ↔ GeoJSON."""

import base64
import json
import zlib
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from whichroom.errors import UsageError
from whichroom.mapping.editing import with_doors_mended
from whichroom.mapping.files.values import number, pair, polygon, share, text, triple
from whichroom.mapping.files.version_1 import migrate
from whichroom.mapping.floor import PLANES, Axis, Floor, Sighting, Spot
from whichroom.mapping.heights import MAX_FLOORS
from whichroom.mapping.room import Doorway, Room, SeenObject
from whichroom.sources.grids.grid import MAX_CELLS, OCCUPIED, Grid, check_size
from whichroom.storage import File, replacing
from whichroom.textfiles import read_text

FORMAT = "whichroom map"
VERSION = 2
MAX_CHARACTERS = 100_000_000
# In all of a map's grids together.
MAX_STORED_CELLS = 4 * MAX_CELLS


class NewerFormatError(UsageError):
    pass


class Stored(NamedTuple):
    """`RoomMap` describes each."""

    rooms: tuple[Room, ...]
    floors: tuple[Floor, ...]
    up: Axis
    frame: str
    encoder: str
    kinds: dict[str, str]


def write_map(path: File, stored: Stored) -> None:
    features = [
        {"type": "Feature", "properties": room.properties(), "geometry": room.outline}
        for room in stored.rooms
    ]
    about = {
        "format": FORMAT,
        "version": VERSION,
        "up": stored.up,
        "frame": stored.frame,
        "encoder": stored.encoder,
        "kinds": stored.kinds,
        "floors": [_pack_floor(floor) for floor in stored.floors],
    }
    document = json.dumps({"type": "FeatureCollection", "features": features, "whichroom": about})
    cells = sum(floor.grid.cells.size for floor in stored.floors if floor.grid)
    if len(document) > MAX_CHARACTERS or cells > MAX_STORED_CELLS:
        raise UsageError(f"a map is limited to {MAX_CHARACTERS:,} characters and {MAX_STORED_CELLS:,} cells")
    with replacing(path) as partial:
        partial.write_text(document)


def read_map(path: File) -> Stored:
    content = read_text(Path(path), MAX_CHARACTERS)
    try:
        document = json.loads(content)
        version = document["whichroom"]["version"]
        if version <= VERSION:
            return _unpack(document["features"], document["whichroom"])
    except (
        AttributeError,
        LookupError,
        TypeError,
        ValueError,
        OverflowError,
        RecursionError,
        zlib.error,
    ) as error:
        raise UsageError(f"{path} is damaged, or is not a whichroom map ({error})") from error
    raise NewerFormatError(f"{path} has the newer format {version}; upgrade whichroom to read it")


def _unpack(features: list[Any], about: dict[str, Any]) -> Stored:
    up = about["up"]
    if up not in PLANES:
        raise ValueError("up is not an axis")
    if about["version"] == 1:
        rooms, floors = migrate(features, about["visited"], up)
        kinds = {room.scene: room.kind for room in rooms}
    else:
        kinds = {scene: text(kind) for scene, kind in about["kinds"].items()}
        floors = _unpack_floors(about["floors"], kinds)
        rooms = [_unpack_room(feature, len(floors)) for feature in features]
    if len({room.id for room in rooms}) < len(rooms):
        raise ValueError("two rooms have one id")
    # A map that names none was made when there was only this one.
    encoder = text(about.get("encoder", "base"))
    # A room may have been deleted in an editor.
    return Stored(tuple(with_doors_mended(rooms)), tuple(floors), up, text(about["frame"]), encoder, kinds)


def _unpack_room(feature: Any, floors: int) -> Room:
    fields = feature["properties"]
    if fields["floor"] not in range(floors):
        raise ValueError("a room is on no floor")
    return Room(
        scene=text(fields["scene"]),
        position=triple(fields["position"]),
        confidence=number(fields["confidence"]),
        seconds=number(fields["seconds"]),
        outline=polygon(feature["geometry"]),
        id=text(fields["id"]),
        name=None if fields["name"] is None else text(fields["name"]),
        kind=text(fields["kind"]),
        floor=int(fields["floor"]),
        goal=None if fields["goal"] is None else triple(fields["goal"]),
        doors=tuple(Doorway(text(door["to"]), pair(door["position"])) for door in fields["doors"]),
        objects=tuple(SeenObject(text(each["name"]), share(each["score"])) for each in fields["objects"]),
        aliases=tuple(map(text, fields["aliases"])),
    )


def _pack_floor(floor: Floor) -> dict[str, Any]:
    grid = floor.grid and {
        "shape": floor.grid.cells.shape,
        "resolution": floor.grid.resolution,
        "origin": floor.grid.origin,
        "cells": base64.b64encode(zlib.compress(floor.grid.cells.tobytes())).decode(),
    }
    return {"height": floor.height, "path": floor.path, "views": floor.sightings, "grid": grid}


def _unpack_floors(floors: list[Any], kinds: dict[str, str]) -> list[Floor]:
    shapes = [floor["grid"]["shape"] for floor in floors if floor["grid"]]
    cells = sum(abs(number(rows) * number(columns)) for rows, columns in shapes)
    if not 0 < len(floors) <= MAX_FLOORS or cells > MAX_STORED_CELLS:
        raise ValueError(f"a map has 1 to {MAX_FLOORS} floors, and up to {MAX_STORED_CELLS:,} cells")
    return [
        Floor(
            number(floor["height"]),
            tuple(Spot(*map(number, spot)) for spot in floor["path"]),
            tuple(_unpack_sighting(Sighting(*view), kinds) for view in floor["views"]),
            _unpack_grid(floor["grid"]) if floor["grid"] else None,
        )
        for floor in floors
    ]


def _unpack_sighting(raw: Sighting, kinds: dict[str, str]) -> Sighting:
    if not raw.scenes.keys() <= kinds.keys():
        raise ValueError("a view names a scene that the map does not list")
    return Sighting(
        *triple(raw[:3]),
        heading=None if raw.heading is None else number(raw.heading),
        field_of_view=number(raw.field_of_view),
        weight=share(raw.weight),
        scenes={scene: share(probability) for scene, probability in raw.scenes.items()},
        objects={name: share(score) for name, score in raw.objects.items()},
    )


def _unpack_grid(fields: dict[str, Any]) -> Grid:
    rows, columns = map(int, fields["shape"])
    check_size(rows, columns)
    data = zlib.decompressobj().decompress(base64.b64decode(fields["cells"]), rows * columns + 1)
    cells = np.frombuffer(data, np.uint8).reshape(rows, columns)
    if cells.max() > OCCUPIED:
        raise ValueError("a grid has cells of no known state")
    return Grid(cells, number(fields["resolution"]), triple(fields["origin"]))
