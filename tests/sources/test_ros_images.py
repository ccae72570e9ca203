from types import SimpleNamespace

import numpy as np
import pytest

from whichroom import PictureError
from whichroom.sources.ros.images import decode_message

R, G, B = 200, 100, 40
Y, U, V = 122, 86, 176  # The same colour in BT.601.
# encoding → rows of bytes for a 2×2 picture
ROWS = {
    "rgb8": [[R, G, B] * 2] * 2,
    "bgr8": [[B, G, R] * 2] * 2,
    "8UC3": [[B, G, R] * 2] * 2,
    "rgba8": [[R, G, B, 0] * 2] * 2,
    "bgra8": [[B, G, R, 0] * 2] * 2,
    "bayer_rggb8": [[R, G], [G, B]],
    "bayer_gbrg8": [[G, B], [R, G]],
    "bayer_bggr16": [[0, B, 0, G], [0, G, 0, R]],
    "yuv422": [[U, Y, V, Y]] * 2,
    "uyvy": [[U, Y, V, Y]] * 2,
    "yuyv": [[Y, U, Y, V]] * 2,
    "nv21": [[Y, Y], [Y, Y], [V, U]],
    "mono8": [[G, G]] * 2,
    "mono16": [[0, G] * 2] * 2,
}


def message(encoding, padding=0, **changes):
    rows = np.pad(np.tile(np.array(ROWS[encoding], np.uint8), 16), [(0, 0), (0, padding)])
    fields = {
        "height": 2,
        "width": 32,
        "encoding": encoding,
        "is_bigendian": 0,
        "step": rows.shape[1],
        "data": rows.tobytes(),
    }
    return SimpleNamespace(**fields | changes)


@pytest.mark.parametrize("padding", [0, 3])
@pytest.mark.parametrize("encoding", ROWS)
def test_encodings(encoding, padding):
    pixels = np.asarray(decode_message(message(encoding, padding)), int)
    expected = [G if encoding == "mono8" else 2 * G] * 3 if "mono" in encoding else [R, G, B]
    assert np.abs(pixels - expected).max() <= 4


def test_bad_messages():
    short, depth = message("rgb8", data=b"123"), message("mono8")
    depth.encoding = "32FC1"
    for bad, cause in [(short, "do not hold"), (depth, "32FC1"), (message("rgb8", width=10**9), "limit")]:
        with pytest.raises(PictureError, match=cause):
            decode_message(bad)
