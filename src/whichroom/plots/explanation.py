"""A photo with its objects, its doors and the paper's figure 4."""

import os

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from whichroom.explanation import Explanation
from whichroom.plots.figures import saved_figure
from whichroom.plots.fonts import drawable
from whichroom.recognition.result import Box

DRAWN_OBJECTS = 8
DOOR_COLOUR = "#e6007e"


def draw_explanation(explanation: Explanation, path: str | os.PathLike[str]) -> None:
    aspect = explanation.image.height / explanation.image.width
    photo_height = min(max(5.3 * aspect, 2.5), 6)
    with saved_figure(path, 11, photo_height + 3) as figure:
        figure.suptitle(explanation.reason, size=12, wrap=True)
        rows = figure.add_gridspec(2, height_ratios=[photo_height + 0.3, 2.2])
        photos = figure.add_subfigure(rows[0])
        bars = figure.add_subfigure(rows[1])
        left, right = photos.subplots(1, 2)
        for axes in (left, right):
            axes.imshow(explanation.image, extent=(0, 1, 1, 0), aspect=aspect)
            axes.set_axis_off()
        _draw_things(left, explanation)
        _draw_support(right, explanation, aspect)
        _draw_scores(list(bars.subplots(1, 3, sharey=True)), explanation)


def _draw_things(axes: Axes, explanation: Explanation) -> None:
    result = explanation.result
    things = [
        (f"door {door.score:.0%}, {door.bearing:+.0f}°", door.box, DOOR_COLOUR) for door in result.doors or ()
    ]
    objects = [each for each in result.objects or () if not (each.name == "door" and things)][:DRAWN_OBJECTS]
    palette = matplotlib.colormaps["Dark2"]
    things += [
        (f"{each.name} {each.score:.0%}", each.box, matplotlib.colors.to_hex(palette(index)))
        for index, each in enumerate(objects)
    ]
    taken: list[tuple[float, float]] = []
    for label, box, colour in things:
        axes.add_patch(Rectangle(box[:2], box.x1 - box.x0, box.y1 - box.y0, fill=False, color=colour, lw=2))
        taken.append(_free_spot(box, taken))
        background = {"facecolor": colour, "pad": 1.5, "lw": 0}
        axes.text(*taken[-1], label, color="white", va="top", size=8, bbox=background).set_in_layout(False)
    axes.set_title("Objects and doors")


def _free_spot(box: Box, taken: list[tuple[float, float]]) -> tuple[float, float]:
    x = min(box.x0 + 0.005, 0.82)
    y = min(box.y0 + 0.005, 0.95)
    while any(abs(x - other_x) < 0.22 and abs(y - other_y) < 0.045 for other_x, other_y in taken):
        y += 0.025
    return x, y


def _draw_support(axes: Axes, explanation: Explanation, aspect: float) -> None:
    """Dim the photo except where it spoke for the first guess."""
    low, high = np.quantile(explanation.support, [0.6, 0.95])
    shade = np.zeros((*explanation.support.shape, 4))
    shade[..., 3] = 0.8 * (1 - np.clip((explanation.support - low) / max(high - low, 1e-9), 0, 1))
    axes.imshow(shade, extent=(0, 1, 1, 0), aspect=aspect, interpolation="bicubic")
    axes.set_title(f"What spoke for {explanation.result.top[0].scene}")


def _draw_scores(panels: list[Axes], explanation: Explanation) -> None:
    reranking = explanation.reranking
    columns = {
        "A: scene scores": reranking.confidences,
        "B: similarity to the objects": reranking.similarities,
        "A × B: re-ranked" + ("" if explanation.reranked else " (used with --rerank)"): reranking.products,
    }
    for axes, (title, values) in zip(panels, columns.items(), strict=True):
        colours = ["#1f6feb" if index == values.argmax() else "#b6c2cf" for index in range(len(values))]
        axes.bar_label(
            axes.barh(list(map(drawable, explanation.scenes)), values, color=colours), fmt="%.2f", padding=3
        )
        axes.set(title=title, xlim=(values.min() - 0.2 if values.min() < 0 else 0, 1.15), xticks=[])
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    panels[0].invert_yaxis()
