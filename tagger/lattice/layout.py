"""The lattice of a group of pieces, as it lies in memory.

Each piece has a column for its start, one for each token and one for its end. A column's states
lie together, and so do the edges into a state. A stretch is a run of columns that have candidates:
a whole piece, unless its settled columns are closed.
"""

from typing import NamedTuple, Self

import numpy as np

from tagger import hashing, limits
from tagger.compiled import Array, Record, step
from tagger.hints import at, prefetch
from tagger.lattice.candidates import ENTRY
from tagger.lattice.memo import Memo

COLUMN = np.dtype(
    [
        # Its word's entry. A start has no candidates, since no edge leads to it.
        *ENTRY.descr,
        ("pair", np.uint32),  # The root of the trie for its word together with the one before.
        ("begin", np.uint32),  # Its states.
        ("end", np.uint32),
        # While it is shortlisted: the best fit so far, and how many candidates it began with.
        ("best", np.int16),
        ("offered", np.uint8),
    ],
    align=True,
)
STATE = np.dtype(
    [
        ("delta", np.int32),  # The score of the best path to here, in the trie's units.
        ("back", np.uint32),  # That path's previous state.
        ("edges_end", np.uint32),  # Its edges follow those of the state before it in the array.
        ("tag", np.uint16),
        ("tag1", np.uint16),
        # What the edges that leave it share: a score that includes `delta`, and three trie nodes.
        # Where transitions are dense, `trigram` is where their row begins.
        ("onward", np.int32),
        ("trigram", np.uint32),
        ("history", np.uint32),
        ("after", np.uint32),
    ]
)
EDGE = np.dtype([("source", np.uint32), ("score", np.int32)])
# A stretch that is about to step into a column.
LANE = np.dtype(
    [
        ("column", np.uint32),
        ("begin", np.uint32),  # The states that it steps from,
        ("sources", np.uint32),  # and how many they are.
        ("first", np.uint32),  # The column's candidates,
        ("count", np.uint32),
        ("pair", np.uint32),  # and the root of its pair of words.
        ("best", np.int32),  # The highest delta of its trials.
        ("end", np.uint32),  # Of the states that they lead to.
    ]
)
# An edge that has yet to pass the beam.
TRIAL = np.dtype(
    [
        ("lane", np.uint16),
        ("tag1", np.uint16),
        ("source", np.uint32),
        ("candidate", np.uint32),
        ("pair", np.uint32),  # A node of the pair's trie, on the way down.
        ("delta", np.int32),
    ]
)
_LOOK_AHEAD = 32


class Lattice(NamedTuple):
    columns: Array
    states: Array
    edges: Array
    # For the step under way.
    lanes: Array
    trials: Array
    kept: Array

    @classmethod
    def empty(cls, edges: int) -> Self:
        columns = limits.PIECE_TOKENS + 3  # The longest piece fits.
        return cls(
            np.empty(columns, COLUMN),
            np.empty(edges + columns, STATE),
            np.empty(edges, EDGE),
            np.empty(columns, LANE),
            np.empty(edges, TRIAL),
            np.empty(edges, np.uint32),
        )


@step
def start_column(pieces: Array, first: int, piece: int) -> int:
    """In the group that begins with the piece `first`."""
    return int(pieces[piece] - pieces[first] + 2 * (piece - first))


@step
def lay_out(pieces: Array, numbers: Array, memo: Memo, columns: Array) -> int:
    """Fill the columns of these pieces from their tokens' entries, and return how many they are."""
    entries, width = memo.entries, 0
    for piece in range(len(pieces) - 1):
        _enter(at(columns, width), entries[0])
        columns[width].count, end = 0, pieces[piece + 1] - pieces[0]
        for token in range(pieces[piece] - pieces[0], end + 1):
            prefetch(entries, at(numbers, min(token + _LOOK_AHEAD, len(numbers) - 1)))
            width += 1
            entry = at(entries, at(numbers, token) if token < end else 0)
            _enter(at(columns, width), entry)
            prefetch(memo.candidates, entry.first)
            prefetch(memo.candidates, entry.first + entry.count)
        width += 1
    columns[width].count = 0  # The last piece also stops at a start.
    return width


@step
def _enter(column: Record, entry: Record) -> None:
    column.context, column.first, column.count = entry.context, entry.first, entry.count
    column.known, column.neighbours, column.begin, column.end = entry.known, entry.neighbours, 0, 0


@step
def find_pairs(roots: Array, columns: Array, listed: Array) -> None:
    """For the columns that have candidates."""
    count = 0
    for number in range(len(columns)):
        listed[np.uint64(count)] = number
        count += columns[number].count > 0
    for number in listed[:count]:
        hashing.expect(roots, _pair_key(columns, number))
    for number in listed[:count]:
        columns[number].pair = max(hashing.find(roots, _pair_key(columns, number)), 0)


@step
def _pair_key(columns: Array, number: int) -> hashing.Key:
    return hashing.mix(at(columns, number - 1).context, columns[number].context)
