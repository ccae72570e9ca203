"""The top camera of a NAO or Pepper, through NAOqi."""

import os
import time
from collections.abc import Generator
from contextlib import suppress
from functools import partial
from typing import Any
from urllib.parse import unquote, urlsplit

from PIL import Image

from whichroom.errors import MissingExtraError, SourceError, UsageError
from whichroom.sources.frames import Frame

# NAOqi 2.8 and earlier listen here, unencrypted and with no login.
PLAIN_PORT = 9559
# NAOqi 2.9 listens only here, with TLS and a login.
SECURE_PORT = 9503
# ALVideoDevice's numbers for the camera, its resolution and its colour space.
TOP_CAMERA = 0
QVGA = 1
RGB = 11
# More would only load the robot's Wi-Fi: the tracker looks less often than this.
FRAMES_PER_SECOND = 5
TIMEOUT_MS = 5_000
QI_PLATFORMS = "made for x86-64 Linux with Python up to 3.12, and for Apple Silicon with 3.12"


class _Login:
    """Both the authenticator that qi asks for, and its factory. The method names are qi's."""

    def __init__(self, user: str, password: str) -> None:
        self._data = {"user": user, "token": password}

    def newAuthenticator(self) -> "_Login":
        return self

    def initialAuthData(self) -> dict[str, str]:
        return self._data


def _address_and_login(url: str) -> tuple[str, _Login | None]:
    try:
        parts = urlsplit(url)
        port = parts.port
    except ValueError:
        parts = None
    if not parts or not parts.hostname:
        # The URL is not repeated, as it may hold a password.
        raise UsageError("a robot is nao://[USER[:PASSWORD]@]HOST[:PORT], with / ? # in a password as %XX")
    password = unquote(parts.password or "") or os.environ.get("WHICHROOM_NAO_PASSWORD")
    port = port or (SECURE_PORT if password or parts.username else PLAIN_PORT)
    if not password and (parts.username or port == SECURE_PORT):
        raise UsageError("the robot's login needs a password: set WHICHROOM_NAO_PASSWORD")
    host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
    # A password never travels unencrypted.
    if not password or port == PLAIN_PORT:
        return f"tcp://{host}:{port}", None
    return f"tcps://{host}:{port}", _Login(unquote(parts.username or "nao"), password)


def nao_frames(url: str) -> Generator[Frame, None, None]:
    address, login = _address_and_login(url)
    try:
        import qi
    except ModuleNotFoundError as error:
        raise MissingExtraError("nao", f"qi ({QI_PLATFORMS})") from error
    # qi logs to standard output, where the results go.
    qi.logging.setLevel(qi.logging.SILENT)
    session = qi.Session()
    if login:
        session.setClientAuthenticatorFactory(login)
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
