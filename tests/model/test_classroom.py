"""The models that a student can check by hand."""

import math

import numpy as np
import pytest

from tagger import Tagger

CLASSROOM = [
    [("the", "D"), ("dog", "N"), ("barks", "V")],
    [("the", "D"), ("cat", "N"), ("sleeps", "V")],
    [("dog", "N"), ("barks", "V")],
]


def test_a_classroom_model_scores_as_a_student_would():
    words = ["the", "dog", "barks"]
    plain = Tagger.train(CLASSROOM, order=np.int64(1), smoothing="none")
    assert plain.score([words, ["barks", "the"]]) == [pytest.approx(math.log(8 / 27)), -math.inf]
    assert {tuple(tag for _, tag in one) for one in plain.sample(50, 0)} == {
        tuple("DNV"),
        tuple("NV"),
    }
    one = [[("a", "X")]]  # Start to X, X emits a, and X to the end are each 2/3.
    assert Tagger.train(one, order=1, smoothing="laplace").score([["a"]]) == pytest.approx(
        [math.log(8 / 27)]
    )
    second = Tagger.train([[("a", "X"), ("a", "X")]], order=2, smoothing="none")
    assert second.score([["a", "a"], ["a"]]) == [0, -math.inf]
    for order in (1, 2):
        tagger = Tagger.train(CLASSROOM, order=order, smoothing="lidstone", gamma=np.float32(0.5))
        for sentence in (words, ["cat", "new", "the", "the"]):
            assert tagger.score([sentence]) == pytest.approx(
                [tagger.to_hmm().log_likelihood([*sentence, "</s>"])]
            )
