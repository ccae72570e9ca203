"""Pictures → vectors."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from whichroom.arrays import Floats, Integers, Pixels
from whichroom.encoder.devices import CPU, TENSORRT, Device
from whichroom.encoder.encoders import PATCH, Encoder
from whichroom.encoder.graph_files import Part, graph_file
from whichroom.encoder.runtime import Sessions, load_runtime, open_session
from whichroom.encoder.tensorrt import with_graph_options
from whichroom.parallel import Batcher, usable_cores

# The quick pass has half of the base encoder's patches. With fewer, it loses more than it saves.
QUICK_SIDE = 160


def to_pixels(picture: Image.Image, side: int) -> Pixels:
    """The checkpoints' own preprocessing: a bilinear squeeze to a square, with no crop."""
    return np.asarray(picture.resize((side, side), Image.Resampling.BILINEAR))


def quick_pixels(picture: Image.Image) -> Pixels:
    return np.asarray(picture.resize((QUICK_SIDE, QUICK_SIDE), Image.Resampling.BICUBIC))


def graph_inputs(pictures: Sequence[Pixels], grid: int) -> dict[str, NDArray[Any]]:
    """The patches, and for each the nearest place on the full `grid`. That beats interpolating positions."""
    height, width, _ = pictures[0].shape
    rows = height // PATCH
    columns = width // PATCH
    tiles = np.reshape(pictures, (-1, rows, PATCH, columns, PATCH * 3)).transpose(0, 1, 3, 2, 4)
    places = grid * _nearest_on_grid(rows, grid)[:, None] + _nearest_on_grid(columns, grid)
    return {"tiles": tiles.reshape(len(pictures), rows * columns, -1), "places": places.ravel()}


def _nearest_on_grid(count: int, grid: int) -> Integers:
    return (2 * np.arange(count, dtype=np.int64) + 1) * grid // (2 * count)


class Encoding(NamedTuple):
    vector: Floats
    tokens: Floats
    """(patches in reading order, three depths × width)"""


class ImageRunner:
    """Runs an encoder's picture tower. Safe to share between threads. Nothing loads until it is needed."""

    def __init__(
        self, encoder: Encoder, device: Device = CPU, graphs: Mapping[str, bytes] | None = None
    ) -> None:
        """`graphs` are from `export`. Without them, they come from the cache."""
        if device is not CPU:
            load_runtime(device)
        self.encoder = encoder
        self._device = device
        self._graphs = graphs or {}
        self._fetched: Path | bytes | None = None
        self._vision = Sessions(self._open_vision)
        self._patch = Sessions(self._open_patch)
        self._batcher = Batcher(self._encode_all, device.batch)

    @property
    def workers(self) -> int:
        """How many threads should call at once, for the most pictures a second."""
        return usable_cores() if self._device.batch == 1 else 2 * self._device.batch

    def fetch(self) -> None:
        """Download now whatever `encode` will need."""
        if self._fetched is None:
            self._fetched = self._graph("vision", self._device.precision)

    def encode(self, pixels: Pixels, threads: int | None = None) -> Encoding:
        if self._device.batch > 1:
            return self._batcher(pixels)
        # An accelerator needs only one session.
        return self._encode_all([pixels], threads if self._device is CPU else None)[0]

    def patch_vectors(self, tokens: Floats) -> Floats:
        """Each patch's own vector in the text space."""
        last_block = tokens[:, -self.encoder.width :]
        patches: Floats = self._patch.run({"tokens": last_block}, threads=1)[0]
        return patches

    def export(self) -> dict[str, bytes]:
        """The graphs by name: the CPU's, and this device's."""
        wanted: list[tuple[Part, str]] = [("vision", CPU.precision), ("patch", CPU.precision)]
        if self._device.precision != CPU.precision:
            wanted.append(("vision", self._device.precision))
        graphs = {}
        for part, precision in wanted:
            graph = self._graph(part, precision)
            graphs[_graph_name(part, precision)] = graph if isinstance(graph, bytes) else graph.read_bytes()
        return graphs

    def _graph(self, part: Part, precision: str) -> Path | bytes:
        return self._graphs.get(_graph_name(part, precision)) or graph_file(self.encoder, part, precision)

    def _open_vision(self, threads: int) -> Any:
        device = self._device
        graph = self._fetched or self._graph("vision", device.precision)
        if device.provider == TENSORRT:
            device = with_graph_options(device, self.encoder, graph)
        return open_session(graph, threads, device)

    def _open_patch(self, threads: int) -> Any:
        return open_session(self._graph("patch", CPU.precision), threads)

    def _encode_all(self, pictures: list[Pixels], threads: int | None = None) -> list[Encoding]:
        inputs = graph_inputs(pictures, self.encoder.grid)
        vectors, tokens = self._vision.run(inputs, threads, ["vector", "tokens"])
        return list(map(Encoding, vectors, tokens))


def _graph_name(part: Part, precision: str) -> str:
    return part if precision == CPU.precision else f"{part}-{precision}"


_shared = cache(ImageRunner)


def shared_runner(encoder: Encoder, device: Device = CPU) -> ImageRunner:
    """One for the whole program, as each holds the encoder in memory."""
    return _shared(encoder, device)
