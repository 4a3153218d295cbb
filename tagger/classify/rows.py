"""Sparse rows of weighted labels, found by key: a word's counts, or a feature's weights."""

from typing import Any, NamedTuple

import numpy as np

from tagger.runtime import hashing
from tagger.runtime.compiled import F32, I64, U16, Array, int64, prefetch, step, unsigned
from tagger.runtime.hashing import HashTable, Key


class SparseRows(NamedTuple):
    """For each key, a row of labels with weights."""

    lookup: HashTable
    offsets: I64
    labels: U16
    weights: F32

    @staticmethod
    def empty() -> "SparseRows":
        nothing = np.zeros(1, np.int64), np.zeros(0, np.uint16), np.zeros(0, np.float32)
        return SparseRows(hashing.empty_table(0), *nothing)


@step
def row(rows: SparseRows, key: Key) -> tuple[Any, Any]:
    """Returns where a key's labels start and end, which is nowhere for an unknown key."""
    number = hashing.find(rows.lookup, key)
    if number == hashing.MISSING:
        return 0, 0
    return rows.offsets[number], rows.offsets[number + 1]


@step
def find_rows(rows: SparseRows, keys: Array) -> int:
    """Replace keys by their row numbers, and return how many have one."""
    count = 0
    for key in keys:
        number = hashing.find(rows.lookup, key)
        prefetch(rows.offsets, number)
        keys[unsigned(count)] = max(number, 0)
        count += number != hashing.MISSING
    return count


@step
def prefetch_weights(rows: SparseRows, numbers: Array) -> None:
    for number in numbers:
        prefetch(rows.weights, rows.offsets[number])
        prefetch(rows.weights, rows.offsets[int64(number) + 1] - 1)
        prefetch(rows.labels, rows.offsets[number])
