"""The confusion matrix."""

import os

import numpy as np

from whichroom.learning.evaluate import Evaluation
from whichroom.plots.figures import saved_figure
from whichroom.plots.fonts import drawable


def draw_confusion(evaluation: Evaluation, path: str | os.PathLike[str]) -> None:
    rows = list(evaluation.confusion)
    columns = rows + sorted({guess for row in evaluation.confusion.values() for guess in row} - set(rows))
    counts = np.array([[evaluation.confusion[row].get(column, 0) for column in columns] for row in rows])
    shares = counts / counts.sum(axis=1, keepdims=True)
    cell = min(0.35, 30 / len(columns))
    with saved_figure(path, 3 + cell * len(columns), 2 + cell * len(rows)) as figure:
        axes = figure.subplots()
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        axes.set_xticks(
            range(len(columns)), map(drawable, columns), rotation=55, ha="right", rotation_mode="anchor"
        )
        axes.set_yticks(range(len(rows)), map(drawable, rows))
        axes.set(
            xlabel="first guess",
            ylabel="true scene",
            title=f"Top-1 {evaluation.top1:.1%} of {evaluation.photos} photos",
        )
        for row, column in np.argwhere(counts):
            colour = "white" if shares[row, column] > 0.5 else "black"
            axes.text(column, row, str(counts[row, column]), ha="center", va="center", color=colour, size=8)
