"""A walk as a timeline, and as a map."""

import math
import os
from collections.abc import Iterable, Sequence

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from whichroom.mapping.floors import floors_of
from whichroom.mapping.room_map import PLANES, Room, RoomMap
from whichroom.plots.figures import saved_figure
from whichroom.plots.fonts import drawable
from whichroom.taxonomy.catalogue import UNKNOWN
from whichroom.tracking.track import Segment


def _colours(scenes: Iterable[str]) -> dict[str, str]:
    palette = matplotlib.colormaps["tab10"]
    colours = {
        scene: matplotlib.colors.to_hex(palette(index % 10))
        for index, scene in enumerate(dict.fromkeys(scenes))
    }
    return {scene: "#c4c9d0" if scene == UNKNOWN else colour for scene, colour in colours.items()}


def draw_timeline(stays: Sequence[Segment], path: str | os.PathLike[str]) -> None:
    colours = _colours(stay.scene for stay in stays)
    with saved_figure(path, 10, 1.2 + 0.35 * len(colours)) as figure:
        axes = figure.subplots()
        for row, (scene, colour) in enumerate(colours.items()):
            spans = [(stay.start, stay.end - stay.start) for stay in stays if stay.scene == scene]
            axes.broken_barh(spans, (row - 0.35, 0.7), color=colour)
        axes.set_yticks(range(len(colours)), map(drawable, colours))
        axes.set(xlabel="seconds", title="Rooms over time", xmargin=0)
        axes.invert_yaxis()


def draw_map(room_map: RoomMap, path: str | os.PathLike[str]) -> None:
    """A panel for each floor."""
    colours = _colours(room.scene for room in room_map.rooms)
    floors = floors_of(np.array([room_map.height_of(room) for room in room_map.rooms]))
    count = len(np.unique(floors))
    columns = math.ceil(math.sqrt(count))
    rows = math.ceil(count / columns)
    with saved_figure(path, 2 + 6 * columns, 1 + 6 * rows) as figure:
        for panel, floor in enumerate(np.unique(floors), 1):
            rooms = [room for room, own in zip(room_map.rooms, floors, strict=True) if own == floor]
            axes = figure.add_subplot(rows, columns, panel)
            _draw_floor(axes, room_map, rooms, colours, whole_path=count == 1)
            height = f"The floor at {room_map.up} = {room_map.height_of(rooms[0]):.1f} m"
            axes.set_title(height if count > 1 else "Rooms along the camera's path")


def _draw_floor(
    axes: Axes, room_map: RoomMap, rooms: list[Room], colours: dict[str, str], whole_path: bool
) -> None:
    across, along = PLANES[room_map.up]
    visited = np.array(room_map.visited)
    # A map does not store which floor a spot of the path is on.
    shown = np.full(len(visited), whole_path)
    for room in rooms:
        colour = colours[room.scene]
        outline = Path.make_compound_path(*(Path(ring, closed=True) for ring in room.outline["coordinates"]))
        shown |= outline.contains_points(visited)
        axes.add_patch(PathPatch(outline, color=colour, alpha=0.4))
        spot = room.position[across], room.position[along]
        axes.plot(*spot, "o", color=colour, markeredgecolor="white", markersize=9, zorder=3)
        label = {"facecolor": "white", "edgecolor": colour, "boxstyle": "round"}
        axes.annotate(
            room.scene, spot, (0, 10), textcoords="offset points", ha="center", bbox=label, zorder=4
        )
    axes.scatter(*visited[shown].T, sizes=[4], color="#4a5360", zorder=2)
    axes.set_aspect("equal", "datalim")
    unit = f"m, in {room_map.frame}" if room_map.frame else "m"
    axes.set(xlabel=f"{'xyz'[across]} ({unit})", ylabel=f"{'xyz'[along]} ({unit})")
