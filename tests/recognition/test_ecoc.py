import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from whichroom.recognition.taught.ecoc import code_for, decode, distances, minimum_distance, regression


def test_five_classes_give_the_papers_matrix():
    rows = ["111111111111111", "000000001111111", "000011110000111", "001100110011001", "010101010101010"]
    assert ["".join(str(int(bit)) for bit in row) for row in code_for(5)] == rows


@pytest.mark.parametrize("classes", [2, 3, 7, 8, 9, 13, 16, 17, 40])
def test_codes_are_well_separated(classes):
    code = code_for(classes)
    assert minimum_distance(code) >= code.shape[1] / 2
    splits = {tuple(column ^ column[0]) for column in code.T}
    assert len(splits) == code.shape[1] and all(any(split) for split in splits)


@given(st.integers(3, 40), st.integers(0, 2**32))
def test_it_corrects_as_many_flips_as_its_distance_promises(classes, seed):
    code, draw = code_for(classes), np.random.default_rng(seed)
    for truth, word in enumerate(code):
        flips = draw.permutation(len(word)) < (minimum_distance(code) - 1) // 2
        assert distances(code, (word ^ flips).astype(float)).argmin() == truth


@given(st.integers(2, 40), st.integers(0, 2**32))
def test_regression_recovers_the_class_probabilities(classes, seed):
    code, q = code_for(classes), np.random.default_rng(seed).dirichlet(np.ones(classes))
    assert regression(code, q @ code) == pytest.approx(q)
    assert decode(code, q @ code, True).argmax() == q.argmax()
