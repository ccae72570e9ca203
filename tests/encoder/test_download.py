"""Against a hub of our own on loopback, which misbehaves as told."""

import hashlib
import os
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import huggingface_hub
import pytest

from whichroom import EncoderError
from whichroom.encoder.checkpoint import Span
from whichroom.encoder.download import download
from whichroom.encoder.encoders import BASE

CHECKPOINT = BASE.checkpoint
FILE = os.urandom(300_000)
WANTED = FILE[100_000:200_000]
SPAN = Span("weights", 100_000, len(WANTED), hashlib.sha256(WANTED).hexdigest())


@pytest.fixture
def hub(monkeypatch, tmp_path):
    hub = SimpleNamespace(faults=[], requests=[])

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            fault = hub.faults.pop(0) if hub.faults else None
            first, last = map(int, self.headers["Range"].removeprefix("bytes=").split("-"))
            hub.requests.append((first, self.headers["Authorization"]))
            status = fault if isinstance(fault, int) else 206
            body = {200: FILE, 206: FILE[first : last + 1]}.get(status, b"")
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write({"cut": body[:40_000], "silent": b""}.get(fault, body))

    monkeypatch.setattr("time.sleep", lambda seconds: None)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setenv("HF_TOKEN", "sesame")
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(huggingface_hub, "hf_hub_url", lambda *arguments, **options: url)
        yield hub
        server.shutdown()


@pytest.mark.parametrize(
    ("faults", "starts"),
    [
        (["cut", "cut"], [100_000, 140_000, 180_000]),
        ([429, 503], [100_000] * 3),
        (["cut", 200], [100_000, 140_000]),
    ],
)
def test_it_gets_through(faults, starts, hub, tmp_path):
    hub.faults = faults
    download(CHECKPOINT, SPAN, tmp_path / "file", prefix=b"head")
    assert (tmp_path / "file").read_bytes() == b"head" + WANTED
    assert hub.requests == [(start, "Bearer sesame") for start in starts]


@pytest.mark.parametrize("then", [[404], ["silent"] * 4])
def test_the_next_run_resumes(then, hub, tmp_path):
    hub.faults = ["cut", *then]
    with pytest.raises(EncoderError, match="cannot download"):
        download(CHECKPOINT, SPAN, tmp_path / "file", prefix=b"head")
    download(CHECKPOINT, SPAN, tmp_path / "file", prefix=b"head")
    assert (tmp_path / "file").read_bytes() == b"head" + WANTED and hub.requests[-1][0] == 140_000


def test_wrong_bytes_are_not_kept(hub, tmp_path):
    with pytest.raises(EncoderError, match="checksum"):
        download(CHECKPOINT, replace(SPAN, sha256="0"), tmp_path / "file")
    assert not list(tmp_path.iterdir())


def test_the_hubs_own_cache_is_used(hub, tmp_path):
    snapshot = (
        tmp_path
        / "hub"
        / f"models--{CHECKPOINT.repository.replace('/', '--')}"
        / "snapshots"
        / CHECKPOINT.revision
    )
    snapshot.mkdir(parents=True)
    (snapshot / "weights").write_bytes(FILE)
    download(CHECKPOINT, SPAN, tmp_path / "file")
    assert (tmp_path / "file").read_bytes() == WANTED and not hub.requests
