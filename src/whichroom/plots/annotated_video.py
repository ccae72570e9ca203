"""A copy of the video with the room written on it."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av
from PIL import ImageDraw, ImageFont

from whichroom.errors import PictureError, UsageError, WhichroomError
from whichroom.sources.frames import Frame
from whichroom.storage import check_writable, replacing
from whichroom.tracking.track import Track

SUFFIXES = (".mp4", ".mkv", ".mov")
TICK = Fraction(1, 1000)


@contextmanager
def annotated_video(path: str | os.PathLike[str]) -> Iterator[Callable[[Frame, Track], None]]:
    if Path(path).suffix.lower() not in SUFFIXES:
        raise UsageError(f"cannot write {path}: the name must end in one of {', '.join(SUFFIXES)}")
    check_writable(path)
    with replacing(path) as partial, av.open(f"file:{partial}", "w") as container:
        stream = container.add_stream("libx264", rate=30, options={"preset": "ultrafast", "crf": "25"})
        stream.codec_context.time_base = TICK
        ticks, previous = -1, 0.0

        def write(frame: Frame, track: Track) -> None:
            nonlocal ticks, previous
            try:
                image = frame.read().copy()
            except PictureError:
                return
            if ticks < 0:
                stream.width, stream.height = (max(side // 2 * 2, 2) for side in image.size)
            draw, font = ImageDraw.Draw(image), ImageFont.load_default(max(image.height // 16, 10))
            label = f"{track.scene}  {track.confidence:.0%}"
            _, _, right, bottom = draw.textbbox((10, 6), label, font)
            draw.rectangle((0, 0, right + 10, bottom + 8), fill="#14202e")
            draw.text((10, 6), label, "white", font)
            picture = av.VideoFrame.from_image(image)  # type: ignore[no-untyped-call]
            # Time may run backwards in the source, but not in the copy.
            ticks, previous = ticks + max(round(track.time / TICK) - round(previous / TICK), 1), track.time
            picture.pts, picture.time_base = ticks, TICK
            container.mux(stream.encode(picture))

        yield write
        if ticks < 0:
            raise WhichroomError(f"no frame to write to {path}")
        container.mux(stream.encode())
