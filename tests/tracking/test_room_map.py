import json

import pytest
from PIL import Image
from shapely import Point
from shapely.geometry import shape

from tests.recordings import write_bag, write_video
from tools.data import ROOT
from whichroom import RoomMap, Track, UsageError, build_map
from whichroom.sources.frames import Position


def test_where_is_the_kitchen(run, tour, tmp_path):
    bag = write_bag(tmp_path / "bag", tour, "MCAP")
    run("map", bag, "-e", "home", "-o", tmp_path / "map.png", "-o", path := tmp_path / "map.geojson")
    [kitchen], [bedroom] = (run("where", name, path, "--json").records for name in ("Kitchen", "guest room"))
    assert (
        1 < kitchen["position"][0] < 4 < 6 < bedroom["position"][0]
        and Image.open(tmp_path / "map.png").width > 500
    )
    for feature in json.loads(path.read_text())["features"]:
        assert shape(feature["geometry"]).contains(Point(feature["properties"]["position"][:2]))
    assert "kitchen" in run("where", "garage", path, status=1).stderr


def test_poses_on_another_clock_with_y_up(run, tour, tmp_path):
    video = write_video(tmp_path / "a.mp4", tour, range(20))
    (tmp_path / "a.tum").write_text("".join(f"{1.3e9 + t} {t % 3} 1.5 {t} 0 0 0 1\n" for t in range(20)))
    assert "--poses" in run("map", video, status=2).stderr
    run("map", video, "--poses", tmp_path / "a.tum", "-e", "home", "-o", tmp_path / "m.geojson")
    room_map = RoomMap.load(tmp_path / "m.geojson")
    assert room_map.up == "y" and room_map.where("bedroom").position[2] > 11


def test_two_rooms_of_a_kind_stay_apart_and_survive_saving(tmp_path):
    scenes = ["office"] * 30 + ["corridor"] * 60 + ["office"] * 50
    room_map = build_map(Track(i, i / 10, scene, 0.9, Position(i / 10, 0)) for i, scene in enumerate(scenes))
    assert [room.scene for room in room_map.rooms] == ["corridor", "office", "office"]
    assert room_map.where("office").position[0] == pytest.approx(11.5, abs=0.4)
    room_map.save(path := tmp_path / "m.geojson")
    assert RoomMap.load(path) == room_map
    path.write_text(path.read_text().replace('"version": 1', '"version": 2'))
    with pytest.raises(UsageError, match="newer"):
        RoomMap.load(path)


def test_a_version_1_map_still_opens():
    assert RoomMap.load(ROOT / "tests/stored/version-1.geojson").where("kitchen").position == (1, 2, 0)
