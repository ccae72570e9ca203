"""Video files, streams and webcams, through FFmpeg."""

import logging
import re
import time as clock
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image

from whichroom.errors import PictureError, SourceError
from whichroom.parallel import usable_cores
from whichroom.sources.frames import Frame
from whichroom.sources.photos.decoding import DECODED_SIDE, MAX_PIXELS

if TYPE_CHECKING:
    from av import VideoFrame

VIDEO_SUFFIXES = {".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".ts", ".mts", ".m2ts"}
VIDEO_SUFFIXES |= {".3gp", ".wmv", ".flv", ".ogv", ".mxf", ".h264", ".h265", ".mjpeg"}
# In seconds. A stream that is silent for longer is reconnected.
NETWORK_TIMEOUT = 5.0
# Each holds frames in memory.
MOST_DECODING_THREADS = 16
# FFmpeg's numbers for colour matrices. It converts no frame marked YCgCo or later, except BT.2020.
BT601 = 5
YCGCO = 8
BT2020 = 9

log = logging.getLogger(__name__)


def video_frames(
    source: str, *, live: bool = False, remote: bool = False, **options: Any
) -> Generator[Frame, None, None]:
    """Frames at their own timestamps, counted from the first. The header's frame count is never used."""
    import av

    name = _without_secrets(source) if remote else source
    start, time = None, None
    damaged = False
    reached = 0.0
    with _opened(source, remote, **options) as (container, stream):
        decoder = stream.codec_context
        # Frame threads are faster, but hold frames back.
        decoder.thread_type = "SLICE" if live else "AUTO"
        decoder.thread_count = min(usable_cores() + 1, MOST_DECODING_THREADS) if usable_cores() > 1 else 1
        step = _frame_step(stream)
        try:
            for packet in _packets(container):
                if packet.pts is not None and packet.time_base:
                    reached = max(reached, float((packet.pts + (packet.duration or 0)) * packet.time_base))
                if packet.stream is not stream:
                    continue
                try:
                    pictures = stream.decode(packet)
                except av.FFmpegError:
                    # A recording that joins a stream midway cannot be decoded until its first key frame.
                    damaged |= time is not None
                    continue
                for picture in pictures:
                    following = 0.0 if time is None else time + step
                    time = following if picture.pts is None else picture.time
                    start = time if start is None else start
                    yield Frame(time - start, partial(to_image, picture))
            damaged |= reached < (container.duration or 0) / av.time_base - max(0.5, 2 * step)
        except (av.FFmpegError, OSError):
            if live or time is None:
                raise
            damaged = True
    if time is None or start is None:
        raise SourceError(f"{name} holds no readable frame")
    if damaged and not live:
        log.warning("%s is truncated or damaged; read what it has, to %.1f s", name, time - start)


def frame_times(source: str, remote: bool = False) -> list[float]:
    """The times that `video_frames` will give, found without decoding."""
    import av

    stamps = []
    with _opened(source, remote) as (container, stream):
        step = _frame_step(stream)
        try:
            for packet in container.demux(stream):
                if packet.size and not packet.is_discard:
                    stamps.append(None if packet.pts is None else float(packet.pts * packet.time_base))
        except av.FFmpegError:
            pass  # `video_frames` reports the damage.
    if not stamps:
        raise SourceError(f"{_without_secrets(source)} holds no readable frame")
    times = sorted(stamp for stamp in stamps if stamp is not None)
    if len(times) < len(stamps):
        return [index * step for index in range(len(stamps))]
    return [time - times[0] for time in times]


def has_an_end(url: str) -> bool:
    """Whether a URL is a recording rather than a camera."""
    try:
        with _opened(url, remote=True, options={"analyzeduration": "100000"}) as (container, _):
            return bool(container.duration) and container.format.name != "image2"
    except SourceError:
        return False


def to_image(picture: "VideoFrame") -> Image.Image:
    import av

    shrink = max(min(picture.width, picture.height) / DECODED_SIDE, 1)
    options: dict[str, Any] = {"interpolation": "AREA"}
    if shrink >= 1.5:
        options |= {"width": round(picture.width / shrink), "height": round(picture.height / shrink)}
    try:
        image = Image.fromarray(_to_rgb(picture, options))
    except (av.FFmpegError, ValueError) as error:
        raise PictureError(f"cannot convert a {picture.format.name} frame: {error}") from error
    return image.rotate(picture.rotation, expand=True) if picture.rotation else image


def _to_rgb(picture: "VideoFrame", options: dict[str, Any]) -> Any:
    matrix = picture.colorspace
    if matrix < YCGCO or matrix == BT2020:
        return picture.to_ndarray(format="rgb24", **options)
    picture.colorspace = BT601
    try:
        if matrix != YCGCO:
            return picture.to_ndarray(format="rgb24", **options)
        luma, green, orange = picture.to_ndarray(format="yuv444p", **options).astype(np.int16)
    finally:
        picture.colorspace = matrix
    green = green - 128
    orange = orange - 128
    channels = np.dstack([luma - green + orange, luma + green, luma - green - orange])
    return channels.clip(0, 255).astype(np.uint8)


@contextmanager
def _opened(source: str, remote: bool, **options: Any) -> Iterator[tuple[Any, Any]]:
    """The container, and its video stream."""
    import av

    name = _without_secrets(source) if remote else source
    if remote:
        options["timeout"] = NETWORK_TIMEOUT
    else:
        # A playlist in a file must not make FFmpeg fetch anything.
        source = f"file:{source}"
        options = {"options": {"protocol_whitelist": "file"}}
    # Old cameras write their tags in any encoding. From release 19, PyAV takes that by itself.
    if hasattr(av.container.Container, "metadata_errors"):
        options["metadata_errors"] = "ignore"
    try:
        with av.open(source, **options) as container:
            stream = container.streams.best("video")
            if stream is None or stream.codec_context is None:
                raise SourceError(f"{name} holds no video that FFmpeg can decode")
            if stream.codec_context.width * stream.codec_context.height > MAX_PIXELS:
                raise SourceError(f"{name} is past the limit of {MAX_PIXELS:,} pixels")
            yield container, stream
    except (av.FFmpegError, OSError) as error:
        raise SourceError(f"cannot read {name}: {error.strerror}") from error


def _packets(container: Any) -> Iterator[Any]:
    """A Mac's camera answers "try again" whenever the next frame is not ready."""
    heard = clock.monotonic()
    while True:
        try:
            for packet in container.demux():
                yield packet
                heard = clock.monotonic()
            return
        except BlockingIOError:
            if clock.monotonic() - heard > NETWORK_TIMEOUT:
                raise
            clock.sleep(0.01)


def _frame_step(stream: Any) -> float:
    return 1 / float(stream.guessed_rate or 30)


def _without_secrets(url: str) -> str:
    """A camera's password must not reach a log."""
    return re.sub(r"://.*@", "://", url).partition("?")[0]
