import json

import numpy as np
import pytest
from PIL import Image
from shapely import Point
from shapely.geometry import shape

from tests.recordings import QUARTER_TURN, write_bag, write_video
from whichroom import RoomMap, Track, UsageError, build_map, draw_map
from whichroom.geometry import Position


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
    assert kitchen["frame"] == "odom" and "in odom" in run("where", "kitchen", path).stdout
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
    path.write_text(path.read_text().replace('"version": 2', '"version": 3'))
    with pytest.raises(UsageError, match="newer"):
        RoomMap.load(path)


def test_the_way_that_the_camera_went_blind_is_in_no_room():
    scenes = ["kitchen"] * 6 + ["unknown"] * 100 + ["kitchen"] * 6
    room_map = build_map(Track(i, i / 2, scene, 0.9, Position(i / 2, 0)) for i, scene in enumerate(scenes))
    assert [room.scene for room in room_map.rooms] == ["kitchen", "kitchen"]
    assert room_map.at(25, 0) is None and room_map.route("kitchen-1", "kitchen-2") is None


def walk(place, scenes=("kitchen", "bedroom")):
    """Ten seconds in each scene, two frames a second. `place` gives the position at a time."""
    return [
        Track(index, index / 2, scenes[index // 20], 0.9, place(index / 2))
        for index in range(20 * len(scenes))
    ]


@pytest.mark.parametrize(
    "place",
    [
        lambda time: Position(time, 0) if time < 10 else None,
        lambda time: Position(time if time < 10 else np.nan, 0),
        lambda time: Position(min(time, 6), 0),
        lambda time: Position(0, 0),
        lambda time: Position(time, 0, 0, "odom" if time < 10.5 else "map"),
    ],
)
def test_a_room_with_no_position_is_not_silently_left_out(place):
    with pytest.raises(UsageError, match=r"would miss bedroom; --partial"):
        build_map(walk(place))
    assert [room.scene for room in build_map(walk(place), partial=True).rooms] == ["kitchen"]


def test_a_reset_is_refused_or_joined():
    def place(time):
        # The robot drives up y, and after the reset takes that direction for x.
        return (
            Position(0, time, 0, "odom", QUARTER_TURN)
            if time < 10
            else Position(time - 10, 0, 0, "odom", (0, 0, 0, 1))
        )

    with pytest.raises(UsageError, match=r"at 10.0 s .* --resets join"):
        build_map(walk(place))
    assert build_map(walk(place), resets="join").where("bedroom").position == pytest.approx(
        (0, 14.5, 0), abs=0.6
    )
    assert build_map(walk(place), resets="keep").where("bedroom").position == pytest.approx(
        (5, 0, 0), abs=0.6
    )
    assert len(build_map(walk(lambda time: Position(abs(time - 10), time // 10 * 3))).rooms) == 2


def test_floors_stay_apart(tmp_path):
    room_map = build_map(walk(lambda time: Position(np.sin(time), np.cos(time) / 3, time // 10 * 3)))
    assert room_map.up == "z" and {room.scene: room.position[2] for room in room_map.rooms} == {
        "kitchen": 0,
        "bedroom": 3,
    }
    assert [room_map.at(0, 0.3, floor).scene for floor in (0, 1)] == ["kitchen", "bedroom"]
    with pytest.raises(UsageError, match="on floor 0 and in bedroom-1 on floor 1"):
        room_map.at(0, 0.3)
    draw_map(room_map, tmp_path / "map.png")
    picture = Image.open(tmp_path / "map.png")
    assert picture.width > 1.5 * picture.height


def test_a_visit_to_a_lower_floor_keeps_the_upper_one():
    upstairs = build_map(walk(lambda time: Position(time, 0, 3, "map")))
    both = build_map(walk(lambda time: Position(time, 0, 0, "map"), ["garage"]), update=upstairs)
    assert {room.id: room.floor for room in both.rooms} == {"kitchen-1": 1, "bedroom-1": 1, "garage-1": 0}
    with pytest.raises(UsageError, match="both map and odom"):
        build_map(walk(lambda time: Position(time, 0, 0, "odom")), update=both)


def test_saving_loses_no_room_unasked(tmp_path):
    def along_x(time):
        return Position(np.float32(time), np.float32(0))

    whole = build_map(walk(along_x))
    whole.save(path := tmp_path / "m.geojson")
    whole.save(path)
    for other in (build_map(walk(along_x, ["kitchen"])), build_map(walk(along_x, ["bedroom", "kitchen"]))):
        with pytest.raises(UsageError, match=r"bedroom.*--overwrite"):
            other.save(path)
    assert RoomMap.load(path) == whole
    other.save(path, overwrite=True)
    assert RoomMap.load(path) == other
    with pytest.raises(UsageError, match="GeoJSON"):
        whole.save(tmp_path / "m.png")


def test_an_empty_map_says_so(run, tmp_path):
    bag = write_bag(tmp_path / "bag", [Image.new("RGB", (32, 32))] * 4, "MCAP")
    assert "no room" in run("map", bag, "-o", tmp_path / "m.geojson", status=1).stderr
    assert not (tmp_path / "m.geojson").exists()
