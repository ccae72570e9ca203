"""Whatever the user named → frames."""

import logging
import math
import os
import re
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from whichroom.errors import PictureError, SourceError, UsageError
from whichroom.sources.folders import find_photos
from whichroom.sources.frames import Frame
from whichroom.sources.live import newest_frames
from whichroom.sources.nao import nao_frames
from whichroom.sources.photos import read_photo
from whichroom.sources.poses import read_poses, with_poses
from whichroom.sources.video import has_an_end, video_frames

BAG_SUFFIXES = (".bag", ".bag.active", ".mcap", ".db3")
STREAM_SCHEMES = ("rtsp", "rtsps", "rtmp", "http", "https", "tcp", "udp")
WEBCAM_FORMATS = {"linux": "v4l2", "darwin": "avfoundation", "win32": "dshow"}
# FFmpeg otherwise studies five seconds of a stream before the first frame.
STREAM_OPTIONS = {"analyzeduration": "500000", "rtsp_flags": "prefer_tcp"}

log = logging.getLogger(__name__)


class Source(NamedTuple):
    frames: Iterator[Frame]
    live: bool
    is_bag: bool = False


def open_source(
    source: str | os.PathLike[str] | int,
    *,
    fps: float | None = None,
    topic: str | None = None,
    poses: str | os.PathLike[str] | None = None,
    need_positions: bool = False,
) -> Source:
    if fps is not None and not 0 < fps < math.inf:
        raise UsageError(f"the frame rate must be positive, not {fps}")
    opened = _open(str(source), fps, topic)
    if poses is None:
        if need_positions and not opened.is_bag:
            raise UsageError(f"{source} has no positions of its own; pass --poses")
        return opened
    if opened.live:
        raise UsageError("a file of poses cannot belong to a live source")
    return Source(with_poses(opened.frames, read_poses(Path(poses))), live=False)


def _open(name: str, fps: float | None, topic: str | None) -> Source:
    scheme = name.partition("://")[0].lower()
    if scheme in ("nao", "pepper") and "://" in name:
        return Source(newest_frames(partial(nao_frames, name)), live=True)
    if scheme in STREAM_SCHEMES and "://" in name:
        live = not (scheme.startswith("http") and has_an_end(name))
        connect = partial(video_frames, name, live=live, remote=True, options=STREAM_OPTIONS)
        return Source(newest_frames(connect) if live else connect(), live)
    path = Path(name)
    if (name.isdigit() and not path.exists()) or re.match(r"/dev/(video|v4l)|video=", name):
        device = f"/dev/video{name}" if name.isdigit() and sys.platform == "linux" else name
        connect = partial(
            video_frames, device, live=True, remote=True, format=WEBCAM_FORMATS.get(sys.platform)
        )
        return Source(newest_frames(connect), live=True)
    if not path.exists():
        raise SourceError(f"cannot read {name}: no such file or folder")
    if path.name == "metadata.yaml":
        path = path.parent
    names = [each.name for each in path.iterdir()] if path.is_dir() else [path.name]
    if "metadata.yaml" in names or any(
        each.endswith(BAG_SUFFIXES[2:] if path.is_dir() else BAG_SUFFIXES) for each in names
    ):
        from whichroom.sources.bags import bag_frames

        return Source(bag_frames(path, topic), live=False, is_bag=True)
    return Source(_folder_frames(name, fps) if path.is_dir() else video_frames(name), live=False)


def _folder_frames(folder: str, fps: float | None) -> Iterator[Frame]:
    paths = list(find_photos([folder]))
    if not paths:
        raise SourceError(f"{folder} holds no frames")
    # TUM's data sets name each frame for its time.
    if fps is None and all(re.fullmatch(r"[0-9]+\.[0-9]+", Path(path).stem) for path in paths):
        timed = sorted((float(Path(path).stem), path) for path in paths)
    else:
        if fps is None:
            log.warning("Taking %s to be 1 frame a second; --fps says otherwise.", folder)
        timed = [(index / (fps or 1), path) for index, path in enumerate(paths)]
    return (Frame(time, partial(_read_frame, path)) for time, path in timed)


def _read_frame(path: str) -> Image.Image:
    try:
        return read_photo(path).image
    except PictureError as error:
        raise PictureError(f"{path}: {error}") from error
