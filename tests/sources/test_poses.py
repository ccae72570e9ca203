import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from tests.recordings import write_video
from whichroom import UsageError
from whichroom.geometry import Position, compose, invert, unit_quaternion
from whichroom.sources.opening import open_source
from whichroom.sources.poses.trajectory import read_poses

# The video has 80 frames in 20 s, and the camera moves along x at 0.5 m/s.
FRAMES = np.arange(80) / 4
TIMES = np.arange(199) / 10
IDENTITY = "1 0 0 {x} 0 1 0 0 0 0 1 0"


def tum(stamps=TIMES, xs=TIMES / 2, line="{t} {x} 0 0 0 0 0 1"):
    return "\n".join(line.format(t=t, x=x) for t, x in zip(stamps, xs, strict=True))


@pytest.fixture(scope="module")
def placed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("poses")
    video = write_video(folder / "a.mp4", [Image.new("RGB", (16, 16))] * len(FRAMES), FRAMES)

    def placed(text, **options):
        (folder / "poses").write_bytes(text.encode())
        frames = open_source(video, poses=folder / "poses", **options).frames
        return np.array([frame.position.x if frame.position else np.nan for frame in frames])

    return placed


CLEAR = {
    "seconds": tum(),
    "milliseconds": tum(TIMES * 1e3),
    "microseconds since 1970": tum((1.7e9 + TIMES) * 1e6),
    "nanoseconds since 1970": tum((1.7e9 + TIMES) * 1e9),
    "10 s late": tum(TIMES + 10),
    "600 s late": tum(TIMES + 600),
    "no stamps, one a frame": tum(0 * FRAMES, FRAMES / 2),
    "frame numbers": tum(range(80), FRAMES / 2),
    "longer than the video": tum(TIMES * 2, TIMES),
    "seldom": tum(range(0, 21, 5), np.arange(0, 21, 5) / 2),
    "millimetres": tum(xs=TIMES * 500),
    "backwards": tum(TIMES[::-1], TIMES[::-1] / 2),
    "a lost row": tum(xs=np.where(TIMES == 5, np.nan, TIMES / 2)),
    "EuRoC": "#timestamp [ns], p_RS_R_x [m]\n"
    + tum((1.4e9 + TIMES) * 1e9, line="{t:.0f},{x},0,0,1,0,0,0" + ",0" * 9),
    "named columns": "qw,note,x,y,z,qx,qy,qz,time (s)\n" + tum(line="1,,{x},0,0,0,0,0,{t}"),
    "KITTI": tum(FRAMES, FRAMES / 2, IDENTITY),
    "4 by 4": tum(FRAMES, FRAMES / 2, IDENTITY + " 0 0 0 1"),
    "a spreadsheet": "\ufeffMy walk\r\ntime;x;y;z;qx;qy;qz;qw\r\n\r\n"
    + tum(line='"{t}";{x};0;0;0;0;0;1\r')
    + "\n;;;",
}


@pytest.mark.parametrize("name", CLEAR)
def test_a_clear_file_is_simply_read(name, placed):
    np.testing.assert_allclose(placed(CLEAR[name]), FRAMES / 2, atol=1e-3)


UNCLEAR = {
    "another clock and length": (tum(TIMES * 2 + 600, TIMES), "--pose-offset", {"pose_offset": 0}),
    "no stamps": (tum(0 * TIMES), "--pose-rate", {"pose_rate": 10}),
    "KITTI at its own rate": (tum(line=IDENTITY), "--pose-rate", {"pose_rate": 10}),
    "a clock that starts again": (tum(np.arange(199) % 100 / 10), "--pose-rate", {"pose_rate": 10}),
    "centimetres or millimetres": (tum(xs=TIMES * 50), "--pose-unit", {"pose_unit": "cm"}),
}


@pytest.mark.parametrize("name", UNCLEAR)
def test_an_unclear_file_is_refused_with_the_option_that_settles_it(name, placed):
    text, option, answer = UNCLEAR[name]
    with pytest.raises(UsageError, match=option):
        placed(text)
    np.testing.assert_allclose(placed(text, **answer), FRAMES / 2, atol=1e-3)


@pytest.mark.parametrize("kept", [slice(100), slice(100, None)])
def test_half_a_file_places_half_the_frames(kept, placed):
    xs = placed(tum(TIMES[kept], TIMES[kept] / 2))
    assert 0.4 < np.isnan(xs).mean() < 0.5 and np.nanmax(np.abs(xs - FRAMES / 2)) <= 0.5


def test_no_frame_is_placed_inside_a_leap(placed):
    xs = placed(tum(TIMES[::10], TIMES[::10] / 2 + 30 * (TIMES[::10] > 9)))
    assert not ((xs > 6) & (xs < 30)).any()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,5 2,5 3 4 0 0 0 1", "line 1"),
        (tum() + "\n20 1", "line 200"),
        ("x y", "no poses"),
        ("t,x,y,z,qx,qy,qz,qw\n1,5,2,5,3,4,0,0,0,1", "line 2"),
        ("0 0 0 0 1 7 8 9", "before"),
    ],
)
def test_bad_files(text, cause, placed):
    with pytest.raises(UsageError, match=cause):
        placed(text)


@given(st.integers(0, 2**32))
def test_every_layout_gives_the_same_orientation(tmp_path_factory, seed):
    turn = unit_quaternion(*np.random.default_rng(seed).normal(size=4))
    pose = Position(0, 0, 0, "", turn)
    columns = [compose(pose, Position(*axis)).point for axis in np.eye(3)]
    x, y, z, w = turn
    matrix = " ".join(map(str, np.column_stack([*columns, np.zeros(3)]).ravel()))
    path = tmp_path_factory.getbasetemp() / "turn"
    for text in (f"0 0 0 0 {x} {y} {z} {w}", f"t,x,y,z,qw,qx,qy,qz\n0,0,0,0,{w},{x},{y},{z}", matrix):
        path.write_text(text)
        assert abs(np.dot(unit_quaternion(*read_poses(path).orientations[0]), turn)) == pytest.approx(1)
    moved = pose._replace(x=1, y=2)
    assert compose(moved, invert(moved)).point == pytest.approx((0, 0, 0), abs=1e-9)


def test_a_guessed_frame_rate_is_not_trusted_against_the_poses(tmp_path):
    (tmp_path / "frames").mkdir()
    for index in range(10):
        Image.new("RGB", (4, 4)).save(tmp_path / f"frames/{index}.png")

    def xs(times, **options):
        (tmp_path / "poses").write_text(tum(times, times / 2))
        return [
            frame.position.x
            for frame in open_source(tmp_path / "frames", poses=tmp_path / "poses", **options).frames
        ]

    expected = pytest.approx(np.arange(10) * 1.1)
    assert xs(np.arange(10) * 2.2) == expected and xs(TIMES, fps=1 / 2.2) == expected
    with pytest.raises(UsageError, match="--fps"):
        xs(TIMES)
