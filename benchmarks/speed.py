"""Photos a second beside the peers."""

import random
from functools import partial
from statistics import mean, median

import numpy as np
from onnx import TensorProto

from benchmarks.common import evaluated, machine, percent, seconds, table
from benchmarks.peers import peers
from tools.data import ROOT, photos, scene_list
from whichroom import Recognizer
from whichroom.encoder.encoders import BASE
from whichroom.encoder.graph import Graph
from whichroom.encoder.runtime import open_session
from whichroom.parallel import ordered_map, usable_cores
from whichroom.plots.figures import saved_figure
from whichroom.recognition.presets import DEFAULT_PRESET, PRESETS
from whichroom.recognizer import engine_of

SETS = ("rooms5", "school")
TURNS = 4
LARGE = "whichroom, `--encoder large`"
INT8_MULTIPLY_ADDS = BASE.blocks * BASE.grid**2 * 12 * BASE.width**2


def throughput():
    """Seconds a photo for each runner. They take turns, so a noisy neighbour slows them alike."""
    others, times = peers(), {}
    for name in SETS:
        runners = {
            (peer, size): (partial(run, size=size), 8) for peer, run in others.items() for size in (1, 8)
        }
        for preset in PRESETS:
            classify = Recognizer(scenes=scene_list(name), preset=preset).classify_many
            runners[preset, 0] = (
                lambda paths, classify=classify: list(classify(paths)),
                None if preset == DEFAULT_PRESET else 40,
            )
        large = Recognizer(scenes=scene_list(name), encoder="large")
        engine_of(large).warm_up()
        runners[LARGE, 0] = (lambda paths, large=large: list(large.classify_many(paths)), 80)
        shuffled = random.Random(0).sample(every := photos(f"{name}/test"), len(every))
        for turn in range(TURNS):
            for key, (run, count) in runners.items():
                paths = shuffled[turn::TURNS][:count]
                if turn == 0:
                    run(paths[:4])
                times.setdefault(key, {}).setdefault(name, []).append(
                    seconds(partial(run, paths)) / len(paths)
                )
    best = {}
    for (runner, _), by_set in times.items():
        best[runner] = min(best.get(runner, 1e9), mean(map(median, by_set.values())))
    return best


def int8_peak():
    """Multiply-adds a second."""
    graph, shape, calls = Graph(), [1536, 768], 400
    product = graph.op("MatMulInteger", graph.input("x", np.uint8, shape), np.ones((768, 768), np.int8))
    graph.output("y", graph.op("Cast", graph.op("Gather", product, np.int64(0)), to=TensorProto.FLOAT))
    session, inputs = open_session(graph.model.SerializeToString(), 1), {"x": np.ones(shape, np.uint8)}
    took = min(
        seconds(lambda: list(ordered_map(lambda _: session.run(None, inputs), range(calls), usable_cores())))
        for _ in range(3)
    )
    return calls * 1536 * 768 * 768 / took


def draw(best):
    def accuracy(preset):
        return 100 * mean(
            evaluated(f"{name}/test", preset=preset, scenes=scene_list(name)).top1 for name in SETS
        )

    with saved_figure(ROOT / "docs/speed.png", 7.5, 3.8) as figure:
        axes = figure.subplots()
        for index, (name, took) in enumerate(best.items()):
            if "large" in name:
                continue
            if name.startswith("ResNet"):
                axes.axvline(1000 * took, color="#9aa6b5", linestyle=":")
                axes.text(
                    1000 * took,
                    0.03,
                    f"{name} ",
                    rotation=90,
                    ha="right",
                    color="#5b6675",
                    transform=axes.get_xaxis_transform(),
                )
                continue
            point, colour = (
                (1000 * took, accuracy(name if name in PRESETS else "float")),
                "#1f62d6" if name in PRESETS else "#5b6675",
            )
            axes.plot(*point, "o", color=colour)
            axes.annotate(
                name,
                point,
                (0, 7 if index % 2 == 0 else -14),
                textcoords="offset points",
                ha="center",
                color=colour,
            )
        axes.set(
            xscale="log",
            xlabel="milliseconds a photo (ResNet-50 has no untrained accuracy)",
            ylabel="top-1 %, rooms5 and school",
        )
        axes.margins(0.15, 0.2)
        limits = axes.get_xlim()
        axes.set_xticks(ticks := [10, 20, 50, 100, 200, 500], map(str, ticks))
        axes.set_xlim(limits)
        axes.minorticks_off()


def report():
    best, peak = throughput(), int8_peak()
    share = percent(INT8_MULTIPLY_ADDS / best["accurate"] / peak)
    yield f"Machine: {machine()}. Its int8 peak is {peak / 1e9:.0f} G multiply-adds a second."
    yield f"The full pass, decoding included, reaches {share}% of that."
    rows = [
        (
            f"whichroom, `{name}`" if name in PRESETS else name,
            f"{1 / each:.1f}",
            f"{each / best[DEFAULT_PRESET]:.2f}×",
            f"{each / best[LARGE]:.2f}×",
        )
        for name, each in best.items()
    ]
    yield table(["", "photos a second", "the default's speed over it", "`--encoder large`'s"], rows)
    draw(best)
