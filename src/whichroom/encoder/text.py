"""Words → vectors."""

import hashlib
import logging
import threading
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from whichroom.arrays import Floats, unit
from whichroom.encoder.cache import cached
from whichroom.encoder.encoders import Encoder
from whichroom.encoder.runtime import open_session
from whichroom.parallel import ordered_map, usable_cores

if TYPE_CHECKING:
    from whichroom.encoder.weights import Weights

# The tower was trained on exactly this many tokens, and reads its answer off the last one.
TEXT_TOKENS = 64
PADDING_TOKEN = 0
END_TOKEN = 1

_loading = threading.Lock()
log = logging.getLogger(__name__)


class TextRunner:
    """Runs an encoder's text tower in float32. Making the first one downloads it."""

    def __init__(self, encoder: Encoder) -> None:
        from tokenizers import Tokenizer

        from whichroom.encoder.weights import tokenizer_file

        log.info("Loading the %s text tower for new words; what it makes is cached.", encoder.name)
        self._weights, graph = _weights_and_graph(encoder)
        tokenizer = Tokenizer.from_file(str(tokenizer_file(encoder.checkpoint)))
        # From release 1.0, a tokenizer has to be compiled before use.
        self._tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
        self._session = open_session(graph, threads=1)

    def token_ids(self, text: str) -> list[int]:
        encoded = self._tokenizer.encode(text.lower(), add_special_tokens=False).ids
        words = [token for token in encoded if token != PADDING_TOKEN][: TEXT_TOKENS - 1]
        return [*words, END_TOKEN] + [PADDING_TOKEN] * (TEXT_TOKENS - 1 - len(words))

    def encode(self, text: str) -> Floats:
        ids = self.token_ids(text)
        rows = {token: self._weights.row("embeddings.token_embedding.weight", token) for token in set(ids)}
        tokens = np.stack([rows[token] for token in ids])
        vector: Floats = self._session.run(None, {"tokens": tokens[None]})[0][0]
        return vector


def _weights_and_graph(encoder: Encoder) -> tuple["Weights", bytes]:
    """A function of its own, so that the graph's gigabyte is freed before the session makes its copy."""
    from whichroom.encoder.layers import Layers
    from whichroom.encoder.towers import text_graph

    layers = Layers(encoder, "text")
    return layers.weights, text_graph(layers, TEXT_TOKENS).model.SerializeToString()


# Building the tower takes seconds, so a program that has needed it once keeps it.
_tower = cache(TextRunner)


def encode_texts(encoder: Encoder, texts: Sequence[str]) -> Floats:
    """A unit vector for each text. They are cached on disk, so the tower loads only for new words."""
    # A name that was not valid UTF-8 on the command line is not text that a tokenizer takes.
    texts = [text.encode(errors="replace").decode() for text in texts]

    def write(text: str, target: Path) -> None:
        with _loading:
            tower = _tower(encoder)
        target.write_bytes(tower.encode(text).astype("<f4").tobytes())

    def vector(text: str) -> Floats:
        name = f"{encoder.checkpoint.cache_name}/words/{_key(text)}"
        return np.fromfile(cached(name, partial(write, text)), "<f4")

    return np.stack(list(ordered_map(vector, texts, usable_cores())))


def encode_groups(encoder: Encoder, groups: Sequence[Sequence[str]]) -> Floats:
    """The unit mean vector of each group of texts; zero for an empty group."""
    vectors = encode_texts(encoder, [text for group in groups for text in group])
    pieces = np.split(vectors, np.cumsum([len(group) for group in groups])[:-1])
    return unit(np.stack([piece.sum(axis=0) for piece in pieces]))


def _key(text: str) -> str:
    digest = hashlib.sha256(text.lower().encode()).hexdigest()
    return f"{digest[:2]}/{digest[2:32]}.f32"
