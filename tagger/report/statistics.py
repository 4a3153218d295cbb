"""Intervals, significance, calibration and cluster agreement. Random draws are seeded."""

from typing import NamedTuple

import numpy as np

from tagger.compiled import Array

_RESAMPLES, _SHUFFLES, _BINS = 1000, 10_000, 10


class Bin(NamedTuple):
    tokens: int
    confidence: float
    accuracy: float


def bootstrap_interval(numerators: Array, denominators: Array) -> tuple[float, float]:
    """The 95% interval of a ratio of sums, with sentences drawn again with replacement."""
    # Sentences with the same two numbers are interchangeable, so draw how many of each kind.
    keys = numerators.astype(np.int64) * 2**32 + denominators
    _, firsts, counts = np.unique(keys, return_index=True, return_counts=True)
    draws = np.random.default_rng(0).multinomial(len(keys), counts / len(keys), _RESAMPLES)
    ratios = (draws @ numerators[firsts]) / (draws @ denominators[firsts])
    low, high = np.percentile(ratios, [2.5, 97.5])
    return float(low), float(high)


def paired_p_value(differences: Array) -> float:
    """Two-sided approximate randomisation: each sentence's two results swap with chance 1/2."""
    sizes, counts = np.unique(np.abs(differences), return_counts=True)
    kept = np.random.default_rng(0).binomial(counts, 0.5, (_SHUFFLES, len(counts)))
    as_extreme = np.abs((2 * kept - counts) @ sizes) >= abs(differences.sum())
    return float((as_extreme.sum() + 1) / (_SHUFFLES + 1))


def calibration(confidence: Array, right: Array) -> tuple[list[Bin], float]:
    """The bins of equal width that have tokens, and the expected calibration error."""
    numbers = np.minimum(confidence * _BINS, _BINS - 1).astype(np.int64)
    tokens, claimed, correct = (np.bincount(numbers, w, _BINS) for w in (None, confidence, right))
    bins = [
        Bin(int(n), float(claimed[b] / n), float(correct[b] / n)) for b, n in enumerate(tokens) if n
    ]
    return bins, float(np.abs(claimed - correct).sum() / len(right))


def errors_in_least_sure_tenth(confidence: Array, right: Array) -> float | None:
    if right.all():
        return None
    tenth = max(1, len(right) // 10)
    return float((~right[np.argpartition(confidence, tenth - 1)[:tenth]]).sum() / (~right).sum())


def v_measure(table: Array) -> float:
    """Of a table of counts, gold by induced (Rosenberg and Hirschberg, 2007)."""

    def entropy(counts: Array) -> float:
        shares = counts[counts > 0] / counts.sum()
        return float(-(shares * np.log(shares)).sum())

    apart = entropy(table.sum(0)) + entropy(table.sum(1))
    return 2 * (apart - entropy(table)) / apart if apart else 1.0
