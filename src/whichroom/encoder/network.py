"""Run a fine-tuned CNN."""

from functools import partial

from PIL import Image

from whichroom.arrays import Floats
from whichroom.encoder.image import to_pixels
from whichroom.encoder.runtime import Sessions, open_session


class NetworkRunner:
    def __init__(self, graph: bytes, side: int) -> None:
        self._sessions = Sessions(partial(open_session, graph))
        self._side = side

    def __call__(self, picture: Image.Image, threads: int | None = None) -> Floats:
        logits: Floats = self._sessions.run({"pixels": to_pixels(picture, self._side)[None]}, threads)[0][0]
        return logits
