"""Words → vectors."""

import hashlib
import logging
import threading
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np

from whichroom.arrays import Floats, unit
from whichroom.encoder import TEXT_TOKENS
from whichroom.encoder.cache import cached
from whichroom.encoder.runtime import open_session
from whichroom.parallel import ordered_map, usable_cores

# One tower at a time: it takes over a gigabyte.
_tower_lock = threading.Lock()
log = logging.getLogger(__name__)


class TextEncoder:
    """The text tower in float32. Making the first one downloads 1.2 GB."""

    def __init__(self) -> None:
        from tokenizers import Tokenizer

        from whichroom.encoder.layers import Layers
        from whichroom.encoder.towers import text_graph
        from whichroom.encoder.weights import Weights, tokenizer_file

        log.info("Loading the text tower for new words; what it makes is cached.")
        self._weights = Weights("text")
        self._tokenizer = Tokenizer.from_file(str(tokenizer_file()))
        self._tokenizer.enable_truncation(TEXT_TOKENS)
        graph = text_graph(Layers(self._weights))
        self._session = open_session(graph.model.SerializeToString(), threads=1)

    def encode(self, text: str) -> Floats:
        ids = self._tokenizer.encode(text.lower()).ids
        rows = {token: self._weights.row("embeddings.token_embedding.weight", token) for token in set(ids)}
        tokens = np.stack([rows[token] for token in ids])
        vector: Floats = self._session.run(None, {"tokens": tokens[None]})[0][0]
        return vector


def encode_texts(texts: Sequence[str]) -> Floats:
    """A unit vector for each text. They are cached on disk, so the tower loads only for new words."""
    tower, loading = cache(TextEncoder), threading.Lock()

    def write(text: str, target: Path) -> None:
        with loading:
            encoder = tower()
        target.write_bytes(encoder.encode(text).astype("<f4").tobytes())

    def vector(text: str) -> Floats:
        return np.fromfile(cached(f"words/{_key(text)}", partial(write, text)), "<f4")

    with _tower_lock:
        return np.stack(list(ordered_map(vector, texts, usable_cores())))


def encode_groups(groups: Sequence[Sequence[str]]) -> Floats:
    """The unit mean vector of each group of texts; zero for an empty group."""
    vectors = encode_texts([text for group in groups for text in group])
    pieces = np.split(vectors, np.cumsum([len(group) for group in groups])[:-1])
    return unit(np.stack([piece.sum(axis=0) for piece in pieces]))


def _key(text: str) -> str:
    digest = hashlib.sha256(text.lower().encode()).hexdigest()
    return f"{digest[:2]}/{digest[2:32]}.f32"
