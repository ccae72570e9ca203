"""Run a fine-tuned CNN."""

from PIL import Image

from whichroom.arrays import Floats
from whichroom.encoder.image import to_pixels
from whichroom.encoder.runtime import Sessions


class NetworkRunner:
    def __init__(self, graph: bytes, side: int) -> None:
        self._sessions = Sessions(lambda: graph)
        self._side = side

    def __call__(self, picture: Image.Image, threads: int | None = None) -> Floats:
        logits: Floats = self._sessions.run({"pixels": to_pixels(picture, self._side)[None]}, threads)[0][0]
        return logits
