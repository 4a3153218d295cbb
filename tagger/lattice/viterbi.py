"""Viterbi's recurrence with a beam, in log space. It leaves the lattice that it searched.

A state is a tag at a token together with the tag before it. Column 0 holds the start, column
i + 1 the states of token i, and the last column those of the sentence's end.
"""

from typing import Any, NamedTuple, Self

import numpy as np

from tagger import limits
from tagger.compiled import Array, Record, int64, prefetch, step
from tagger.model.trie import child

STATE = np.dtype(
    [
        ("delta", np.int32),  # The score of the best path to here, in the trie's units.
        ("back", np.uint32),  # That path's previous state.
        ("edges_end", np.uint32),  # Its edges follow those of the state before it in the array.
        ("candidate", np.uint32),
        ("tag", np.uint16),
        ("tag1", np.uint16),
    ]
)
EDGE = np.dtype([("source", np.uint32), ("score", np.int32)])
# A state within the beam, with what its edges have in common.
SURVIVOR = np.dtype(
    [
        ("state", np.uint32),
        ("delta", np.int32),
        ("score", np.int32),
        ("trigram", np.uint32),
        ("history", np.uint32),
        ("after", np.uint32),
        ("tag", np.uint16),
    ],
    align=True,
)
_WORST = -(2**62)


class Transitions(NamedTuple):
    bigrams: Array
    cells: Array
    trigrams: int  # The base of their root.
    order: int
    beam: int  # In the trie's units.
    # Whether to score an edge that every path takes. Only a path's total score needs that.
    scores_all: bool


class Columns(NamedTuple):
    """The words of a batch, with a boundary after each piece."""

    words: Array  # Numbers of entries.
    pairs: Array  # The root for each word and the one before it.
    entries: Array
    candidates: Array


class Lattice(NamedTuple):
    starts: Array  # Column c is states starts[c] to starts[c + 1].
    states: Array
    edges: Array
    survivors: Array

    @classmethod
    def empty(cls, edges: int, most: int) -> Self:
        return cls(
            np.zeros(limits.PIECE_TOKENS + 3, np.int64),
            np.empty(edges, STATE),
            np.empty(edges, EDGE),
            np.empty(most * most + 1, SURVIVOR),
        )


@step
def search(model: Transitions, columns: Columns, first: int, length: int, lattice: Lattice) -> int:
    """The last state of the best path from column `first`, or -1 if the lattice is too small."""
    states, candidates = lattice.states, columns.candidates
    start = states[0]
    start.delta = start.edges_end = start.candidate = 0
    start.tag = start.tag1 = candidates[0].tag
    lattice.starts[1] = 1
    best = 0
    for place in range(length + 1):
        _expect(model.cells, columns, first + place)
        entry = columns.entries[np.uint32(columns.words[first + place])]
        begin, end = lattice.starts[place], lattice.starts[place + 1]
        if states[end - 1].edges_end + (end - begin) * entry.count >= len(states):
            return -1
        alive = _prune(lattice, begin, end, states[best].delta - model.beam)
        if alive * entry.count == 1 and not model.scores_all:
            best, end = _pass_through(lattice, best, end, entry.first, candidates), end + 1
        else:
            _find_histories(model, candidates, lattice, alive)
            pair = columns.pairs[first + place]
            best, end = _advance(model, entry, pair, candidates, lattice, alive, end)
        lattice.starts[place + 2] = end
    return best


@step
def _expect(cells: Array, columns: Columns, column: int) -> None:
    """Start fetching what later columns will read, one link of the chain at a time."""
    words, pairs, entries, candidates = columns
    if column + 12 < len(words):
        prefetch(entries, words[column + 12])
        prefetch(candidates, entries[np.uint32(words[column + 8])].first)
        prefetch(candidates, entries[np.uint32(words[column + 8])].first + 3)
        before = candidates[entries[np.uint32(words[column + 3])].first]
        likeliest = candidates[entries[np.uint32(words[column + 4])].first]
        prefetch(cells, pairs[column + 4] + likeliest.tag)
        prefetch(cells, pairs[column + 4] + likeliest.tag + 8)
        prefetch(cells, likeliest.before + before.tag)
        prefetch(cells, likeliest.history + before.tag)
        prefetch(cells, before.after + likeliest.tag)


@step
def _prune(lattice: Lattice, begin: int, end: int, floor: int) -> int:
    """List the states that score at least `floor`, and return how many they are."""
    alive = 0
    for number in range(begin, end):
        lattice.survivors[np.uint64(alive)].state = number
        alive += lattice.states[np.uint64(number)].delta >= floor
    return alive


@step
def _pass_through(
    lattice: Lattice, back: int, number: int, candidate: int, candidates: Array
) -> int:
    """Add the one state that can follow the one survivor."""
    source, state = lattice.states[np.uint64(back)], lattice.states[np.uint64(number)]
    state.edges_end = lattice.states[np.uint64(number - 1)].edges_end + 1
    edge = lattice.edges[np.uint64(state.edges_end - 1)]
    edge.source, edge.score = back, 0
    state.delta, state.back = source.delta, back
    state.candidate, state.tag, state.tag1 = candidate, candidates[candidate].tag, source.tag
    return number


@step
def _find_histories(model: Transitions, candidates: Array, lattice: Lattice, alive: int) -> None:
    cells = model.cells
    for rank in range(alive):
        survivor = lattice.survivors[rank]
        state = lattice.states[survivor.state]
        candidate = candidates[state.candidate]
        trigram = child(cells, child(cells, model.trigrams, state.tag).base, state.tag1)
        history = child(cells, candidate.history, state.tag1)
        survivor.delta, survivor.tag = state.delta, state.tag
        survivor.score = candidate.after_score + trigram.score + history.score
        survivor.trigram, survivor.history = trigram.base, history.base
        survivor.after = candidate.after


@step
def _advance(
    model: Transitions,
    entry: Record,
    pair: Any,
    candidates: Array,
    lattice: Lattice,
    alive: int,
    end: int,
) -> tuple[int, int]:
    """Add a word's states from `end` on. Returns the best one, and where they end."""
    cells = model.cells
    number, edge = end - 1, int64(lattice.states[end - 1].edges_end)
    best, best_delta = 0, _WORST
    for position in range(entry.first, entry.first + entry.count):
        candidate = candidates[position]
        tag = candidate.tag
        tagged_pair = child(cells, pair, tag).base
        delta, back = _WORST, 0
        for rank in range(alive):
            source = lattice.survivors[rank]
            # Survivors with the same tag lie together, and lead to the same state.
            if rank == 0 or (model.order == 2 and source.tag != lattice.survivors[rank - 1].tag):
                number, delta = number + 1, _WORST
            score = (
                model.bigrams[source.tag, tag]
                + source.score
                + child(cells, source.trigram, tag).score
                + child(cells, source.after, tag).score
                + child(cells, source.history, tag).score
                + candidate.score
                + child(cells, candidate.before, source.tag).score
                + child(cells, tagged_pair, source.tag).score
            )
            added = lattice.edges[np.uint64(edge)]
            added.source, added.score = source.state, score
            edge += 1
            back = int64(source.state) if source.delta + score > delta else back
            delta = max(delta, source.delta + score)
            best = number if delta > best_delta else best
            best_delta = max(best_delta, delta)
            state = lattice.states[np.uint64(number)]
            state.delta, state.back, state.edges_end = delta, back, edge
            state.candidate, state.tag, state.tag1 = position, tag, source.tag
    return best, number + 1
