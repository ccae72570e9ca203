import shutil

import numpy as np
from PIL import Image

from tools.data import photos
from whichroom import Recognizer, explain
from whichroom.plots.word_map import tsne


def test_the_reason_names_objects_or_the_outsider(home, bedroom):
    assert (
        explain(home, bedroom).reason.startswith("bedroom (") and "shows bed" in explain(home, bedroom).reason
    )
    assert "looks more like" in explain(home, photos("not-a-room")[2]).reason


def test_the_products_are_the_reranked_result(kitchen):
    explanation = explain(Recognizer("home", rerank=True), kitchen)
    order = np.argsort(-explanation.reranking.products)
    assert [explanation.scenes[index] for index in order] == [guess.scene for guess in explanation.result.top]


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
