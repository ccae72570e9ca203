"""Nothing that a user has is lost."""

import json
import os
import shutil
import stat
import threading
from pathlib import Path

import click
import pytest

from tests.recordings import write_bag, write_video
from whichroom import Recognizer, UsageError, bundle, teach
from whichroom.cli import COMMANDS, main
from whichroom.cli.files import Output
from whichroom.storage import check_outputs, replacing

SITE = {
    "type": "Feature",
    "properties": {"environment": "own.toml"},
    "geometry": {"type": "Point", "coordinates": [2, 1]},
}
CLASHES = [
    "map bag --sites sites.json -o sites.json",
    "map walk.mp4 --poses poses.json -o poses.json",
    "map bag -o part.json",
    "bundle --model model -o model",
    "bundle --sites sites.json -o own.toml",
    "bundle --scenes scenes.csv -o scenes.csv",
    "teach rooms -o rooms/kitchen/0.jpg",
    "teach rooms -e own.toml -o own.toml",
    "finetune rooms -o rooms/kitchen/0.jpg",
    "evaluate rooms -o rooms/kitchen/0.jpg",
    "clean rooms -o link.html",
    "watch rooms/kitchen --timeline rooms/kitchen/0.jpg",
    "watch walk.mp4 --video ./rooms/../walk.mp4",
    "classify rooms --scenes scenes.csv -o scenes.csv",
    "explain rooms/kitchen/0.jpg -o hard.jpg",
    "words --model model -o model.png",
]


@pytest.fixture(scope="module")
def things(labelled, kitchen, tour, tmp_path_factory):
    folder = tmp_path_factory.mktemp("things")
    labelled(folder / "rooms", {name: (f"home/train/{name}", 3) for name in ("kitchen", "bedroom")})
    labelled(folder / "fix", {"kitchen": ("home/train/kitchen", 3)})
    photo = shutil.copyfile(kitchen, folder / "rooms/kitchen/0.jpg")
    teach(folder / "rooms", folder / "model")
    write_bag(folder / "bag", tour, "MCAP")
    write_video(folder / "walk.mp4", tour, range(20))
    (folder / "poses.json").write_text("".join(f"{time} {time} 0 0 0 0 0 1\n" for time in range(20)))
    (folder / "own.toml").write_text('extends = "home"')
    (folder / "scenes.csv").write_text("kitchen\nbedroom")
    (folder / "sites.json").write_text(json.dumps(SITE))
    os.link(photo, folder / "hard.jpg")
    for link, target in {"link.html": photo, "model.png": "model", "part.json": "bag/bag.mcap"}.items():
        (folder / link).symlink_to(target)
    return folder


@pytest.fixture
def here(things, monkeypatch):
    monkeypatch.chdir(things)


@pytest.mark.parametrize("call", CLASHES)
def test_no_output_replaces_an_input(call, here, run):
    output = Path(call.split()[-1])
    before = output.read_bytes()
    assert "would replace the input" in run(*call.split(), status=2).stderr
    assert output.read_bytes() == before


def test_every_command_that_writes_a_file_is_tried():
    commands = {name: main.get_command(click.Context(main), name) for name in COMMANDS}
    writers = {
        name for name, each in commands.items() if any(isinstance(one.type, Output) for one in each.params)
    }
    with_dash_o = {name for name, each in commands.items() if any("-o" in one.opts for one in each.params)}
    assert writers == {call.split()[0] for call in CLASHES} and with_dash_o - writers == {"cluster"}


def test_the_library_refuses_too(here):
    with pytest.raises(UsageError, match="replace the input"):
        bundle(Recognizer(model="model"), "model")
    with pytest.raises(UsageError, match="two outputs"):
        check_outputs(["new.png", "./new.png"])


def test_an_output_may_lie_beside_the_inputs_and_be_written_again(here, run):
    for _ in range(2):
        run("evaluate", "rooms", "-e", "home", "-o", "rooms/confusion.png")
        run("map", "bag", "-e", "home", "-o", "bag/map.png", "-o", "bag/map.geojson")
    assert all(map(os.path.getsize, ["rooms/confusion.png", "bag/map.png", "bag/map.geojson"]))


@pytest.mark.parametrize("call", ["teach fix", "bundle -e home"])
def test_taught_rooms_are_not_dropped_unasked(call, here, run, tmp_path):
    old = shutil.copyfile("model", tmp_path / "old")
    assert "(bedroom" in run(*call.split(), "-o", old, status=2).stderr
    assert old.read_bytes() == Path("model").read_bytes()
    run(*call.split(), "-o", old, "--overwrite")
    assert Recognizer(model=old).scenes != ["bedroom", "kitchen"]


def test_a_files_mode_and_links_stay(tmp_path):
    (tmp_path / "private").touch(mode=0o600)
    (tmp_path / "link").symlink_to("private")
    with replacing(tmp_path / "link") as partial:
        assert stat.S_IMODE(partial.stat().st_mode) == 0o600
        partial.write_text("new")
    assert (tmp_path / "link").is_symlink() and (tmp_path / "private").read_text() == "new"
    assert stat.S_IMODE((tmp_path / "private").stat().st_mode) == 0o600


def test_a_pipe_is_fed_and_stays_a_pipe(here, run, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe.geojson")
    received = []
    reader = threading.Thread(target=lambda: received.append(pipe.read_text()), daemon=True)
    reader.start()
    run("map", "bag", "-e", "home", "-o", pipe)
    reader.join(60)
    assert len(json.loads(received[0])["features"]) == 2 and pipe.is_fifo()
