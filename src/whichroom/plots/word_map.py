"""Chen et al.'s figure 1: objects and scenes in two dimensions."""

import os

import numpy as np

from whichroom.arrays import Floats, softmax, unit
from whichroom.errors import UsageError
from whichroom.plots.figures import saved_figure
from whichroom.recognizer import Recognizer, engine_of

OBJECTS_PER_SCENE = 5
MAX_SCENES = 200


def tsne(vectors: Floats, perplexity: float = 8, steps: int = 800) -> Floats:
    """Exact t-SNE on cosine distances. scikit-learn has it, but would add 145 MB to the install."""
    distances = 1 - unit(vectors) @ unit(vectors).T + 1e6 * np.eye(len(vectors))
    log_precision = np.zeros((len(vectors), 1))
    for step in 8 / 2.0 ** np.arange(20):
        neighbours = softmax(-np.exp(log_precision) * distances)
        entropy = -(neighbours * np.log(neighbours + 1e-30)).sum(axis=1, keepdims=True)
        log_precision += step * np.sign(entropy - np.log(perplexity))
    wanted = (neighbours + neighbours.T) / (2 * len(vectors))
    points = np.random.default_rng(0).normal(0, 1e-2, (len(vectors), 2))
    velocity = np.zeros_like(points)
    for index in range(steps):
        offsets = points[:, None] - points
        kernel = 1 / (1 + (offsets**2).sum(axis=2)) - np.eye(len(points))
        forces = (wanted * (4 if index < 100 else 1) - kernel / kernel.sum()) * kernel
        velocity = 0.8 * velocity - len(points) / 2 * (forces[..., None] * offsets).sum(axis=1)
        points += velocity
    return points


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
    with saved_figure(path, 1.3 * side, side) as figure:
        axes = figure.subplots()
        taken: list[tuple[float, float, float]] = []
        for index, (name, (x, y)) in enumerate(zip(names, points, strict=True)):
            is_scene = index < len(scenes)
            colour = "#c2255c" if is_scene else "#1f4e8c"
            half = 0.04 * len(name) / side
            label_y = y
            while any(abs(x - a) < half + b and abs(label_y - c) < 0.15 / side for a, b, c in taken):
                label_y += 0.05 / side
            taken.append((x, half, label_y))
            axes.plot(
                [x, x], [y, label_y], color=colour, lw=0.4, marker="o", markevery=[0], ms=6 if is_scene else 3
            )
            axes.text(
                x, label_y + 0.008, name, color=colour, ha="center", weight="bold" if is_scene else "normal"
            )
        axes.set_title("Scenes (bold) and their most telling objects, by t-SNE", pad=20)
        axes.set_axis_off()
