"""The top camera of a NAO or Pepper, through NAOqi."""

import time
from collections.abc import Generator
from contextlib import suppress
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from PIL import Image

from whichroom.errors import MissingExtraError, SourceError, UsageError
from whichroom.sources.frames import Frame

PORT = 9559
TOP_CAMERA, QVGA, RGB = 0, 1, 11
# More would only load the robot's Wi-Fi: the tracker looks less often than this.
FRAMES_PER_SECOND = 5
TIMEOUT_MS = 5_000


def nao_frames(url: str) -> Generator[Frame, None, None]:
    try:
        import qi
    except ModuleNotFoundError as error:
        raise MissingExtraError("nao", error.name) from error
    try:
        parts = urlsplit(url)
        address = f"tcp://{parts.hostname}:{parts.port or PORT}"
    except ValueError as error:
        raise UsageError(f"{url} is not nao://HOST[:PORT]: {error}") from error
    # qi logs to standard output, where the results go.
    qi.logging.setLevel(qi.logging.SILENT)
    session = qi.Session()
    try:
        _wait(session.connect, address)
        camera = _wait(session.service, "ALVideoDevice")
        if not (
            handle := _wait(camera.subscribeCamera, "whichroom", TOP_CAMERA, QVGA, RGB, FRAMES_PER_SECOND)
        ):
            raise RuntimeError("the camera refused to subscribe; it may have too many subscribers")
        try:
            yield from _poll(camera, handle)
        finally:
            # The robot keeps a subscription for ever, and allows only six of one name.
            with suppress(RuntimeError):
                _wait(camera.unsubscribe, handle)
    except RuntimeError as error:
        raise SourceError(f"cannot read the robot at {address}: {error}") from error
    finally:
        session.close()


def _wait(call: Any, *arguments: Any) -> Any:
    return call(*arguments, _async=True).value(TIMEOUT_MS)


def _poll(camera: Any, handle: str) -> Generator[Frame, None, None]:
    answered = time.monotonic()
    while (asked := time.monotonic()) - answered < TIMEOUT_MS / 1000:
        if reply := _wait(camera.getImageRemote, handle):
            width, height, _, _, seconds, microseconds, data = reply[:7]
            if len(data) != width * height * 3:
                raise RuntimeError(f"it sent {len(data)} bytes for a {width}×{height} RGB picture")
            answered = time.monotonic()
            yield Frame(
                seconds + microseconds / 1e6, partial(Image.frombytes, "RGB", (width, height), bytes(data))
            )
        time.sleep(max(asked + 1 / FRAMES_PER_SECOND - time.monotonic(), 0))
    raise RuntimeError("the camera has stopped sending pictures")
