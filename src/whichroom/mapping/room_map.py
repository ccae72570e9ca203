"""Which room is where, seen from above."""

import os
import unicodedata
from dataclasses import dataclass, field, replace

from whichroom.encoder.encoders import DEFAULT_ENCODER
from whichroom.errors import UsageError
from whichroom.mapping.editing import merged, with_doors_mended
from whichroom.mapping.files import geojson
from whichroom.mapping.files.losses import check_nothing_lost
from whichroom.mapping.files.named_poses import write_named_poses
from whichroom.mapping.finding import point_in, rooms_at, rooms_matching
from whichroom.mapping.floor import Axis, Floor
from whichroom.mapping.room import Room
from whichroom.mapping.routes import Route, shortest_route
from whichroom.storage import FIGURE_SUFFIXES, File, check_outputs
from whichroom.taxonomy.names import name_key

MAP_SUFFIXES = (".geojson", ".json")
POSES_SUFFIXES = (".yaml", ".yml")
LONGEST_NAME = 200


@dataclass
class RoomMap:
    """Wherever a method takes a room, that is a `Room` or anything that `where` finds just one of."""

    rooms: tuple[Room, ...]
    """Longest visited first."""
    floors: tuple[Floor, ...] = field(repr=False)
    up: Axis = "z"
    frame: str = ""
    """The ROS frame of its coordinates; empty for a file of poses with no grid."""
    encoder: str = DEFAULT_ENCODER.name
    """The name of the encoder that named its rooms."""
    kinds: dict[str, str] = field(default_factory=dict, repr=False)
    """The kind of each scene that its views were ranked among."""

    def where(self, query: str) -> Room | None:
        """The room that `query` best matches. `find` gives them all."""
        found = self.find(query)
        if len(found) > 1 and point_in(query):
            raise _on_several_floors(found)
        return found[0] if found else None

    def find(self, query: str) -> list[Room]:
        """The rooms that `query` means, best first: an id, a name, a scene, a kind, an object, or "X,Y"."""
        point = point_in(query)
        return rooms_at(self.rooms, *point) if point else rooms_matching(self.rooms, query)

    def at(self, x: float, y: float, floor: int | None = None) -> Room | None:
        """The room at `x`, `y` in the map's plane. Where floors overlap, `floor` says which."""
        found = [room for room in rooms_at(self.rooms, x, y) if floor in (None, room.floor)]
        if len(found) > 1:
            raise _on_several_floors(found)
        return found[0] if found else None

    def route(self, start: Room | str, end: Room | str) -> Route | None:
        """The shortest way from `start` to `end`; None if no known doors join them."""
        return shortest_route(self.rooms, self._one(start), self._one(end))

    def rename(self, room: Room | str, name: str | None) -> Room:
        """Give a `room` your own `name`, or none. It changes this map, and returns the room."""
        own = self._one(room)
        name = " ".join((name or "").split()) or None
        if name:
            self._check_name(name, own)
        renamed = replace(own, name=name)
        self.rooms = tuple(renamed if each is own else each for each in self.rooms)
        return renamed

    def merge(self, kept: Room | str, absorbed: Room | str) -> Room:
        """Make two rooms that touch into one. It changes this map, and returns the room.

        Args:
            kept: Its id, name, scene and goal stay.
            absorbed: Its id and name still lead to the room.
        """
        one = self._one(kept)
        other = self._one(absorbed)
        if one is other:
            raise UsageError(f"{one.id} cannot be merged with itself")
        rooms = [merged(one, other) if each is one else each for each in self.rooms if each is not other]
        self.rooms = longest_visited_first(with_doors_mended(rooms))
        return self._one(one)

    def save(self, path: File, *, overwrite: bool = False) -> None:
        """Write the map as GeoJSON, or its goals for Nav2 if `path` ends in .yaml.

        Only with `overwrite` does it replace a file whose rooms or names would be lost.
        """
        name = os.fspath(path).lower()
        if name.endswith(FIGURE_SUFFIXES):
            raise UsageError(f"a map is saved as GeoJSON, not as {path}; `draw_map` draws one")
        check_outputs([path])
        if name.endswith(POSES_SUFFIXES):
            write_named_poses(path, self.rooms, self.up, self.frame, overwrite)
            return
        stored = geojson.Stored(**vars(self))
        if not overwrite:
            check_nothing_lost(path, stored)
        geojson.write_map(path, stored)

    @classmethod
    def load(cls, path: File) -> "RoomMap":
        """Read the GeoJSON that `save` wrote to `path`, in this release or any earlier one."""
        return cls(*geojson.read_map(path))

    def choose_encoder(self, wanted: str | None) -> str | None:
        """The encoder to add views with: this map's own. It refuses another that is `wanted`."""
        if not self.has_views:
            return wanted
        if wanted and wanted.strip().lower() != self.encoder:
            raise UsageError(
                f"the map was made with the encoder {self.encoder}, so it cannot take {wanted}'s views"
            )
        return self.encoder

    @property
    def has_views(self) -> bool:
        """A map of a grid alone has none, and so belongs to no encoder yet."""
        return any(floor.sightings for floor in self.floors)

    @property
    def contents(self) -> str:
        """For an error that says what there is."""
        listed = list(dict.fromkeys(room.name or room.scene for room in self.rooms))
        return ", ".join(listed[:20]) + (" and more" if len(listed) > 20 else "") or "no rooms"

    def _one(self, room: Room | str) -> Room:
        query = room.id if isinstance(room, Room) else room
        found = self.find(query)
        if not found:
            raise UsageError(f"the map has no {query}; it has {self.contents}")
        if len(found) > 1 and name_key(query) not in map(name_key, (found[0].id, found[0].name or "")):
            raise UsageError(f"{query} may be {' or '.join(each.id for each in found[:10])}; give the id")
        return found[0]

    def _check_name(self, name: str, own: Room) -> None:
        has_controls = any(unicodedata.category(each) in ("Cc", "Cs") for each in name[:LONGEST_NAME])
        if len(name) > LONGEST_NAME or has_controls or point_in(name):
            raise UsageError(f"a name is up to {LONGEST_NAME} printable characters, and is not a point")
        for other in self.rooms:
            if other is not own and name_key(name) in map(
                name_key, (other.id, other.name or "", *other.aliases)
            ):
                raise UsageError(f"{name!r} already means {other.id}")


def longest_visited_first(rooms: list[Room]) -> tuple[Room, ...]:
    return tuple(sorted(rooms, key=lambda room: -room.seconds))


def _on_several_floors(rooms: list[Room]) -> UsageError:
    places = " and in ".join(f"{room.id} on floor {room.floor}" for room in rooms)
    return UsageError(f"that point is in {places}")
