"""Pictures → vectors."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import cache, partial
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from whichroom.arrays import Floats, Pixels
from whichroom.encoder import GRID, PATCH, SIDE, WIDTH
from whichroom.encoder.cache import cached
from whichroom.encoder.devices import CPU, Device
from whichroom.encoder.runtime import Sessions, load_runtime
from whichroom.parallel import Batcher, usable_cores

Part: TypeAlias = Literal["vision", "patch"]
GLANCE_SIDE = 160
RECIPE_FILES = ("graph.py", "layers.py", "portable.py", "quantised.py", "towers.py", "activations.npz")


def to_pixels(picture: Image.Image, side: int = SIDE) -> Pixels:
    """The checkpoint's own preprocessing: a bilinear squeeze to a square, with no crop."""
    return np.asarray(picture.resize((side, side), Image.Resampling.BILINEAR))


def glance_pixels(picture: Image.Image) -> Pixels:
    """For the cheap first pass, which has half as many patches."""
    return np.asarray(picture.resize((GLANCE_SIDE, GLANCE_SIDE), Image.Resampling.BICUBIC))


def graph_inputs(pictures: Sequence[Pixels]) -> dict[str, NDArray[Any]]:
    """The patches, and for each the nearest place on the full grid. That beats interpolating positions."""
    rows, columns = (side // PATCH for side in pictures[0].shape[:2])
    tiles = np.reshape(pictures, (-1, rows, PATCH, columns, PATCH * 3)).transpose(0, 1, 3, 2, 4)
    ys, xs = ((2 * np.arange(count, dtype=np.int64) + 1) * GRID // (2 * count) for count in (rows, columns))
    return {
        "tiles": tiles.reshape(len(pictures), rows * columns, -1),
        "places": (GRID * ys[:, None] + xs).ravel(),
    }


@cache
def recipe_id() -> str:
    """Changes whenever the graph would, so a stale graph is never used."""
    folder = files("whichroom.encoder")
    return hashlib.sha256(b"".join((folder / name).read_bytes() for name in RECIPE_FILES)).hexdigest()[:10]


def graph_file(part: Part = "vision", precision: str = "int8") -> Path:
    def build(target: Path) -> None:
        from whichroom.encoder.portable import Float16Layers, PortableLayers
        from whichroom.encoder.quantised import Int8Layers
        from whichroom.encoder.towers import patch_graph, vision_graph
        from whichroom.encoder.weights import Weights

        layers = {"int8": Int8Layers, "float16": Float16Layers, "float32": PortableLayers}[precision]
        (vision_graph if part == "vision" else patch_graph)(layers(Weights("vision"))).save(target)

    return cached(f"{part}-{precision}-{recipe_id()}.onnx", build)


def _graph_name(part: str, precision: str) -> str:
    return part if precision == CPU.precision else f"{part}-{precision}"


class Encoding(NamedTuple):
    vector: Floats
    tokens: Floats
    """(patches in reading order, three depths × width)"""


class ImageEncoder:
    """Safe to share between threads. Nothing loads until the first picture."""

    def __init__(self, device: Device = CPU, graphs: Mapping[str, bytes] | None = None) -> None:
        if device is not CPU:
            load_runtime(device)
        self.batch = device.batch
        self.workers = usable_cores() if device.batch == 1 else 2 * device.batch
        """How many threads should call at once, for the most pictures a second."""
        self._graphs = graphs or {}
        self._vision = Sessions(partial(self._graph, "vision", device.precision), device)
        self._patch = Sessions(partial(self._graph, "patch", CPU.precision))
        self._precision = device.precision
        self._batcher = Batcher(self._encode_all, device.batch)

    def export(self) -> dict[str, bytes]:
        """The graphs by name, as `graphs` takes them: the CPU's, and this device's."""
        graphs = {}
        wanted: set[tuple[Part, str]] = {
            ("vision", CPU.precision),
            ("patch", CPU.precision),
            ("vision", self._precision),
        }
        for part, precision in wanted:
            graph = self._graph(part, precision)
            graphs[_graph_name(part, precision)] = graph if isinstance(graph, bytes) else graph.read_bytes()
        return graphs

    def _graph(self, part: Part, precision: str) -> Path | bytes:
        return self._graphs.get(_graph_name(part, precision)) or graph_file(part, precision)

    def encode(self, pixels: Pixels, threads: int | None = None) -> Encoding:
        return self._batcher(pixels) if self.batch > 1 else self._encode_all([pixels], threads)[0]

    def _encode_all(self, pictures: list[Pixels], threads: int | None = None) -> list[Encoding]:
        return list(map(Encoding, *self._vision.run(graph_inputs(pictures), threads, ["vector", "tokens"])))

    def patch_vectors(self, encoding: Encoding) -> Floats:
        patches: Floats = self._patch.run({"tokens": encoding.tokens[:, -WIDTH:]}, threads=1)[0]
        return patches


_shared = cache(ImageEncoder)


def shared_encoder(device: Device = CPU) -> ImageEncoder:
    return _shared(device)
