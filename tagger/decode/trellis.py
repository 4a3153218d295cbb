"""The states and edges of a search, as they lie in memory."""

from typing import NamedTuple, Self

import numpy as np

from tagger import limits
from tagger.model.scores.transitions import HISTORY_FIELDS
from tagger.runtime.compiled import Array, records

STRETCH_COLUMNS = 500  # Stretches are picked this many columns at a time.
STATE = records(
    delta=np.int32,  # The score of the best path to here, in the trie's units.
    psi=np.uint32,  # That path's previous state.
    candidate=np.uint32,
    edges_end=np.uint32,  # Its edges follow those of the state before it in the array.
    tag=np.uint16,
    tag1=np.uint16,
)
SOURCE = records(state=np.uint32, delta=np.int32, **HISTORY_FIELDS)
EDGE = records(source=np.uint32, score=np.int32, weight=np.float64)  # Forward-backward's weight.


class Trellis(NamedTuple):
    """Of one stretch of columns. State 0 is the only one in the first."""

    states: Array
    edges: Array
    ends: Array  # Of each column's states.
    alpha: Array  # For each state,
    beta: Array  # as is this.
    sources: Array  # The states of the latest column that are within the beam.
    # Room to pick the next stretches: their first and last columns, and all of their columns.
    bounds: Array
    listed: Array

    @classmethod
    def empty(cls, edges: int) -> Self:
        ends = np.empty(limits.PIECE_TOKENS + 2, np.int64)
        states, (alpha, beta) = np.empty(edges + 1, STATE), np.empty((2, edges + 1))
        room = np.empty((2, STRETCH_COLUMNS + 2 * len(ends)), np.int64)
        return cls(states, np.empty(edges, EDGE), ends, alpha, beta, np.empty(edges, SOURCE), *room)


class TrellisFullError(Exception):
    pass
