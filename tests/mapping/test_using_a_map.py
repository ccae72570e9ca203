import json
import math
import subprocess
import sys
from dataclasses import replace

import pytest
import yaml

from tests.mapping.flat import flat_grid, look_around, tour, tracks, write_flat
from tools.data import ROOT
from tools.plans import write_grid
from whichroom import RoomMap, UsageError, build_map
from whichroom.mapping.live import LiveMap
from whichroom.sources.grids.grid import OCCUPIED, UNSEEN


@pytest.fixture
def flat(tmp_path):
    return build_map(tracks(tour()), grid=write_flat(tmp_path))


def ids_at_the_spots(room_map):
    return [room_map.at(x, y).id for x, y in ((2, 4), (6, 4), (10, 4), (6, 1.2))]


def test_where(flat, run, tmp_path):
    flat.rename(flat.at(10, 4), "Ben’s den")
    flat.save(path := tmp_path / "m.geojson")

    def where(*query):
        return [room["id"] for room in run("where", *query, path, "--json").records]

    den = flat.at(10, 4).id
    assert where("Kitchen") == where("stoves") == where("KITCHEN_1") == where("2, 4.5") == ["kitchen-1"]
    assert where("ben's den") == where(den) == [den]
    assert where("bedroom", "--all") == where("bed", "--all") == ["bedroom-1", "bedroom-2"]
    assert "no room at -3.5,2" in run("where", "-3.5,2", path, status=1).stderr
    assert "in map" in run("where", "kitchen", path).stdout
    assert flat.at(4, 4) is None and flat.at(2, 2) is not None


def test_a_route_goes_through_the_doors(flat):
    route = flat.route("kitchen", flat.at(10, 4))
    assert [room.scene for room in route.rooms] == ["kitchen", "corridor", "bedroom"]
    assert [round(door.position[0]) for door in route.doors] == [2, 10]
    assert flat.route("kitchen", "kitchen").doors == ()
    with pytest.raises(UsageError, match="bedroom-1 or bedroom-2"):
        flat.route("kitchen", "bedroom")


def test_names(flat, run, tmp_path):
    flat.save(path := tmp_path / "m.geojson")
    run("rename", "bedroom-2", " Guest  room ", path)
    assert RoomMap.load(path).where("guest room").name == "Guest room"
    for name in ("guest_room", "Kitchen 1", "1,2", "a\x1b[2J"):
        run("rename", "bedroom-1", name, path, status=2)
    with pytest.raises(UsageError, match=r"Guest room.*--overwrite"):
        flat.save(path)
    run("rename", "guest room", "", path)
    assert RoomMap.load(path) == flat


def test_an_update_keeps_ids_names_and_merges(tmp_path):
    first = build_map(tracks(tour(rooms=[0])), grid=write_flat(tmp_path))
    first.rename(first.at(10, 4), "Anna's")
    with pytest.raises(UsageError, match="do not touch"):
        first.merge("kitchen", "Anna's")
    first.merge("kitchen", "corridor")
    first.save(path := tmp_path / "m.geojson")
    second = build_map(tracks(tour(rooms=[1, 2])), update=path)
    second.save(path)
    assert ids_at_the_spots(second) == ids_at_the_spots(first) and len(second.rooms) == 3
    assert (first.where("Anna's").scene, second.where("Anna's").scene) == ("unknown", "bedroom")
    assert second.where("corridor-1") is second.where("kitchen") and len(second.where("kitchen").doors) == 2


def test_a_later_visit_corrects_a_room(flat):
    changed = build_map(tracks(tour(["kitchen", "home_office", "bedroom"])), update=flat)
    assert ids_at_the_spots(changed) == ids_at_the_spots(flat) and changed.at(6, 4).scene == "home_office"
    assert len(changed.floors[0].sightings) == len(flat.floors[0].sightings)


def test_a_grown_grid_adds_rooms_and_a_changed_one_loses_none(flat, tmp_path):
    explored = flat_grid()
    explored.cells[:, 161:] = UNSEEN
    part = build_map(tracks(tour(rooms=[0, 1])), grid=write_grid(explored, tmp_path / "part.yaml"))
    whole = build_map(update=part, grid=write_flat(tmp_path))
    assert ids_at_the_spots(whole) == ["kitchen-1", "bedroom-1", "room-1", "corridor-1"]
    for grid in (tmp_path / "part.yaml", write_flat(tmp_path, open_plan=True)):
        updated = build_map(tracks(look_around(2, 4, "kitchen")), update=flat, grid=grid)
        assert ids_at_the_spots(updated) == ids_at_the_spots(flat)
        assert updated.route("bedroom-1", "bedroom-2")


def test_a_kept_room_loses_a_goal_that_is_now_blocked(flat, tmp_path):
    grid = flat_grid(open_plan=True)
    grid.cells[76:84, 116:124] = OCCUPIED
    updated = build_map(update=flat, grid=write_grid(grid, tmp_path / "changed.yaml"))
    goals = [updated.at(x, 5.5).goal for x in (2, 6)]
    assert goals[0] and (goals[1] is None or math.dist(goals[1][:2], (6, 4)) > 0.5)


def test_walls_can_come_later(tmp_path):
    along_the_path = build_map(tracks(tour()))
    along_the_path.rename("kitchen", "Galley")
    walled = build_map(update=along_the_path, grid=write_flat(tmp_path))
    assert (
        ids_at_the_spots(walled) == ids_at_the_spots(along_the_path) and walled.at(0.3, 5.7).name == "Galley"
    )


def test_a_map_keeps_to_its_encoder(flat, tmp_path):
    by_large = [replace(each, encoder="large") for each in tracks(tour())]
    with pytest.raises(UsageError, match="base and large"):
        build_map(by_large, update=flat)
    assert build_map(by_large, update=build_map(grid=write_flat(tmp_path))).choose_encoder(None) == "large"


def test_goals_for_nav2(flat, run, tmp_path):
    flat.rename("bedroom-2", "no: Zoë's")
    flat.save(path := tmp_path / "goals.yaml")
    flat.save(path)
    goals = yaml.safe_load(path.read_text("utf-8"))
    pose = goals["poses"]["kitchen"]
    yaw = 2 * math.atan2(pose["orientation"]["z"], pose["orientation"]["w"])
    assert (pose["position"]["x"], pose["position"]["y"], yaw) == pytest.approx(
        flat.where("kitchen").goal, abs=1e-4
    )
    assert goals["frame_id"] == "map" and goals["poses"]["no: Zoë's"]["room"] == "bedroom-2"

    grid = write_flat(tmp_path)
    with pytest.raises(UsageError, match="--overwrite"):
        flat.save(grid)
    assert "input" in run("map", "--grid", grid, "-o", grid, "--overwrite", status=2).stderr


def test_saving_and_loading_change_nothing(flat, tmp_path):
    flat.save(path := tmp_path / "m.geojson")
    assert RoomMap.load(path) == flat
    document = json.loads(path.read_text())
    assert {"id", "name", "floor", "goal", "doors", "objects"} < document["features"][0]["properties"].keys()
    del document["features"][0]
    path.write_text(json.dumps(document))
    assert [room.doors for room in RoomMap.load(path).rooms] == [()] * 3


def test_a_map_with_a_slip_in_it_is_not_replaced(flat, tmp_path):
    flat.save(path := tmp_path / "m.geojson")
    path.write_text(path.read_text().replace('"name": null', '"name": Galley', 1))
    with pytest.raises(UsageError, match=r"damaged.*--overwrite"):
        flat.save(path)


def test_scipy_waits_until_a_map_is_built():
    where = (
        f"main(['where', 'stove', {str(ROOT / 'tests/stored/version-2.geojson')!r}], standalone_mode=False)"
    )
    code = f"import sys; from whichroom.cli import main; {where}; print('scipy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).endswith("(Galley)\nFalse\n")


def test_version_1_opens_whole_and_can_be_updated(tmp_path):
    stored = ROOT / "tests/stored/version-1.geojson"
    [feature] = json.loads(stored.read_text())["features"]
    RoomMap.load(stored).save(path := tmp_path / "m.geojson")
    room_map = RoomMap.load(path)
    [room] = room_map.rooms
    assert (room.id, room.position, room.confidence, room.seconds) == ("kitchen-1", (1, 2, 0), 0.9, 3)
    assert room.outline == feature["geometry"] and room_map.floors[0].path_points.tolist() == [[1, 2]]
    updated = build_map(tracks(look_around(9, 9, "garage")), update=stored)
    assert {room.id for room in updated.rooms} == {"kitchen-1", "garage-1"}


def test_version_2_opens_whole():
    room_map = RoomMap.load(ROOT / "tests/stored/version-2.geojson")
    assert room_map.where("stove").name == "Galley" and room_map.floors[0].grid == flat_grid()
    assert ids_at_the_spots(build_map(tracks(tour()), update=room_map)) == ids_at_the_spots(room_map)


def test_a_live_map_keeps_its_ids_and_a_name_given_meanwhile(run, tmp_path):
    path = tmp_path / "live.geojson"
    live = LiveMap(str(path))
    with pytest.raises(UsageError, match="no map yet"):
        live.destination("kitchen", None)
    live.hear_grid(flat_grid())
    for track in tracks(tour(rooms=[2]), frame="map"):
        live.add(track)
    live.save()
    run("rename", "bedroom", "Anna's", path)
    for track in tracks(tour(rooms=[0, 1]), frame="map") + tracks(tour(["garage"] * 3), frame="odom"):
        live.add(track)
    live.close()
    saved = RoomMap.load(path)
    assert saved.at(10, 4).id == "bedroom-1" and saved.at(10, 4).name == "Anna's"
    assert LiveMap(str(path)).destination("kitchen", None) == saved.at(2, 4)
