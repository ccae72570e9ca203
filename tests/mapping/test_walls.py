import math
from dataclasses import replace

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.mapping.flat import DOORS, flat_grid, write_flat
from tools.plans import invented_flat, published_plan, recall_and_precision, scanned, segments_of, write_grid
from whichroom import build_map
from whichroom.mapping.mapper import Mapper
from whichroom.mapping.walls import raster
from whichroom.sources.grids.grid import FREE, OCCUPIED, UNSEEN, Grid


def rooms_of(grid):
    mapper = Mapper()
    mapper.use_grid(grid)
    return mapper.build([])


def score(plan):
    return recall_and_precision(plan.rooms, segments_of(rooms_of(plan.grid), plan.grid))


def check_sound(room_map, grid):
    obstacles = grid.to_points(
        np.argwhere(np.pad(grid.cells, 1, constant_values=UNSEEN) != FREE)[:, ::-1] - 1
    )
    by_id = {room.id: room for room in room_map.rooms}
    for room in room_map.rooms:
        assert shapely.geometry.shape(room.outline).is_valid
        if room.goal:
            assert room_map.at(*room.goal[:2]) is room
            assert np.linalg.norm(obstacles - room.goal[:2], axis=1).min() >= 0.3 + grid.resolution / 2
        for door in room.doors:
            assert (room.id, door.position) in by_id[door.to].doors


def test_a_grid_alone_gives_unknown_rooms_with_goals_and_doors(run, tmp_path):
    rooms = run("map", "--grid", write_flat(tmp_path), "--json", "-o", tmp_path / "plan.svg").records
    assert [(room["scene"], room["name"], room["floor"], room["frame"]) for room in rooms] == [
        ("unknown", None, 0, "map")
    ] * 4
    corridor = max(rooms, key=lambda room: len(room["doors"]))
    assert np.allclose(sorted(door["position"] for door in corridor["doors"]), DOORS, atol=0.15)
    assert np.allclose(
        sorted(room["goal"] for room in rooms if room is not corridor)[0], (2, 4, 1.57), atol=0.1
    )
    assert (tmp_path / "plan.svg").stat().st_size > 10_000


@pytest.mark.parametrize("seed", range(100, 106))
def test_invented_flats(seed):
    plan = invented_flat(seed)
    assert min(score(plan)) > 0.9
    check_sound(rooms_of(plan.grid), plan.grid)


def test_turned_noisy_and_partly_explored_flats():
    plans = [scanned(invented_flat(seed), seed) for seed in range(100, 110)]
    assert np.mean([score(plan) for plan in plans], axis=0).min() > 0.95
    check_sound(rooms_of(plans[0].grid), plans[0].grid)


def test_published_plans(data):
    scores = [score(published_plan(path)) for path in data.glob("grids/train/*.yaml")]
    assert np.mean(scores, axis=0).min() > 0.96


@settings(max_examples=30)
@given(st.integers(0, 10**6), st.integers(1, 30), st.integers(1, 30), st.integers(1, 12))
def test_any_grid_gives_a_sound_map(seed, rows, columns, block):
    states = np.random.default_rng(seed).choice(
        [FREE, UNSEEN, OCCUPIED], (rows, columns), p=[0.75, 0.1, 0.15]
    )
    grid = Grid(np.kron(states, np.ones((block, block))).astype(np.uint8), 0.1)
    check_sound(rooms_of(grid), grid)


def test_the_origin_moves_and_turns_the_rooms(tmp_path):
    room_map = build_map(grid=write_flat(tmp_path, origin=(10.0, -5.0, math.pi / 2)))
    x, y, yaw = room_map.at(10 - 4, -5 + 10).goal
    assert (x, y, yaw % math.tau) == pytest.approx((6, 5, math.pi), abs=0.1)


@pytest.mark.parametrize("resolution", [0.01, 0.025, 0.1])
def test_any_resolution(resolution):
    cells = flat_grid().cells
    factor = round(0.05 / resolution)
    cells = np.kron(cells, np.ones((factor, factor), np.uint8)) if factor else cells[::2, ::2]
    room_map = rooms_of(Grid(cells, resolution))
    assert sorted(len(room.doors) for room in room_map.rooms) == [1, 1, 1, 3]


def test_the_paper_around_a_plan_is_no_room(tmp_path):
    grid = replace(flat_grid(), cells=np.pad(flat_grid().cells, 40, constant_values=FREE))
    assert len(build_map(grid=write_grid(grid, tmp_path / "plan.yaml")).rooms) == 4


def test_a_goal_is_not_under_the_table():
    grid = flat_grid()
    for angle in np.linspace(0, math.tau, 24):
        grid.cells[round(80 + 22 * math.sin(angle)), round(40 + 22 * math.cos(angle))] = OCCUPIED
    assert math.dist(rooms_of(grid).at(2, 4).goal[:2], (2, 4)) > 1.3


def test_tiles_do_not_change_the_clearance(monkeypatch):
    is_open = np.random.default_rng(0).random((90, 70)) > 0.002
    whole = raster.clearance(is_open, 9.5)
    monkeypatch.setattr(raster, "TILE", 16)
    assert np.array_equal(raster.clearance(is_open, 9.5), whole)
