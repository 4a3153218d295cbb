"""Training the log-linear classifier, by AdaGrad on the cross-entropy with an L2 penalty."""

from typing import NamedTuple

import numpy as np

from tagger.classify.loglinear import NO_FEATURE, Candidates, Classifier, add_weights, softmax
from tagger.classify.rows import SparseRows, prefetch_weights
from tagger.runtime import hashing, ragged
from tagger.runtime.compiled import Array, float32, kernel, prefetch, step
from tagger.runtime.hashing import tally

FIRST_SQUARES = 0.1  # AdaGrad's sum of squared gradients starts here, which damps the first step.
# A feature seen with this share of the labels gets weights for all, since a full row vectorises.
_FULL_ROW_SHARE = 0.2
_FEATURES_AT_ONCE = 200_000  # With expected counts, each may occur with most of the labels.
_LABELS_THEMSELVES = Candidates.with_own_features(np.zeros(0, np.int64), np.zeros(0))


class Features(NamedTuple):
    """Context c has the keys from offsets[c] to offsets[c + 1]."""

    keys: Array
    offsets: Array

    @staticmethod
    def of(*matrices: Array) -> "Features":
        """Takes matrices that have a row of features for each context."""
        present = [matrix != NO_FEATURE for matrix in matrices]
        keys = [matrix[kept] for matrix, kept in zip(matrices, present, strict=True)]
        lengths = np.concatenate([kept.sum(1) for kept in present])
        return Features(np.concatenate(keys), ragged.offsets_of(lengths))


class Targets(NamedTuple):
    """The right classes of each example, as a distribution."""

    offsets: Array
    classes: Array  # Labels, or else places among the example's candidates.
    probabilities: Array

    @staticmethod
    def of(classes: Array) -> "Targets":
        """Takes the one right class of each example."""
        ones = np.ones(len(classes), np.float32)
        return Targets(np.arange(len(classes) + 1), classes.astype(np.int32), ones)


class Schedule(NamedTuple):
    """The defaults were chosen for the guesser, on the dev splits."""

    passes: int = 6
    rate: float = 0.2
    l2: float = 0.003
    dropout: float = 0.0  # The share of each context's features that a pass leaves out.
    least_uses: int = 1  # A feature that fewer contexts have is dropped afterwards.
    # Stopping early generalises best but leaves the weights too timid, so they are scaled up.
    sharpening: float = 1.05
    # Smaller weights are dropped and the rest are rounded, for the sake of the model file.
    smallest_weight: float = 0.1
    weight_step: float = 1 / 32


class Weights(NamedTuple):
    """The weights that are not zero, each with its feature and its label."""

    features: Array
    labels: Array
    values: Array

    def classifier(self, label_count: int) -> Classifier:
        numbers, firsts = hashing.number(self.features)
        rows = _rows(len(firsts), numbers, self.labels, self.values, label_count)
        lookup = hashing.index(self.features[firsts])
        return Classifier(np.zeros(label_count, np.float32), rows._replace(lookup=lookup))


def fit(
    features: Features,
    targets: Targets,
    label_count: int,
    schedule: Schedule,
    seed: int,
    candidates: Candidates = _LABELS_THEMSELVES,
) -> Weights:
    """Returns the weights that best predict the targets.

    A feature gets weights only for the labels that were right where it occurred, which keeps
    large sets of labels cheap.
    """
    numbers, firsts = hashing.number(features.keys)
    numbered, examples = Features(numbers, features.offsets), len(targets.offsets) - 1
    rows = _blank_rows(len(firsts), numbered, _right_labels(targets, candidates), label_count)
    classifier = Classifier(np.zeros(label_count, np.float32), rows)
    most = int(np.diff(candidates.offsets).max(initial=1))
    optimiser = _Optimiser(
        np.float32(schedule.rate),
        np.float32(schedule.l2),
        np.full_like(rows.weights, FIRST_SQUARES),
        np.empty((most, label_count), np.float32),
        np.empty(most, np.float32),
    )
    generator = np.random.default_rng(seed)
    for _ in range(schedule.passes):
        order = generator.permutation(examples)
        active = _dropped(numbered, schedule.dropout, generator) if schedule.dropout else numbered
        _descend(classifier, active, targets, candidates, order, optimiser)

    owners, is_common = ragged.owners(rows.offsets), np.bincount(numbers) >= schedule.least_uses
    kept = (np.abs(rows.weights) >= schedule.smallest_weight) & is_common[owners]
    steps = np.rint(schedule.sharpening * rows.weights[kept] / schedule.weight_step)
    values = steps * np.float32(schedule.weight_step)
    return Weights(features.keys[firsts[owners[kept]]], rows.labels[kept], values)


def _dropped(features: Features, share: float, generator: "np.random.Generator") -> Features:
    kept = generator.random(len(features.keys), np.float32) >= share
    return Features(features.keys[kept], ragged.offsets_of(kept)[features.offsets])


def _right_labels(targets: Targets, candidates: Candidates) -> tuple[Array, Array, Array]:
    """Returns labels, and for each context where those of its example's answer start and end."""
    if not len(candidates.offsets):
        return targets.classes, targets.offsets[:-1], targets.offsets[1:]
    right = candidates.offsets[:-1] + targets.classes[targets.offsets[:-1]]
    of_context = np.empty(candidates.contexts.max(initial=-1) + 1, np.int64)
    of_context[candidates.contexts] = right[ragged.owners(candidates.offsets)]
    offsets = candidates.label_offsets
    return candidates.labels, offsets[of_context], offsets[of_context + 1]


def _blank_rows(
    count: int, features: Features, right: tuple[Array, Array, Array], label_count: int
) -> SparseRows:
    """Returns a zero weight for each feature and label that occur together."""
    all_labels, starts, ends = right
    pairs, first = [(np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0))], 0
    for run in ragged.runs(features.offsets, _FEATURES_AT_ONCE):
        context, first = first + ragged.owners(run), first + len(run) - 1
        lengths = ends[context] - starts[context]
        labels = all_labels[ragged.ranges(starts[context], lengths)]
        numbers = np.repeat(features.keys[run[0] : run[-1]], lengths)
        pairs.append(tally(numbers, labels, np.zeros(len(labels))))
    numbers, labels, weights = map(np.concatenate, zip(*pairs, strict=True))
    return _rows(count, numbers, labels, weights, label_count)


def _rows(count: int, numbers: Array, labels: Array, weights: Array, width: int) -> SparseRows:
    numbers, labels, weights = tally(numbers, labels, weights)
    lengths = np.bincount(numbers, minlength=count)
    full = lengths >= max(2, _FULL_ROW_SHARE * width)
    offsets = ragged.offsets_of(np.where(full, width, lengths))
    all_labels = ragged.ranges(np.zeros(count, np.int64), np.diff(offsets))
    packed = ragged.ranges(offsets[:-1], lengths)
    places = np.where(full[numbers], offsets[numbers] + labels, packed)
    all_labels[places] = labels
    all_weights = np.zeros(len(all_labels), np.float32)
    all_weights[places] = weights
    return SparseRows(hashing.empty_table(0), offsets, all_labels.astype(np.uint16), all_weights)


class _Optimiser(NamedTuple):
    rate: np.float32
    l2: np.float32
    squares: Array  # For each weight, the sum of its squared gradients.
    # Room for one example: its logits by context and then their gradients, and its candidates.
    logits: Array
    scores: Array


@kernel(fastmath=True)
def _descend(
    classifier: Classifier,
    features: Features,
    targets: Targets,
    candidates: Candidates,
    order: Array,
    optimiser: _Optimiser,
) -> None:
    """Makes one pass over the examples. The keys of `features` are row numbers here."""
    numbers, offsets = features
    for turn in range(len(order)):
        example, first, last = order[turn], order[turn], order[turn] + 1
        if len(candidates.offsets):
            first = candidates.contexts[candidates.offsets[example]]
            last = candidates.contexts[candidates.offsets[example + 1] - 1] + 1
        else:
            following = order[min(turn + 1, len(order) - 1)]
            prefetch(numbers, offsets[order[min(turn + 3, len(order) - 1)]])
            prefetch_weights(classifier.rows, numbers[offsets[following] : offsets[following + 1]])
        for context in range(first, last):
            active = numbers[offsets[context] : offsets[context + 1]]
            add_weights(classifier, active, optimiser.logits[context - first])
        _differentiate(targets, candidates, example, first, optimiser)
        for context in range(first, last):
            for number in numbers[offsets[context] : offsets[context + 1]]:
                _update(classifier.rows, number, optimiser.logits[context - first], optimiser)


@step
def _differentiate(
    targets: Targets, candidates: Candidates, example: int, context: int, optimiser: _Optimiser
) -> None:
    """Replaces the logits, which begin with those of `context`, by the gradient of the loss."""
    logits, scores, first, last = optimiser.logits, optimiser.logits[0], 0, 0
    labels, offsets = candidates.labels, candidates.label_offsets
    if len(candidates.offsets):
        first, last = candidates.offsets[example], candidates.offsets[example + 1]
        scores = optimiser.scores[: last - first]
    for number in range(first, last):
        scores[number - first] = candidates.priors[number]
        for label in labels[offsets[number] : offsets[number + 1]]:
            scores[number - first] += logits[candidates.contexts[number] - context, label]
    softmax(scores)
    for position in range(targets.offsets[example], targets.offsets[example + 1]):
        scores[targets.classes[position]] -= targets.probabilities[position]
    for number in range(first, last):
        for label in range(logits.shape[1]):
            logits[candidates.contexts[number] - context, label] = float32(0)
    for number in range(first, last):
        for label in labels[offsets[number] : offsets[number + 1]]:
            logits[candidates.contexts[number] - context, label] += scores[number - first]


@step
def _update(rows: SparseRows, number: int, errors: Array, optimiser: _Optimiser) -> None:
    start, end = rows.offsets[number], rows.offsets[number + 1]
    weights, squares = rows.weights[start:end], optimiser.squares[start:end]
    if len(weights) == len(errors):
        for label in range(len(errors)):
            _adagrad(weights, squares, label, errors[label], optimiser)
    else:
        labels = rows.labels[start:end]
        for place in range(len(weights)):
            _adagrad(weights, squares, place, errors[labels[place]], optimiser)


@step
def _adagrad(
    weights: Array, squares: Array, place: int, error: float, optimiser: _Optimiser
) -> None:
    gradient = error + optimiser.l2 * weights[place]
    squares[place] += gradient * gradient
    weights[place] -= optimiser.rate * gradient / np.sqrt(squares[place])
