"""The loop over a batch: look up and search each group of pieces, and read off what was asked for.

It is one kernel, so that a thread needs the GIL only before and after a batch.
"""

from typing import NamedTuple

import numpy as np

from tagger.compiled import Array, int64, kernel, step
from tagger.hints import at, choose, short_loops
from tagger.lattice.entries import Desk, Sources
from tagger.lattice.layout import Lattice, find_pairs, lay_out, start_column
from tagger.lattice.memo import Memo, Slips, look_up
from tagger.lattice.posteriors import Sums, collect_events, forward_backward, marginals
from tagger.lattice.shortlist import close_settled, shortlist
from tagger.lattice.viterbi import Transitions, best_state, search
from tagger.text.batch import Batch, Spans
from tagger.text.identity import Tokens, identify_into

DONE, MEMO_FULL, LATTICE_FULL, EVENTS_FULL = range(4)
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
def walk(
    model: Transitions,
    sources: Sources,
    memo: Memo,
    batch: Batch,
    given: Array,
    slips: Slips,
    desk: Desk,
    lattice: Lattice,
    inference: Inference | None,
    only_tags: bool,
    decoded: Decoded,
    first: int,
    event_count: int,
) -> tuple[int, int, int]:
    """Decode until done or out of room. Returns which, the next piece and the count of events.

    The sentences of `batch` are pieces. `given` has a tag for each token, or is empty.
    With `only_tags`, the lattice leaves out the columns that cannot change them.
    """
    short_loops()
    (codes, starts, ends), pieces = batch
    room = len(lattice.columns)
    while first < len(pieces) - 1:
        last = first + 1
        while last < len(pieces) - 1 and start_column(pieces, first, last + 1) < room:
            last += 1
        group, begin, end = pieces[first : last + 1], pieces[first], pieces[last]
        words = Spans(codes, starts[begin:end], ends[begin:end])
        tokens = Tokens(words, group, slips.keys[: end - begin], slips.cases)
        identify_into(tokens, sources.emissions.knowledge.characters)
        if not look_up(sources, memo, tokens, given[begin:end], slips, desk):
            return MEMO_FULL, first, event_count
        width = lay_out(group, slips.numbers[: end - begin], memo, lattice.columns)
        columns = lattice.columns[:width]
        shortlist(sources.neighbours.lifts, memo.candidates, model.margin, columns, lattice.kept)
        if only_tags:
            close_settled(columns)
        find_pairs(model.roots, columns, lattice.kept)
        if not search(model, memo.candidates, lattice, width):
            if last == first + 1:
                return LATTICE_FULL, first, event_count
            room = width // 2  # A smaller group, so that memory is no more than one piece needs.
            continue
        for piece in range(first, last):
            start, token = start_column(pieces, first, piece), pieces[piece]
            columns = lattice.columns[start : start + pieces[piece + 1] - token + 2]
            if inference is None:  # Settled at compile time, so plain tagging compiles no more.
                _trace_back(lattice, memo.candidates, columns, decoded, token)
                continue
            sums = inference.sums
            log_score = forward_backward(lattice, columns, inference.temperature, sums)
            if len(decoded.confidence):
                _weigh(lattice, columns, inference, decoded, token)
            if len(decoded.events):
                decoded.log_scores[piece] = log_score
                count = collect_events(
                    lattice, sums.flows, columns, token, decoded.events, event_count
                )
                if count < 0:
                    return EVENTS_FULL, piece, event_count
                event_count = count
        first, room = last, min(room + room // 4, len(lattice.columns))
    return DONE, first, event_count


@step
def _trace_back(
    lattice: Lattice, candidates: Array, columns: Array, decoded: Decoded, first: int
) -> None:
    states, number = lattice.states, best_state(lattice, columns[-1])
    for place in range(len(columns) - 2, 0, -1):
        column, token = at(columns, place), np.uint64(first + place - 1)
        # A stretch that stops before the end of its piece has one state left.
        number = choose(at(columns, place + 1).count > 0, at(states, number).back, column.begin)
        only = candidates[column.first].tag
        decoded.tags[token] = choose(column.count > 0, at(states, number).tag, only)
        decoded.known[token] = column.known


@step
def _weigh(
    lattice: Lattice, columns: Array, inference: Inference, decoded: Decoded, first: int
) -> None:
    for token, column in enumerate(columns[1:-1], first):
        tag = int64(decoded.tags[token])
        own, best, most = marginals(lattice, inference.sums.posteriors, column, tag)
        if inference.by_marginals:
            decoded.tags[token], own = best, most
        decoded.confidence[token], decoded.known[token] = min(own, _SUREST), column.known
