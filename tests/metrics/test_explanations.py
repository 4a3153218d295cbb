"""Explanations add up to what the decoder found."""

import math
import re

import pytest

from tagger import Tagger


def test_an_explanation_adds_up(english):
    words = ["The", "old", "man", "the", "zorbling", "boats", "."]
    explanation = english.explain(words)
    assert [explanation.best, explanation.runner_up] == english.nbest(words, 2)
    winners = [column.candidates[0] for column in explanation.columns]
    total = sum(one.transition + one.emission for one in winners) + explanation.ending
    assert total == pytest.approx(explanation.best.score)
    assert [bool(column.reasons) for column in explanation.columns] == [
        w == "zorbling" for w in words
    ]
    shown = str(explanation)
    assert f"for the sentence's end: {total:.2f}." in shown
    assert "ends in -" in shown
    assert "Posterior    the chance" in shown
    pro, contra = shown.split("Against ")
    assert re.findall(r" ([+-])\d\.\d\d$", pro, re.MULTILINE) == ["+"] * 4
    assert set(re.findall(r" ([+-])\d\.\d\d$", contra, re.MULTILINE)) == {"-"}


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("smoothing", ["laplace", "lidstone"])
def test_a_classroom_explanation_has_the_probabilities_of_its_hmm(sample, order, smoothing):
    tagger, words = (
        Tagger.train(sample, order=order, smoothing=smoothing),
        ["The", "yak", "sat", "."],
    )
    explanation = tagger.explain(words)
    best = tagger.to_hmm().viterbi([*words, "</s>"]).log_probability
    assert explanation.workings[0].log_product == pytest.approx(best)
    for column in explanation.columns:  # The decoder's scores differ only by a constant.
        gaps = [one.total - one.working.log_product for one in column.candidates]
        assert max(gaps) - min(gaps) < 0.05


def test_a_classroom_explanation_shows_fractions_of_counts():
    corpus = [[("fish", "N"), ("swim", "V")], [("cats", "N"), ("fish", "V")], [("swim", "V")]]
    explanation = Tagger.train(corpus, order=1, smoothing="none").explain(["fish", "fish"])
    assert "2/3 × 1/2 × 2/2 × 1/3 × 3/3 for its end = 0.1111" in str(explanation)
    assert explanation.workings[0].log_product == pytest.approx(math.log(1 / 9))
