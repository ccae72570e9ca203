import importlib.util
import itertools
import json
import signal
import subprocess
import sys
import threading
import time
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.recordings import jpeg
from whichroom import SourceError, Tracker
from whichroom.sources.frames import Frame
from whichroom.sources.live import newest_frames
from whichroom.sources.opening import open_source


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

    class Camera(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(403 if "wrong" in self.path else 200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            for data in map(jpeg, next(rooms) * 2):
                self.wfile.write(
                    b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%s\r\n"
                    % (len(data), data)
                )
                time.sleep(0.05)

    with ThreadingHTTPServer(("127.0.0.1", 0), Camera) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://user:secret@127.0.0.1:{server.server_port}/"
        with closing(Tracker(home).watch(url)) as tracks:
            assert any(track.scene == "bedroom" for track in itertools.islice(tracks, 400))
        with pytest.raises(SourceError) as refused:
            next(open_source(f"{url}wrong").frames)
        server.shutdown()
    assert "reconnecting" in caplog.text and "secret" not in caplog.text + str(refused.value)


def test_a_nao_is_read_and_always_unsubscribed(require, tour):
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
    session.close()
    with pytest.raises(SourceError, match="cannot read the robot"):
        next(open_source(url).frames)
