"""Fetch and verify only the part of the published checkpoint that a job needs."""

import json
import struct
from functools import partial
from pathlib import Path
from typing import Literal, TypeAlias

from safetensors import safe_open

from whichroom.arrays import Floats
from whichroom.encoder.cache import cached
from whichroom.encoder.checkpoint import Checkpoint
from whichroom.encoder.download import download

Tower: TypeAlias = Literal["vision", "text"]

# A safetensors file starts with its header's length, and its tensors start at a multiple of the same size.
LENGTH_BYTES = 8


class Weights:
    """The tensors of one tower, read from disk as they are asked for."""

    def __init__(self, checkpoint: Checkpoint, tower: Tower) -> None:
        fetch = partial(_download_tower, checkpoint, tower)
        self._file = safe_open(cached(f"{checkpoint.cache_name}/{tower}.safetensors", fetch), framework="np")
        self._prefix = f"{tower}_model."

    def __getitem__(self, name: str) -> Floats:
        tensor: Floats = self._file.get_tensor(self._prefix + name)
        return tensor

    def row(self, name: str, index: int) -> Floats:
        row: Floats = self._file.get_slice(self._prefix + name)[index : index + 1][0]
        return row


def tokenizer_file(checkpoint: Checkpoint) -> Path:
    fetch = partial(download, checkpoint, checkpoint.tokenizer)
    return cached(f"{checkpoint.cache_name}/tokenizer.json", fetch)


def _download_tower(checkpoint: Checkpoint, tower: Tower, target: Path) -> None:
    """Write the tower's bytes under a header that lists them alone: a valid safetensors file."""
    span = checkpoint.vision if tower == "vision" else checkpoint.text
    shift = span.start - checkpoint.header.size
    fetch_header = partial(download, checkpoint, checkpoint.header)
    whole_header = cached(f"{checkpoint.cache_name}/header", fetch_header).read_bytes()
    tensors = {
        name: {**entry, "data_offsets": [offset - shift for offset in entry["data_offsets"]]}
        for name, entry in json.loads(whole_header[LENGTH_BYTES:]).items()
        if name.startswith(f"{tower}_model.")
    }
    header = json.dumps(tensors).encode()
    header += b" " * (-len(header) % LENGTH_BYTES)
    download(checkpoint, span, target, prefix=struct.pack("<Q", len(header)) + header)
