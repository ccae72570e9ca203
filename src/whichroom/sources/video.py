"""Video files, streams and webcams, through FFmpeg."""

import logging
import re
from collections.abc import Generator
from functools import partial
from typing import TYPE_CHECKING, Any

from PIL import Image

from whichroom.errors import SourceError
from whichroom.sources.frames import Frame
from whichroom.sources.photos import DECODED_SIDE, MAX_PIXELS

if TYPE_CHECKING:
    from av import VideoFrame

VIDEO_SUFFIXES = {
    ".mp4",
    ".m4v",
    ".mov",
    ".avi",
    ".mkv",
    ".webm",
    ".mpg",
    ".mpeg",
    ".ts",
    ".mts",
    ".3gp",
    ".wmv",
}
NETWORK_TIMEOUT = 5.0

log = logging.getLogger(__name__)


def video_frames(
    source: str, *, live: bool = False, remote: bool = False, **options: Any
) -> Generator[Frame, None, None]:
    """Frames at their own timestamps, counted from the first. The header's frame count is never used."""
    import av

    # A camera's password must not reach a log.
    name = (
        re.sub(r"://[^/]*@|\?.*", lambda found: "://" if found[0][0] == ":" else "", source)
        if remote
        else source
    )
    if not remote:
        # A playlist in a file must not make FFmpeg fetch anything.
        source, options = f"file:{source}", {"options": {"protocol_whitelist": "file"}}
    start, time, damaged, reached = None, None, 0, 0.0
    try:
        with av.open(source, timeout=NETWORK_TIMEOUT if remote else None, **options) as container:
            if not container.streams.video:
                raise SourceError(f"{name} holds no video")
            stream = container.streams.video[0]
            if stream.width * stream.height > MAX_PIXELS:
                raise SourceError(f"{name} is past the limit of {MAX_PIXELS:,} pixels")
            # Frame threads are faster, but hold frames back.
            stream.thread_type = "SLICE" if live else "AUTO"
            step = 1 / float(stream.guessed_rate or 30)
            for packet in container.demux():
                if packet.pts is not None and packet.time_base:
                    reached = max(reached, float((packet.pts + (packet.duration or 0)) * packet.time_base))
                if packet.stream is not stream:
                    continue
                try:
                    pictures = stream.decode(packet)
                except av.FFmpegError:
                    damaged += 1
                    continue
                for picture in pictures:
                    time = picture.time if picture.pts is not None else 0.0 if time is None else time + step
                    start = time if start is None else start
                    yield Frame(time - start, partial(_to_image, picture))
            damaged += reached < (container.duration or 0) / av.time_base - max(0.5, 2 * step)
    except (av.FFmpegError, OSError) as error:
        if live or time is None:
            raise SourceError(f"cannot read {name}: {error.strerror}") from error
        damaged += 1
    if time is None or start is None:
        raise SourceError(f"{name} holds no readable frame")
    if damaged and not live:
        log.warning("%s is truncated or damaged; read what it has, to %.1f s", name, time - start)


def has_an_end(url: str) -> bool:
    """Whether a URL is a recording rather than a camera."""
    import av

    try:
        with av.open(url, timeout=NETWORK_TIMEOUT, options={"analyzeduration": "100000"}) as container:
            return bool(container.duration) and container.format.name != "image2"
    except av.FFmpegError:
        return False


def _to_image(picture: "VideoFrame") -> Image.Image:
    shrink = max(min(picture.width, picture.height) / DECODED_SIDE, 1)
    size: dict[str, Any] = (
        {"width": round(picture.width / shrink), "height": round(picture.height / shrink)}
        if shrink >= 1.5
        else {}
    )
    image = Image.fromarray(picture.to_ndarray(format="rgb24", interpolation="AREA", **size))
    return image.rotate(picture.rotation, expand=True) if picture.rotation else image
