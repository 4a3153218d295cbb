"""The unknown-word guesser: multinomial logistic regression from a word's features to its tag.

Rare words are the best stand-ins for unknown ones, so they are the examples. A feature has
weights only for the tags it occurred with, which keeps large tagsets cheap.
"""

from typing import NamedTuple

import numpy as np

from tagger.model.vocabulary import WordRows, prefetch_weights
from tagger.runtime import hashing, ragged
from tagger.runtime.compiled import F32, Array, float32, int64, kernel, prefetch, step
from tagger.runtime.hashing import tally

PASSES = 6
RATE = 0.2
L2 = 0.003
FIRST_SQUARES = 0.1
# Stopping early generalises best but leaves the guesses too timid, so weights are scaled up after.
SHARPENING = 1.05
# A feature seen with this share of the tags gets weights for all, since a full row vectorises.
FULL_ROW_SHARE = 0.2
# Smaller weights are dropped and the rest are rounded, for the sake of the model file.
SMALLEST_WEIGHT, WEIGHT_STEP = 0.1, 1 / 32
_NEGLIGIBLE_LOGIT = np.float32(-14)
_FEATURES_AT_ONCE = 200_000  # With expected counts, each may occur with most of the tags.


class Guesser(NamedTuple):
    bias: F32  # (tags,)
    rows: WordRows  # By feature key. A row as long as the tagset is in the order of the tags.


class Examples(NamedTuple):
    """The distribution of the tags of each."""

    offsets: Array
    tags: Array
    shares: Array


@step
def _exp(x: float) -> float:
    """For x <= 0, within 1%, and 0 where negligible. Unlike the library's, this vectorises."""
    small = x * float32(1 / 64)
    power = float32(1) + small * (float32(1) + small * (float32(1 / 2) + small * float32(1 / 6)))
    power = power if x > _NEGLIGIBLE_LOGIT else float32(0)
    for _ in range(6):
        power *= power
    return power


@step
def predict(guesser: Guesser, numbers: Array, shares: Array) -> None:
    """Fill `shares` with P(tag | the features with these row numbers)."""
    rows = guesser.rows
    for tag in range(len(shares)):
        shares[tag] = guesser.bias[tag]
    for number in numbers:
        start, end = np.uint64(rows.offsets[number]), np.uint64(rows.offsets[int64(number) + 1])
        if int64(end - start) == len(shares):
            for tag in range(len(shares)):
                shares[tag] += rows.weights[start + np.uint64(tag)]
        else:
            for position in range(start, end):
                shares[rows.labels[position]] += rows.weights[position]
    best, total = shares[0], np.float32(0)
    for tag in range(len(shares)):
        best = max(best, shares[tag])
    for tag in range(len(shares)):
        shares[tag] = _exp(shares[tag] - best)
        total += shares[tag]
    scale = np.float32(1) / total
    for tag in range(len(shares)):
        shares[tag] *= scale


def fit(
    examples: Examples, features: Array, offsets: Array, bias: Array, seed: int, least_uses: int
) -> tuple[Array, Array, Array]:
    """The feature keys, tags and weights that best predict the examples from their features.

    A feature that fewer examples than `least_uses` have is left out afterwards.
    """
    numbers, firsts = hashing.number(features)
    rows = _blank_rows(len(firsts), numbers, offsets, examples, len(bias))
    squares, errors = np.full_like(rows.weights, FIRST_SQUARES), np.empty_like(bias)
    generator = np.random.default_rng(seed)
    for _ in range(PASSES):
        order = generator.permutation(len(offsets) - 1)
        _descend(Guesser(bias, rows), examples, numbers, offsets, order, squares, errors)

    owners = ragged.owners(rows.offsets)
    kept = (np.abs(rows.weights) >= SMALLEST_WEIGHT) & (np.bincount(numbers) >= least_uses)[owners]
    rounded = np.rint(SHARPENING * rows.weights[kept] / WEIGHT_STEP) * np.float32(WEIGHT_STEP)
    return features[firsts[owners[kept]]], rows.labels[kept], rounded


def weight_rows(keys: Array, tags: Array, weights: Array, tag_count: int) -> WordRows:
    numbers, firsts = hashing.number(keys)
    return _rows(len(firsts), numbers, tags, weights, tag_count)._replace(
        lookup=hashing.index(keys[firsts])
    )


def _rows(count: int, numbers: Array, tags: Array, weights: Array, tag_count: int) -> WordRows:
    numbers, tags, weights = tally(numbers, tags, weights)
    lengths = np.bincount(numbers, minlength=count)
    full = lengths >= max(2, FULL_ROW_SHARE * tag_count)
    offsets = ragged.offsets_of(np.where(full, tag_count, lengths))
    labels = ragged.ranges(np.zeros(count, np.int64), np.diff(offsets))
    places = np.where(full[numbers], offsets[numbers] + tags, ragged.ranges(offsets[:-1], lengths))
    labels[places] = tags
    spread = np.zeros(len(labels), np.float32)
    spread[places] = weights
    return WordRows(hashing.empty_table(0), offsets, labels.astype(np.uint16), spread)


def _blank_rows(
    count: int, numbers: Array, offsets: Array, examples: Examples, tag_count: int
) -> WordRows:
    """A zero weight for each feature and tag that occur together."""
    pairs, first = [(np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0))], 0
    for run in ragged.runs(offsets, _FEATURES_AT_ONCE):
        example, first = first + ragged.owners(run), first + len(run) - 1
        lengths = examples.offsets[example + 1] - examples.offsets[example]
        tags = examples.tags[ragged.ranges(examples.offsets[example], lengths)]
        features = np.repeat(numbers[run[0] : run[-1]], lengths)
        pairs.append(tally(features, tags, np.zeros(len(tags))))
    features, tags, weights = map(np.concatenate, zip(*pairs, strict=True))
    return _rows(count, features, tags, weights, tag_count)


@step
def _adagrad(weights: Array, squares: Array, place: int, error: float) -> None:
    gradient = error + float32(L2) * weights[place]
    squares[place] += gradient * gradient
    weights[place] -= float32(RATE) * gradient / np.sqrt(squares[place])


@kernel(fastmath=True)
def _descend(
    guesser: Guesser,
    examples: Examples,
    numbers: Array,
    offsets: Array,
    order: Array,
    squares: Array,
    errors: Array,
) -> None:
    """One pass of AdaGrad."""
    rows = guesser.rows
    for turn in range(len(order)):
        example, following = order[turn], order[min(turn + 1, len(order) - 1)]
        prefetch(numbers, offsets[order[min(turn + 3, len(order) - 1)]])
        prefetch_weights(rows, numbers[offsets[following] : offsets[following + 1]])
        active = numbers[offsets[example] : offsets[example + 1]]
        predict(guesser, active, errors)
        for position in range(examples.offsets[example], examples.offsets[example + 1]):
            errors[examples.tags[position]] -= examples.shares[position]
        for number in active:
            start, end = rows.offsets[number], rows.offsets[number + 1]
            weights, sums, tags = (
                rows.weights[start:end],
                squares[start:end],
                rows.labels[start:end],
            )
            if len(weights) == len(errors):
                for tag in range(len(errors)):
                    _adagrad(weights, sums, tag, errors[tag])
            else:
                for place in range(len(weights)):
                    _adagrad(weights, sums, place, errors[tags[place]])
