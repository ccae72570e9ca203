import math
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from tests.mapping.flat import DOORS, NORTH, body, look_around, tour, tracks, write_flat
from whichroom import Position, UsageError, build_map
from whichroom.taxonomy.catalogue import read_table, scenes

# From a body's axes to a camera's.
OPTICAL = Rotation.from_quat([-0.5, 0.5, -0.5, 0.5])
GRAPHICS = OPTICAL * Rotation.from_euler("x", math.pi)
PORTRAIT = OPTICAL * Rotation.from_euler("z", math.pi / 2)


def turned_by(axes):
    return lambda yaw: tuple((Rotation.from_quat(body(yaw)) * axes).as_quat())


def scenes_of(room_map):
    return [room_map.at(x, y).scene for x, y in ((2, 4), (6, 4), (10, 4), (6, 1.2))]


@pytest.fixture
def grid(tmp_path):
    return write_flat(tmp_path)


@pytest.mark.parametrize("orientation", [body, *map(turned_by, (OPTICAL, GRAPHICS, PORTRAIT))])
def test_a_view_names_the_room_that_it_looks_at(orientation, grid):
    along = [(x, 1.25, 0, "corridor") for x in np.arange(0.5, 6, 0.25)]
    from_the_door = [(6, y, NORTH, "kitchen") for y in (1.4, 1.6, 1.8)]
    room_map = build_map(tracks(along + from_the_door, orientation), grid=grid)
    assert scenes_of(room_map) == ["unknown", "kitchen", "unknown", "corridor"]
    assert room_map.where("kitchen").seconds == 0


def test_the_cameras_own_mounting_and_field_of_view_count(grid):
    def mapped(**camera):
        passing = tracks([(x, 1.3, 0, "kitchen") for x in (5.9, 6, 6.1)])
        return build_map([replace(each, sight=replace(each.sight, **camera)) for each in passing], grid=grid)

    looking_left = Position(0, 0.1, 0.5, orientation=turned_by(OPTICAL)(NORTH))
    assert mapped().at(6, 4).scene == "unknown"
    assert mapped(mounting=looking_left).at(6, 4).scene == "kitchen"
    assert mapped(mounting=looking_left, field_of_view=170).at(6, 4).scene == "unknown"


def test_poses_with_no_orientation_credit_where_they_stand(grid):
    assert scenes_of(build_map(tracks(tour(), lambda yaw: None), grid=grid))[:3] == [
        "kitchen",
        "bedroom",
        "bedroom",
    ]


def test_a_long_thin_room_with_many_doors_is_a_corridor(grid):
    views = [(x, 1.25, 0, "bathroom" if x % 1 else "corridor") for x in np.arange(0.5, 9, 0.25)]
    assert build_map(tracks(views), grid=grid).at(6, 1.2).scene == "corridor"


def test_views_of_nothing_name_nothing(grid):
    blind = [replace(each, sight=replace(each.sight, presence=0.02)) for each in tracks(tour())]
    assert scenes_of(build_map(blind, grid=grid)) == ["unknown"] * 4


@pytest.mark.parametrize(("far_end", "rooms"), [("living_room", 4), ("kitchen", 3)])
def test_an_open_plan_is_split_if_its_ends_differ(far_end, rooms, tmp_path):
    views = look_around(1.8, 4, "kitchen") + look_around(6.2, 4, far_end)
    room_map = build_map(tracks(views), grid=write_flat(tmp_path, open_plan=True))
    assert len(room_map.rooms) == rooms and scenes_of(room_map)[:2] == ["kitchen", far_end]
    assert len(room_map.route(room_map.at(2, 4), room_map.at(6, 4)).doors) == rooms - 3


def test_a_taught_room_keeps_its_kind(grid):
    room_map = build_map(tracks(tour(["kitchen", "Anna's room", "bathroom"])), grid=grid)
    room = room_map.where("bedroom")
    assert (room.scene, room.kind) == ("Anna's room", "bedroom") and room_map.where("annas room") is room


@pytest.mark.parametrize("orientation", [body, turned_by(OPTICAL)])
def test_without_a_grid_two_bedrooms_stay_apart(orientation):
    room_map = build_map(tracks(tour(), orientation))
    assert sorted(room.scene for room in room_map.rooms) == ["bedroom", "bedroom", "corridor", "kitchen"]
    for x, _ in DOORS:
        room = room_map.at(x, 4)
        assert room.goal[0] == x and room.goal[1] > 2.5 and [door.to for door in room.doors] == ["corridor-1"]


def test_poses_that_are_not_the_grids_are_refused(grid):
    shifted = tracks([(x + 1, y + 1.5, *rest) for x, y, *rest in tour()])
    with pytest.raises(UsageError, match="another frame; --partial"):
        build_map(shifted, grid=grid)
    with pytest.raises(UsageError, match="another frame"):
        build_map(shifted, update=build_map(grid=grid))
    assert len(build_map(shifted, grid=grid, partial=True).rooms) == 4


def test_a_grid_is_one_floors(grid):
    upstairs = tracks([(x, 1.25, 0, "playroom") for x in np.arange(0, 5, 0.25)], height=3.5)
    upstairs = [replace(each, time=each.time + 500) for each in upstairs]
    room_map = build_map(tracks(tour()) + upstairs, grid=grid)
    assert [(room.scene, room.floor) for room in room_map.find("2,1.25")] == [
        ("corridor", 0),
        ("playroom", 1),
    ]


def test_a_camera_on_a_mast_names_its_own_floor():
    mast = Position(0, 0, 1.6, orientation=body(0))
    both = tracks(look_around(0, 0, "kitchen"), height=0) + tracks(look_around(0, 0, "bedroom"), height=2.8)
    both = [
        replace(each, time=i / 2, sight=replace(each.sight, mounting=mast)) for i, each in enumerate(both)
    ]
    assert [room.scene for room in build_map(both, "z").find("0,0")] == ["kitchen", "bedroom"]


def test_every_scene_has_one_usual_size():
    assert sorted(scene for size in read_table("sizes")["size"] for scene in size["scenes"]) == sorted(
        scenes()
    )
