import importlib.util
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.mapping.flat import tour, tracks, write_flat
from tests.ros.launching import launch_command
from tools.data import ROOT
from tools.houses import score_with_grid
from whichroom import RoomMap, build_map


@pytest.fixture
def in_ros(require, without_network, tmp_path):
    """Run Python beside a graph of its own, and give the JSON of its last line."""
    require(importlib.util.find_spec("rclpy"), "rclpy")
    environment = {
        **os.environ,
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
        "ROS_HOME": str(tmp_path),
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": f"{ROOT}{os.pathsep}{ROOT / 'tests/ros/stand_ins'}",
    }

    def run(*arguments):
        command = [*without_network, sys.executable, *arguments]
        return json.loads(subprocess.check_output(command, cwd=tmp_path, env=environment).splitlines()[-1])

    return run


@pytest.fixture
def installed(in_ros, tmp_path):
    """The node and the launch file, where `ros2 run` and `ros2 launch` look for them after `colcon build`."""
    build = [Path(sys.executable).with_name("colcon"), "build", "--base-paths", ROOT / "whichroom_ros"]
    subprocess.run(build, cwd=tmp_path, check=True, capture_output=True)
    look_up = "import ament_index_python as index; print(index.get_package_prefix('whichroom_ros'))"
    script = '. install/setup.sh && "$0" -c "$1"'
    prefix = subprocess.check_output(["sh", "-c", script, sys.executable, look_up], cwd=tmp_path, text=True)
    prefix = Path(prefix.strip())
    return prefix / "lib/whichroom_ros/node", prefix / "share/whichroom_ros/launch/whichroom.launch.xml"


def test_a_house_is_mapped_and_then_loaded(in_ros, installed, data, tmp_path):
    house = data / "houses/train/house06"
    path = tmp_path / "home.geojson"
    node, launch_file = installed
    assert launch_file.read_text() == (ROOT / "src/whichroom/ros/whichroom.launch.xml").read_text()

    first = in_ros(
        "-m", "tests.ros.house_robot", house, path, *launch_command(environment="home", map=str(path))
    )
    built = RoomMap.load(path)
    assert first["saved"] and set(score_with_grid(built, house).values()) == {5}
    assert {room.id for room in built.rooms} <= set(first["room ids"])

    arguments = "--ros-args", "-r", "image:=camera/image_raw", "-p", "environment:=home", "-p", f"map:={path}"
    second = in_ros("-m", "tests.ros.house_robot", house, path, node, *arguments)
    assert second["room ids"] == ["corridor-1"] and sorted(second["labels"]) == sorted(
        r.id for r in built.rooms
    )
    # It saved on exit.
    assert RoomMap.load(path).where("corridor").seconds > built.where("corridor").seconds

    for heard in (first, second):
        assert ["error" in result for result in heard["results"]] == [True, True, False]
        assert heard["goals"] == [["map", *built.where("kitchen").goal[:2]]]
        assert heard["last state"]["room"] == "corridor-1" and heard["exit"] == 0


def test_the_example_for_the_simple_commander(in_ros, tmp_path):
    room_map = build_map(tracks(tour()), grid=write_flat(tmp_path))
    room_map.save(tmp_path / "goals.yaml")
    [example] = re.findall(
        r"```python go_to_kitchen.py\n(.*?)```", (ROOT / "docs/maps.md").read_text(), re.DOTALL
    )
    assert len([line for line in example.splitlines() if line]) <= 10
    assert in_ros("-c", example) == ["map", *room_map.where("kitchen").goal[:2]]
