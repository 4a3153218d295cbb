"""The log-linear classifier, against a plain reference and against scikit-learn."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from tagger.classify.loglinear import Candidates, candidate_scores, logits
from tagger.classify.training import FIRST_SQUARES, Features, Schedule, Targets, fit
from tagger.runtime import hashing

EXACT = Schedule(sharpening=1, smallest_weight=0, weight_step=2**-20)


def feature_matrix(values):
    """Equal values in different columns are different features."""
    return hashing.mixed(np.arange(values.shape[1]), values.astype(np.uint64))


def softmax(scores):
    powers = np.exp(scores - scores.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def test_probabilities_approach_those_of_scikit_learn():
    rng = np.random.default_rng(0)
    values, truth = rng.integers(4, size=(4000, 3)), rng.normal(size=(12, 3))
    dense = np.eye(12)[values + np.array([0, 4, 8])].sum(1)
    answers = np.array([rng.choice(3, p=row) for row in softmax(dense @ truth)])
    features = feature_matrix(values)
    weights = fit(Features.of(features), Targets.of(answers), 3, EXACT._replace(l2=0, passes=20), 0)
    theirs = LogisticRegression(C=1e4, max_iter=500).fit(dense, answers).predict_proba(dense)
    assert softmax(logits(weights.classifier(3), features)) == pytest.approx(theirs, abs=0.02)


@pytest.mark.parametrize("shares_context", [True, False])
def test_a_choice_among_candidates_equals_plain_adagrad(shares_context):
    rng, examples, each = np.random.default_rng(1), 300, 3
    contexts = np.arange(examples * each) // (each if shares_context else 1)
    values = rng.integers(3, size=(contexts[-1] + 1, 2))
    labels = np.array([rng.permutation(4)[:2] for _ in contexts])
    priors, answers = rng.normal(size=len(contexts)), rng.integers(each, size=examples)

    weights, squares = np.zeros((6, 4)), np.full((6, 4), FIRST_SQUARES)
    rows, generator = values + np.array([0, 3]), np.random.default_rng(0)

    def scores(numbers):
        return np.array(
            [priors[c] + weights[rows[contexts[c]]][:, labels[c]].sum() for c in numbers]
        )

    for example in np.concatenate([generator.permutation(examples) for _ in range(EXACT.passes)]):
        numbers = np.arange(each) + each * example
        errors = softmax(scores(numbers)) - np.eye(each)[answers[example]]
        for context in np.unique(contexts[numbers]):
            by_label = errors * (contexts[numbers] == context) @ np.eye(4)[labels[numbers]].sum(1)
            gradient = by_label + EXACT.l2 * weights[rows[context]]
            squares[rows[context]] += gradient**2
            weights[rows[context]] -= EXACT.rate * gradient / np.sqrt(squares[rows[context]])

    offsets, label_offsets = np.arange(examples + 1) * each, np.arange(len(contexts) + 1) * 2
    candidates = Candidates(offsets, contexts, label_offsets, labels.ravel(), priors.astype("f4"))
    features = feature_matrix(values)
    found = fit(Features.of(features), Targets.of(answers), 4, EXACT, 0, candidates).classifier(4)
    expected = scores(range(len(contexts)))
    assert candidate_scores(found, features, candidates) == pytest.approx(expected, abs=0.01)
