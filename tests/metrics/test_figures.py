"""The figures of a report, against independent counts and definitions."""

import itertools
import json

import numpy as np
import pytest
from nltk.metrics import ConfusionMatrix
from sklearn.metrics import v_measure_score

from tagger import Tagger, TaggerError, compare, cross_validate, evaluate, learning_curve
from tagger.metrics import statistics
from tests.helpers import Page


def test_figures_equal_independent_counts(small, sample):
    gold = sample[12:]
    report, tagged = evaluate(small, gold), small.tag_sents([[w for w, _ in s] for s in gold])
    pairs = list(zip(itertools.chain(*gold), itertools.chain(*tagged), strict=True))
    seen = {word for one in sample[:12] for word, _ in one}
    assert report.tokens == len(pairs)
    assert report.accuracy == np.mean([a == b for a, b in pairs])
    assert report.unknown_accuracy == np.mean([a == b for a, b in pairs if a[0] not in seen])
    assert report.known_accuracy == np.mean([a == b for a, b in pairs if a[0] in seen])
    assert report.sentence_accuracy == np.mean([a == b for a, b in zip(gold, tagged, strict=True)])
    assert report.interval[0] < report.accuracy < report.interval[1]
    matrix = ConfusionMatrix([a[1] for a, _ in pairs], [b[1] for _, b in pairs])
    for score in report.per_tag:
        expected = (
            matrix.precision(score.tag),
            matrix.recall(score.tag),
            matrix.f_measure(score.tag),
        )
        assert (score.precision, score.recall, score.f1) == pytest.approx(expected)
    assert all(one.count == matrix[one.gold, one.predicted] for one in report.confusions)


def test_baseline_and_unlabelled_tokens():
    tagger = Tagger.train([[("a", "X"), ("a", "X"), ("a", "Y"), ("b", "Y"), ("c", "Y")]])
    report = evaluate(tagger, [[("a", "Y"), ("b", "Y"), ("new", "Y"), ("a", "X"), ("c", None)]])
    assert (report.tokens, report.baseline_accuracy) == (4, 0.75)


def test_statistics_against_their_definitions():
    rng = np.random.default_rng(0)
    differences = np.array([1, 2, 1, 0, -1, 3, 1, 1, -2, 2])
    flips = np.array(list(itertools.product([1, -1], repeat=10))) @ differences
    assert statistics.paired_p_value(differences) == pytest.approx(
        np.mean(abs(flips) >= 8), abs=0.015
    )

    hits = rng.binomial(10, 0.8, 2000)
    margin = 1.96 * hits.std() / 10 / np.sqrt(2000)
    expected = hits.mean() / 10 - margin, hits.mean() / 10 + margin
    assert statistics.bootstrap_interval(hits, np.full(2000, 10)) == pytest.approx(
        expected, abs=0.001
    )

    gold, states, table = rng.integers(3, size=50), rng.integers(4, size=50), np.zeros((3, 4))
    np.add.at(table, (gold, states), 1)
    assert statistics.v_measure(table) == pytest.approx(v_measure_score(gold, states))

    wrong_and_right = np.zeros((10, 2), int)
    wrong_and_right[[5, 9]] = (1, 1), (0, 2)  # At a confidence of 0.55 and of 0.95.
    assert statistics.calibration(wrong_and_right)[1] == pytest.approx(0.05)


def test_misleading_numbers_are_flagged(small, penn, sample):
    assert (
        "12 of the 12 test sentences were in the training"
        in evaluate(small, sample[:12]).warnings[-1]
    )
    assert evaluate(Tagger.train(sample[:25]), sample[25:]).warnings == []
    with pytest.raises(TaggerError, match="gold tagset is not the model's"):
        evaluate(penn, sample)


def test_comparison_and_folds(english, small, sample):
    against = compare(english, small, sample[12:]).against
    assert against.difference == pytest.approx(
        english.accuracy(sample[12:]) - against.other_accuracy
    )
    assert against.p_value < 0.05
    assert compare(english, english, sample).against.p_value == 1
    report = cross_validate(sample, 3)
    assert report.sentences == 30
    assert report.folds[2] == Tagger.train(sample[:20]).accuracy(sample[20:])


def test_learning_curve(sample, run, root):
    report = learning_curve(sample)
    assert report.curve[-1].tokens + report.tokens == sum(map(len, sample))
    assert report.curve[0].accuracy < report.curve[-1].accuracy == report.accuracy
    arguments = "evaluate", root / "corpora" / "sample.tsv", "--curve"
    assert json.loads(run(*arguments, "--json"))["curve"] == report.to_json()["curve"]
    assert "Training tokens" in run(*arguments, "--html", "a.html")
    lines = [own["points"] for name, own in Page(report.to_html()).elements if name == "polyline"]
    assert [len(line.split()) for line in lines] == [len(report.curve)] * 3
