"""Forward-backward over the edges that Viterbi tried.

    alpha[j] = sum over i of  alpha[i] * weight(i, j)
    beta[i]  = sum over j of  weight(i, j) * beta[j]

Each column's weights are scaled so that its alphas add up to one. A state's posterior is then
alpha * beta, and an edge's is alpha[i] * weight(i, j) * beta[j].
"""

import math
from typing import NamedTuple

import numpy as np

from tagger.decode.lattice import BOUNDARY_TOKEN, Graph, Lattice
from tagger.decode.stretches import next_contested, next_sentence
from tagger.decode.trellis import Trellis
from tagger.decode.viterbi import search, uncompiled_seconds, viterbi
from tagger.model.scores.transitions import Transitions
from tagger.model.scores.trie import UNITS_PER_NAT
from tagger.runtime.compiled import Array, int64, kernel, records, step

# An edge's expected count. `previous` and `token` are positions in the batch, or BOUNDARY_TOKEN.
EVENT = records(tag2="i4", previous="i4", tag1="i4", token="i4", tag="i4", weight="f4")
SMALLEST_EVENT = 0.01  # Dropping less likely edges keeps expected counts sparse.
_SUREST = 0.9999  # A word with one candidate is certain only because the others were pruned.


class Posteriors(NamedTuple):
    candidates: Array  # For each in the lattice: the probability of its main tag.
    likeliest: Array  # For each token: its likeliest tag.


class Expected(NamedTuple):
    events: Array
    log_score: float  # Of all paths.


@step
def forward_backward(trellis: Trellis, length: int, temperature: float) -> float:
    """Over this many columns after the first. Returns the log of all paths' scores."""
    states, edges, ends = trellis.states, trellis.edges, trellis.ends
    alpha, beta = trellis.alpha, trellis.beta
    alpha[0], beta[0], log_score = 1.0, 0.0, 0.0
    for t in range(length):
        total = 0.0
        for j in range(ends[t], ends[t + 1]):
            alpha[j], beta[j] = 0.0, 1.0 if t == length - 1 else 0.0
            for edge in edges[states[j - 1].edges_end : states[j].edges_end]:
                edge.weight = math.exp(edge.score / (UNITS_PER_NAT * temperature))
                alpha[j] += alpha[edge.source] * edge.weight
            total += alpha[j]
        for j in range(ends[t], ends[t + 1]):
            alpha[j] /= total
        for edge in edges[states[ends[t] - 1].edges_end : states[ends[t + 1] - 1].edges_end]:
            edge.weight /= total
        log_score += math.log(total)
    for j in range(ends[length] - 1, 0, -1):
        for edge in edges[states[j - 1].edges_end : states[j].edges_end]:
            beta[edge.source] += edge.weight * beta[j]
    return log_score


@kernel(uncompiled_seconds)
def _posteriors(
    graph: Graph,
    transitions: Transitions,
    trellis: Trellis,
    width: int,
    temperature: float,
    coarse: Array,
    result: Posteriors,
) -> None:
    probabilities, last = result.candidates, 0
    while last < width - 1:
        count, last = next_contested(graph, last, width, trellis), width
        for stretch in range(count):
            first, last = trellis.bounds[2 * stretch], trellis.bounds[2 * stretch + 1]
            viterbi(graph, transitions, first, last, trellis)
            forward_backward(trellis, last - first, temperature)
            for j in range(1, trellis.ends[last - first]):
                probabilities[trellis.states[j].candidate] += trellis.alpha[j] * trellis.beta[j]
    for column in graph.columns[:width]:
        if column.token != BOUNDARY_TOKEN:
            span = slice(int64(column.first), int64(column.first) + column.count)
            result.likeliest[column.token] = _pool(
                graph.candidates[span], coarse, probabilities[span]
            )


@step
def _pool(candidates: Array, coarse: Array, probabilities: Array) -> int:
    """Give each candidate the probability of its main tag, and return the likeliest one's tag."""
    best = 0
    for one in range(len(probabilities)):
        for other in range(one):
            if coarse[candidates[other].tag] == coarse[candidates[one].tag]:
                probabilities[other] += probabilities[one]
                break
    for one in range(len(probabilities)):
        for other in range(one):
            if coarse[candidates[other].tag] == coarse[candidates[one].tag]:
                probabilities[one] = probabilities[other]
        best = one if probabilities[one] > probabilities[best] else best
    if len(probabilities) == 1:
        probabilities[0] = 1
    return int64(candidates[best].tag)


def posteriors(
    lattice: Lattice,
    temperature: float,
    coarse: Array | None = None,
) -> Posteriors:
    """Scores are divided by `temperature`. Tags pool by `coarse`, or by the decoder's."""
    space, width = lattice.space, lattice.width
    size = space.graph.value.columns[width - 1].first + 1
    result = Posteriors(np.zeros(size, np.float32), np.empty(lattice.tokens, np.int32))
    coarse = space.model.coarse if coarse is None else coarse
    search(_posteriors, space, space.graph, width, temperature, coarse, result)
    return result


@kernel(seconds=lambda graph, width, *_: 3e-5 * width)
def _read_off(graph: Graph, width: int, probabilities: Array, tags: Array, result: Array) -> None:
    for column in graph.columns[:width]:
        for number in range(column.first, column.first + column.count):
            if (
                column.token != BOUNDARY_TOKEN
                and graph.candidates[number].tag == tags[column.token]
            ):
                result[column.token] = min(probabilities[number], np.float32(_SUREST))


def confidence(lattice: Lattice, found: Posteriors, tags: Array) -> Array:
    """The probability that each of these tags is right."""
    result = np.zeros(lattice.tokens, np.float32)
    _read_off(lattice.space.graph, lattice.width, found.candidates, tags, result)
    return result


@kernel()
def _expected_counts(
    graph: Graph,
    transitions: Transitions,
    trellis: Trellis,
    width: int,
    temperature: float,
    events: Array,
) -> tuple[int, float]:
    states, edges, ends = trellis.states, trellis.edges, trellis.ends
    alpha, beta = trellis.alpha, trellis.beta
    first, count, log_score = 0, 0, 0.0
    while first < width - 1:
        last = next_sentence(graph, first, trellis)
        viterbi(graph, transitions, first, last, trellis)
        log_score += forward_backward(trellis, last - first, temperature)
        for t in range(last - first):
            for j in range(ends[t], ends[t + 1]):
                for edge in edges[states[j - 1].edges_end : states[j].edges_end]:
                    event, source = events[count], states[edge.source]
                    event.previous = graph.columns[first + t].token
                    event.token = graph.columns[first + t + 1].token
                    event.tag2, event.tag1, event.tag = source.tag1, source.tag, states[j].tag
                    event.weight = alpha[edge.source] * edge.weight * beta[j]
                    count += event.weight >= SMALLEST_EVENT
        first = last
    return count, log_score


def expected_counts(lattice: Lattice, temperature: float) -> Expected:
    """Baum-Welch's expectation step."""
    space, width = lattice.space, lattice.width
    events = np.empty(width * round(1 / SMALLEST_EVENT) + 1, EVENT)  # No more can be likely.
    count, log_score = search(_expected_counts, space, space.graph, width, temperature, events)
    return Expected(events[:count].copy(), log_score)
