"""The real encoder, through the command, on a simulated house."""

import pytest
from PIL import Image

from tests.recordings import OPTICAL_TURN, Recorder, house_frames, jpeg
from tools.houses import score_with_grid, score_without_grid
from whichroom import RoomMap
from whichroom.sources.grids.opening import open_grid


@pytest.fixture
def house(data):
    return data / "houses/train/house06"


def test_a_bag_with_its_own_map_and_then_a_second_visit(house, run, tmp_path):
    bag = Recorder("MCAP")
    bag.link("/tf_static", 0, "base_link", "camera", 0, OPTICAL_TURN)
    bag.link("/tf_static", 0, "map", "odom", 0)
    bag.camera_info("/camera/camera_info", 0, width=320, focal_length=251)
    for time, picture, x, y, turn in house_frames(house, "high"):
        bag.link("/tf", time, "odom", "base_link", x, turn, y)
        bag.compressed("/camera/image_raw/compressed", time, jpeg(picture, quality=90))
    bag.grid("/map", time, open_grid(house / "map.yaml")[0])
    path = tmp_path / "home.geojson"
    run("map", bag.write(tmp_path / "bag"), "-e", "home", "-o", path, "-o", tmp_path / "home.png")
    first = RoomMap.load(path)
    assert set(score_with_grid(first, house).values()) == {5}
    assert first.where("bed").scene == "bedroom" and Image.open(tmp_path / "home.png").width > 800

    run("rename", "kitchen", "Galley", path)
    low_walk = house / "low.mp4", "--poses", house / "low.tum", "-e", "home"
    assert "encoder base" in run("map", *low_walk, "--update", path, "--encoder", "large", status=2).stderr
    run("map", *low_walk, "--update", path, "-o", path)
    second = RoomMap.load(path)
    assert set(score_with_grid(second, house).values()) == {5}
    assert second.where("Galley").id == "kitchen-1"
    assert second.where("Galley").seconds > first.where("kitchen").seconds


def test_without_a_grid(house, run, tmp_path):
    run("map", house / "high.mp4", "--poses", house / "high.tum", "-e", "home", "-o", tmp_path / "m.geojson")
    assert score_without_grid(RoomMap.load(tmp_path / "m.geojson"), house)["found"] >= 4
