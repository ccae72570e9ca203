"""Chen et al.'s figure 1: objects and scenes in two dimensions."""

import os

import numpy as np

from whichroom.arrays import Floats, unit
from whichroom.errors import UsageError
from whichroom.plots.figures import saved_figure
from whichroom.plots.tsne import tsne
from whichroom.recognizer import Recognizer, engine_of

OBJECTS_PER_SCENE = 5
MAX_SCENES = 200
SCENE_COLOUR = "#c2255c"
OBJECT_COLOUR = "#1f4e8c"
# In inches.
LETTER_WIDTH = 0.08
LINE_HEIGHT = 0.15


def draw_word_map(recognizer: Recognizer, path: str | os.PathLike[str]) -> None:
    """Each scene is drawn where the algorithm sees it: between its own vector and its weighted objects."""
    if len(recognizer.scenes) > MAX_SCENES:
        raise UsageError(f"a word map is limited to {MAX_SCENES} scenes")
    engine = engine_of(recognizer)
    table = engine.pipeline_at(None).word_vectors
    telling = np.unique(np.argsort(-table.weights, axis=0)[:OBJECTS_PER_SCENE])
    scenes = unit(table.scenes) + unit(table.weights.T @ table.objects)
    points = tsne(np.concatenate([scenes, table.objects[telling]]))
    points = (points - points.min(axis=0)) / np.ptp(points, axis=0)
    names = [*recognizer.scenes, *(engine.setup.parser.words[index] for index in telling)]
    side = max(8, 1.1 * len(names) ** 0.5)
    label_heights = _label_heights(names, points, side)
    with saved_figure(path, 1.3 * side, side) as figure:
        axes = figure.subplots()
        for index, name in enumerate(names):
            x, y = points[index]
            label_y = label_heights[index]
            is_scene = index < len(scenes)
            colour = SCENE_COLOUR if is_scene else OBJECT_COLOUR
            weight = "bold" if is_scene else "normal"
            axes.plot(x, y, "o", color=colour, markersize=6 if is_scene else 3)
            axes.plot([x, x], [y, label_y], color=colour, linewidth=0.4)
            axes.text(x, label_y + 0.008, name, color=colour, ha="center", weight=weight)
        axes.set_title("Scenes (bold) and their most telling objects, by t-SNE", pad=20)
        axes.set_axis_off()


def _label_heights(names: list[str], points: Floats, side: float) -> list[float]:
    """Each label rises from its point until it is clear of those before it. `side` is in inches."""
    xs = points[:, 0]
    half_widths = np.array([len(name) for name in names]) * LETTER_WIDTH / 2 / side
    line = LINE_HEIGHT / side
    heights: list[float] = []
    for index, (x, y) in enumerate(points):
        is_in_line = np.abs(xs[:index] - x) < half_widths[:index] + half_widths[index]
        in_the_way = np.array(heights)[is_in_line]
        while (np.abs(in_the_way - y) < line).any():
            y += line / 3
        heights.append(y)
    return heights
