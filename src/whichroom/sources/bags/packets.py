"""A camera that was recorded as H.264 or the like, one packet a message."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import av

from whichroom.sources.frames import Frame
from whichroom.sources.photos.decoding import MAX_PIXELS
from whichroom.sources.video.decoding import to_image

# No codec holds back more pictures than this.
MOST_WAITING = 32


class PacketDecoder:
    """Each picture comes out some packets after its own, and is then given that packet's time and place."""

    def __init__(self, codec: str) -> None:
        self._context: Any = av.CodecContext.create(codec, "r")
        self._context.options = {"max_pixels": str(MAX_PIXELS)}
        self._waiting: dict[int, Frame] = {}
        self._sent = 0
        self.has_begun = False
        self.damaged = 0

    def decode(self, frame: Frame, data: bytes) -> Iterator[Frame]:
        if not data:
            return
        packet = av.Packet(data)
        packet.pts = self._sent
        self._waiting[self._sent] = frame
        self._waiting.pop(self._sent - MOST_WAITING, None)
        self._sent += 1
        try:
            pictures = self._context.decode(packet)
        except av.FFmpegError:
            del self._waiting[self._sent - 1]
            # A recording that joins a stream midway cannot be decoded until its first key frame.
            self.damaged += self.has_begun
            return
        yield from self._placed(pictures)

    def flush(self) -> Iterator[Frame]:
        try:
            yield from self._placed(self._context.decode(None))
        except av.FFmpegError:
            self.damaged += 1

    def _placed(self, pictures: list[Any]) -> Iterator[Frame]:
        for picture in pictures:
            self.has_begun = True
            if picture.key_frame or not self._context.has_b_frames:
                # Earlier packets that are still waiting gave no picture.
                self._waiting = {
                    key: each for key, each in self._waiting.items() if key >= (picture.pts or 0)
                }
            if self._waiting:
                earliest = min(self._waiting, key=lambda key: self._waiting[key].time)
                yield replace(self._waiting.pop(earliest), read=partial(to_image, picture))
