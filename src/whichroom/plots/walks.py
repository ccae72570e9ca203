"""A walk as a timeline, and as a map."""

import os
from collections.abc import Iterable, Sequence

import matplotlib
import numpy as np
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from whichroom.plots.figures import saved_figure
from whichroom.taxonomy.catalogue import UNKNOWN
from whichroom.tracking.room_map import PLANES, RoomMap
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
        axes.set_yticks(range(len(colours)), list(colours))
        axes.set(xlabel="seconds", title="Rooms over time", xmargin=0)
        axes.invert_yaxis()


def draw_map(room_map: RoomMap, path: str | os.PathLike[str]) -> None:
    colours = _colours(room.scene for room in room_map.rooms)
    across, along = PLANES[room_map.up]
    with saved_figure(path, 8, 7) as figure:
        axes = figure.subplots()
        axes.scatter(*np.transpose(room_map.visited), sizes=[4], color="#4a5360", zorder=2)
        for room in room_map.rooms:
            outline = Path.make_compound_path(
                *(Path(ring, closed=True) for ring in room.outline["coordinates"])
            )
            axes.add_patch(PathPatch(outline, color=colours[room.scene], alpha=0.4))
            spot = room.position[across], room.position[along]
            axes.plot(*spot, "o", color=colours[room.scene], markeredgecolor="white", markersize=9, zorder=3)
            label = {"facecolor": "white", "edgecolor": colours[room.scene], "boxstyle": "round"}
            axes.annotate(
                room.scene, spot, (0, 10), textcoords="offset points", ha="center", bbox=label, zorder=4
            )
        axes.set_aspect("equal", "datalim")
        axes.set(
            xlabel=f"{'xyz'[across]} (m)", ylabel=f"{'xyz'[along]} (m)", title="Rooms along the camera's path"
        )
