"""Damaged files may give any of our own errors, but no other, and only in bounded time and memory."""

import faulthandler
import random
import re
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from tests.mapping.flat import write_flat
from tests.recordings import drive, jpeg
from tools.data import ROOT
from whichroom import RoomMap, Track, WhichroomError, build_map
from whichroom.formats.word2vec import read_word_vectors
from whichroom.geometry import Position
from whichroom.sources.frames import Frame
from whichroom.sources.opening import open_source
from whichroom.sources.poses.alignment import PoseOptions, with_poses
from whichroom.sources.poses.trajectory import read_poses
from whichroom.sources.ros.images import PACKED, YUV, decode_message
from whichroom.taxonomy.choices import choose_scenes

ROUNDS = 400
MOST_KILOBYTES = 100_000
# Only a hang takes this long.
WATCHDOG_SECONDS = 600
PIECES = [
    b"nan",
    b"inf",
    b"-1",
    b"0",
    b"1e308",
    b"1e-320",
    b"9" * 400,
    b"[",
    b"{}",
    b"null",
    b'"',
    b"\n",
    b" ",
    b",",
]
PIECES += [b"\xff\xff\xff\xff", b"\xff\xff\xff\x0f", bytes(8), b"\x00\x00\xf8\x7f"]
PICTURE = Image.new("RGB", (8, 6), "red")

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def peak_kilobytes():
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])


@pytest.fixture(autouse=True)
def bounded(require):
    reset = Path("/proc/self/clear_refs")
    require(reset.exists(), "Linux, to measure resident memory")
    reset.write_text("5")
    before = peak_kilobytes()
    faulthandler.dump_traceback_later(WATCHDOG_SECONDS, exit=True, file=sys.__stderr__)
    yield
    faulthandler.cancel_dump_traceback_later()
    assert peak_kilobytes() - before < MOST_KILOBYTES


@cache
def spots_in(whole):
    """Padding is most of a small bag, and nothing reads it."""
    return [at for at in range(len(whole)) if whole[max(at - 4, 0) : at + 4].strip(b"\0 ")]


def damaged(whole, draw):
    data = bytearray(whole)
    for _ in range(draw.randint(1, 4)):
        at = draw.choice(spots_in(whole))
        piece = draw.choice([*PIECES, *[draw.randbytes(1)] * 8])
        data[at : at + draw.choice([len(piece), len(piece), 0, 1, 9])] = piece
    return bytes(data[: draw.randrange(len(data))] if draw.random() < 0.25 else data)


def fuzz(whole, path, read, rounds=ROUNDS):
    path.write_bytes(whole)
    read(path)
    draw, refused = random.Random(0), 0
    for _ in range(rounds):
        path.write_bytes(damaged(whole, draw))
        try:
            read(path)
        except WhichroomError:
            refused += 1
    assert 0 < refused < rounds


@pytest.mark.parametrize(
    "line", ["{0} {0} 0 0 0 0 0 1", "1 0 0 {0} 0 1 0 0 0 0 1 0", "{0}000,{0},0,0,1" + ",0" * 12]
)
def test_poses(line, tmp_path):
    def read(path):
        frames = with_poses(
            [Frame(time, None) for time in range(6)], range(6), read_poses(path), PoseOptions()
        )
        build_map(Track(0, frame.time, "kitchen", 1, frame.position) for frame in frames)

    fuzz("\n".join(map(line.format, range(6))).encode(), tmp_path / "poses", read)


@pytest.mark.parametrize(
    ("kind", "compression"),
    [
        ("ros1", None),
        ("ros1", "LZ4"),
        ("ros1", "BZ2"),
        ("SQLITE3", None),
        ("MCAP", None),
        ("MCAP", "MESSAGE"),
        ("MCAP", "FILE"),
    ],
)
@pytest.mark.parametrize("motion", ["odometry", "tf"])
def test_bags(kind, compression, motion, tmp_path):
    def read(path):
        tracks = []
        for frame in open_source(path).frames:
            with suppress(WhichroomError):
                frame.read()
            tracks.append(Track(0, frame.time, "kitchen", 1, frame.position))
        build_map(tracks, partial=True)

    bag = drive([PICTURE] * 4, kind, motion=motion).write(tmp_path / "a.bag", compression)
    whole = (bag if bag.is_file() else next(bag.glob("a.*"))).read_bytes()
    fuzz(whole, tmp_path / "damaged", read, rounds=200)


def test_ros_images():
    draw, decoded = random.Random(0), 0
    encodings = [
        *PACKED,
        *YUV,
        "rgb8",
        "bgra16",
        "mono16",
        "bayer_rggb8",
        "bayer_gbrg16",
        "mjpg",
        "h264",
        "32FC1",
        "",
    ]
    sizes = [0, 1, 2, 2, 3, 4, 4, 6, 16, 48, 60_000, 2**32 - 1]
    for _ in range(10 * ROUNDS):
        fields = {name: draw.choice(sizes) for name in ("width", "height", "step", "is_bigendian")}
        message = SimpleNamespace(
            **fields, encoding=draw.choice(encodings), data=draw.randbytes(draw.choice([0, 7, 999]))
        )
        if draw.random() < 0.1:
            message = SimpleNamespace(format="jpeg", data=damaged(jpeg(PICTURE), draw))
        with suppress(WhichroomError):
            decoded += decode_message(message).mode == "RGB"
    assert decoded > ROUNDS / 2


@pytest.mark.parametrize("name", ["v.txt", "v.bin"])
def test_word2vec(name, tmp_path):
    def read(path):
        assert np.isfinite(read_word_vectors(path, ["bed", "living room"])).all()

    vector = np.array([1, 2], "<f4").tobytes() if name == "v.bin" else b"1 2"
    fuzz(
        b"3 2\n" + b"".join(word + b" " + vector + b"\n" for word in (b"bed", b"living", b"room")),
        tmp_path / name,
        read,
    )


def test_maps(tmp_path):
    def read(path):
        room_map = RoomMap.load(path)
        room_map.where("kitchen")
        room_map.find("2,4")
        with suppress(WhichroomError):
            room_map.save(path)
        build_map(tracks, update=room_map, partial=True)

    tracks = [Track(0, time, "kitchen" if time < 3 else "office", 1, Position(time, 0)) for time in range(6)]
    build_map(tracks).save(tmp_path / "map")
    for sample in (tmp_path / "map", *ROOT.glob("tests/stored/*.geojson")):
        fuzz(sample.read_bytes(), tmp_path / "damaged", read, rounds=3 * ROUNDS)


def test_grids(tmp_path):
    grid = write_flat(tmp_path)
    fuzz(grid.read_bytes(), tmp_path / "damaged.yaml", lambda path: build_map(grid=path))
    fuzz(grid.with_suffix(".pgm").read_bytes(), grid.with_suffix(".pgm"), lambda _: build_map(grid=grid))


def test_scene_lists(tmp_path):
    fuzz(b'scene,description\nkitchen,\ntool crib,"a cage, with tools"\n', tmp_path / "s.csv", choose_scenes)
