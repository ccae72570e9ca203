"""Pictures → vectors."""

import hashlib
import threading
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from whichroom.arrays import Floats, Pixels
from whichroom.encoder import SIDE
from whichroom.encoder.cache import cached
from whichroom.encoder.runtime import open_session
from whichroom.parallel import usable_cores

RECIPE_FILES = ("graph.py", "layers.py", "quantised.py", "towers.py", "activations.npz")


def to_pixels(picture: Image.Image) -> Pixels:
    """The checkpoint's own preprocessing: a bilinear squeeze to a square, with no crop."""
    return np.asarray(picture.resize((SIDE, SIDE), Image.Resampling.BILINEAR))


@cache
def recipe_id() -> str:
    """Changes whenever the graph would, so a stale graph is never used."""
    folder = files("whichroom.encoder")
    return hashlib.sha256(b"".join((folder / name).read_bytes() for name in RECIPE_FILES)).hexdigest()[:10]


def int8_graph() -> Path:
    def build(target: Path) -> None:
        from whichroom.encoder.quantised import Int8Layers
        from whichroom.encoder.towers import vision_graph
        from whichroom.encoder.weights import Weights

        vision_graph(Int8Layers(Weights("vision"))).save(target)

    return cached(f"vision-{recipe_id()}.onnx", build)


class ImageEncoder:
    """Safe to share between threads. Nothing loads until the first picture."""

    def __init__(self) -> None:
        self._sessions: dict[int, Any] = {}
        self._lock = threading.Lock()

    def encode(self, pixels: Pixels, threads: int | None = None) -> Floats:
        """All cores by default, for the soonest answer. One picture a core gives the most per second."""
        vector: Floats = self._session(threads or usable_cores()).run(None, {"pixels": pixels[None]})[0][0]
        return vector

    def _session(self, threads: int) -> Any:
        with self._lock:
            if threads not in self._sessions:
                self._sessions[threads] = open_session(int8_graph(), threads)
            return self._sessions[threads]


@cache
def shared_encoder() -> ImageEncoder:
    return ImageEncoder()
