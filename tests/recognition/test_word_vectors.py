import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from whichroom import Recognizer
from whichroom.recognition.objects.reranking import WordVectors, hinge, tf_idf, train
from whichroom.recognizer import engine_of
from whichroom.taxonomy.catalogue import environments

# Two objects on the axes; three scenes, fewer than five.
TABLE = WordVectors(
    np.eye(2), np.array([[0.0, 1], [1, 0], [-1, 0]]), np.array([[4.0, 1, 3], [3, 0, 4]]), sharpness=1
)
SCORES = np.array([0.5, 0.4, 0.1])


def random_table(seed, objects=6, scenes=7):
    draw = np.random.default_rng(seed)
    return draw, WordVectors(
        draw.normal(size=(objects, 4)), draw.normal(size=(scenes, 4)), draw.random((objects, scenes)), 2
    )


def test_algorithm_1_by_hand():
    # The image vectors are (4, 3), (1, 0) and (3, 4).
    reranking = TABLE.rerank(np.array([True, True]), SCORES)
    assert reranking.similarities == pytest.approx([0.6, 1, -0.6])
    products = np.array([0.5 * math.exp(0.6), 0.4 * math.exp(1), 0.1 * math.exp(-0.6)])
    assert reranking.products == pytest.approx(products / products.sum())
    assert list(reranking.top[np.argsort(-reranking.products)]) == [1, 0, 2]


def test_no_objects_change_nothing():
    assert TABLE.rerank(np.array([False, False]), SCORES).products == pytest.approx(SCORES)


def test_all_negative_similarities_keep_their_order():
    table = replace(TABLE, scenes=np.array([[-1.0, 0], [-1, 1], [-1, 9]]))
    reranking = table.rerank(np.array([True, False]), np.full(3, 1 / 3))
    assert (
        reranking.similarities.max()
        < 0
        < reranking.products[0]
        < reranking.products[1]
        < reranking.products[2]
    )


@given(st.integers(0, 2**32), st.integers(1, 9))
def test_the_top_five_keep_their_total(seed, scenes):
    draw, table = random_table(seed, scenes=scenes)
    scores = draw.dirichlet(np.ones(scenes))
    reranking = table.rerank(draw.random(6) < 0.5, scores)
    assert (
        reranking.products.sum() == pytest.approx(np.sort(scores)[-5:].sum()) and reranking.products.min() > 0
    )


def test_tf_idf_by_hand():
    assert tf_idf(np.array([[2.0, 2], [2, 0]])) == pytest.approx(
        np.array([[0.5 * math.log(1.5), math.log(1.5)], [0.5 * math.log(3), 0]])
    )


def test_hinge_by_hand():
    loss, _ = hinge(TABLE, np.array([[True, True]]), np.array([[0, 1, 2]]), np.array([0]))
    assert loss == pytest.approx(0.1 - 0.6 + 1)


def test_training_follows_the_gradient_and_lowers_the_loss():
    draw, table = random_table(0)
    truth = draw.integers(6, size=40)
    batch = (
        np.eye(6, dtype=bool)[truth] | (draw.random((40, 6)) < 0.2),
        draw.random((40, 7)).argsort()[:, :5],
        truth,
    )
    loss, gradients = hinge(table, *batch)
    for name, gradient in zip(("objects", "scenes", "weights"), gradients, strict=True):
        nudge = 1e-6 * draw.normal(size=gradient.shape)
        moved, _ = hinge(replace(table, **{name: getattr(table, name) + nudge}), *batch)
        assert moved - loss == pytest.approx((gradient * nudge).sum(), rel=1e-3)
    assert hinge(train(table, *batch), *batch)[0] < 0.6 * loss


@pytest.mark.parametrize("environment", environments())
def test_every_environment_has_a_working_table(environment):
    recognizer = Recognizer(environment)
    pipeline = engine_of(recognizer).pipeline_at(None)
    table, scenes = pipeline.word_vectors, pipeline.candidates.scenes
    found = 0
    for index, scene in enumerate(scenes):
        scores = np.roll(np.arange(len(scenes)) < 5, index) / 5
        reranking = table.rerank(np.isin(engine_of(recognizer).setup.parser.words, scene.objects), scores)
        found += reranking.top[reranking.products.argmax()] == index
    assert found >= 0.6 * len(scenes)  # Chance is 0.2.
