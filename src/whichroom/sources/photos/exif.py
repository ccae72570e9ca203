"""What a photo says about its camera. Malformed tags count as absent."""

import math
import re
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from PIL import ExifTags, Image

from whichroom.taxonomy.position import Fix, receiver_fix

Value = TypeVar("Value")

FILM_DIAGONAL = math.hypot(36, 24)
# EXIF's orientation → what puts the picture upright. Pillow's own function also rewrites every other tag.
TRANSPOSITIONS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


class Tags(NamedTuple):
    transposition: Image.Transpose | None
    fix: Fix | None
    focal_length: float | None
    """The 35 mm equivalent."""
    panorama_degrees: float | None


def read_tags(image: Image.Image) -> Tags:
    return Tags(
        _unless_malformed(_transposition, image),
        _unless_malformed(_fix, image),
        _unless_malformed(_focal_length, image),
        _unless_malformed(_panorama_degrees, image),
    )


def field_of_view(focal_length: float, width: int, height: int) -> float:
    film_width = FILM_DIAGONAL * width / math.hypot(width, height)
    return math.degrees(2 * math.atan(film_width / 2 / focal_length))


def _unless_malformed(read: Callable[[Image.Image], Value], image: Image.Image) -> Value | None:
    try:
        return read(image)
    except Exception:  # A tag of the wrong type can make Pillow raise nearly anything.
        return None


def _transposition(image: Image.Image) -> Image.Transpose | None:
    return TRANSPOSITIONS.get(int(image.getexif().get(ExifTags.Base.Orientation, 1)))


def _focal_length(image: Image.Image) -> float | None:
    length = image.getexif().get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.FocalLengthIn35mmFilm)
    return length if isinstance(length, int) and length > 0 else None


def _panorama_degrees(image: Image.Image) -> float | None:
    """From Google's Photo Sphere tags, which 360° cameras write."""
    xmp = image.info.get("xmp", b"")
    if not re.search(rb"ProjectionType\W{1,3}(equirectangular|cylindrical)", xmp):
        return None
    widths = dict(re.findall(rb"(CroppedAreaImage|FullPano)WidthPixels\W{1,3}(\d{1,9})", xmp))
    if len(widths) < 2:
        return 360.0
    return 360.0 * min(int(widths[b"CroppedAreaImage"]) / int(widths[b"FullPano"]), 1)


def _fix(image: Image.Image) -> Fix | None:
    gps = ExifTags.GPS
    tags = image.getexif().get_ifd(ExifTags.IFD.GPSInfo)
    if not tags or tags.get(gps.GPSStatus) == "V":
        return None
    latitude = _degrees(tags[gps.GPSLatitude], tags[gps.GPSLatitudeRef])
    longitude = _degrees(tags[gps.GPSLongitude], tags[gps.GPSLongitudeRef])
    return receiver_fix(latitude, longitude, float(tags.get(gps.GPSHPositioningError, 0)))


def _degrees(parts: tuple[float, ...], hemisphere: str) -> float:
    size: float = sum(float(part) / 60**index for index, part in enumerate(parts))
    return -size if hemisphere.upper().startswith(("S", "W")) else size
