"""A walk as a timeline."""

import os
from collections.abc import Iterable, Sequence

import matplotlib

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
