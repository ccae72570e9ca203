"""Fetch a run of bytes from the model hub, through rate limits and dropped connections."""

import hashlib
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from whichroom.encoder.checkpoint import Checkpoint, Span
from whichroom.errors import EncoderError

# Seconds before each new try. A try that brings some bytes starts the list again.
PAUSES = (1, 2, 4)
BUSY_STATUSES = (408, 429, 500, 502, 503, 504)
CHUNK = 1 << 20


class _Interrupted(EncoderError):
    """The connection failed, and another may not."""


def download(checkpoint: Checkpoint, span: Span, target: Path, prefix: bytes = b"") -> None:
    """Write `prefix` and the verified span to `target`. A later call resumes an unfinished one."""
    unfinished = target.with_name(f"{span.sha256[:16]}.download")
    if not unfinished.exists() or unfinished.stat().st_size <= len(prefix):
        unfinished.write_bytes(prefix)
    with unfinished.open("r+b") as file:
        file.write(prefix)
        _complete(checkpoint, span, file, len(prefix))
        file.seek(len(prefix))
        digest = hashlib.sha256()
        for chunk in _chunks(file):
            digest.update(chunk)
    if digest.hexdigest() != span.sha256:
        unfinished.unlink()
        raise EncoderError(
            f"{checkpoint.repository}/{span.file} does not match its pinned checksum; nothing was kept"
        )
    unfinished.replace(target)


def _complete(checkpoint: Checkpoint, span: Span, file: IO[bytes], prefix_size: int) -> None:
    from tqdm import tqdm

    received = file.seek(0, 2) - prefix_size
    pauses = iter(PAUSES)
    with tqdm(
        desc=f"Downloading {checkpoint.repository}",
        initial=received,
        total=span.size,
        unit="B",
        unit_scale=True,
        disable=span.size < CHUNK,
    ) as bar:
        while received < span.size:
            try:
                for chunk in _read(checkpoint, span.file, span.start + received, span.size - received):
                    received += file.write(chunk)
                    bar.update(len(chunk))
                    pauses = iter(PAUSES)
            except _Interrupted:
                pause = next(pauses, None)
                if pause is None:
                    raise
                time.sleep(pause)


def _read(checkpoint: Checkpoint, name: str, start: int, size: int) -> Iterator[bytes]:
    """From Hugging Face's own cache, if another program has put the file there."""
    from huggingface_hub import try_to_load_from_cache

    local = try_to_load_from_cache(checkpoint.repository, name, revision=checkpoint.revision)
    if not isinstance(local, str) or Path(local).stat().st_size < start + size:
        yield from _read_remote(checkpoint, name, start, size)
        return
    with open(local, "rb") as file:
        file.seek(start)
        yield from _slice(_chunks(file), 0, size)


def _read_remote(checkpoint: Checkpoint, name: str, start: int, size: int) -> Iterator[bytes]:
    from huggingface_hub import constants, hf_hub_url
    from huggingface_hub.errors import OfflineModeIsEnabled
    from huggingface_hub.utils import build_hf_headers, http_stream_backoff  # type: ignore[attr-defined]

    url = hf_hub_url(checkpoint.repository, name, revision=checkpoint.revision)
    headers = {
        **build_hf_headers(),
        "Range": f"bytes={start}-{start + size - 1}",
        "Accept-Encoding": "identity",
    }
    try:
        with http_stream_backoff(
            "GET",
            url,
            headers=headers,
            timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT,
            retry_on_status_codes=BUSY_STATUSES,
            retry_on_exceptions=(),
        ) as response:
            response.raise_for_status()
            # Some proxies ignore the range, and send the whole file.
            unwanted = 0 if response.status_code == 206 else start
            yield from _slice(response.iter_bytes(), unwanted, size)
    except Exception as error:  # The hub's HTTP library, and so its error types, vary by release.
        is_final = isinstance(error, OfflineModeIsEnabled) or hasattr(error, "response")
        cause = str(error).partition("\n")[0]
        raise (EncoderError if is_final else _Interrupted)(f"cannot download {url}: {cause}") from error


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: file.read(CHUNK), b"")


def _slice(chunks: Iterable[bytes], skip: int, size: int) -> Iterator[bytes]:
    for chunk in chunks:
        wanted = chunk[skip : skip + size]
        skip = max(skip - len(chunk), 0)
        size -= len(wanted)
        if wanted:
            yield wanted
        if not size:
            return
    raise EOFError("the reply ended early")
