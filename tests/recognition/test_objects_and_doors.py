import numpy as np
import pytest
from PIL import Image

from tools.data import boxes, photos
from whichroom import Recognizer
from whichroom.encoder.encoders import BASE
from whichroom.recognition.objects.doors import overlaps
from whichroom.recognition.objects.lens import Lens
from whichroom.recognition.objects.parser import embed_words, object_space
from whichroom.taxonomy.catalogue import read_table, scenes
from whichroom.taxonomy.vocabulary import vocabulary


def names(result):
    return {each.name for each in result.objects}


def test_shipped_vectors_match_the_words():
    words = vocabulary().words
    assert len(read_table("objects")["ade20k"]) == 150 and len(set(words)) == len(words)
    assert {word for scene in scenes().values() for word in scene.objects} <= set(words)
    np.testing.assert_allclose(object_space(BASE).vectors, embed_words(BASE, words), atol=1e-3)


def test_kitchens_hold_kitchen_things(home, data):
    results = list(home.classify_many(photos("home/test/kitchen")[:12], objects=True))
    assert sum(bool(names(result) & {"stove", "oven", "sink", "countertop"}) for result in results) >= 10
    for result in results:
        assert not names(result) & {"boat", "house", "trade name", "bed", "wall"}
        assert [each.score for each in result.objects] == sorted(
            (each.score for each in result.objects), reverse=True
        )
        assert all(0 <= x0 < x1 <= 1 and 0 <= y0 < y1 <= 1 for _, _, (x0, y0, x1, y1) in result.objects)
        assert result.label_map.shape == (14, 14) and set(result.label_map.flat) <= set(vocabulary().words)


def test_a_box_follows_its_object(home, bedroom):
    canvas = Image.new("RGB", (512, 512), "white")
    canvas.paste(Image.open(bedroom).resize((256, 256)), (256, 0))
    [box] = [each.box for each in home.classify(canvas, objects=True).objects if each.name == "bed"]
    assert box.x0 > 0.35 and box.y1 < 0.65


def test_a_black_frame_has_nothing(home):
    result = home.classify(Image.new("RGB", (64, 64)), objects=True)
    assert result.objects == result.doors == ()


def test_own_words(data):
    results = Recognizer("home", words="Headboard").classify_many(
        photos("home/test/bedroom")[:8] + photos("home/test/kitchen")[:8], objects=True
    )
    seen = ["headboard" in names(result) for result in results]
    assert sum(seen[:8]) >= 3 and not any(seen[8:])


def test_bearings():
    assert [Lens(90).bearing(x) for x in (0, 0.25, 0.5, 1)] == pytest.approx([45, 26.565, 0, -45], abs=1e-3)


def test_doors_not_cabinets(home, data):
    sample = list(boxes("doors/test").items())[::4]
    hits, alarms = [], []
    for (_, found), result in zip(
        sample, home.classify_many([path for path, _ in sample], objects=True), strict=True
    ):
        if true := [box for name, box in found if name == "door"]:
            hits.append(
                any(overlaps(np.array(door.box), np.array(true))[0].max() > 0.4 for door in result.doors)
            )
        else:
            alarms.append(bool(result.doors))
    assert np.mean(hits) > 0.55 and np.mean(alarms) < 0.25


def test_the_bearing_uses_the_lens(run, data, tmp_path):
    exif = Image.Exif()
    exif[0x8769] = {0xA405: 17}
    Image.open(data / "walks/corridor/0030.jpg").save(path := tmp_path / "wide.jpg", exif=exif, quality=98)
    for options, angle in ([], 91.0), (["--fov", 40], 40):
        [record] = run("classify", path, "--objects", "--json", *options).records
        door = record["doors"][0]
        assert door["bearing"] == pytest.approx(
            Lens(angle).bearing((door["box"][0] + door["box"][2]) / 2), abs=0.1
        )
        assert door["bearing"] < 0 and record["objects"][0].keys() == {"name", "score", "box"}
