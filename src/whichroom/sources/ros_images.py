"""sensor_msgs Image and CompressedImage → a picture. Serves bags and live ROS, without cv_bridge."""

import re
from typing import Any

import numpy as np
from PIL import Image

from whichroom.errors import PictureError
from whichroom.sources.photos import check_size, read_photo

PACKED = {"8uc1": "mono8", "8uc3": "bgr8", "8uc4": "bgra8", "16uc1": "mono16"}
# encoding → FFmpeg's name for it
YUV = {
    "yuv422": "uyvy422",
    "uyvy": "uyvy422",
    "yuv422_yuy2": "yuyv422",
    "yuyv": "yuyv422",
    "nv21": "nv21",
    "nv12": "nv12",
}


def decode_message(message: Any) -> Image.Image:
    if hasattr(message, "format"):
        if "depth" in message.format.lower():
            raise PictureError(f"{message.format!r} is a depth image")
        # Publishers spell the format in many ways, so the bytes decide.
        return read_photo(bytes(message.data)).image
    check_size(message.width, message.height)
    encoding = message.encoding.lower()
    if encoding in YUV:
        return read_photo(_from_yuv(message, YUV[encoding])).image
    if not (
        match := re.fullmatch(
            r"(mono|rgba?|bgra?|bayer_(?:rggb|bggr|gbrg|grbg))(8|16)", PACKED.get(encoding, encoding)
        )
    ):
        raise PictureError(f"the image encoding {message.encoding!r} is not supported")
    layout, depth = match[1], int(match[2]) // 8
    channels = len(layout) if layout.startswith(("rgb", "bgr")) else 1
    rows = _rows(message, message.height, message.width * channels * depth)
    values = rows.view(f"{'>' if message.is_bigendian else '<'}u{depth}").reshape(
        message.height, message.width, channels
    )
    if layout.startswith("bayer"):
        return read_photo(_from_bayer(values[..., 0], layout[-4:])).image
    # Many drivers leave alpha at zero.
    return read_photo(values[..., :3], bgr=layout.startswith("bgr")).image


def _rows(message: Any, count: int, used: int) -> Any:
    """The rows without their padding."""
    data, step = np.frombuffer(message.data, np.uint8), message.step or used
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

    height, width = message.height, message.width
    if width % 2 or (layout.startswith("nv") and height % 2):
        raise PictureError(f"a {message.encoding} image cannot be {width}×{height}")
    if layout.startswith("nv"):
        rows = _rows(message, height * 3 // 2, width).copy()
        if layout == "nv21":
            rows[height:] = rows[height:].reshape(-1, 2)[:, ::-1].reshape(-1, width)
        return av.VideoFrame.from_ndarray(rows, "nv12").to_ndarray(format="rgb24")
    pairs = _rows(message, height, 2 * width).reshape(height, width, 2)
    pairs = pairs[..., ::-1] if layout == "uyvy422" else pairs
    return av.VideoFrame.from_ndarray(np.ascontiguousarray(pairs), "yuyv422").to_ndarray(format="rgb24")
