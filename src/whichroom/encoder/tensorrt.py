"""What TensorRT must be told about an encoder's graph."""

import zlib
from dataclasses import replace
from pathlib import Path

from whichroom.encoder.cache import cache_folder
from whichroom.encoder.devices import Device
from whichroom.encoder.encoders import PATCH, Encoder
from whichroom.encoder.graph_files import graph_id


def with_graph_options(device: Device, encoder: Encoder, graph: Path | bytes) -> Device:
    # An engine takes minutes to build.
    options = {
        "trt_engine_cache_enable": "True",
        "trt_engine_cache_path": str(_engine_folder(encoder, graph)),
    }
    # Without a profile, each new batch size needs a new engine.
    patches = encoder.grid**2
    for name, pictures in (("min", 1), ("opt", device.batch), ("max", device.batch)):
        options[f"trt_profile_{name}_shapes"] = f"tiles:{pictures}x{patches}x{PATCH**2 * 3},places:{patches}"
    return replace(device, options=device.options | options)


def _engine_folder(encoder: Encoder, graph: Path | bytes) -> Path:
    """One for each graph, as TensorRT does not notice when the weights change."""
    content = graph if isinstance(graph, bytes) else graph.read_bytes()
    name = f"tensorrt-{graph_id(encoder)}-{zlib.crc32(content):08x}"
    folder = cache_folder() / encoder.checkpoint.cache_name / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder
