"""A log-linear classifier. A feature is a 64-bit key, with weights for only some of the labels.

    logit(label) = bias[label] + the sum of weight[feature, label] over the example's features

The classes are either the labels themselves, or `Candidates` that differ from one example to the
next. A candidate scores its prior plus the logits of its labels. Probabilities are the softmax.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tagger.classify.rows import SparseRows, find_rows, prefetch_weights
from tagger.runtime import hashing, ragged
from tagger.runtime.compiled import F32, Array, float32, int64, kernel, step

NO_FEATURE = np.uint64(0)  # Fills the gaps in a matrix of features.
_NEGLIGIBLE_LOGIT = np.float32(-14)


class Classifier(NamedTuple):
    bias: F32  # One for each label.
    rows: SparseRows  # By feature. A row that has every label has them in order.


class Candidates(NamedTuple):
    """The classes that each example chooses among.

    A context is one list of features. The candidates of an example may share one or have one each.
    """

    offsets: Array  # Example e has the candidates from offsets[e] to offsets[e + 1].
    contexts: Array  # Of each candidate, in rising order.
    label_offsets: Array  # Likewise, each candidate has some of the labels.
    labels: Array
    priors: Array  # A log score for each candidate, which training leaves as it is.

    @staticmethod
    def with_own_features(offsets: Array, priors: Array) -> "Candidates":
        """Returns candidates that have a context each, for a classifier with one label."""
        numbers = np.arange(len(priors) + 1)
        labels = np.zeros(len(priors), np.int64)
        return Candidates(offsets, numbers[:-1], numbers, labels, priors.astype(np.float32))

    @staticmethod
    def concatenated(parts: "Sequence[Candidates]") -> "Candidates":
        """Returns the examples of all parts, whose contexts are likewise end to end."""
        firsts = ragged.offsets_of([part.contexts[-1] + 1 for part in parts])
        return Candidates(
            ragged.offsets_of(np.concatenate([np.diff(part.offsets) for part in parts])),
            np.concatenate([part.contexts + at for part, at in zip(parts, firsts, strict=False)]),
            ragged.offsets_of(np.concatenate([np.diff(part.label_offsets) for part in parts])),
            np.concatenate([part.labels for part in parts]),
            np.concatenate([part.priors for part in parts]),
        )


def logits(classifier: Classifier, features: Array) -> Array:
    """Takes features by context, and returns logits of shape (contexts, labels)."""
    result = np.empty((len(features), len(classifier.bias)), np.float32)
    _fill_logits(
        classifier, np.ascontiguousarray(features), np.empty(features.shape[1], np.uint64), result
    )
    return result


def candidate_scores(classifier: Classifier, features: Array, candidates: Candidates) -> Array:
    """Takes features by context, and returns the log score of each candidate."""
    owners = ragged.owners(candidates.label_offsets)
    terms = logits(classifier, features)[candidates.contexts[owners], candidates.labels]
    return np.asarray(candidates.priors + np.bincount(owners, terms, len(candidates.priors)))


@kernel(seconds=lambda _, features, *rest: 2e-5 * features.size)
def _fill_logits(classifier: Classifier, features: Array, numbers: Array, result: Array) -> None:
    for context in range(len(features)):
        following = min(context + 1, len(features) - 1)
        count = 0
        for place in range(len(numbers)):
            hashing.prefetch_bucket(classifier.rows.lookup, features[following, place])
            numbers[count] = features[context, place]
            count += features[context, place] != NO_FEATURE
        found = numbers[: find_rows(classifier.rows, numbers[:count])]
        prefetch_weights(classifier.rows, found)
        add_weights(classifier, found, result[context])


@step
def add_weights(classifier: Classifier, numbers: Array, result: Array) -> None:
    """Fills `result` with the logits of the features that have these row numbers."""
    rows = classifier.rows
    for label in range(len(result)):
        result[label] = classifier.bias[label]
    for number in numbers:
        start, end = np.uint64(rows.offsets[number]), np.uint64(rows.offsets[int64(number) + 1])
        if int64(end - start) == len(result):
            for label in range(len(result)):
                result[label] += rows.weights[start + np.uint64(label)]
        else:
            for position in range(start, end):
                result[rows.labels[position]] += rows.weights[position]


@step
def softmax(scores: Array) -> None:
    """Turns log scores into probabilities, in place."""
    best, total = scores[0], np.float32(0)
    for place in range(len(scores)):
        best = max(best, scores[place])
    for place in range(len(scores)):
        scores[place] = _exp(scores[place] - best)
        total += scores[place]
    scale = np.float32(1) / total
    for place in range(len(scores)):
        scores[place] *= scale


@step
def _exp(x: float) -> float:
    """Returns e to the x, for x <= 0, to within 1%. Unlike the library's, this vectorises."""
    small = x * float32(1 / 64)
    power = float32(1) + small * (float32(1) + small * (float32(1 / 2) + small * float32(1 / 6)))
    power = power if x > _NEGLIGIBLE_LOGIT else float32(0)
    for _ in range(6):
        power *= power
    return power
