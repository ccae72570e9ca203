import pytest

from tests.recordings import QUARTER_TURN, Recorder
from tests.sources.bags.samples import PICTURES, TIMES, frames, places


def robot(tmp_path, messages, camera="/tb1/camera/image", frame="camera"):
    """`messages(recorder, time)` adds what comes before each picture."""
    recorder = Recorder("MCAP")
    for time, image in zip(TIMES, PICTURES, strict=True):
        messages(recorder, time)
        recorder.image(camera, time, image, frame)
    return recorder.write(tmp_path / "bag")


TWO_ROBOTS = {
    "tf topics": lambda bag, name, time, x: bag.link(f"/{name}/tf", time, "odom", "base_link", x),
    "tf prefixes": lambda bag, name, time, x: bag.link("/tf", time, "odom", f"{name}/base_link", x),
    "odometry": lambda bag, name, time, x: bag.odometry(f"/{name}/odom", time, x),
}


@pytest.mark.parametrize("layout", TWO_ROBOTS)
def test_the_cameras_own_robot_gives_the_position(layout, tmp_path):
    def both(bag, time):
        for name, x in (("tb0", 50), ("tb1", time), ("tb2", 50)):
            TWO_ROBOTS[layout](bag, name, time, x)

    assert places(robot(tmp_path / "own", both)) == [(time, "odom") for time in TIMES]
    unclear = robot(tmp_path / "unclear", both, camera="/image")
    assert places(unclear) == [None] * len(TIMES)
    named = {"tf topics": "/tb1/tf", "tf prefixes": "tb1/base_link", "odometry": "tb1/odom"}[layout]
    assert places(unclear, poses=named) == [(time, "odom") for time in TIMES]


@pytest.mark.parametrize("above", ["earth", "utm", "site"])
@pytest.mark.parametrize("by_tf", [True, False])
def test_positions_are_carried_up_to_the_map_and_no_further(by_tf, above, tmp_path):
    def chain(bag, time):
        bag.link("/tf_static", time, above, "map", 500_000)
        bag.link("/tf", time, "map", "odom", 5, QUARTER_TURN)
        bag.link("/tf", time, "odom", "base_link", time) if by_tf else bag.odometry("/odom", time, time)

    position = frames(robot(tmp_path, chain))[4].position
    assert position.point == pytest.approx((5, 2, 0)) and position.frame == "map"
    assert position.orientation == pytest.approx(QUARTER_TURN)


def test_stamped_poses_are_read_but_goals_are_not(tmp_path):
    def poses(bag, time):
        bag.pose("/slam/camera_pose", time, time)
        bag.pose("/goal_pose", time, 50)

    assert places(robot(tmp_path, poses)) == [(time, "map") for time in TIMES]


def test_a_live_localiser_does_not_revive_dead_odometry(tmp_path):
    def dying(bag, time):
        bag.link("/tf", time, "map", "odom", 0)
        if time < 2:
            bag.link("/tf", time, "odom", "base_link", time)

    assert places(robot(tmp_path, dying))[8:] == [None] * 3


def test_a_real_robots_bag(data):
    assert min(frames(data / "bags/aruco_images.bag")[0].read().size) > 400
