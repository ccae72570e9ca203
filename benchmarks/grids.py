"""Rooms from walls alone, on published plans."""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks.common import percent, seconds, table
from tools.data import DATA
from tools.plans import published_plan, recall_and_precision, scanned, segments_of, write_grid
from whichroom import build_map


def measured(plan, path):
    found = []
    elapsed = seconds(lambda: found.append(build_map(grid=path)))
    [room_map] = found
    recall, precision = recall_and_precision(plan.rooms, segments_of(room_map, plan.grid))
    return len(np.unique(plan.rooms)) - 1, len(room_map.rooms), recall, precision, elapsed


def row(name, results):
    rooms, found, recalls, precisions, times = np.array(results).T
    shares = percent(recalls.mean()), percent(precisions.mean())
    return name, int(rooms.sum()), int(found.sum()), *shares, f"{times.max():.2f}"


def report():
    paths = sorted(DATA.glob("grids/test/*.yaml"))
    plans = [published_plan(path) for path in paths]
    # The first call imports SciPy.
    build_map(grid=paths[0])
    results = list(map(measured, plans, paths))
    rows = [row(path.stem, [result]) for path, result in zip(paths, results, strict=True)]
    rows.append(row("**all six**", results))
    with tempfile.TemporaryDirectory() as folder:
        noisy = [scanned(plan, seed) for seed, plan in enumerate(plans)]
        results = [measured(plan, write_grid(plan.grid, Path(folder, "a.yaml"))) for plan in noisy]
    rows.append(row("all six, turned and mapped by a simulated lidar", results))
    yield table(["plan", "true rooms", "found", "recall", "precision", "seconds, at most"], rows)
