"""Put each part of a visit on its floor."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeAlias, TypeVar

import numpy as np

from whichroom.arrays import Floats
from whichroom.errors import UsageError
from whichroom.mapping.floor import Floor, Sighting, Spot
from whichroom.mapping.heights import LOWEST_STOREY, MAX_FLOORS, floor_heights, nearest_floors
from whichroom.mapping.survey import Visit

Paths: TypeAlias = dict[int, list[Floats]]
Placed = TypeVar("Placed", Spot, Sighting)


def with_visits(old: Sequence[Floor], visits: Sequence[Visit]) -> list[Floor]:
    """The old floors in their order, and then any new ones. One that was not visited is the same object."""
    floors = list(old) or [Floor(0.0)]
    levels = floor_heights(np.array([spot.height for visit in visits for spot in visit.path])).tolist()
    if levels and not any(floor.path for floor in floors):
        # A grid that no camera has been on takes its height from the first one.
        floors[0] = replace(floors[0], height=round(min(levels, key=abs), 3))
    for level in levels:
        if all(abs(level - floor.height) >= LOWEST_STOREY - 0.001 for floor in floors):
            floors.append(Floor(round(level, 3)))
    if len(floors) > MAX_FLOORS:
        raise UsageError(f"a map is limited to {MAX_FLOORS} floors")
    for visit in visits:
        sightings = _by_floor(floors, visit.sightings)
        for index, path in _by_floor(floors, visit.path).items():
            floors[index] = floors[index].revisited(path, sightings[index])
    return floors


def paths_by_floor(floors: Sequence[Floor], visits: Sequence[Visit]) -> Paths:
    """For each floor that was visited, each visit's points on it."""
    paths = defaultdict(list)
    for visit in visits:
        for index, path in _by_floor(floors, visit.path).items():
            paths[index].append(np.array(path)[:, :2])
    return paths


def _by_floor(floors: Sequence[Floor], places: Sequence[Placed]) -> dict[int, list[Placed]]:
    heights = np.array([floor.height for floor in floors])
    lowest_first = np.argsort(heights)
    numbers = nearest_floors(np.array([place.height for place in places]), heights[lowest_first])
    grouped = defaultdict(list)
    for place, index in zip(places, lowest_first[numbers].tolist(), strict=True):
        grouped[index].append(place)
    return grouped
