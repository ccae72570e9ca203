"""Read word2vec files: text or binary, and gzipped or not."""

import gzip
import itertools
import os
import re
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, Any

import numpy as np

from whichroom.arrays import Floats, unit
from whichroom.errors import UsageError

MAX_WIDTH = 10_000
MAX_LINE = 1_000_000
# The sum of squares of larger values could overflow float32.
LARGEST_VALUE = 1e12
GZIP = b"\x1f\x8b"
NOT_TEXT = re.compile(rb"[\x00-\x08]")


def read_word_vectors(path: str | os.PathLike[str], phrases: Sequence[str]) -> Floats:
    """A unit vector for each phrase: its own (`living_room`), else its words' mean, else zero.

    Only the needed words are kept, so a file of any size takes little memory.
    """
    split = [re.findall(r"[^\W_]+", phrase.lower()) for phrase in phrases]
    wanted = {key.encode() for words in split for key in ("_".join(words), *words)}
    found: dict[str, Floats] = {}
    try:
        with open(path, "rb") as raw:
            file: Any = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(GZIP) else raw
            # A very small binary file may happen to hold only printable bytes.
            is_binary = NOT_TEXT.search(file.peek(4096)) or ".bin" in Path(path).suffixes
            read = _binary_entries if is_binary else _text_entries
            for word, vector in read(file, wanted):
                if word.islower() or word.lower() not in found:
                    found[word.lower()] = vector
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise UsageError(
            f"cannot read word vectors from {path}: {getattr(error, 'strerror', None) or error}"
        ) from error
    if not found:
        raise UsageError(f"{path} has no vector for any object or scene; is it in word2vec format?")
    if not all((np.abs(vector) < LARGEST_VALUE).all() for vector in found.values()):
        raise UsageError(f"{path} holds a value that is enormous, or not a number")
    found = {word: vector.astype(np.float32) for word, vector in found.items()}
    zero = np.zeros_like(next(iter(found.values())))

    def vector_of(words: list[str]) -> Floats:
        return found.get("_".join(words), sum((found.get(word, zero) for word in words), zero))

    return unit(np.stack([vector_of(words) for words in split]))


def _text_entries(file: IO[bytes], wanted: set[bytes]) -> Iterator[tuple[str, Floats]]:
    width = None
    for number, line in enumerate(iter(lambda: file.readline(MAX_LINE), b""), 1):
        word, *rest = line.removeprefix(b"\xef\xbb\xbf").split(maxsplit=1) or [b""]
        if word.lower() in wanted:
            vector = np.array(b"".join(rest).split(), float)
            width = width or len(vector)
            if not len(vector) or len(vector) != width:
                raise ValueError(f"line {number} has {len(vector)} numbers, unlike the others")
            yield word.decode(), vector


def _binary_entries(file: IO[bytes], wanted: set[bytes]) -> Iterator[tuple[str, Floats]]:
    header = re.fullmatch(rb"(\d+) (\d+)\s*", file.readline(100))
    if not header or not 0 < int(header[2]) <= MAX_WIDTH:
        raise ValueError(f"the first line must give the number of words and a width of at most {MAX_WIDTH:,}")
    size = 4 * int(header[2])
    for _ in range(int(header[1])):
        word = b"".join(itertools.islice(iter(lambda: file.read(1), b" "), 1_000)).strip()
        if len(data := file.read(size)) < size:
            raise ValueError("the file is cut short")
        if word.lower() in wanted:
            yield word.decode(), np.frombuffer(data, "<f4")
