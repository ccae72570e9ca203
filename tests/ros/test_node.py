import importlib.util
import itertools
import json
import os
import subprocess
import sys

import pytest

from tests.ros.launching import launch_command
from tools.data import ROOT
from whichroom import Recognizer
from whichroom.cli.ros import command


@pytest.mark.parametrize(
    ("transport", "reliability", "encoder"),
    [
        *itertools.product(["raw", "compressed"], ["RELIABLE", "BEST_EFFORT"], [""]),
        ("raw", "RELIABLE", "large"),
    ],
)
def test_on_a_real_graph(
    transport, reliability, encoder, require, without_network, kitchen, bedroom, tmp_path
):
    require(importlib.util.find_spec("rclpy"), "rclpy")
    # The node will have no network to download it from.
    Recognizer(encoder=encoder or None).classify(kitchen, objects=True)
    site = {
        "type": "Feature",
        "properties": {"environment": "home"},
        "geometry": {"type": "Point", "coordinates": [20, 10]},
    }
    (tmp_path / "sites.json").write_text(json.dumps(site))
    robot = [
        sys.executable,
        "-m",
        "tests.ros.robot",
        transport,
        reliability,
        encoder,
        kitchen,
        bedroom,
        tmp_path / "sites.json",
    ]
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
    assert heard["subscribed as"] == reliability and heard["parameters"] == ["environment", "rotate"]
    assert heard["share answered"] >= (1 if reliability == "RELIABLE" else 0.8)


def test_the_launch_file_makes_a_valid_command(run):
    assert run("ros", "--launch-file").stdout.strip().endswith("whichroom.launch.xml")
    options = command.make_context("ros", launch_command(bundle="Anna's rooms.bundle")[2:]).params
    assert (options["environment"], options["bundle"]) == ("", "Anna's rooms.bundle")
    assert {"--ros-args", "image:=camera/image_raw", "use_sim_time:=false"} < set(options["ros_arguments"])
