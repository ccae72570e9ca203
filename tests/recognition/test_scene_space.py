import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from whichroom.arrays import unit
from whichroom.encoder.encoders import BASE
from whichroom.recognition.pipeline import Pipeline
from whichroom.recognition.scenes.calibration import confidence, evened_out
from whichroom.recognition.scenes.candidates import Candidates
from whichroom.recognition.scenes.space import embed_elsewhere, embed_environments, embed_scenes, scene_space
from whichroom.recognition.verdict import Observation
from whichroom.taxonomy.catalogue import scenes


def test_shipped_vectors_match_the_wording():
    np.testing.assert_allclose(
        scene_space(BASE).wordings, embed_scenes(BASE, list(scenes().values())), atol=1e-3
    )
    np.testing.assert_allclose(scene_space(BASE).elsewhere, embed_elsewhere(BASE), atol=1e-3)
    np.testing.assert_allclose(scene_space(BASE).environments, embed_environments(BASE), atol=1e-3)


@given(st.lists(st.sampled_from(list(scenes().values())), min_size=1, unique=True), st.integers(0, 2**32))
def test_any_list_in_any_order_gives_one_distribution(listed, seed):
    vector = unit(np.random.default_rng(seed).normal(size=768).astype(np.float32))
    forward, backward = (
        Pipeline(Candidates.listed(tuple(order)), scene_space(BASE)).score(Observation(vector))
        for order in (listed, listed[::-1])
    )
    assert abs(forward.probabilities.sum() - 1) < 1e-5 and 0 <= forward.presence <= 1
    np.testing.assert_allclose(forward.probabilities, backward.probabilities[::-1], atol=1e-4)


@given(st.integers(1, 30), st.floats(0, 1), st.integers(0, 2**32))
def test_an_answer_is_never_surer_than_that_a_candidate_is_present(count, presence, seed):
    ranking, presence = np.random.default_rng(seed).dirichlet([0.3] * count), np.array(presence)
    sure, shown = confidence(ranking, presence), evened_out(ranking, presence)
    assert sure <= presence and abs(shown.sum() - 1) < 1e-9 and shown.argmax() == ranking.argmax()
    assert abs(shown.max() - sure) < 1e-9 or sure < 1 / count + 0.01
