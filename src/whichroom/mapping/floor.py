"""What a map keeps of one floor, so that a later visit can add to it."""

import math
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from whichroom.arrays import Floats
from whichroom.geometry import Point
from whichroom.sources.grids.grid import Grid

Axis: TypeAlias = Literal["x", "y", "z"]
# With that axis up, these two are seen from above without mirroring.
PLANES = {"x": (1, 2), "y": (2, 0), "z": (0, 1)}

# In metres: the path is kept at this resolution.
PATH_CELL = 0.25
# Two spots that are further apart were not passed one after the other.
LONGEST_STEP = 0.6
# Views from within one such cube that point the same way are one view.
VIEW_CELL = 0.5
VIEW_DIRECTIONS = 12


class Spot(NamedTuple):
    """A place on the camera's path, in the map's plane."""

    x: float
    y: float
    height: float
    seconds: float
    """Zero if it only lies between two frames."""


class Sighting(NamedTuple):
    """One view, and where it was taken, in the map's plane."""

    x: float
    y: float
    height: float
    heading: float | None
    """In radians. None if the poses have no orientation."""
    field_of_view: float
    """In degrees."""
    weight: float
    """From 0 to 1: how clearly it shows any one place."""
    scenes: dict[str, float]
    """The likeliest few, with their probabilities."""
    objects: dict[str, float]

    @property
    def viewpoint(self) -> tuple[int | None, ...]:
        cube = [round(value / VIEW_CELL) for value in (self.x, self.y, self.height)]
        if self.heading is None:
            return *cube, None
        return *cube, round(self.heading / math.tau * VIEW_DIRECTIONS) % VIEW_DIRECTIONS


@dataclass(frozen=True)
class Floor:
    height: float
    """The camera's, on the vertical axis."""
    path: tuple[Spot, ...] = ()
    """Each place once, in the order of first arrival."""
    sightings: tuple[Sighting, ...] = ()
    grid: Grid | None = None

    @property
    def path_points(self) -> Floats:
        return np.array([(spot.x, spot.y) for spot in self.path]).reshape(-1, 2)

    @property
    def viewpoints(self) -> Floats:
        return np.array([(each.x, each.y) for each in self.sightings]).reshape(-1, 2)

    def revisited(self, path: list[Spot], sightings: list[Sighting]) -> "Floor":
        """A later view replaces one from the same viewpoint, as the room may have changed."""
        spots: dict[tuple[int, int], Spot] = {}
        for spot in (*self.path, *path):
            cell = round(spot.x / PATH_CELL), round(spot.y / PATH_CELL)
            known = spots.get(cell)
            if known and known.seconds:
                spot = known._replace(seconds=round(known.seconds + spot.seconds, 3))
            spots[cell] = spot
        views = {each.viewpoint: each for each in (*self.sightings, *sightings)}
        return replace(self, path=tuple(spots.values()), sightings=tuple(views.values()))


def to_plane(point: Point, up: Axis) -> Point:
    """Its two coordinates in the plane, and its height."""
    across, along = PLANES[up]
    return point[across], point[along], point["xyz".index(up)]


def from_plane(x: float, y: float, height: float, up: Axis) -> Point:
    across, along = PLANES[up]
    point = [height, height, height]
    point[across] = x
    point[along] = y
    return point[0], point[1], point[2]
