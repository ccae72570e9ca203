import errno
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image

from whichroom import EncoderError
from whichroom.encoder.cache import cache_folder, cached
from whichroom.encoder.encoders import BASE


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("WHICHROOM_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))


def stored():
    return [path.name for path in cache_folder().rglob("*") if path.is_file() and path.suffix != ".lock"]


def test_two_at_once_make_it_once():
    calls = []

    def make(target):
        calls.append(target)
        time.sleep(0.2)
        target.write_text("whole")

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda _: cached("file", make).read_text(), range(3))) == ["whole"] * 3
    assert len(calls) == 1


def test_damage_is_repaired():
    cached("file", lambda target: target.write_text("whole")).write_text("whale")
    assert cached("file", lambda target: target.write_text("again")).read_text() == "again"
    assert len(stored()) == 1


@pytest.mark.parametrize(
    ("fault", "raised"),
    [(OSError(errno.ENOSPC, "No space left"), EncoderError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_failed_write_leaves_nothing(fault, raised):
    def make(target):
        target.write_text("half")
        raise fault

    with pytest.raises(raised):
        cached("file", make)
    assert stored() == []


def test_first_run_survives_a_kill_and_later_runs_are_offline(tmp_path):
    Image.new("RGB", (64, 64)).save(tmp_path / "black.png")
    command = [sys.executable, "-m", "whichroom", "classify", tmp_path / "black.png"]
    offline = {**os.environ, "HF_HUB_OFFLINE": "1"}
    refused = subprocess.run(command, env=offline, capture_output=True, text=True)
    assert (
        refused.returncode == 1 and "cannot download" in refused.stderr and "Traceback" not in refused.stderr
    )

    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as first:
        while first.poll() is None and not list(cache_folder().rglob("*.download")):
            time.sleep(0.01)
        first.kill()
    assert "unknown" in subprocess.check_output(command, text=True)
    assert not [name for name in stored() if "text" in name or "partial" in name or "download" in name]
    assert [path.name for path in cache_folder().iterdir()] == [BASE.checkpoint.cache_name]
    assert "unknown" in subprocess.check_output(command, env=offline, text=True)
