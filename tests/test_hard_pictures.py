"""Pictures that lie on their side, or are dark, burnt or narrow."""

import numpy as np
import pytest
from PIL import Image

from tests.recordings import write_video
from tools.data import DAMAGES, photos
from whichroom import Recognizer, Tracker, segments
from whichroom.recognition.objects.lens import Lens
from whichroom.sources.video.decoding import video_frames


@pytest.fixture(scope="module")
def sample(data):
    return [(path.parent.name, Image.open(path).convert("RGB")) for path in photos("home/test")[::10]]


def counts(recognizer, sample, change):
    """How many are named rightly, and how many wrongly."""
    results = recognizer.classify_many(change(image) for _, image in sample)
    said = [(result.scene, scene) for result, (scene, _) in zip(results, sample, strict=True)]
    return sum(one == two for one, two in said), sum(one not in (two, "unknown") for one, two in said)


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_poor_picture_is_right_or_unknown(damage, home, sample):
    right, wrong = counts(home, sample, DAMAGES[damage])
    assert right >= 10 and wrong <= 5


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_the_way_up_is_found(degrees, home, sample):
    def lying(image):
        return image.rotate(degrees, expand=True)

    told = counts(Recognizer("home", rotate=degrees), sample, lying)
    assert told[0] >= 35 and counts(home, sample, lying)[0] >= told[0] - 1


def test_boxes_belong_to_the_picture_as_given(home, bedroom):
    image = Image.open(bedroom)
    upright, lying = (home.classify(each, objects=True) for each in (image, image.rotate(90, expand=True)))
    x0, y0, x1, y1 = upright.objects[0].box
    assert lying.objects[0].box == pytest.approx((y0, 1 - x1, y1, 1 - x0))
    assert (lying.label_map == np.rot90(upright.label_map)).all()


@pytest.mark.parametrize("degrees", [90, 180])
def test_a_camera_may_be_mounted_any_way_up(degrees, home, tour, run, tmp_path):
    video = write_video(tmp_path / "a.mp4", [image.rotate(degrees, expand=True) for image in tour], range(20))
    tracks, stepper = list(Tracker(home).watch(video)), Tracker(home)
    assert [stay.scene for stay in segments(tracks)] == ["kitchen", "bedroom"]
    assert tracks == [stepper.step(frame) for frame in video_frames(str(video))]
    for options, expected in (([], tour[-1]), (["--rotate", 0], tour[-1].rotate(degrees, expand=True))):
        run("watch", video, "-e", "home", "--video", tmp_path / "out.mp4", *options)
        written = list(video_frames(str(tmp_path / "out.mp4")))[-1].read()
        assert np.abs(np.asarray(written, int) - np.asarray(expected))[60:].mean() < 8


def test_a_panoramas_bearings_go_all_the_way_round(home, data):
    panoramas = [Image.open(path) for path in sorted(data.glob("houses/train/house01/panoramas/*"))]
    doors = [door for result in home.classify_many(panoramas, objects=True) for door in result.doors]
    assert doors and [door.bearing for door in doors] == pytest.approx(
        [180 * (1 - door.box.x0 - door.box.x1) for door in doors]
    )
    wide_crops = [Image.open(path).resize((400, 200)).convert("RGB") for path in photos("home/train")[::8]]
    assert not any(Lens.of(image, False, None, False).is_panorama for image in wide_crops)
    assert Lens.of(wide_crops[0], False, 360, False).bearing(0.25) == 90
