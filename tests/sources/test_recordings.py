import errno
from types import SimpleNamespace

import av
import numpy as np
import pytest
from PIL import Image

from tests.recordings import write_video
from whichroom import SourceError
from whichroom.sources.opening import open_source
from whichroom.sources.video.decoding import _packets, to_image

NOISE = [
    Image.fromarray(each) for each in np.random.default_rng(0).integers(0, 255, (20, 240, 320, 3), np.uint8)
]


def frames(source, **options):
    return list(open_source(source, **options).frames)


def cut(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])


@pytest.mark.skipif(
    not hasattr(av.VideoStream, "set_display_rotation"), reason="this PyAV cannot write a rotation"
)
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


def test_tags_in_any_encoding(tmp_path):
    with av.open(str(path := tmp_path / "a.avi"), "w") as container:
        container.metadata["title"] = "K@che"
        stream = container.add_stream("mpeg4", rate=2)
        container.mux(stream.encode(av.VideoFrame.from_image(NOISE[0])) + stream.encode())
    path.write_bytes(path.read_bytes().replace(b"K@che", "Küche".encode("latin-1")))
    assert len(frames(path)) == 1


@pytest.mark.parametrize(("matrix", "planes"), [(8, (110, 118, 208)), (10, (122, 86, 176))])
def test_colour_matrices_that_ffmpeg_does_not_convert(matrix, planes):
    picture = av.VideoFrame.from_ndarray(
        np.array(planes, np.uint8)[:, None, None].repeat(16, 1).repeat(16, 2), "yuv444p"
    )
    picture.colorspace = matrix
    assert to_image(picture).getpixel((8, 8)) == pytest.approx((200, 100, 40), abs=4)


def test_a_camera_that_says_try_again_is_not_lost():
    replies = [[1], [], [2, 3]]

    def demux():
        yield from replies.pop(0)
        if replies:
            raise av.error.BlockingIOError(errno.EAGAIN, "not yet")

    assert list(_packets(SimpleNamespace(demux=demux))) == [1, 2, 3]


@pytest.mark.parametrize(
    ("colour", "depth", "mode"),
    [
        ("rgb/{}.5.png", "depth/{}.25.png", "I;16"),
        ("frame{}.jpg", "d{}.png", "I;16"),
        ("{}.color.png", "{}.depth.png", "RGB"),
        ("a/{}.png", "b/{}.tif", "F"),
    ],
)
def test_depth_beside_colour_is_passed_over(colour, depth, mode, tmp_path):
    for index in range(3):
        for name, image in ((colour, Image.new("RGB", (8, 8))), (depth, Image.new(mode, (4, 4)))):
            (path := tmp_path / name.format(index)).parent.mkdir(exist_ok=True)
            image.save(path)
    read = frames(tmp_path)
    assert [(frame.time - read[0].time, frame.read().width) for frame in read] == [(0, 8), (1, 8), (2, 8)]


def test_frames_named_in_nanoseconds_and_depth_alone(tmp_path):
    for name in ("grey", "depth"):
        (tmp_path / name).mkdir()
        for index in range(3):
            Image.new("I;16", (4, 4)).save(
                tmp_path / name / f"{1_400_000_000 * 10**9 + index * 250_000_000}.png"
            )
    assert [frame.time - 1.4e9 for frame in frames(tmp_path / "grey")] == [0, 0.25, 0.5]
    with pytest.raises(SourceError, match="only depth"):
        frames(tmp_path / "depth")
