"""Who may call, and how much they may send."""

import asyncio
import ipaddress
import secrets
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

from fastapi import HTTPException, Request
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect

MAX_UPLOAD = 25_000_000
MAX_PIXELS = 65_000_000
UPLOAD_SECONDS = 30


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def check_caller(request: Request, token: str | None) -> None:
    headers = request.headers
    if token:
        scheme, _, offered = headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not secrets.compare_digest(
            offered.encode("latin-1"), token.encode()
        ):
            raise HTTPException(
                401, "send the token as `Authorization: Bearer TOKEN`", {"WWW-Authenticate": "Bearer"}
            )
        return
    # With no token, any web page in the user's browser could call: directly, or through its own DNS name.
    host = headers.get("host", "")
    try:
        own = (
            is_loopback(urlsplit(f"//{host}").hostname or "")
            and urlsplit(headers.get("origin", f"//{host}")).netloc == host
        )
    except ValueError:
        own = False
    if not own:
        raise HTTPException(403, "without a token, only this machine's own programs and this page may call")


class Admission:
    """Counts a request from before its upload, so the limit bounds memory too."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self.waiting = 0

    @contextmanager
    def admitted(self) -> Iterator[None]:
        if self.waiting >= self._limit:
            raise HTTPException(
                503, f"the queue is full ({self._limit} pictures); try again", {"Retry-After": "1"}
            )
        self.waiting += 1
        try:
            yield
        finally:
            self.waiting -= 1


class _InMemoryForm(MultiPartParser):
    spool_max_size = MAX_UPLOAD


async def read_upload(request: Request) -> bytes:
    """The request's body, or the one file of its form. It never touches the disk."""
    try:
        return await asyncio.wait_for(_read(request), UPLOAD_SECONDS)
    except (asyncio.TimeoutError, ClientDisconnect) as error:
        raise HTTPException(408, f"the upload did not finish within {UPLOAD_SECONDS} s") from error
    except (MultiPartException, ValueError) as error:
        raise HTTPException(400, f"the form is malformed: {error}") from error


async def _read(request: Request) -> bytes:
    if not request.headers.get("content-type", "").startswith("multipart/form-data"):
        return b"".join([chunk async for chunk in _limited(request)])
    form = await _InMemoryForm(request.headers, _limited(request), max_files=1, max_fields=0).parse()
    for part in form.values():
        if isinstance(part, UploadFile):
            return await part.read()
    raise HTTPException(400, "the form holds no file")


async def _limited(request: Request) -> AsyncGenerator[bytes, None]:
    too_large = HTTPException(413, f"the upload is past the limit of {MAX_UPLOAD:,} bytes")
    if int(request.headers.get("content-length", 0)) > MAX_UPLOAD:
        raise too_large
    size = 0
    async for chunk in request.stream():
        if (size := size + len(chunk)) > MAX_UPLOAD:
            raise too_large
        yield chunk
