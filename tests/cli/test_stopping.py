"""Real processes, stopped by real signals."""

import itertools
import json
import random
import signal
import subprocess
import sys
import time

import pytest
from PIL import Image

from tests.recordings import http_camera, write_video
from whichroom.sources.video.decoding import video_frames

WHICHROOM = [sys.executable, "-m", "whichroom"]
SIGNALS = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]
STOPS = 50


@pytest.fixture(scope="module")
def camera(tour):
    with http_camera(lambda: itertools.cycle(tour)) as url:
        yield url


def watching(source, folder, video="out.mp4"):
    folder.mkdir()
    command = [*WHICHROOM, "watch", source, "-e", "home", "--json", "--video", video, "--timeline", "out.png"]
    return subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def assert_complete(folder, video, frames):
    assert sorted(path.name for path in folder.iterdir()) == sorted([video, "out.png"])
    assert len([frame.read() for frame in video_frames(str(folder / video))]) >= frames
    Image.open(folder / "out.png").load()


@pytest.mark.parametrize("seed", range(STOPS))
def test_a_live_watch_keeps_its_files_whenever_it_is_stopped(seed, camera, bare, tmp_path, caplog):
    if bare and seed >= 2 * len(SIGNALS):
        pytest.skip("a few stops show that this install works")
    draw = random.Random(seed)
    video = draw.choice(["out.mp4", "out.mp4", "out.mkv", "out.mov"])
    with watching(camera, tmp_path / "out", video) as watch:
        watch.stdout.readline()
        time.sleep(draw.uniform(0, 0.8))
        # The impatient send it again, while the files are being finished.
        for _ in range(draw.choice([1, 1, 3])):
            watch.send_signal(SIGNALS[seed % 3])
            time.sleep(draw.uniform(0, 0.05))
        lines, errors = watch.stdout.read().splitlines(), watch.stderr.read()
    assert (watch.returncode, errors) == (0, b"")
    assert_complete(tmp_path / "out", video, frames=1 + len(lines))
    assert not caplog.text


def test_a_reader_that_leaves_costs_no_file(camera, tour, tmp_path):
    recording = write_video(tmp_path / "walk.mp4", tour, range(20))
    for name, source, frames in (("live", camera, 1), ("recorded", recording, 20)):
        with watching(source, tmp_path / name) as watch:
            watch.stdout.readline()
            watch.stdout.close()
            assert b"Error" not in watch.stderr.read()
        assert_complete(tmp_path / name, "out.mp4", frames)


def test_a_killed_watch_leaves_a_video_that_plays(camera, tmp_path):
    with watching(camera, tmp_path / "out") as watch:
        next(line for line in watch.stdout if json.loads(line)["time"] >= 5)
        watch.kill()
    [left] = (tmp_path / "out").glob("whichroom-partial-*.mp4")
    assert list(video_frames(str(left)))[-1].time > 1


@pytest.mark.parametrize("stop", SIGNALS)
def test_a_recording_that_is_stopped_leaves_nothing_behind(stop, data, tmp_path):
    with watching(data / "walks/kitchen.mp4", tmp_path / "out") as watch:
        watch.stdout.readline()
        watch.send_signal(stop)
        watch.stdout.read()
    assert watch.returncode and not list((tmp_path / "out").iterdir())


def test_a_full_disk_keeps_what_a_camera_has_shown(camera, tmp_path):
    limited = ["sh", "-c", 'ulimit -f 600 && exec "$@"', "sh", *WHICHROOM]
    done = subprocess.run(
        [*limited, "watch", camera, "--video", "out.mp4"], cwd=tmp_path, capture_output=True, text=True
    )
    [left] = tmp_path.iterdir()
    assert done.returncode == 1 and left.name in done.stderr and "Traceback" not in done.stderr
    assert len(list(video_frames(str(left)))) > 10
