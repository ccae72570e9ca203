"""The large encoder works wherever base does, and the two never mix."""

import json
import os
import pickle
import subprocess
import sys
from dataclasses import replace

import httpx
import pytest

from tests.recordings import write_bag
from tools.data import ROOT, photos
from tools.processes import served
from whichroom import ModelError, Recognizer, RoomMap, Tracker, UsageError, build_map, bundle, explain, teach
from whichroom.encoder.cache import cache_folder
from whichroom.encoder.encoders import BASE, LARGE
from whichroom.encoder.graph_files import graph_file

BASE_MODEL = ROOT / "tests/stored/version-1.model"


@pytest.fixture(scope="module")
def large():
    return Recognizer("home", encoder="Large")


@pytest.fixture(scope="module")
def doubtful(data):
    paths = photos("home/train/dining_room")
    fast = Recognizer("home", preset="fast")
    return next(path for path in paths if fast.classify(path).alternative)


@pytest.fixture(scope="module")
def model(labelled, tmp_path_factory):
    folder = tmp_path_factory.mktemp("rooms")
    labelled(folder, {"Anna's room": ("home/train/bedroom", 3), "kitchen": ("home/train/kitchen", 3)})
    teach(folder, folder / "large.model", encoder="large")
    return folder / "large.model"


def test_base_answers_clear_photos_and_large_the_others(large, home, bedroom, doubtful):
    accurate = Recognizer("home", encoder="large", preset="accurate")
    assert large.classify(bedroom) == home.classify(bedroom) != accurate.classify(bedroom)
    assert large.classify(doubtful) == accurate.classify(doubtful) != home.classify(doubtful)
    assert pickle.loads(pickle.dumps(large)).classify(doubtful) == large.classify(doubtful)


def test_objects_doors_and_explanations(large, bedroom, doubtful, data):
    for path in (doubtful, bedroom):
        explanation = explain(large, path)
        assert explanation.result.top == large.classify(path).top
        assert explanation.support.shape == explanation.result.label_map.shape == (16, 16)
    assert "also shows bed" in explanation.reason
    assert large.classify(data / "walks/corridor/0030.jpg", objects=True).doors


def test_it_finds_the_way_up_and_refuses_what_is_no_room(tour, data):
    accurate = Recognizer("home", encoder="large", preset="accurate")
    upright, upside_down = accurate.classify_many([tour[0], tour[0].rotate(180)])
    assert upright == upside_down and upright.scene == "kitchen"
    assert accurate.classify(photos("not-a-room")[2]).scene == "unknown"


def test_a_model_selects_its_encoder(model, bedroom):
    recognizer = Recognizer(model=model)
    assert (recognizer.encoder, recognizer.classify(bedroom).scene) == ("large", "Anna's room")
    assert Recognizer(model=BASE_MODEL).encoder == Recognizer().encoder == "base"


def test_encoders_never_mix(model, run, kitchen):
    base_bundle = ROOT / "tests/stored/version-2.bundle"
    for options in (
        {"model": model, "encoder": "base"},
        {"model": BASE_MODEL, "encoder": "large"},
        {"bundle": base_bundle, "encoder": "large"},
        {"bundle": base_bundle, "model": model},
    ):
        with pytest.raises(ModelError, match="was made with the"):
            Recognizer(**options)
    assert "base, large" in run("classify", kitchen, "--encoder", "huge", status=2).stderr


def test_a_bundle_holds_both_passes(bedroom, doubtful, without_network, tmp_path):
    recognizer = Recognizer(scenes="bedroom,kitchen,dining room,living room,tool crib", encoder="large")
    bundle(recognizer, packed := tmp_path / "large.bundle")
    command = [sys.executable, "-m", "whichroom", "classify", bedroom, doubtful, "--objects", "--json"]
    environment = {**os.environ, "WHICHROOM_CACHE": str(tmp_path / "none")}
    output = subprocess.check_output([*without_network, *command, "--bundle", packed], env=environment)
    expected = [each.to_dict() for each in recognizer.classify_many([bedroom, doubtful], objects=True)]
    assert list(map(json.loads, output.splitlines())) == expected and not (tmp_path / "none").exists()


def test_a_map_remembers_its_encoder(run, tour, home, tmp_path):
    bag = write_bag(tmp_path / "walk.bag", tour[::2], "ros1")
    run("map", bag, "-e", "home", "--encoder", "large", "-o", saved := tmp_path / "map.geojson")
    room_map = RoomMap.load(saved)
    assert (room_map.encoder, {room.scene for room in room_map.rooms}) == ("large", {"kitchen", "bedroom"})
    assert RoomMap.load(ROOT / "tests/stored/version-1.geojson").encoder == "base"
    track = Tracker(home).update(tour[0], 0, position=(0, 0))
    with pytest.raises(UsageError, match="base and large"):
        build_map([track, replace(track, encoder="large")])


def test_the_service(large, doubtful):
    with served("--encoder", "large") as (url, _):
        answer = httpx.post(f"{url}/classify?environment=home", content=doubtful.read_bytes(), timeout=60)
    assert answer.json()["top"] == large.classify(doubtful).to_dict()["top"]


def test_only_the_picture_weights_are_needed_and_at_once(bedroom, doubtful, tmp_path):
    graphs = [graph_file(BASE), graph_file(LARGE)]
    links = [tmp_path / graph.relative_to(cache_folder()) for graph in graphs]
    command = [sys.executable, "-m", "whichroom", "classify", "--encoder", "large", "-e", "home"]
    offline = {
        **os.environ,
        "WHICHROOM_CACHE": str(tmp_path),
        "HF_HUB_OFFLINE": "1",
        "HF_HUB_CACHE": str(tmp_path),
    }
    for graph, link, photo, status in zip(graphs, links, (bedroom, doubtful), (1, 0), strict=True):
        link.parent.mkdir(exist_ok=True)
        link.symlink_to(graph)
        done = subprocess.run([*command, photo], env=offline, capture_output=True, text=True)
        assert done.returncode == status and ("siglip2-large" in done.stderr) == bool(status)
