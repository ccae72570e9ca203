"""A map as a floor plan."""

import math
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PatchCollection
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.patheffects import withStroke
from mpl_toolkits.axes_grid1.anchored_artists import AnchoredSizeBar
from PIL import Image
from scipy import ndimage

from whichroom.arrays import Floats
from whichroom.mapping.colours import colours_of
from whichroom.mapping.floor import LONGEST_STEP, Floor
from whichroom.mapping.room import Room
from whichroom.mapping.room_map import RoomMap
from whichroom.mapping.walls.raster import directions, polygons_of
from whichroom.plots.figures import saved_figure
from whichroom.sources.grids.grid import FREE, OCCUPIED, Grid
from whichroom.storage import File
from whichroom.taxonomy.catalogue import UNKNOWN

Style: TypeAlias = dict[str, Any]

INK = "#232a33"
PATH: Style = {"color": "#55606e", "linewidth": 0.9, "alpha": 0.75}
DOOR: Style = {
    "marker": "D",
    "markerfacecolor": "white",
    "markeredgecolor": "#b4461e",
    "markeredgewidth": 1.2,
}
GOAL: Style = {
    "marker": "o",
    "markerfacecolor": "#1c5fb8",
    "markeredgecolor": "white",
    "markeredgewidth": 1.0,
}
# In inches: a panel's longer side for a house, and at most.
SIDES = (9.0, 20.0)
INCHES_A_METRE = 0.25
# In metres, around the rooms.
MARGIN = 0.8
# In metres. Some grids are solid all round the building, which would be a black page.
THICKEST_WALL = 0.25
# In points. A room too small for the first has no label.
FONT_SIZES = (5, 11)
# In cells. A page shows no finer walls than this many across.
LARGEST_WALLS = 2000


def draw_floor_plan(room_map: RoomMap, path: File) -> None:
    """A panel for each floor, all to one scale."""
    low, high = _bounds(room_map)
    numbers = sorted({room.floor for room in room_map.rooms}) or [0]
    columns = math.ceil(math.sqrt(len(numbers)))
    rows = math.ceil(len(numbers) / columns)
    longer = (high - low).max()
    inches_a_metre = np.clip(longer * INCHES_A_METRE, *SIDES) / longer / math.sqrt(columns)
    width, height = (high - low) * inches_a_metre
    colours = colours_of(room_map.rooms)
    with saved_figure(path, columns * max(width, 4.5) + 0.3, rows * (height + 0.6) + 0.4) as figure:
        for panel, number in enumerate(numbers, 1):
            axes = figure.add_subplot(rows, columns, panel)
            rooms = [room for room in room_map.rooms if room.floor == number]
            _draw_floor(axes, room_map.floors[number], rooms, colours, 72 * inches_a_metre)
            axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal")
            axes.set_axis_off()
            _draw_scale(axes, high[0] - low[0])
            if len(numbers) > 1:
                axes.set_title(f"Floor {number}", color=INK, fontsize=12, loc="left")
        keys = [
            Line2D([], [], linestyle="", label="goal", **GOAL),
            Line2D([], [], linestyle="", label="door", **DOOR),
        ]
        if any(floor.path for floor in room_map.floors):
            keys.append(Line2D([], [], label="camera's path", **PATH))
        figure.legend(handles=keys, loc="outside lower right", ncols=3, frameon=False, fontsize=10)


def _bounds(room_map: RoomMap) -> tuple[Floats, Floats]:
    corners = [np.array(room.outline["coordinates"][0]) for room in room_map.rooms]
    points = np.vstack([*corners, *(floor.path_points for floor in room_map.floors)])
    if not len(points):
        points = np.zeros((1, 2))
    return points.min(axis=0) - MARGIN, points.max(axis=0) + MARGIN


def _draw_floor(
    axes: Axes, floor: Floor, rooms: list[Room], colours: dict[str, str], points_a_metre: float
) -> None:
    patches = [PathPatch(_path_of(room.outline["coordinates"])) for room in rooms]
    tints = [colours[room.id] for room in rooms]
    # With walls, the tint runs on under them. Without, a white line parts the rooms.
    edges = tints if floor.grid else "white"
    width = 0.08 * points_a_metre
    axes.add_collection(PatchCollection(patches, facecolors=tints, edgecolors=edges, linewidths=width))
    if floor.grid:
        _draw_walls(axes, floor.grid)
    axes.add_collection(LineCollection(_steps(floor.path_points), zorder=3, **PATH))

    size = float(np.clip(0.3 * points_a_metre, 2, 8))
    doors = np.reshape([door.position for room in rooms for door in room.doors], (-1, 2))
    axes.plot(*doors.T, linestyle="", markersize=0.7 * size, zorder=4, **DOOR)
    goals = np.reshape([room.goal for room in rooms if room.goal], (-1, 3))
    noses = goals[:, :2] + 1.6 * size / points_a_metre * directions(goals[:, 2])
    lines = list(np.stack([goals[:, :2], noses], axis=1))
    axes.add_collection(LineCollection(lines, color=GOAL["markerfacecolor"], linewidth=size / 4, zorder=4))
    axes.plot(*goals[:, :2].T, linestyle="", markersize=size, zorder=5, **GOAL)
    for room in rooms:
        _draw_label(axes, room, colours[room.id], points_a_metre, size)


def _steps(spots: Floats) -> list[Floats]:
    """A line to each spot, from the nearest that was reached before it."""
    tree = shapely.STRtree(shapely.points(spots))
    later, earlier = tree.query(tree.geometries, "dwithin", LONGEST_STEP)
    pairs = np.stack([later, earlier], axis=1)[earlier < later]
    nearest_last = np.argsort(-np.linalg.norm(spots[pairs[:, 0]] - spots[pairs[:, 1]], axis=1))
    came_from = dict(pairs[nearest_last].tolist())
    return [spots[[start, end]] for end, start in came_from.items()]


def _path_of(rings: Iterable[Any]) -> Path:
    return Path.make_compound_path(*(Path(ring, closed=True) for ring in rings))


def _draw_walls(axes: Axes, grid: Grid) -> None:
    by_the_floor = ndimage.maximum_filter(
        grid.cells == FREE, 2 * math.ceil(THICKEST_WALL / grid.resolution) + 1
    )
    is_wall = Image.fromarray(((grid.cells == OCCUPIED) & by_the_floor).astype(np.uint8) * 255)
    factor = math.ceil(max(is_wall.size) / LARGEST_WALLS)
    parts = polygons_of(np.asarray(is_wall.reduce(factor)) > 0)
    rings = [grid.to_points((ring + 0.5) * factor - 0.5) for part in parts for ring in part]
    # Not `add_patch`, which walks along every ring to find the limits.
    axes.add_artist(PathPatch(_path_of(rings), facecolor=INK, linewidth=0, zorder=2, in_layout=False))


def _draw_label(axes: Axes, room: Room, tint: str, points_a_metre: float, goal_size: float) -> None:
    is_nameless = room.scene == UNKNOWN and not room.name
    title = room.id if is_nameless else room.name or room.scene.replace("_", " ")
    shape = room.shape
    spot = room.goal[:2] if room.goal else shapely.point_on_surface(shape).coords[0]
    # A letter is about two thirds as wide as it is high.
    fitting = 1.5 * math.sqrt(shape.area) * points_a_metre / max(len(title), len(room.id), 8)
    if fitting < FONT_SIZES[0]:
        return
    # Matplotlib looks for its font anew for each size.
    size = int(min(fitting, FONT_SIZES[1]))
    style: Style = {
        "textcoords": "offset points",
        "ha": "center",
        "color": INK,
        "zorder": 6,
        "in_layout": False,
        "path_effects": [withStroke(linewidth=size / 4, foreground=tint)],
    }
    weight = "normal" if is_nameless else "bold"
    axes.annotate(title, spot, (0, goal_size), va="bottom", fontsize=size, weight=weight, **style)
    if not is_nameless:
        axes.annotate(room.id, spot, (0, -goal_size), va="top", fontsize=0.72 * size, **style)


def _draw_scale(axes: Axes, width: float) -> None:
    """Of 1, 2 or 5 times a power of ten metres, and up to a fifth of the width."""
    power = 10 ** math.floor(math.log10(width / 5))
    metres = max(step * power for step in (1, 2, 5) if step * power <= width / 5)
    axes.add_artist(
        AnchoredSizeBar(
            axes.transData,
            metres,
            f"{metres:g} m",
            "upper left",
            frameon=False,
            color=INK,
            size_vertical=width / 300,
            sep=4,
            bbox_to_anchor=(0, 0),
            bbox_transform=axes.transAxes,
        )
    )
