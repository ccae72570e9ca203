"""A small flat, and tracks through it whose views say just what a test wants.

     0      4      8      12
  6  +------+------+------+
     |kitch.|bedr. |bedr. |
  2  +--  --+--  --+--  --+
     |      corridor      |
0.6  +--------------------+
"""

import math

import numpy as np

from tools.plans import RESOLUTION, cells, write_grid
from whichroom import Position, Track
from whichroom.sources.grids.grid import FREE, OCCUPIED, Grid
from whichroom.taxonomy.catalogue import Scene, environment_index
from whichroom.tracking.sight import Sight

ANNAS_ROOM = Scene("Anna's room", "Anna's room", kind_of="bedroom")
CANDIDATES = (*environment_index().find("home").scenes, ANNAS_ROOM)
SCENES = ("kitchen", "bedroom", "bedroom")
DOORS = [(2, 2), (6, 2), (10, 2)]
NORTH = math.pi / 2


def flat_grid(open_plan=False, origin=(0.0, 0.0, 0.0)):
    """With `open_plan`, no wall parts the first two rooms."""
    states = np.full((cells(6.1), cells(12.1)), OCCUPIED, np.uint8)

    def clear(left, bottom, right, top):
        states[cells(bottom) : cells(top), cells(left) : cells(right)] = FREE

    clear(0.1, 0.6, 11.9, 1.9)
    for x, _ in DOORS:
        clear(x - 1.9, 2.1, x + 1.9, 5.9)
        clear(x - 0.45, 1.9, x + 0.45, 2.1)
    if open_plan:
        clear(3, 2.1, 5, 5.9)
    return Grid(states, RESOLUTION, origin)


def write_flat(folder, **options):
    return write_grid(flat_grid(**options), folder / "flat.yaml")


def body(yaw):
    return 0, 0, math.sin(yaw / 2), math.cos(yaw / 2)


def tracks(views, orientation=body, frame="", height=0.5):
    """From (x, y, yaw, the scene in view, the objects in view…), two a second."""
    made = []
    for index, (x, y, yaw, scene, *objects) in enumerate(views):
        probabilities = np.array([0.9 if each.id == scene else 0.1 / 15 for each in CANDIDATES])
        sight = Sight(CANDIDATES, probabilities, 0.95, dict.fromkeys(objects, 0.9), None, None)
        position = Position(x, y, height, frame, orientation(yaw))
        made.append(Track(index, index / 2, scene, 0.9, position, sight=sight))
    return made


def look_around(x, y, scene, *objects):
    return [(x, y, NORTH + turn, scene, *objects) for turn in np.radians(np.arange(-120, 121, 30))]


def tour(scenes=SCENES, rooms=(0, 1, 2)):
    """Along the corridor, into each of the rooms and out again. The kitchen holds a stove."""
    views = []
    for index in rooms:
        x = DOORS[index][0]
        scene = scenes[index]
        views += [(along, 1.25, 0, "corridor") for along in np.arange(max(x - 4, 0.5), x, 0.25)]
        views += [(x, y, NORTH, scene) for y in np.arange(1.25, 4, 0.25)]
        views += look_around(x, 4, scene, "stove" if scene == "kitchen" else "bed")
        views += [(x, y, -NORTH, scene if y > 3 else "corridor") for y in np.arange(4, 1.25, -0.25)]
    return views
