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

PADDING_TOKEN, END_TOKEN = 0, 1

_loading = threading.Lock()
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
        tokenizer = Tokenizer.from_file(str(tokenizer_file()))
        # From release 1.0, a tokenizer has to be compiled before use.
        self._tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
        graph = text_graph(Layers(self._weights))
        self._session = open_session(graph.model.SerializeToString(), threads=1)

    def token_ids(self, text: str) -> list[int]:
        """Exactly as many as the tower was trained on: it reads its answer off the last one."""
        encoded = self._tokenizer.encode(text.lower(), add_special_tokens=False).ids
        words = [token for token in encoded if token != PADDING_TOKEN][: TEXT_TOKENS - 1]
        return [*words, END_TOKEN] + [PADDING_TOKEN] * (TEXT_TOKENS - 1 - len(words))

    def encode(self, text: str) -> Floats:
        ids = self.token_ids(text)
        rows = {token: self._weights.row("embeddings.token_embedding.weight", token) for token in set(ids)}
        tokens = np.stack([rows[token] for token in ids])
        vector: Floats = self._session.run(None, {"tokens": tokens[None]})[0][0]
        return vector


# Building the tower takes seconds, so a program that has needed it once keeps it.
_tower = cache(TextEncoder)


def encode_texts(texts: Sequence[str]) -> Floats:
    """A unit vector for each text. They are cached on disk, so the tower loads only for new words."""
    # A name that was not valid UTF-8 on the command line is not text that a tokenizer takes.
    texts = [text.encode(errors="replace").decode() for text in texts]

    def write(text: str, target: Path) -> None:
        with _loading:
            encoder = _tower()
        target.write_bytes(encoder.encode(text).astype("<f4").tobytes())

    def vector(text: str) -> Floats:
        return np.fromfile(cached(f"words/{_key(text)}", partial(write, text)), "<f4")

    return np.stack(list(ordered_map(vector, texts, usable_cores())))


def encode_groups(groups: Sequence[Sequence[str]]) -> Floats:
    """The unit mean vector of each group of texts; zero for an empty group."""
    vectors = encode_texts([text for group in groups for text in group])
    pieces = np.split(vectors, np.cumsum([len(group) for group in groups])[:-1])
    return unit(np.stack([piece.sum(axis=0) for piece in pieces]))


def _key(text: str) -> str:
    digest = hashlib.sha256(text.lower().encode()).hexdigest()
    return f"{digest[:2]}/{digest[2:32]}.f32"
