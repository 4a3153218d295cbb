"""Spares the search most of its work: first unlikely candidates, then columns without a choice."""

import numpy as np

from tagger.compiled import Array, int64, step
from tagger.hints import at, choose, prefetch
from tagger.model.neighbours import LEFT, RIGHT, SILENT, UNITS_PER_STEP

_WORST = -(2**15)
# A tag is part of the state for its own column and the next, so it scores in three columns.
_REACH = 3


@step
def shortlist(lifts: Array, candidates: Array, margin: int, columns: Array, listed: Array) -> None:
    """Cut each column after its last candidate that the words on both sides leave in the running.

    A round takes one candidate from every column that has more, so that no loop is short.
    """
    doubtful = rank = 0
    for number in range(1, len(columns) - 1):
        column = at(columns, number)
        prefetch(lifts[column.neighbours, RIGHT], 0)
        before, after = at(columns, number - 1).neighbours, at(columns, number + 1).neighbours
        in_doubt = (column.count > 1) & (before != SILENT) & (after != SILENT)
        column.offered, column.best = column.count, _WORST
        column.count, listed[np.uint64(doubtful)] = choose(in_doubt, 1, column.count), number
        doubtful += in_doubt
    while doubtful:
        going = 0
        for number in listed[:doubtful]:
            column = columns[number]
            before, after = at(columns, number - 1).neighbours, at(columns, number + 1).neighbours
            candidate = at(candidates, column.first + rank)
            lift = int64(lifts[before, RIGHT, candidate.tag]) + lifts[after, LEFT, candidate.tag]
            fit = candidate.share + UNITS_PER_STEP * lift
            # Not `choose`, which becomes a branch when all it guards is a read.
            column.count = max(column.count, (rank + 1) * (fit + margin >= column.best))
            column.best = max(column.best, fit)
            listed[np.uint64(going)] = number
            going += rank + 1 < column.offered
        doubtful, rank = going, rank + 1


@step
def close_settled(columns: Array) -> None:
    """Take the candidate from each column that adds the same score to every path."""
    since_choice = _REACH
    for column in columns:
        since_choice = choose(column.count > 1, 0, since_choice + 1)
        column.count = choose(since_choice < _REACH, column.count, 0)
