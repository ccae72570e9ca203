import shutil

import numpy as np
import pytest
from PIL import Image

from tools.data import photos
from whichroom import Recognizer, explain
from whichroom.plots.tsne import tsne


def test_the_reason_is_the_true_one(home, bedroom):
    reason = explain(home, bedroom).reason
    assert reason.startswith("bedroom (") and "by its overall look" in reason and "also shows bed" in reason
    assert "looks more like" in explain(home, photos("not-a-room")[2]).reason


@pytest.mark.parametrize("rerank", [False, True])
def test_one_photo_has_one_confidence(rerank, data):
    recognizer = Recognizer("home", rerank=rerank)
    for path in photos("home/train")[::100]:
        result, explanation = recognizer.classify(path), explain(recognizer, path)
        bars = explanation.reranking.products if rerank else explanation.reranking.confidences
        assert f"({result.confidence:.0%})" in explanation.reason and explanation.result.top == result.top
        assert dict(zip(explanation.scenes, bars, strict=True)) == pytest.approx(dict(result.top))


def test_pictures_are_drawn_and_inputs_kept(run, kitchen, tmp_path):
    assert run("explain", kitchen, "--scenes", "kitchen", "-o", tmp_path / "why.png").stdout.startswith(
        "kitchen"
    )
    run("words", "-e", "airport", "-o", tmp_path / "words.png")
    assert all(np.asarray(Image.open(tmp_path / name)).std() > 5 for name in ("why.png", "words.png"))
    photo = shutil.copyfile(kitchen, tmp_path / "photo.jpg")
    assert "replace the input" in run("explain", photo, "-o", photo, status=2).stderr


def test_tsne_keeps_clusters_together():
    cluster = np.arange(60) % 4
    points = tsne(np.eye(20)[cluster] + np.random.default_rng(0).normal(0, 0.1, (60, 20)))
    nearest = np.linalg.norm(points[:, None] - points, axis=2).argsort(axis=1)[:, 1]
    assert (cluster[nearest] == cluster).all()
