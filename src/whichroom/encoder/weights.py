"""Fetch and verify only the part of the published checkpoint that a job needs."""

import json
import struct
from functools import partial
from pathlib import Path
from typing import Literal, TypeAlias

from safetensors import safe_open

from whichroom.arrays import Floats
from whichroom.encoder.cache import cached
from whichroom.encoder.download import Span, download

Tower: TypeAlias = Literal["vision", "text"]


HEADER = Span(
    "model.safetensors", 0, 49_024, "167617e55db5fb474d2078c2644c8cf53bc326a7a79b738054dd1f6acdd00777"
)
TOWERS = {
    "text": Span(
        "model.safetensors",
        49_032,
        1_129_214_976,
        "3603bc231e76de98d0788015815ef63dc1e893dea80c742c1b8e5e7565a5ff5a",
    ),
    "vision": Span(
        "model.safetensors",
        1_129_264_008,
        371_536_896,
        "18961e504f32bb65c0c1bb0ae3d0b23b7b2d587c733644d3df1be655b4a52fb5",
    ),
}
TOKENIZER = Span(
    "tokenizer.json", 0, 34_363_039, "cb9140fae3ac5122c972d37adf83e1248471a38147ad76f8215c8872c6fd8322"
)


class Weights:
    """The tensors of one tower, read from disk as they are asked for."""

    def __init__(self, tower: Tower) -> None:
        path = cached(f"{tower}.safetensors", lambda target: _download_tower(tower, target))
        self._file = safe_open(path, framework="np")
        self._prefix = f"{tower}_model."

    def __getitem__(self, name: str) -> Floats:
        tensor: Floats = self._file.get_tensor(self._prefix + name)
        return tensor

    def row(self, name: str, index: int) -> Floats:
        row: Floats = self._file.get_slice(self._prefix + name)[index : index + 1][0]
        return row


def tokenizer_file() -> Path:
    return cached("tokenizer.json", partial(download, TOKENIZER))


def _download_tower(tower: Tower, target: Path) -> None:
    """Write the tower's bytes under a header that lists them alone: a valid safetensors file."""
    span = TOWERS[tower]
    shift = span.start - HEADER.size
    whole_header = cached("header", partial(download, HEADER)).read_bytes()
    tensors = {
        name: {**entry, "data_offsets": [offset - shift for offset in entry["data_offsets"]]}
        for name, entry in json.loads(whole_header[8:]).items()
        if name.startswith(f"{tower}_model.")
    }
    header = json.dumps(tensors).encode()
    header += b" " * (-len(header) % 8)
    download(span, target, prefix=struct.pack("<Q", len(header)) + header)
