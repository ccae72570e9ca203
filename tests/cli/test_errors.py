"""Whatever goes wrong outside, the user gets one line."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from whichroom import Failure
from whichroom.cli import output
from whichroom.plots.annotated_video import _label
from whichroom.plots.figures import saved_figure
from whichroom.plots.fonts import font_file

LONG = "x" * 300


def shell(line, tmp_path, **variables):
    Image.new("RGB", (9, 9)).save(tmp_path / "Küche 厨房.png")
    script = f'"{sys.executable}" -m whichroom {line}'
    environment = {**os.environ, **variables}
    return subprocess.run(
        ["sh", "-c", script], cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8"
    )


@pytest.mark.parametrize("line", ["classify . >/dev/full", "scenes --json >/dev/full", "--help >/dev/full"])
def test_a_full_disk(line, require, tmp_path):
    require(os.path.exists("/dev/full"), "/dev/full")
    done = shell(line, tmp_path)
    assert done.returncode == 1 and "No space left" in done.stderr and done.stderr.count("\n") == 1


@pytest.mark.parametrize(
    ("line", "status"),
    [("classify . >&-", 0), ("classify . 2>&- <&-", 0), ("classify - <&-", 1), ("where a b 2>&-", 2)],
)
def test_closed_streams(line, status, tmp_path):
    done = shell(line, tmp_path)
    assert (done.returncode, done.stderr) == (status, "")


def test_names_are_printed_whole_on_any_console(tmp_path):
    assert "Küche 厨房.png" in shell("classify . --csv", tmp_path, PYTHONIOENCODING="cp1252").stdout


@pytest.mark.parametrize(
    "call",
    [
        "watch {}",
        "teach {} -o m",
        "evaluate {}",
        "where a {}",
        "bundle -o {}",
        "scenes --model {}",
        "scenes -e {}.toml",
    ],
)
def test_a_name_that_is_too_long(call, run):
    assert run(*call.format(LONG).split(), status=1 if "watch" in call else 2).stderr.count("\n") == 1


def test_a_bad_path_costs_only_itself(home, kitchen):
    results = home.classify_many([LONG, "a\0b", kitchen])
    assert [isinstance(result, Failure) for result in results] == [True, True, False]


def test_a_folder_name_that_is_not_utf8_is_drawn(kitchen, run, tmp_path):
    folder = tmp_path / "rooms" / os.fsdecode("Küche".encode("latin-1"))
    folder.mkdir(parents=True)
    shutil.copy(kitchen, folder)
    run("teach", tmp_path / "rooms", "-o", model := tmp_path / "model")
    run("evaluate", tmp_path / "rooms", "--model", model, "-o", tmp_path / "a.png")
    run("watch", folder, "--model", model, "--timeline", tmp_path / "b.svg", "--video", tmp_path / "c.mp4")
    run("explain", kitchen, "--model", model, "-o", tmp_path / "d.png")
    run("words", "--model", model, "-o", tmp_path / "e.png")
    assert len(list(tmp_path.glob("?.*"))) == 5


@pytest.mark.parametrize("letters", ["üé", "厨房"])
def test_letters_are_drawn_and_not_boxes(letters, require, tmp_path):
    require(letters == "üé" or font_file("厨") != font_file("a"), "a font with Chinese letters")

    def plotted(letter):
        with saved_figure(tmp_path / "a.png", 1, 1) as figure:
            figure.subplots().set_yticks([0], [letter])
        return np.asarray(Image.open(tmp_path / "a.png"))

    # Every box looks the same.
    for draw in (plotted, lambda letter: np.asarray(_label(letter, 20))):
        assert not np.array_equal(*map(draw, letters))


def test_a_message_leaves_no_bar_behind(monkeypatch, capsys):
    def shown():
        for _ in output.progress_bar(range(2), total=2):
            output.note("a warning")
        return [line.rpartition("\r")[2] for line in capsys.readouterr().err.split("\n")]

    assert shown() == ["a warning", "a warning", ""]
    monkeypatch.setattr(output, "SECONDS_BEFORE_A_BAR", 0)
    assert shown() == ["a warning", "a warning", ""]
