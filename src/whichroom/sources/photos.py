"""Any photo → an upright RGB picture."""

import io
import os
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import IO, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from whichroom.encoder import SIDE
from whichroom.errors import PictureError, TooLargeError
from whichroom.sources.exif import exif_fix, exif_focal_length, field_of_view
from whichroom.taxonomy.position import Fix

Picture: TypeAlias = str | os.PathLike[str] | bytes | Image.Image | NDArray[Any]

MAX_PIXELS = 110_000_000
# Reducing to twice the encoder's size first is faster and changes almost nothing.
DECODED_SIDE = 2 * SIDE
MAX_BYTES = 500_000_000
# Pillow knows many more, some of which start other programs.
FORMATS = ("JPEG", "PNG", "WEBP", "HEIF", "TIFF", "GIF", "BMP", "PPM", "AVIF")


@dataclass(frozen=True)
class Photo:
    image: Image.Image
    fix: Fix | None = None
    field_of_view: float | None = None
    """Horizontal, in degrees."""
    source: str | None = None


def source_name(picture: Picture) -> str | None:
    return os.fspath(picture) if isinstance(picture, str | os.PathLike) else None


def read_photo(
    picture: Picture, *, bgr: bool = False, side: int = DECODED_SIDE, max_pixels: int = MAX_PIXELS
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
            image = open_header(file)
            check_size(*image.size, max_pixels)
            image.draft("RGB", (side, side))
            return replace(_decode(image, side), source=source_name(picture))
    except PictureError:
        raise
    except Image.DecompressionBombError as error:
        raise TooLargeError(f"past the limit of {max_pixels:,} pixels") from error
    except UnidentifiedImageError as error:
        raise PictureError(
            "empty, damaged, or not a JPEG, PNG, WebP, HEIC, AVIF, TIFF, GIF or BMP image"
        ) from error
    except Exception as error:  # Decoders raise many types for damaged files.
        raise PictureError(getattr(error, "strerror", None) or f"damaged image: {error}") from error


def open_header(file: IO[bytes]) -> Image.Image:
    if file.seekable() and file.seek(0, os.SEEK_END) > MAX_BYTES:
        raise TooLargeError(f"past the limit of {MAX_BYTES:,} bytes")
    try:
        return Image.open(file, formats=FORMATS[:2])
    except UnidentifiedImageError:
        return Image.open(file, formats=_all_formats())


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


def _decode(image: Image.Image, side: int) -> Photo:
    image.load()
    fix, focal_length = exif_fix(image), exif_focal_length(image)
    ImageOps.exif_transpose(image, in_place=True)
    return Photo(_to_rgb(image, side), fix, focal_length and field_of_view(focal_length, *image.size))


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
    peak = float(array.max())
    if not np.isfinite(peak) or array.min() < -0.1:
        raise PictureError(
            "pixel values must be finite and not negative; pass the picture before normalising it"
        )
    # Cameras put 10 or 12 bits in 16, so the container does not tell where white is.
    white = 1 if array.dtype.kind == "f" and peak < 1.5 else 2 ** max(int(peak).bit_length(), 8) - 1
    return np.asarray(np.rint(array * np.float32(255 / white)).clip(0, 255), np.uint8)
