"""Pictures → vectors."""

import hashlib
from functools import cache, partial
from importlib.resources import files
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from PIL import Image

from whichroom.arrays import Floats, Pixels
from whichroom.encoder import SIDE, WIDTH
from whichroom.encoder.cache import cached
from whichroom.encoder.runtime import Sessions

Part: TypeAlias = Literal["vision", "patch"]
RECIPE_FILES = ("graph.py", "layers.py", "quantised.py", "towers.py", "activations.npz")


def to_pixels(picture: Image.Image, side: int = SIDE) -> Pixels:
    """The checkpoint's own preprocessing: a bilinear squeeze to a square, with no crop."""
    return np.asarray(picture.resize((side, side), Image.Resampling.BILINEAR))


@cache
def recipe_id() -> str:
    """Changes whenever the graph would, so a stale graph is never used."""
    folder = files("whichroom.encoder")
    return hashlib.sha256(b"".join((folder / name).read_bytes() for name in RECIPE_FILES)).hexdigest()[:10]


def int8_graph(part: Part = "vision") -> Path:
    def build(target: Path) -> None:
        from whichroom.encoder.quantised import Int8Layers
        from whichroom.encoder.towers import patch_graph, vision_graph
        from whichroom.encoder.weights import Weights

        (vision_graph if part == "vision" else patch_graph)(Int8Layers(Weights("vision"))).save(target)

    return cached(f"{part}-{recipe_id()}.onnx", build)


class Encoding(NamedTuple):
    vector: Floats
    tokens: Floats
    """(patches in reading order, three depths × width)"""


class ImageEncoder:
    """Safe to share between threads. Nothing loads until the first picture."""

    def __init__(self) -> None:
        self._vision = Sessions(int8_graph)
        self._patch = Sessions(partial(int8_graph, "patch"))

    def encode(self, pixels: Pixels, threads: int | None = None) -> Encoding:
        vectors, tokens = self._vision.run({"pixels": pixels[None]}, threads, ["vector", "tokens"])
        return Encoding(vectors[0], tokens[0])

    def patch_vectors(self, encoding: Encoding) -> Floats:
        patches: Floats = self._patch.run({"tokens": encoding.tokens[:, -WIDTH:]}, threads=1)[0]
        return patches


@cache
def shared_encoder() -> ImageEncoder:
    return ImageEncoder()
