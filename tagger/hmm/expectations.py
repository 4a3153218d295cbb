"""Baum-Welch's two steps: expected counts over many sequences, and the model that they imply."""

from typing import NamedTuple

import numpy as np

from tagger.errors import TaggerError
from tagger.hmm.recurrences import DenseTrellis, Parameters, add_product, backward, forward
from tagger.runtime import hashing, ragged
from tagger.runtime.compiled import Array, kernel, step
from tagger.runtime.forking import lazy
from tagger.runtime.parallel import ordered_map

# Shards are fixed by the data and added in order, so sums do not depend on the thread count.
_SHARD_SYMBOLS = 16_384
_WAITING_STEPS = 96


class Tables:
    """An HMM's numbers, with `emission` as (symbols, states)."""

    def __init__(self, start: Array, transition: Array, emission: Array) -> None:
        self.start, self.transition, self.emission = start, transition, emission

    @lazy
    def linear(self) -> Parameters:
        return Parameters(
            self.start, self.transition, self.transition.T.copy(), self.emission, False
        )

    @lazy
    def logarithms(self) -> Parameters:
        with np.errstate(divide="ignore"):
            start, transition, reverse, emission = map(np.log, self.linear[:4])
        return Parameters(start, transition, reverse, emission, True)


class ExpectedTables(NamedTuple):
    start: Array
    transition: Array
    emission: Array  # (symbols, states)


class _Shard(NamedTuple):
    symbols: Array
    offsets: Array
    distinct: Array  # Its own symbols, so that its emission counts are few,
    places: Array  # and each symbol's place among them.


class _Pairs(NamedTuple):
    """xi / transition, summed over steps. Steps wait, so that the sum is a matrix product."""

    sums: Array  # (from, to)
    alpha: Array  # (states, waiting steps)
    onward: Array


class Sequences:
    """Symbols end to end, with the offsets of sequences."""

    def __init__(self, symbols: Array, offsets: Array) -> None:
        self._shards = []
        for bounds in ragged.runs(ragged.union(offsets), _SHARD_SYMBOLS):
            shard = symbols[bounds[0] : bounds[-1]].astype(np.int64)
            places, firsts = hashing.number(shard)
            self._shards.append(_Shard(shard, bounds - bounds[0], shard[firsts], places))

    def expected_counts(
        self, tables: Tables, jobs: int | None = None
    ) -> tuple[ExpectedTables, float]:
        """The expected counts and the log-likelihood."""
        total, log_likelihood = _nothing(*tables.emission.shape), 0.0
        results = ordered_map(lambda shard: _shard_counts(tables, shard), self._shards, jobs)
        for shard, (counts, part) in zip(self._shards, results, strict=True):
            total.start[:] += counts.start
            total.transition[:] += counts.transition
            _add_rows(counts.emission, shard.distinct, total.emission)
            log_likelihood += part
        return total, log_likelihood


def normalised(counts: Array, fallback: Array | float, axis: int = -1) -> Array:
    """Counts as distributions along `axis`, with `fallback` where there are none."""
    totals = counts.sum(axis, keepdims=True)
    if totals.all():
        return np.asarray(counts / totals)
    return np.where(totals > 0, counts / np.where(totals > 0, totals, 1), fallback)


def maximise(counts: ExpectedTables, old: Tables) -> Tables:
    """A state that was never visited keeps its old rows."""
    return Tables(
        normalised(counts.start, old.start),
        normalised(counts.transition, old.transition),
        normalised(counts.emission, old.emission, axis=0),
    )


def _nothing(symbols: int, states: int) -> ExpectedTables:
    return ExpectedTables(np.zeros(states), np.zeros((states, states)), np.zeros((symbols, states)))


def _shard_counts(tables: Tables, shard: _Shard) -> tuple[ExpectedTables, float]:
    states = len(tables.start)
    trellis = DenseTrellis.empty(np.diff(shard.offsets).max(), states)
    counts = _nothing(len(shard.distinct), states)
    likelihoods = np.full(len(shard.offsets) - 1, np.nan)
    pairs = _Pairs(np.zeros((states, states)), *np.empty((2, states, _WAITING_STEPS)))
    _count(tables.linear, shard, trellis, counts, pairs, likelihoods)
    counts.transition[:] = pairs.sums * tables.transition
    if np.isnan(likelihoods).any():
        pairs.sums[:] = -np.inf
        _count(tables.logarithms, shard, trellis, counts, pairs, likelihoods)
        counts.transition[:] += np.exp(pairs.sums + tables.logarithms.transition)
    if np.isinf(likelihoods).any():
        raise TaggerError("a sequence is impossible under the model, so it cannot be learned from")
    return counts, float(likelihoods.sum())


@kernel(fastmath=True)
def _count(
    model: Parameters,
    shard: _Shard,
    trellis: DenseTrellis,
    counts: ExpectedTables,
    pairs: _Pairs,
    likelihoods: Array,
) -> None:
    """Count the sequences that have no likelihood yet."""
    logs, waiting = model.logs, 0
    for sequence in range(len(likelihoods)):
        if not np.isnan(likelihoods[sequence]):
            continue
        start, end = shard.offsets[sequence], shard.offsets[sequence + 1]
        likelihoods[sequence] = forward(model, shard.symbols[start:end], trellis)
        if not np.isfinite(likelihoods[sequence]):
            continue
        backward(model, shard.symbols[start:end], trellis)
        _add_gamma(trellis, 0, counts.start, logs)
        for t in range(end - start):
            _add_gamma(trellis, t, counts.emission[shard.places[start + t]], logs)
        for t in range(end - start - 1):
            for i in range(len(pairs.sums)):
                pairs.alpha[i, waiting] = trellis.alpha[t, i]
                pairs.onward[i, waiting] = trellis.onward[t + 1, i]
            waiting += 1
            if waiting == _WAITING_STEPS:
                waiting = _add_xi(pairs, waiting, logs)
    _add_xi(pairs, waiting, logs)


@step
def _add_gamma(trellis: DenseTrellis, t: int, counts: Array, logs: bool) -> None:
    alpha, beta = trellis.alpha[t], trellis.beta[t]
    for i in range(len(counts)):
        counts[i] += np.exp(alpha[i] + beta[i]) if logs else alpha[i] * beta[i]


@step
def _add_xi(pairs: _Pairs, waiting: int, logs: bool) -> int:
    for i in range(len(pairs.sums)):
        add_product(pairs.onward, pairs.alpha[i, :waiting], pairs.sums[i], logs)
    return 0


@kernel(fastmath=True)
def _add_rows(rows: Array, places: Array, total: Array) -> None:
    for row in range(len(places)):
        source, target = rows[row], total[places[row]]
        for column in range(len(source)):
            target[column] += source[column]
