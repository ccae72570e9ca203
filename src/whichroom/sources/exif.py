"""What a photo says about its camera. Malformed tags count as absent."""

import math

from PIL import ExifTags, Image

from whichroom.taxonomy.position import Fix, receiver_fix

FILM_DIAGONAL = math.hypot(36, 24)


def exif_focal_length(image: Image.Image) -> float | None:
    """The 35 mm equivalent."""
    length = image.getexif().get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.FocalLengthIn35mmFilm)
    return length if isinstance(length, int) and length > 0 else None


def field_of_view(focal_length: float, width: int, height: int) -> float:
    film_width = FILM_DIAGONAL * width / math.hypot(width, height)
    return math.degrees(2 * math.atan(film_width / 2 / focal_length))


def exif_fix(image: Image.Image) -> Fix | None:
    gps = ExifTags.GPS
    try:
        tags = image.getexif().get_ifd(ExifTags.IFD.GPSInfo)
        if tags.get(gps.GPSStatus) == "V":
            return None
        latitude = _degrees(tags[gps.GPSLatitude], tags[gps.GPSLatitudeRef])
        longitude = _degrees(tags[gps.GPSLongitude], tags[gps.GPSLongitudeRef])
        return receiver_fix(latitude, longitude, float(tags.get(gps.GPSHPositioningError, 0)))
    except (AttributeError, KeyError, TypeError, ValueError, ZeroDivisionError):
        return None


def _degrees(parts: tuple[float, ...], hemisphere: str) -> float:
    size: float = sum(float(part) / 60**index for index, part in enumerate(parts))
    return -size if hemisphere.upper().startswith(("S", "W")) else size
