import importlib.util
import json
import os
import shlex
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from tools.data import ROOT
from whichroom.cli.ros import command


@pytest.mark.parametrize("transport", ["raw", "compressed"])
def test_on_a_real_graph(transport, require, without_network, kitchen, bedroom, tmp_path):
    require(importlib.util.find_spec("rclpy"), "rclpy")
    site = {
        "type": "Feature",
        "properties": {"environment": "home"},
        "geometry": {"type": "Point", "coordinates": [20, 10]},
    }
    (tmp_path / "sites.json").write_text(json.dumps(site))
    robot = [sys.executable, "-m", "tests.ros.robot", transport, kitchen, bedroom, tmp_path / "sites.json"]
    environment = {**os.environ, "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "ROS_HOME": str(tmp_path)}
    heard = json.loads(
        subprocess.check_output([*without_network, *robot], cwd=ROOT, env=environment).splitlines()[-1]
    )
    assert (heard["room"], heard["environment"], heard["status"], heard["exit"]) == (
        "bedroom",
        "home",
        "tracking",
        0,
    )
    assert (
        heard["state"]["frame_id"] == heard["doors"]["frame_id"] == "eye"
        and heard["state"]["stamp"]["sec"] > 0
    )


def test_the_launch_file_makes_a_valid_command(run):
    launch = ElementTree.parse(run("ros", "--launch-file").stdout.strip())
    line = launch.find("executable").get("cmd")
    for argument in launch.findall("arg"):
        line = line.replace(f"$(var {argument.get('name')})", argument.get("default"))
    options = command.make_context("ros", shlex.split(line)[2:]).params
    assert options["environment"] == "" and options["ros_arguments"][:3] == (
        "--ros-args",
        "-r",
        "image:=/camera/image_raw",
    )
