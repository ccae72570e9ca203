import pytest

from tests.recordings import Recorder, jpeg
from tests.sources.bags.samples import PICTURES, TIMES, frames
from whichroom import UsageError


def cameras(tmp_path, encodings):
    recorder = Recorder("MCAP")
    for time, image in zip(TIMES, PICTURES, strict=True):
        for topic, encoding in encodings.items():
            if encoding == "jpeg":
                recorder.compressed(topic, time, jpeg(image))
            else:
                data = None if encoding == "rgb8" else bytes(64 * 48 * (1 if encoding == "mono8" else 2))
                recorder.image(topic, time, image, encoding=encoding, data=data)
    return recorder.write(tmp_path / "bag")


@pytest.mark.parametrize(
    "encodings",
    [
        {"/oak/rgb/image_raw/compressed": "jpeg", "/oak/stereo/image_raw": "16UC1"},
        {"/cam/image_raw": "rgb8", "/cam/image_raw/compressed": "jpeg", "/cam/image_rect_color": "rgb8"},
        {"/camera/color/image_raw": "rgb8", "/camera/infra1/image": "mono8", "/camera/infra2/image": "mono8"},
        {"/depth_camera/image_raw": "rgb8", "/depth_camera/points_image": "16UC1"},
    ],
)
def test_the_colour_camera_is_picked_unasked(encodings, assert_whole, tmp_path):
    assert_whole(cameras(tmp_path, encodings))


@pytest.mark.parametrize(
    ("encodings", "cause"),
    [
        (
            {"/left/image_raw": "rgb8", "/right/image_raw": "rgb8"},
            "--topic: /left/image_raw, /right/image_raw",
        ),
        ({"/left/image_raw": "16UC1"}, "only depth"),
        ({"/left/image_raw": "32FC1", "/depth": "mono16"}, "only depth"),
    ],
)
def test_an_unclear_camera_is_refused(encodings, cause, tmp_path):
    bag = cameras(tmp_path, encodings)
    with pytest.raises(UsageError, match=cause):
        frames(bag)
    assert len(frames(bag, topic="left/image_raw")) == len(PICTURES)
