import importlib.util
import itertools
import json
import signal
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from tests.recordings import http_camera
from whichroom import SourceError, Tracker
from whichroom.sources.frames import Frame
from whichroom.sources.opening import open_source
from whichroom.sources.video.live import newest_frames
from whichroom.sources.video.nao import _address_and_login, _Login


def test_a_busy_reader_gets_the_newest_frame():
    go_on, all_sent, finished = threading.Event(), threading.Event(), threading.Event()

    def camera():
        yield Frame(0, None)
        go_on.wait()
        yield from (Frame(0, None) for _ in range(50))
        all_sent.set()
        finished.wait()

    with closing(newest_frames(camera)) as frames:
        assert next(frames).index == 0
        go_on.set()
        all_sent.wait()
        assert next(frames).index == 50
        finished.set()


def test_a_dropped_stream_reconnects(home, tour, caplog):
    rooms = itertools.chain([tour[:10]] * 2, itertools.repeat(tour[10:]))

    with http_camera(lambda: next(rooms) * 2) as url:
        with closing(Tracker(home).watch(url)) as tracks:
            assert any(track.scene == "bedroom" for track in itertools.islice(tracks, 400))
        with pytest.raises(SourceError) as refused:
            next(open_source(f"{url}wrong").frames)
    assert "reconnecting" in caplog.text and "secret" not in caplog.text + str(refused.value)


def test_a_nao_is_read_and_always_unsubscribed(require, bare, tour):
    if bare:
        pytest.skip("needs the nao extra")
    require(importlib.util.find_spec("qi"), "the nao extra")
    import qi

    calls = []

    class VideoDevice:
        def subscribeCamera(self, name, camera, resolution, colours, rate):
            calls.append((camera, resolution, colours))
            return f"{name}_0"

        def getImageRemote(self, handle):
            # A robot sends a raw buffer, which a qi service written in Python cannot.
            return [
                160,
                120,
                3,
                11,
                1,
                0,
                list(tour[0].resize((160, 120)).tobytes()),
                0,
                0.5,
                0.4,
                -0.5,
                -0.4,
            ]

        def unsubscribe(self, handle):
            calls.append(handle)
            return True

    session = qi.Session()
    session.listenStandalone("tcp://127.0.0.1:0")
    session.registerService("ALVideoDevice", VideoDevice())
    [url] = [str(each).replace("tcp", "nao") for each in session.endpoints() if str(each).startswith("tcp")]
    with subprocess.Popen(
        [sys.executable, "-m", "whichroom", "watch", url, "-e", "home", "--json"], stdout=subprocess.PIPE
    ) as watch:
        assert json.loads(watch.stdout.readline())["scene"] == "kitchen"
        watch.send_signal(signal.SIGTERM)
        assert watch.wait(30) == 0
    assert calls == [(0, 1, 11), "whichroom_0"]
    # A qi service written in Python can neither speak TLS nor demand a login, but qi does ask ours for it.
    login, client = _Login("ann", "secret"), qi.Session()
    login.initialAuthData = lambda: calls.append("login") or _Login.initialAuthData(login)
    client.setClientAuthenticatorFactory(login)
    client.connect(url.replace("nao", "tcp"))
    assert calls[-1] == "login"
    client.close()
    session.close()
    with pytest.raises(SourceError, match="cannot read the robot"):
        next(open_source(url).frames)
    with pytest.raises(SourceError, match="tcps://") as refused:
        next(open_source(url.replace("//", "//nao:secret@")).frames)
    assert "secret" not in str(refused.value)


@pytest.mark.parametrize(
    ("url", "variable", "address", "login"),
    [
        ("nao://robot", "", "tcp://robot:9559", None),
        ("nao://ann:p%40ss@robot", "", "tcps://robot:9503", {"user": "ann", "token": "p@ss"}),
        ("pepper://[::1]:9443", "word", "tcps://[::1]:9443", {"user": "nao", "token": "word"}),
        ("nao://robot:9559", "word", "tcp://robot:9559", None),
    ],
)
def test_a_login_picks_naoqis_secure_port(url, variable, address, login, monkeypatch):
    monkeypatch.setenv("WHICHROOM_NAO_PASSWORD", variable)
    found, factory = _address_and_login(url)
    assert (found, factory and factory.newAuthenticator().initialAuthData()) == (address, login)
