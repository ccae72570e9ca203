"""Any photo → an upright RGB picture."""

import errno
import io
import os
import re
import threading
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import IO, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image, UnidentifiedImageError
from PIL.JpegImagePlugin import JpegImageFile

from whichroom.errors import PictureError, StorageError, TooLargeError
from whichroom.sources.photos.exif import field_of_view, read_tags
from whichroom.taxonomy.position import Fix

Picture: TypeAlias = str | os.PathLike[str] | bytes | Image.Image | NDArray[Any]

MAX_PIXELS = 110_000_000
# An ordinary JPEG is decoded at an eighth of its size, so phones' 200 megapixels cost little.
MAX_JPEG_PIXELS = 260_000_000
# Each row costs memory of its own, however short it is.
MAX_SIDE = 65_535
# Reducing to about twice the encoders' size first is faster and changes almost nothing.
DECODED_SIDE = 448
MAX_BYTES = 500_000_000
JPEG_START = b"\xff\xd8\xff"
JPEG_END = b"\xff\xd9"
JPEG_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
# Resizing and sharpening carry an array's brightest values this far past white.
OVERSHOOT = 1.15
# Pillow knows many more, some of which start other programs.
FORMATS = ("JPEG", "PNG", "WEBP", "HEIF", "TIFF", "GIF", "BMP", "PPM", "AVIF")

_raising_the_limit = threading.Lock()


@dataclass(frozen=True)
class Photo:
    image: Image.Image
    fix: Fix | None = None
    field_of_view: float | None = None
    """Horizontal, in degrees."""
    source: str | None = None
    is_panorama: bool = False
    """Its tags say that its columns are evenly spaced in angle, unlike a pinhole camera's."""


def source_name(picture: Picture) -> str | None:
    return os.fspath(picture) if isinstance(picture, str | os.PathLike) else None


def read_named_photo(picture: Picture, bgr: bool = False) -> Photo:
    """As `read_photo`, but an error says which file it is about."""
    try:
        return read_photo(picture, bgr=bgr)
    except PictureError as error:
        source = source_name(picture)
        raise PictureError(f"{source}: {error}" if source else str(error)) from error


def read_photo(
    picture: Picture, *, bgr: bool = False, side: int = DECODED_SIDE, max_pixels: int | None = None
) -> Photo:
    """Decode `picture`. A large file is reduced as it is decoded, but not below `side` pixels."""
    if isinstance(picture, np.ndarray):
        return Photo(_to_rgb(_from_array(picture, bgr), side))
    if not isinstance(picture, str | os.PathLike | bytes | bytearray | memoryview | Image.Image):
        raise PictureError(
            f"a picture is a path, bytes, a PIL image or an array, not {type(picture).__name__}"
        )
    try:
        if isinstance(picture, Image.Image):
            check_size(*picture.size)
            return _decode(picture.copy(), side)
        is_path = isinstance(picture, str | os.PathLike)
        with Path(picture).open("rb") if is_path else io.BytesIO(picture) as file:  # type: ignore[arg-type]
            whole = file if file.seekable() else io.BytesIO(file.read(MAX_BYTES + 1))
            return replace(_read_file(whole, side, max_pixels), source=source_name(picture))
    except PictureError:
        raise
    except Image.DecompressionBombError as error:
        raise TooLargeError(f"past the limit of {max_pixels or MAX_PIXELS:,} pixels") from error
    except UnidentifiedImageError as error:
        raise PictureError(
            "empty, damaged, or not a JPEG, PNG, WebP, HEIC, AVIF, TIFF, GIF or BMP image"
        ) from error
    except Exception as error:  # Decoders raise many types for damaged files.
        if isinstance(error, OSError) and error.errno and error.errno != errno.EINVAL:
            raise StorageError(error.strerror) from error
        raise PictureError(f"damaged image: {error}") from error


def _read_file(file: IO[bytes], side: int, max_pixels: int | None) -> Photo:
    image = open_header(file)
    is_jpeg = image.format == "JPEG"
    # A progressive JPEG is held whole in memory, whatever size is asked for.
    is_cheap = is_jpeg and not image.info.get("progressive")
    check_size(*image.size, max_pixels or (MAX_JPEG_PIXELS if is_cheap else MAX_PIXELS))
    image.draft("RGB", (side, side))
    try:
        image.load()
    except OSError as error:
        if not is_jpeg or error.errno:
            raise
        image = _with_end_marker(file, side)
    return _decode(image, side)


def _with_end_marker(file: IO[bytes], side: int) -> Image.Image:
    """Some cameras leave a JPEG's last marker out."""
    is_progressive = open_header(file).info.get("progressive")
    start = file.tell()
    file.seek(0)
    data = file.read()
    # What follows the picture's one scan is a trailer, in which a decoder would find false markers.
    trailer = None if is_progressive else JPEG_MARKER.search(data, start)
    image = open_header(io.BytesIO(data[: trailer and trailer.start()] + JPEG_END))
    image.draft("RGB", (side, side))
    # With the marker, a file that is really cut short decodes too. What is missing is then middle grey.
    last = np.asarray(image.crop((image.width - 1, image.height - 1, image.width, image.height)))
    if np.isin(last, (127, 128)).all():
        raise PictureError("damaged image: the file is cut short")
    return image


def open_header(file: IO[bytes]) -> Image.Image:
    if file.seek(0, os.SEEK_END) > MAX_BYTES:
        raise TooLargeError(f"past the limit of {MAX_BYTES:,} bytes")
    file.seek(0)
    is_jpeg = file.read(len(JPEG_START)) == JPEG_START
    file.seek(0)
    if is_jpeg:
        return _open_jpeg(file)
    try:
        return Image.open(file, formats=["PNG"])
    except UnidentifiedImageError:
        return Image.open(file, formats=_all_formats())


def _open_jpeg(file: IO[bytes]) -> Image.Image:
    """Pillow's limit of pixels is lower than ours. It is the whole program's, so it is soon put back."""
    try:
        return JpegImageFile(file)
    except Image.DecompressionBombError:
        file.seek(0)
    with _raising_the_limit:
        usual = Image.MAX_IMAGE_PIXELS
        Image.MAX_IMAGE_PIXELS = MAX_JPEG_PIXELS
        try:
            return JpegImageFile(file)
        finally:
            Image.MAX_IMAGE_PIXELS = usual


@cache
def _all_formats() -> list[str]:
    """Loading every plug-in slows start-up, so it waits until one is needed."""
    import pillow_heif

    pillow_heif.register_heif_opener()
    Image.init()
    return [name for name in FORMATS if name in Image.OPEN]


def check_size(width: int, height: int, max_pixels: int = MAX_PIXELS) -> None:
    if not width * height:
        raise PictureError("the picture has no pixels")
    if width * height > max_pixels:
        raise TooLargeError(f"{width}×{height} is past the limit of {max_pixels:,} pixels")
    if max(width, height) > MAX_SIDE:
        raise TooLargeError(f"{width}×{height} is past the limit of {MAX_SIDE:,} pixels a side")


def _decode(image: Image.Image, side: int) -> Photo:
    image.load()
    tags = read_tags(image)
    upright = _to_rgb(image, side)
    if tags.transposition is not None:
        upright = upright.transpose(tags.transposition)
    if tags.panorama_degrees:
        return Photo(upright, tags.fix, tags.panorama_degrees, is_panorama=True)
    return Photo(upright, tags.fix, tags.focal_length and field_of_view(tags.focal_length, *upright.size))


def _to_rgb(image: Image.Image, side: int) -> Image.Image:
    if image.mode in ("I", "F") or image.mode.startswith("I;16"):
        image = Image.fromarray(_to_bytes(np.asarray(image)))
    mode = "RGBA" if image.has_transparency_data else "RGB"
    if image.mode != mode:
        image = image.convert(mode)
    if (factor := min(image.size) // side) > 1:
        image = image.reduce(factor)
    if mode == "RGBA":
        image = Image.alpha_composite(Image.new(mode, image.size, "white"), image).convert("RGB")
    return image


def _from_array(array: NDArray[Any], bgr: bool) -> Image.Image:
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if array.dtype.kind not in "uif" or not (
        array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (3, 4))
    ):
        raise PictureError(
            f"an array must hold numbers as (height, width[, 1, 3 or 4]), not {array.dtype} {array.shape}"
        )
    check_size(array.shape[1], array.shape[0])
    image = Image.fromarray(_to_bytes(array))
    if bgr and array.ndim == 3:
        blue, green, red, *alpha = image.split()
        image = Image.merge(image.mode, [red, green, blue, *alpha])
    return image


def _to_bytes(array: NDArray[Any]) -> NDArray[np.uint8]:
    if array.dtype == np.uint8:
        return array
    if not np.isfinite(array).all():
        raise PictureError("pixel values must be finite")
    # A few hot pixels, or a filter's overshoot, must not set the scale of all the others.
    stride = max(min(array.shape[:2]) // 200, 1)
    low, usual, peak = np.quantile(array[::stride, ::stride].astype(float), [0.01, 0.9, 0.999])
    if low < -0.1 * max(peak, 1):
        raise PictureError("pixel values must not be negative; pass the picture before normalising it")
    if array.dtype.kind == "f" and usual < 1.5:
        white = 1.0
    else:
        # Cameras put 10 or 12 bits in 16, so the container does not tell where white is.
        white = 2.0 ** max(int(peak / OVERSHOOT).bit_length(), 8) - 1
    return np.asarray(np.rint(array * np.float32(255 / white)).clip(0, 255), np.uint8)
