import itertools
import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

from benchmarks.languages import SCENES, names_in
from tools.data import photos
from whichroom import Failure, PictureError, Recognizer
from whichroom.recognition.presets import PRESETS


def scenes_of(recognizer, paths):
    return [result.scene for result in recognizer.classify_many(paths)]


def test_every_kind_of_picture_gives_one_answer(home, kitchen):
    array = np.asarray(Image.open(kitchen))
    results = [
        home.classify(each)
        for each in (kitchen, str(kitchen), kitchen.read_bytes(), Image.open(kitchen), array)
    ]
    results.append(home.classify(array[..., ::-1], bgr=True))
    assert {(result.scene, result.top) for result in results} == {("kitchen", results[0].top)}


def test_threads_share_a_recognizer(home, data):
    paths = photos("home/train")[::50]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(home.classify, paths)) == list(map(home.classify, paths))


def test_a_plain_bedroom_is_at_home(bedroom):
    result = Recognizer().classify(bedroom)
    assert (result.scene, result.environment) == ("bedroom", "home")


def test_what_is_no_candidate_is_unknown(home, data):
    wall = np.linspace(170, 210, 224)[:, None, None] + np.random.default_rng(0).normal(0, 2, (224, 224, 3))
    assert scenes_of(home, [wall, Image.new("RGB", (64, 64))]) == ["unknown"] * 2
    for folder in ("not-a-room", "mall/train/bookstore"):
        assert scenes_of(home, photos(folder)[:20]).count("unknown") >= 17


def test_only_weak_guesses_offer_the_second(home, data):
    known = [
        result for result in home.classify_many(data / "home/train/dining_room") if result.scene != "unknown"
    ]
    assert {result.alternative is None for result in known} == {True, False}
    for result in known:
        assert result.alternative == (result.top[1].scene if result.confidence < 0.6 else None)


def test_a_scene_in_the_users_own_words(data):
    recognizer = Recognizer(scenes=["kitchen", "bedroom", "place to wash clothes"])
    assert scenes_of(recognizer, photos("home/train/laundry_room")[:10]).count("place to wash clothes") >= 8


def test_a_bad_picture_costs_only_itself(home, kitchen):
    results = list(home.classify_many(["gone.jpg", b"junk", np.zeros(3), kitchen]))
    assert [isinstance(result, Failure) for result in results] == [True, True, True, False]
    with pytest.raises(PictureError, match=r"gone\.jpg: No such file"):
        home.classify("gone.jpg")


def test_an_endless_stream_may_reuse_its_buffer(home, kitchen, bedroom):
    def camera(buffer):
        for path in itertools.cycle([kitchen, bedroom]):
            buffer[:] = Image.open(path).resize((224, 224))
            yield buffer

    results = itertools.islice(home.classify_many(camera(np.zeros((224, 224, 3), np.uint8))), 6)
    assert [result.scene for result in results] == ["kitchen", "bedroom"] * 3


def test_only_doubtful_photos_get_the_full_pass(data):
    paths = photos("school/train")[::14]
    fast, balanced, accurate = (
        list(Recognizer("school", preset=name).classify_many(paths)) for name in PRESETS
    )
    repeated = [ours == full for ours, full in zip(balanced, accurate, strict=True)]
    assert 0.1 < np.mean(repeated) < 0.6
    for again, ours, quick in zip(repeated, balanced, fast, strict=True):
        assert again or ours == quick
        assert again or quick.top[0].probability > 3 * quick.top[1].probability


@pytest.mark.parametrize("language", ["German", "Spanish"])
def test_names_in_another_language_do_as_well(language, data):
    paths = photos("home/test")[::5]
    right = []
    for names in ({scene: scene for scene in SCENES}, names_in(language)):
        said = scenes_of(Recognizer(scenes=list(names.values())), paths)
        right.append(
            np.mean([scene == names[path.parent.name] for scene, path in zip(said, paths, strict=True)])
        )
    assert right[1] >= right[0] - 0.0501


def test_a_place_that_the_user_names_is_no_longer_elsewhere(data):
    fronts = [path for path in photos("listings/test") if path.parent.name == "exterior"][:10]
    assert (
        scenes_of(Recognizer(scenes="kitchen,bedroom,outside of a house"), fronts).count("outside of a house")
        >= 9
    )


def test_asking_for_objects_does_not_change_the_answer(home, data):
    for path in photos("home/train")[::80]:
        plain, full = home.classify(path), home.classify(path, objects=True)
        assert (plain.scene, plain.confidence, plain.top) == (full.scene, full.confidence, full.top)


def test_a_recognizer_can_be_sent_to_another_process(kitchen):
    recognizer = Recognizer("home", preset="accurate", rerank=True)
    expected = recognizer.classify(kitchen)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert pool.submit(recognizer.classify, kitchen).result() == expected
