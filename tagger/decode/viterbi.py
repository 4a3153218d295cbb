"""Viterbi's recurrence and its backtrace, in log space and with a beam.

    delta[j] = max over i of  delta[i] + transition(i, j) + emission(i, j)
    psi[j]   = the i that gives it

The model is second-order, so a state is a candidate together with the tag before it. The trellis
keeps the edges that were tried, which is all that forward-backward and n-best need.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from tagger.decode.lattice import BOUNDARY_TOKEN, Graph, Lattice, Workspace
from tagger.decode.stretches import next_contested
from tagger.decode.trellis import Trellis, TrellisFullError
from tagger.model.scores.emissions import emission_score
from tagger.model.scores.transitions import Transitions, note_history, transition_score
from tagger.runtime.compiled import Array, Handle, Record, int64, kernel, step, unsigned

Result = TypeVar("Result")
IMPOSSIBLE = -(2**31)
_SECONDS_PER_EDGE = 8e-5  # Uncompiled.


@step
def viterbi(graph: Graph, transitions: Transitions, first: int, last: int, trellis: Trellis) -> int:
    """Fill the trellis from the column `first` to `last`, and return the best final state.

    The tags of the column `first` and of the one before it must be beyond doubt.
    """
    states, start = trellis.states, trellis.states[0]
    start.delta, start.edges_end, start.candidate = 0, 0, graph.columns[first].first
    start.tag = start.tag1 = graph.candidates[start.candidate].tag
    if graph.columns[first].token != BOUNDARY_TOKEN:
        start.tag1 = graph.candidates[graph.columns[first - 1].first].tag
    begin, end, best = 0, 1, 0
    trellis.ends[0] = end
    for t in range(first + 1, last + 1):
        floor = int64(states[unsigned(best)].delta) - graph.beam
        sources = trellis.sources[: _within_beam(graph, transitions, trellis, begin, end, floor)]
        column = graph.columns[unsigned(t)]
        begin, end = end, _advance(graph, transitions, trellis, sources, column, end)
        trellis.ends[unsigned(t - first)], best = end, begin
        for j in range(begin + 1, end):
            best = j if states[unsigned(j)].delta > states[unsigned(best)].delta else best
    return best


@step
def _within_beam(
    graph: Graph, transitions: Transitions, trellis: Trellis, begin: int, end: int, floor: int
) -> int:
    """Makes sources of the states from `begin` to `end` that reach the floor, and counts them."""
    count = 0
    for i in range(begin, end):
        state, source = trellis.states[unsigned(i)], trellis.sources[unsigned(count)]
        note_history(transitions, state.tag1, graph.candidates[state.candidate], source)
        source.state, source.delta = i, state.delta
        count += state.delta >= floor
    return count


@step
def _advance(
    graph: Graph,
    transitions: Transitions,
    trellis: Trellis,
    sources: Array,
    column: Record,
    end: int,
) -> int:
    """Add a column's states from `end` on, and return where they end."""
    j, edges = end - 1, int64(trellis.states[unsigned(end - 1)].edges_end)
    if edges + len(sources) * int64(column.count) > len(trellis.edges):
        raise TrellisFullError
    for number in range(int64(column.first), int64(column.first) + column.count):
        candidate = graph.candidates[unsigned(number)]
        tag1, emission, delta, psi = -1, 0, IMPOSSIBLE, 0
        for source in sources:  # In the order of their tags, so those of one state lie together.
            if source.tag1 != tag1:
                if transitions.order == 2 or tag1 < 0:
                    j, delta = j + 1, IMPOSSIBLE
                tag1 = int64(source.tag1)
                emission = emission_score(graph.trie.cells, column.pair, tag1, candidate)
            score = transition_score(transitions, source, candidate.tag) + emission
            if source.delta + score > delta:
                delta, psi = source.delta + score, int64(source.state)

            edge, state = trellis.edges[unsigned(edges)], trellis.states[unsigned(j)]
            edge.source, edge.score, edges = source.state, score, edges + 1
            state.delta, state.psi, state.edges_end = delta, psi, edges
            state.candidate, state.tag, state.tag1 = number, candidate.tag, tag1
    return j + 1


@step
def _backtrace(trellis: Trellis, final: int, columns: Array, tags: Array) -> None:
    """Follow psi back from the state `final`, which is in the last of these columns."""
    state = trellis.states[final]
    for t in range(len(columns) - 1, -1, -1):
        if columns[t].token != BOUNDARY_TOKEN:
            tags[unsigned(columns[t].token)] = state.tag
        state = trellis.states[state.psi]


def uncompiled_seconds(graph: Any, transitions: Any, trellis: Any, width: int, *_: Any) -> float:
    counts = graph.value.columns["count"][:width].astype(float)
    return _SECONDS_PER_EDGE * float(counts[1:] @ counts[:-1] * counts.mean())


@step
def fill_best_path(
    graph: Graph, transitions: Transitions, trellis: Trellis, width: int, tags: Array
) -> None:
    for column in graph.columns[:width]:
        if column.token != BOUNDARY_TOKEN:
            tags[unsigned(column.token)] = graph.candidates[column.first].tag
    last = 0
    while last < width - 1:
        count, last = next_contested(graph, last, width, trellis), width
        for stretch in range(count):
            first, last = trellis.bounds[2 * stretch], trellis.bounds[2 * stretch + 1]
            final = viterbi(graph, transitions, first, last, trellis)
            _backtrace(trellis, final, graph.columns[first + 1 : last + 1], tags)


_best_path = kernel(uncompiled_seconds)(fill_best_path)


def best_path(lattice: Lattice) -> Array:
    """The tag of each token on the likeliest path through its sentence."""
    tags = np.empty(lattice.tokens, np.int32)
    search(_best_path, lattice.space, lattice.space.graph, lattice.width, tags)
    return tags


def search(
    kernel: Callable[..., Result], space: Workspace, graph: Handle[Graph], *rest: Any
) -> Result:
    """Run a kernel that needs a trellis, again with a larger one if that proves too small."""
    while True:
        try:
            return kernel(graph, space.transitions, space.trellis, *rest)
        except TrellisFullError:
            space.trellis = Handle(Trellis.empty(4 * len(space.trellis.value.edges)))
