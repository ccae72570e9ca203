"""One room of a map."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from whichroom.geometry import Point


class Doorway(NamedTuple):
    to: str
    """The id of the room beyond."""
    position: tuple[float, float]


class SeenObject(NamedTuple):
    name: str
    score: float


@dataclass(frozen=True)
class Room:
    """Lengths are in metres. Its outline, goal and doors are in the map's plane."""

    scene: str
    position: Point
    """A place near its middle where the camera has been, in the poses' own coordinates; else its goal."""
    confidence: float
    seconds: float
    """How long the camera was in it."""
    outline: dict[str, Any]
    """A GeoJSON polygon."""
    id: str = ""
    """It stays through later visits, even if they change the scene."""
    name: str | None = None
    """The user's own."""
    kind: str = ""
    """The general scene that its own is one of: `bedroom` for a taught "Anna's room"."""
    floor: int = 0
    """From 0, the lowest."""
    goal: tuple[float, float, float] | None = None
    """The x, y and yaw to send a robot to. None if no spot is clear enough."""
    doors: tuple[Doorway, ...] = ()
    objects: tuple[SeenObject, ...] = ()
    aliases: tuple[str, ...] = ()
    """The ids and names of the rooms that were merged into it."""

    @cached_property
    def shape(self) -> Any:
        """The outline as a Shapely polygon."""
        import shapely.geometry

        return shapely.make_valid(shapely.geometry.shape(self.outline))

    def properties(self) -> dict[str, Any]:
        """Everything but the outline, as JSON holds it."""
        properties = {each.name: getattr(self, each.name) for each in fields(self) if each.name != "outline"}
        properties["doors"] = [door._asdict() for door in self.doors]
        properties["objects"] = [each._asdict() for each in self.objects]
        return properties


def outline_of(shape: Any) -> dict[str, Any]:
    """Its largest part, to the millimetre."""
    import shapely

    largest = max(shapely.get_parts(shape), key=lambda part: part.area)
    polygon = shapely.geometry.polygon.orient(largest)
    rings = [np.round(ring.coords, 3).tolist() for ring in (polygon.exterior, *polygon.interiors)]
    return {"type": "Polygon", "coordinates": rings}
