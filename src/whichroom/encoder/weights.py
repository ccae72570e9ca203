"""Fetch and verify only the part of the published checkpoint that a job needs."""

import hashlib
import json
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

from safetensors import safe_open

from whichroom.arrays import Floats
from whichroom.encoder import REPOSITORY, REVISION
from whichroom.encoder.cache import cached
from whichroom.errors import EncoderError

Tower: TypeAlias = Literal["vision", "text"]


@dataclass(frozen=True)
class Span:
    """A run of bytes in one file of the pinned revision."""

    file: str
    start: int
    size: int
    sha256: str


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
        row: Floats = self._file.get_slice(self._prefix + name)[index]
        return row


def tokenizer_file() -> Path:
    return cached("tokenizer.json", lambda target: target.write_bytes(b"".join(download(TOKENIZER))))


def _download_tower(tower: Tower, target: Path) -> None:
    """Write the tower's bytes under a header that lists them alone: a valid safetensors file."""
    span = TOWERS[tower]
    shift = span.start - HEADER.size
    tensors = {
        name: {**entry, "data_offsets": [offset - shift for offset in entry["data_offsets"]]}
        for name, entry in json.loads(b"".join(download(HEADER))[8:]).items()
        if name.startswith(f"{tower}_model.")
    }
    header = json.dumps(tensors).encode()
    header += b" " * (-len(header) % 8)
    with target.open("wb") as file:
        file.write(struct.pack("<Q", len(header)) + header)
        file.writelines(download(span))


def download(span: Span) -> Iterator[bytes]:
    """Yield the span's bytes, and raise at the end unless they match its checksum."""
    from huggingface_hub import get_session, hf_hub_url
    from huggingface_hub.constants import HF_HUB_DOWNLOAD_TIMEOUT
    from tqdm import tqdm

    url = hf_hub_url(REPOSITORY, span.file, revision=REVISION)
    headers = {"Range": f"bytes={span.start}-{span.start + span.size - 1}", "Accept-Encoding": "identity"}
    digest = hashlib.sha256()
    try:
        with get_session().stream("GET", url, headers=headers, timeout=HF_HUB_DOWNLOAD_TIMEOUT) as response:
            response.raise_for_status()
            small = span.size < 1 << 20
            with tqdm(
                desc=f"Downloading {REPOSITORY}", total=span.size, unit="B", unit_scale=True, disable=small
            ) as bar:
                for chunk in response.iter_bytes(1 << 20):
                    digest.update(chunk)
                    bar.update(len(chunk))
                    yield chunk
    except Exception as error:  # The hub's HTTP library, and so its error types, vary by release.
        raise EncoderError(f"cannot download {url}: {error}") from error
    if digest.hexdigest() != span.sha256:
        raise EncoderError(f"the download of {url} does not match its pinned checksum; nothing was kept")
