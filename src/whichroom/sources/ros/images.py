"""sensor_msgs Image and CompressedImage → a picture. Serves bags and live ROS, without cv_bridge."""

import re
from typing import Any

import numpy as np
from PIL import Image

from whichroom.errors import PictureError
from whichroom.sources.photos.decoding import check_size, read_photo

LAYOUT_AND_BITS = re.compile(r"(mono|rgba?|bgra?|bayer_(?:rggb|bggr|gbrg|grbg))(8|16)")
# OpenCV's names for some of those.
PACKED = {"8uc1": "mono8", "8uc3": "bgr8", "8uc4": "bgra8", "16uc1": "mono16", "16uc3": "bgr16"}
# Orbbec and some USB drivers put a whole JPEG in a raw image.
JPEG = ("mjpg", "mjpeg", "jpeg", "jpg")
# a part of a format's name → FFmpeg's decoder
CODECS = {"264": "h264", "avc": "h264", "265": "hevc", "hevc": "hevc", "av1": "libdav1d", "vp9": "vp9"}
# encoding → FFmpeg's name for it
YUV = {
    "yuv422": "uyvy422",
    "uyvy": "uyvy422",
    "yuv422_yuy2": "yuyv422",
    "yuyv": "yuyv422",
    "yuy2": "yuyv422",
    "nv21": "nv21",
    "nv12": "nv12",
}


def format_of(message: Any) -> str:
    return str(message.format if hasattr(message, "format") else message.encoding).lower()


def codec_of(message: Any) -> str | None:
    """For a packet of a video, which means nothing without those before it."""
    name = format_of(message)
    return next((codec for part, codec in CODECS.items() if part in name), None)


def decode_message(message: Any) -> Image.Image:
    encoding = format_of(message)
    if "depth" in encoding:
        raise PictureError(f"{encoding!r} is a depth image")
    if codec_of(message):
        raise PictureError(f"{encoding!r} is a video; decode it first, with image_transport's republish")
    if hasattr(message, "format") or encoding in JPEG:
        # Publishers spell the format in many ways, so the bytes decide.
        return read_photo(bytes(message.data)).image
    check_size(message.width, message.height)
    if encoding in YUV:
        return read_photo(_from_yuv(message, YUV[encoding])).image
    match = LAYOUT_AND_BITS.fullmatch(PACKED.get(encoding, encoding))
    if not match:
        raise PictureError(f"the image encoding {message.encoding!r} is not supported")
    layout = match[1]
    value_bytes = int(match[2]) // 8
    channels = len(layout) if layout.startswith(("rgb", "bgr")) else 1
    rows = _rows(message, message.height, message.width * channels * value_bytes)
    byte_order = ">" if message.is_bigendian else "<"
    values = rows.view(f"{byte_order}u{value_bytes}").reshape(message.height, message.width, channels)
    if layout.startswith("bayer"):
        return read_photo(_from_bayer(values[..., 0], layout[-4:])).image
    # Many drivers leave alpha at zero.
    return read_photo(values[..., :3], bgr=layout.startswith("bgr")).image


def _rows(message: Any, count: int, used: int) -> Any:
    """The rows without their padding."""
    data = np.frombuffer(message.data, np.uint8)
    step = message.step or used
    if step < used or len(data) < count * step:
        raise PictureError(
            f"{len(data)} bytes in rows of {step} do not hold {count} rows of {used} ({message.encoding})"
        )
    return np.ascontiguousarray(data[: count * step].reshape(count, step)[:, :used])


def _from_bayer(mosaic: Any, pattern: str) -> Any:
    """Each 2×2 cell becomes a pixel: the encoder has no use for the full resolution."""
    height, width = (side // 2 * 2 for side in mosaic.shape)
    cell = [mosaic[row:height:2, column:width:2] for row in (0, 1) for column in (0, 1)]
    return np.stack([cell[pattern.index(colour)] for colour in "rgb"], axis=-1)


def _from_yuv(message: Any, layout: str) -> Any:
    import av

    height = message.height
    width = message.width
    if width % 2 or (layout.startswith("nv") and height % 2):
        raise PictureError(f"a {message.encoding} image cannot be {width}×{height}")
    if layout.startswith("nv"):
        rows = _rows(message, height * 3 // 2, width).copy()
        if layout == "nv21":
            rows[height:] = rows[height:].reshape(-1, 2)[:, ::-1].reshape(-1, width)
        return av.VideoFrame.from_ndarray(rows, "nv12").to_ndarray(format="rgb24")
    pairs = _rows(message, height, 2 * width).reshape(height, width, 2)
    # PyAV takes only an even number of rows.
    pairs = np.concatenate([pairs, pairs[: height % 2]])
    pairs = pairs[..., ::-1] if layout == "uyvy422" else pairs
    return av.VideoFrame.from_ndarray(pairs.copy(), "yuyv422").to_ndarray(format="rgb24")[:height]
