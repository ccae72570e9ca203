"""A folder of pictures as one camera's recording."""

import logging
import os
import re
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from whichroom.errors import SourceError
from whichroom.sources.frames import Frame
from whichroom.sources.photos.decoding import open_header, read_named_photo
from whichroom.sources.photos.folders import find_photos

# Data sets put these beside the colour frames.
NOT_A_VIEW = re.compile(
    r"depth|disparity|(?<![a-z])(disp|masks?|labels?|semantic|confidence|normals?)(?![a-z])"
)
# Time since 1970 in seconds, milli-, micro- or nanoseconds has this many digits.
STAMP_DIGITS = (10, 13, 16, 19)

log = logging.getLogger(__name__)


class FrameFolder(NamedTuple):
    timed: list[tuple[float, str]]
    """The camera's frames with their times, in order."""
    pictures: list[str]
    """Every picture in the folder."""
    rate_is_guessed: bool


def read_frame_folder(folder: str, fps: float | None) -> FrameFolder:
    pictures = list(find_photos([folder]))
    if not pictures:
        raise SourceError(f"{folder} holds no frames")
    paths = _camera_views(folder, pictures)
    stamps = [stamp for path in paths if (stamp := _stamp_in(Path(path).stem)) is not None]
    if fps is None and len(stamps) == len(paths):
        return FrameFolder(sorted(zip(stamps, paths, strict=True)), pictures, rate_is_guessed=False)
    if fps is None:
        log.warning("Taking %s to be 1 frame a second; --fps says otherwise.", folder)
    timed = [(index / (fps or 1), path) for index, path in enumerate(paths)]
    return FrameFolder(timed, pictures, rate_is_guessed=fps is None)


def folder_frames(timed: list[tuple[float, str]]) -> Iterator[Frame]:
    return (Frame(time, partial(_read_frame, path)) for time, path in timed)


def _camera_views(folder: str, paths: list[str]) -> list[str]:
    """Files whose names differ only in their digits are one series, and its first file speaks for it."""
    series_of = {path: re.sub(r"[0-9]+", "", os.path.relpath(path, folder).lower()) for path in paths}
    first_of = {series: path for path, series in reversed(series_of.items())}
    is_deep = cache(lambda series: _is_deep_grey(first_of[series]))
    ordinary = [path for path in paths if not is_deep(series_of[path])]
    views = [path for path in ordinary if not NOT_A_VIEW.search(series_of[path])]
    if views or ordinary:
        return views or ordinary
    # A camera can have 16 bits of grey too, so here only the name tells.
    name = os.path.basename(os.path.abspath(folder)).lower()
    views = [path for path in paths if not NOT_A_VIEW.search(f"{name}/{series_of[path]}")]
    if not views:
        raise SourceError(f"{folder} holds only depth pictures, which do not show a room's look")
    return views


def _is_deep_grey(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            return open_header(file).mode.startswith(("I", "F"))
    except Exception:  # Whatever is wrong with it is reported when it is read.
        return False


def _stamp_in(stem: str) -> float | None:
    """TUM names each frame for its time in seconds, and EuRoC in nanoseconds."""
    if re.fullmatch(r"[0-9]{1,12}\.[0-9]+", stem):
        return float(stem)
    if re.fullmatch(r"1[0-9]+", stem) and len(stem) in STAMP_DIGITS:
        return float(int(stem) / 10 ** (len(stem) - STAMP_DIGITS[0]))
    return None


def _read_frame(path: str) -> Image.Image:
    return read_named_photo(path).image
