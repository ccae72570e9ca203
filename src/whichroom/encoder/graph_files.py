"""Build an encoder's graphs once, and keep them in the cache."""

import hashlib
from functools import cache
from pathlib import Path
from typing import Literal, TypeAlias

from whichroom.encoder.cache import cached, remove_stale
from whichroom.encoder.encoders import Encoder

Part: TypeAlias = Literal["vision", "patch"]

# Raise it when the code builds another graph. tests/encoder/test_graph_files.py notices most such changes.
GRAPH_VERSION = 1


@cache
def graph_id(encoder: Encoder) -> str:
    """Part of the name of whatever is cached from the encoder's graphs."""
    shape = GRAPH_VERSION, encoder.edge_blocks, encoder.float_layers
    digest = hashlib.sha256(repr(shape).encode())
    digest.update(encoder.fitted("activations.npz").read_bytes())
    return digest.hexdigest()[:10]


def graph_file(encoder: Encoder, part: Part = "vision", precision: str = "int8") -> Path:
    """The first call downloads the encoder's picture weights."""
    folder = encoder.checkpoint.cache_name
    current = graph_id(encoder)

    def build(target: Path) -> None:
        # ONNX is slow to import, and a warm cache does not need it.
        from whichroom.encoder.portable import Float16Layers, PortableLayers
        from whichroom.encoder.quantised import Int8Layers
        from whichroom.encoder.towers import patch_graph, vision_graph

        remove_stale(f"{folder}/*.onnx*", current)
        remove_stale(f"{folder}/tensorrt*", current)
        layers = {"int8": Int8Layers, "float16": Float16Layers, "float32": PortableLayers}[precision]
        tower = vision_graph if part == "vision" else patch_graph
        tower(layers(encoder)).save(target)

    return cached(f"{folder}/{part}-{precision}-{current}.onnx", build)
