"""A copy of the video with the room written on it."""

import itertools
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from fractions import Fraction
from functools import lru_cache
from typing import Any

import av
from PIL import Image, ImageDraw, ImageFont

from whichroom.errors import PictureError, WhichroomError
from whichroom.plots.fonts import drawable, font_file
from whichroom.sources.frames import Frame
from whichroom.storage import File, replacing
from whichroom.tracking.track import Track

TICK = Fraction(1, 1000)
# Written in pieces, an MP4 plays up to the last whole piece even after a power cut.
IN_PIECES = {"movflags": "frag_keyframe+empty_moov", "frag_duration": "2000000", "flush_packets": "1"}


class AnnotatedVideo(ExitStack):
    """The file is begun at the first frame, and put in place when the block ends without an exception."""

    def __init__(self, path: File, live: bool) -> None:
        super().__init__()
        self._path = path
        self._live = live
        self._stream: Any = None
        self._ticks = -1

    def write(self, frame: Frame, track: Track) -> None:
        try:
            image = frame.read().copy()
        except PictureError:
            return
        image.paste(_label(f"{track.scene}  {track.confidence:.0%}", max(image.height // 16, 10)))
        picture = av.VideoFrame.from_image(image)  # type: ignore[no-untyped-call,unused-ignore]
        # No two frames of a video may share a time.
        self._ticks = max(round(track.time / TICK), self._ticks + 1)
        picture.pts = self._ticks
        picture.time_base = TICK
        if self._stream is None:
            self._begin(*image.size)
        self._encode(picture)

    def _begin(self, width: int, height: int) -> None:
        partial = self.enter_context(replacing(self._path, precious=self._live))
        options = IN_PIECES if self._live and partial.suffix.lower() != ".mkv" else {}
        container = av.open(f"file:{partial}", "w", options=options)
        self._stream = container.add_stream("libx264", rate=30, options={"preset": "ultrafast", "crf": "25"})
        self._stream.codec_context.time_base = TICK
        self._stream.codec_context.width = max(width // 2 * 2, 2)
        self._stream.codec_context.height = max(height // 2 * 2, 2)
        self.callback(self._end)

    def _encode(self, picture: av.VideoFrame) -> None:
        with self._naming_errors():
            self._stream.container.mux(self._stream.encode(picture))

    def _end(self) -> None:
        with self._naming_errors(), self._stream.container as container:
            container.mux(self._stream.encode(None))

    @contextmanager
    def _naming_errors(self) -> Iterator[None]:
        try:
            yield
        except av.FFmpegError as error:
            raise WhichroomError(f"cannot write {self._path}: {error.strerror}") from error


@lru_cache(maxsize=64)
def _label(text: str, size: int) -> Image.Image:
    runs = [
        ("".join(chars), ImageFont.truetype(path, size))
        for path, chars in itertools.groupby(drawable(text), font_file)
    ]
    margin = size // 3
    width = sum(font.getlength(run) for run, font in runs)
    label = Image.new("RGB", (round(width) + 2 * margin, size + 2 * margin), "#14202e")
    left = float(margin)
    for run, font in runs:
        ImageDraw.Draw(label).text((left, margin + 0.85 * size), run, "white", font, anchor="ls")
        left += font.getlength(run)
    return label
