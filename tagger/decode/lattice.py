"""The lattice of a batch: a column of candidate tags for each word, with their emission scores.

The sentences lie end to end, with a column for the boundary before, between and after them.
"""

from typing import NamedTuple

import numpy as np

from tagger import limits
from tagger.data.batch import Batch, Spans
from tagger.decode.candidates import WordModel
from tagger.decode.memo import EDGE, Memo, NewWords, look_up
from tagger.decode.trellis import Trellis
from tagger.model.scores.emissions import CANDIDATE
from tagger.model.scores.neighbours import LEFT, RIGHT, SILENT, UNITS_PER_STEP
from tagger.model.scores.transitions import Transitions
from tagger.model.scores.trie import UNITS_PER_NAT, Trie
from tagger.runtime.compiled import (
    Array,
    Handle,
    Record,
    int64,
    prefetch,
    records,
    step,
    unsigned,
)
from tagger.text.identity import Tokens, identify_into

BOUNDARY_TOKEN = -1
COLUMN = records(
    context=np.uint64,  # Its word's entry.
    first=np.uint32,
    count=np.uint8,
    known=np.bool_,
    neighbours=np.uint16,
    token=np.int32,
    pair=np.uint32,  # The root of the trie for its word together with the one before.
)
_GROUP_COLUMNS, _FIRST_EDGES = 2 * limits.PIECE_TOKENS + 1, 2**15
NONE_GIVEN = np.empty(0, np.int32)


class Graph(NamedTuple):
    """A lattice as kernels see it."""

    columns: Array
    candidates: Array
    trie: Trie  # The candidates point into it.
    beam: int  # In the trie's units.


class Builder(NamedTuple):
    """What a thread builds lattices with."""

    model: WordModel
    memo: Memo
    new: NewWords
    # Room for each token of the group under way.
    keys: Array
    cases: Array
    entries: Array


class Workspace:
    """One thread's memory. A lattice lasts until the next is built in it."""

    def __init__(self, model: WordModel, transitions: Handle[Transitions], memo: Memo) -> None:
        room = (np.empty(limits.PIECE_TOKENS + 1, kind) for kind in ("u8", "u1", "u4"))
        self.model, self.transitions, self.memo = model, transitions, memo
        self.builder = Handle(Builder(model, memo, NewWords.empty(len(model.coarse)), *room))
        self.trellis = Handle(Trellis.empty(_FIRST_EDGES))
        self.group = self._graph(_GROUP_COLUMNS, memo.candidates)
        self.make_room(_GROUP_COLUMNS)

    def make_room(self, width: int) -> None:
        self.graph = self._graph(width, np.empty(width * self.model.pruning.most, CANDIDATE))

    def _graph(self, width: int, candidates: Array) -> Handle[Graph]:
        beam = int(min(self.model.pruning.beam * UNITS_PER_NAT, 2**40))
        return Handle(Graph(np.empty(width, COLUMN), candidates, self.model.trie, beam))


class Lattice(NamedTuple):
    space: Workspace
    width: int  # How many columns it has.
    tokens: int

    def words(self) -> Array:
        """The columns of the tokens."""
        columns = self.space.graph.value.columns[: self.width]
        return np.compress(columns["token"] != BOUNDARY_TOKEN, columns)

    def known(self) -> Array:
        return np.ascontiguousarray(self.words()["known"])


@step
def build_group(
    builder: Builder, batch: Batch, given: Array, first: int, columns: Array
) -> tuple[int, int]:
    """Fills columns for a few pieces: enough to hide memory latency, and few enough for the cache.

    Their candidates are the memo's. Returns the next piece, and how many columns were filled.
    """
    model, memo, keys, entries = builder.model, builder.memo, builder.keys, builder.entries
    (codes, starts, ends), pieces = batch
    last = first + 1
    while last < len(pieces) - 1 and pieces[last + 1] - pieces[first] < len(keys):
        last += 1
    begin, end, group = pieces[first], pieces[last], pieces[first : last + 1]
    words = Spans(codes, starts[begin:end], ends[begin:end])
    tokens = Tokens(words, keys[: end - begin], builder.cases)
    identify_into(tokens, group, model.characters)
    look_up(model, memo, builder.new, tokens, given[begin:end], entries)
    width = end - begin + len(group)
    _lay_out(memo, entries, group, columns)
    if model.pruning.margin < np.inf:
        _shortlist(model, memo.candidates, columns[:width], entries)
    return last, width


@step
def _lay_out(memo: Memo, entries: Array, pieces: Array, columns: Array) -> None:
    _enter(columns[0], memo.entries[EDGE], BOUNDARY_TOKEN)
    for piece in range(len(pieces) - 1):
        for token in range(pieces[piece], pieces[piece + 1]):
            entry = memo.entries[entries[unsigned(token - pieces[0])]]
            _enter(columns[unsigned(token - pieces[0] + piece + 1)], entry, token)
            prefetch(memo.candidates, entry.first)
        end = columns[pieces[piece + 1] - pieces[0] + piece + 1]
        _enter(end, memo.entries[EDGE], BOUNDARY_TOKEN)


@step
def _enter(column: Record, entry: Record, token: int) -> None:
    column.context, column.first, column.count = entry.context, entry.first, entry.count
    column.token, column.known, column.neighbours = token, entry.known, entry.neighbours


@step
def _shortlist(model: WordModel, candidates: Array, columns: Array, doubtful: Array) -> None:
    """Cut each column after the last candidate that the words on both sides leave in the race."""
    lifts, count = model.neighbours.lifts, 0
    margin = int64(model.pruning.margin * UNITS_PER_NAT)
    for t in range(1, len(columns) - 1):
        before, after = columns[unsigned(t - 1)].neighbours, columns[unsigned(t + 1)].neighbours
        doubtful[unsigned(count)] = t
        count += (columns[unsigned(t)].count > 1) & (before != SILENT) & (after != SILENT)
    for t in doubtful[:count]:
        candidate = candidates[columns[t].first]
        prefetch(lifts[columns[unsigned(t - 1)].neighbours, RIGHT], candidate.tag)
        prefetch(lifts[columns[unsigned(t + 1)].neighbours, LEFT], candidate.tag)
        prefetch(candidates, columns[t].first + columns[t].count - 1)
    for t in doubtful[:count]:
        column, kept, best = columns[t], 0, -(2**31)
        after_previous = lifts[columns[unsigned(t - 1)].neighbours, RIGHT]
        before_next = lifts[columns[unsigned(t + 1)].neighbours, LEFT]
        for rank in range(column.count):
            candidate = candidates[unsigned(column.first + rank)]
            lift = int64(after_previous[candidate.tag]) + before_next[candidate.tag]
            fit = candidate.share + UNITS_PER_STEP * lift
            kept, best = max(kept, (rank + 1) * (best - fit <= margin)), max(best, fit)
        column.count = kept


@step
def copy_candidates(memo: Memo, columns: Array, candidates: Array, used: int) -> int:
    """The memo may start afresh before the lattice is read. Returns where the last column's are."""
    for column in columns:
        for rank in range(column.count):
            candidates[unsigned(used + rank)] = memo.candidates[unsigned(column.first + rank)]
        column.first, used = used, used + int64(column.count)
    return used - 1
