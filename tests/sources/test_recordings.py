import numpy as np
import pytest
from PIL import Image

from tests.recordings import write_bag, write_video
from whichroom import UsageError
from whichroom.sources.opening import open_source
from whichroom.sources.poses import read_poses

NOISE = [
    Image.fromarray(each) for each in np.random.default_rng(0).integers(0, 255, (20, 240, 320, 3), np.uint8)
]
KINDS = {"ros1": "a.bag", "SQLITE3": "a", "MCAP": "a"}


def frames(source, **options):
    return list(open_source(source, **options).frames)


def cut(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])


def test_rotation_and_a_variable_rate(tmp_path, caplog):
    image = Image.new("RGB", (64, 32))
    image.paste("white", (32, 0, 64, 32))
    read = frames(write_video(tmp_path / "a:b.mp4", [image] * 4, times := [0, 0.1, 0.9, 1], rotation=90))
    assert [frame.time for frame in read] == pytest.approx(times) and not caplog.text
    upright = np.asarray(read[0].read())
    assert upright.shape == (64, 32, 3) and upright[:30].min() > 200


@pytest.mark.parametrize(("name", "options"), [("a.mkv", {}), ("a.mp4", {"movflags": "faststart"})])
def test_a_truncated_video_gives_what_it_has(name, options, tmp_path, caplog):
    cut(video := write_video(tmp_path / name, NOISE, np.arange(20) / 4, options=options))
    assert 8 < len(frames(video)) < 20 and "truncated" in caplog.text


def test_frame_folders(tmp_path, run):
    for name in ("f10.png", "f2.png", "f1.png"):
        Image.new("RGB", (int(name[1:-4]), 4)).save(tmp_path / name)
    assert [(frame.time, frame.read().width) for frame in frames(tmp_path, fps=2)] == [
        (0, 1),
        (0.5, 2),
        (1, 10),
    ]
    (tmp_path / "f3.png").write_text("words")
    result = run("watch", tmp_path, "--json")
    assert len(result.records) == 4 and "f3.png" in result.stderr


def test_what_is_not_a_source(run, tmp_path):
    for name in ("a.mp4", "a.bag"):
        (tmp_path / name).write_text("words")
    for name in ("a.mp4", "a.bag", "gone.mp4"):
        assert f"{tmp_path / name}" in run("watch", tmp_path / name, status=1).stderr


@pytest.mark.parametrize("kind", KINDS)
def test_bags_whole_and_truncated(kind, tmp_path, caplog):
    read = frames(bag := write_bag(tmp_path / KINDS[kind], NOISE, kind))
    assert [(frame.time - read[0].time, frame.position.x) for frame in read] == [
        (i / 2, i / 2) for i in range(20)
    ]
    assert read[3].read().tobytes() == NOISE[3].tobytes() and not caplog.text
    cut(bag if bag.is_file() else next(bag.glob("a*")))
    rescued = frames(bag)
    assert (
        8 < len(rescued) < 20
        and rescued[3].read().tobytes() == NOISE[3].tobytes()
        and "truncated" in caplog.text
    )


@pytest.mark.parametrize("kind", ["ros1", "MCAP"])
def test_positions_from_tf(kind, tmp_path):
    position = frames(write_bag(tmp_path / KINDS[kind], NOISE[:5], kind, motion="tf"))[4].position
    assert position[:3] == pytest.approx((5, 2, 0)) and position.frame == "map"


def test_several_cameras_are_listed(tmp_path):
    bag = write_bag(tmp_path / "a", NOISE[:2], "SQLITE3", cameras=("/left", "/right"))
    with pytest.raises(UsageError, match="/left, /right"):
        frames(bag)
    assert len(frames(bag, topic="left")) == 2


def test_a_real_robots_bag(data):
    assert min(frames(data / "bags/aruco_images.bag")[0].read().size) > 400


@pytest.mark.parametrize(
    "text", ["# c\n1 2 3 4 0 0 0 1", "\ufefftime,x,y,z,qx,qy,qz,qw\r\n\r\n1,2,3,4,0,0,0,1\r\n,,,,"]
)
def test_pose_files(text, tmp_path):
    (tmp_path / "p").write_bytes(text.encode())
    assert read_poses(tmp_path / "p").tolist() == [[1, 2, 3, 4]]
    (tmp_path / "p").write_text("1,5 2,5 3 4 0 0 0 1")
    with pytest.raises(UsageError, match="line 1"):
        read_poses(tmp_path / "p")
