import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from whichroom.arrays import unit
from whichroom.recognition.candidates import Candidates
from whichroom.recognition.pipeline import Observation, Pipeline
from whichroom.recognition.scene_space import embed_scenes, scene_space
from whichroom.taxonomy.catalogue import elsewhere, scenes


def test_shipped_vectors_match_the_wording():
    np.testing.assert_allclose(scene_space().wordings, embed_scenes(list(scenes().values())), atol=1e-3)
    assert len(scene_space().elsewhere) == len(elsewhere())


@given(st.lists(st.sampled_from(list(scenes().values())), min_size=1, unique=True), st.integers(0, 2**32))
def test_any_list_in_any_order_gives_one_distribution(listed, seed):
    vector = unit(np.random.default_rng(seed).normal(size=768).astype(np.float32))
    forward, backward = (
        Pipeline(Candidates.listed(tuple(order))).score(Observation(vector))
        for order in (listed, listed[::-1])
    )
    assert abs(forward[0].sum() - 1) < 1e-5 and 0 <= forward[1] <= 1
    np.testing.assert_allclose(forward[0], backward[0][::-1], atol=1e-4)
