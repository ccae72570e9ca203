"""A stream of pictures, made safe to decode later on other threads."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from PIL import Image

from whichroom.errors import PictureError
from whichroom.sources.photos.decoding import Photo, Picture, read_photo
from whichroom.sources.photos.folders import find_photos


class Pending(NamedTuple):
    source: str | None
    read: Callable[[], Photo]


def pending_photos(pictures: Picture | Iterable[Picture], bgr: bool = False) -> Iterator[Pending]:
    is_one = isinstance(pictures, str | os.PathLike | bytes | Image.Image)
    if is_one or (isinstance(pictures, np.ndarray) and pictures.ndim < 4):
        pictures = [pictures]  # type: ignore[list-item]
    for picture in pictures:  # type: ignore[union-attr]
        if isinstance(picture, str | os.PathLike):
            yield from (Pending(path, partial(read_photo, path)) for path in find_photos([picture]))
        elif isinstance(picture, bytes):
            yield Pending(None, partial(read_photo, picture))
        else:
            yield Pending(None, _read_now(picture, bgr))  # type: ignore[arg-type]


def _read_now(picture: Picture, bgr: bool) -> Callable[[], Photo]:
    """Cameras and animations reuse one buffer, so it is read before the next item is asked for."""
    try:
        photo = read_photo(picture, bgr=bgr)
    except PictureError as error:
        return partial(_fail, error)
    return lambda: photo


def _fail(error: PictureError) -> Photo:
    raise error
