import gzip

import numpy as np
import pytest

from whichroom import Recognizer, UsageError
from whichroom.formats.word2vec import read_word_vectors

VECTORS = {"Stove": [1, 0], "kitchen": [2, 0], "bed": [0, 1], "bedroom": [0, 3], "living_room": [3, 4]}
TEXT = "5 2\r\n" + "".join(f"{word} {x} {y} \r\n\r\n" for word, (x, y) in VECTORS.items())
BINARY = b"5 2\n" + b"".join(
    word.encode() + b" " + np.array(v, "<f4").tobytes() + b"\n" for word, v in VECTORS.items()
)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("v.txt", TEXT.encode()),
        ("v.bin", BINARY),
        ("v.bin.gz", gzip.compress(BINARY, mtime=0)),
        ("v.txt", gzip.compress(BINARY, mtime=0)),
    ],
)
def test_formats(name, content, tmp_path):
    (tmp_path / name).write_bytes(content)
    vectors = read_word_vectors(tmp_path / name, ["stove", "living room", "hospital bed", "sofa"])
    np.testing.assert_allclose(vectors, [[1, 0], [0.6, 0.8], [0, 1], [0, 0]], atol=1e-6)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("v.bin", BINARY[:-9], "cut short"),
        ("v.txt", b"bed 1 2\nsofa 1", "line 2"),
        ("v.txt", b"bed 1 2", "kitchen"),
    ],
)
def test_bad_files(name, content, cause, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UsageError, match=cause):
        Recognizer(scenes="kitchen", word_vectors=tmp_path / name)


def test_the_users_vectors_rerank(bedroom, tmp_path):
    def kitchen(**options):
        result = Recognizer(scenes="kitchen,bedroom", preset="accurate", **options).classify(bedroom)
        return dict(result.top)["kitchen"]

    (tmp_path / "true.txt").write_text(TEXT)
    (tmp_path / "perverse.txt").write_text(
        TEXT.replace("kitchen 2 0", "kitchen 0 2").replace("bedroom 0 3", "bedroom 0 -3")
    )
    assert (
        kitchen(word_vectors=tmp_path / "true.txt")
        < kitchen()
        < kitchen(word_vectors=tmp_path / "perverse.txt")
    )
