"""The loop over a batch: search each piece, then read off what was asked for."""

from typing import NamedTuple

import numpy as np

from tagger import hashing
from tagger.compiled import Array, int64, kernel, step
from tagger.lattice.posteriors import Sums, collect_events, forward_backward, marginals
from tagger.lattice.viterbi import Columns, Lattice, Transitions, search

DONE, LATTICE_FULL, EVENTS_FULL = range(3)
# A word with one candidate has a posterior of 1 only because the others were pruned.
_SUREST = 0.9999


class Decoded(NamedTuple):
    """For each token. What was not asked for is empty."""

    tags: Array
    known: Array
    confidence: Array
    log_scores: Array  # Of all paths through each piece, filled along with `events`.
    events: Array


class Inference(NamedTuple):
    """Asks for forward-backward."""

    sums: Sums
    temperature: float
    by_marginals: bool  # Whether to choose the tags. If not, they are there to be weighed.


@kernel
def lay_out(numbers: Array, pieces: Array, entries: Array, words: Array, pairs: Array) -> None:
    """Fill each column's entry, and the key of its word together with the one before."""
    for piece in range(len(pieces) - 1):
        previous = entries[0].context
        for token in range(pieces[piece], pieces[piece + 1] + 1):
            word = numbers[token] if token < pieces[piece + 1] else 0
            words[token + piece] = word
            pairs[token + piece] = hashing.mix(previous, entries[word].context)
            previous = entries[word].context


@kernel
def walk(
    model: Transitions,
    columns: Columns,
    pieces: Array,
    lattice: Lattice,
    inference: Inference | None,
    decoded: Decoded,
    first_piece: int,
    event_count: int,
) -> tuple[int, int, int]:
    """Decode until done or out of room. Returns which, the next piece and the count of events."""
    for piece in range(first_piece, len(pieces) - 1):
        first, length = pieces[piece], pieces[piece + 1] - pieces[piece]
        state = search(model, columns, first + piece, length, lattice)
        if state < 0:
            return LATTICE_FULL, piece, event_count
        for token in range(first, first + length):
            decoded.known[token] = columns.entries[np.uint32(columns.words[token + piece])].known
        if inference is None:  # Settled at compile time, so plain tagging compiles no more.
            for token in range(first + length - 1, first - 1, -1):
                state = lattice.states[np.uint64(state)].back
                decoded.tags[token] = lattice.states[np.uint64(state)].tag
            continue
        sums = inference.sums
        log_score = forward_backward(lattice, length, inference.temperature, sums)
        for token in range(first, first + length if len(decoded.confidence) else first):
            _weigh(lattice, inference, token - first + 1, decoded, token)
        if len(decoded.events):
            decoded.log_scores[piece] = log_score
            count = collect_events(lattice, sums.flows, length, first, decoded.events, event_count)
            if count < 0:
                return EVENTS_FULL, piece, event_count
            event_count = count
    return DONE, len(pieces), event_count


@step
def _weigh(
    lattice: Lattice, inference: Inference, column: int, decoded: Decoded, token: int
) -> None:
    tag = int64(decoded.tags[token])
    own, best, most = marginals(lattice, inference.sums.posteriors, column, tag)
    if inference.by_marginals:
        decoded.tags[token], own = best, most
    decoded.confidence[token] = min(own, _SUREST)
