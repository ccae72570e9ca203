import io
import socket
from contextlib import ExitStack, suppress

import httpx
import pytest
from PIL import Image

from tests.recordings import jpeg
from tools.processes import served
from whichroom.web.app import SHORTEST_QUEUE
from whichroom.web.cameras import MAX_CAMERAS
from whichroom.web.connections import MAX_CONNECTIONS
from whichroom.web.guards import MAX_UPLOAD


@pytest.fixture(scope="module")
def client():
    with served() as (url, _), httpx.Client(base_url=url, timeout=30) as client:
        yield client


def test_classify_agrees_with_the_library(client, home, kitchen):
    expected = home.classify(kitchen, objects=True).to_dict()
    del expected["source"]
    for body in ({"content": kitchen.read_bytes()}, {"files": {"file": kitchen.read_bytes()}}):
        assert client.post("/classify?environment=home&objects=true", **body).json() == expected
    assert {"/classify", "/health", "/cameras/{name}/frames"} <= client.get("/openapi.json").json()[
        "paths"
    ].keys()


def test_each_camera_has_its_own_tracker(client, tour):
    for step in range(4):
        one, two = (
            client.post(
                f"/cameras/{name}/frames?environment=home&time={step}", content=jpeg(tour[start + step])
            ).json()
            for name, start in (("one", 0), ("two", 10))
        )
    assert (one["scene"], two["scene"], two["frame"], two["time"]) == ("kitchen", "bedroom", 3, 3)
    refused = [
        client.post(f"/cameras/{name}/frames?environment=mall") for name in ("two", *range(MAX_CAMERAS))
    ]
    assert {reply.status_code for reply in refused} == {400}
    assert (
        client.post("/cameras/two/frames?environment=home&time=4", content=jpeg(tour[14])).json()["frame"]
        == 4
    )
    statuses = [
        client.post(f"/cameras/{name}/frames", content=jpeg(tour[0])).status_code
        for name in range(MAX_CAMERAS)
    ]
    assert statuses == [200] * (MAX_CAMERAS - 2) + [429] * 2
    assert client.delete("/cameras/one").status_code == 204
    assert client.post("/cameras/three/frames", content=jpeg(tour[0])).json()["frame"] == 0


def test_a_client_cannot_name_a_path(client, kitchen, tmp_path):
    (tmp_path / "own.toml").write_text('scenes = ["kitchen"]')
    named = client.post(
        "/classify", params={"environment": str(tmp_path / "own.toml")}, content=kitchen.read_bytes()
    )
    assert named.status_code == client.post("/classify", content=str(kitchen)).status_code == 400


def test_limits(client):
    Image.new("1", (9000, 9000)).save(huge := io.BytesIO(), "PNG")
    Image.new("1", (1, 1_000_000)).save(thin := io.BytesIO(), "PNG")
    for body in (huge.getvalue(), thin.getvalue(), bytes(MAX_UPLOAD + 1), iter([bytes(MAX_UPLOAD), b"1"])):
        reply = client.post("/classify", content=body)
        assert reply.status_code == 413 and "limit" in reply.json()["error"]
    assert client.post("/classify?top=x").json()["error"].startswith("top")


def test_a_full_queue_refuses_and_recovers(client, kitchen):
    def wait_for(queued):
        assert any(client.get("/health").json()["queued"] == queued for _ in range(2000))

    with ExitStack() as stack:
        while (
            client.get("/health").json()["queued"] < SHORTEST_QUEUE
            or client.post("/classify").status_code != 503
        ):
            stalled = stack.enter_context(socket.create_connection(("127.0.0.1", client.base_url.port)))
            stalled.sendall(b"POST /classify HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n")
        assert client.post("/classify", content=kitchen.read_bytes()).headers["Retry-After"] == "1"
    wait_for(0)
    assert client.post("/classify", content=kitchen.read_bytes()).status_code == 200


def test_unfinished_headers_crowd_nobody_out(client):
    with ExitStack() as stack:
        for _ in range(MAX_CONNECTIONS + 100):
            stalled = stack.enter_context(socket.create_connection(("127.0.0.1", client.base_url.port), 60))
            stalled.sendall(b"GET /health HTTP/1.1\r\nHost: loc")
        assert httpx.get(client.base_url.join("/health"), timeout=30).is_success
        with suppress(ConnectionResetError):
            assert stalled.recv(1) == b""


def test_other_sites_are_refused(client):
    for headers in ({"Host": "example.test"}, {"Origin": "http://example.test"}):
        assert client.get("/environments", headers=headers).status_code == 403


def test_a_wider_bind_needs_a_token(run):
    assert "token" in run("serve", "--host", "0.0.0.0", status=2).stderr
    with served("--token", "sesame") as (url, _):
        replies = [
            httpx.get(f"{url}/environments", headers={"Authorization": f"Bearer {word}"})
            for word in ("x", "sesame")
        ]
        assert [reply.status_code for reply in replies] == [401, 200] and httpx.get(
            f"{url}/health"
        ).is_success
