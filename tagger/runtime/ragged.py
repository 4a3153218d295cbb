"""Rows of different lengths, as one flat array and the offsets at which rows begin."""

from collections.abc import Iterator
from itertools import pairwise
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from tagger.runtime.compiled import Array

Item = TypeVar("Item")


def offsets_of(lengths: ArrayLike) -> Array:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def owners(offsets: Array) -> Array:
    """The row that each item is in."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def ranges(starts: Array, lengths: Array) -> Array:
    """`range(start, start + length)` for each start and length, end to end."""
    offsets = offsets_of(lengths)
    return np.asarray(np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], lengths))


def rows(items: list[Item], offsets: Array) -> list[list[Item]]:
    return list(each_row(items, offsets))


def each_row(items: list[Item], offsets: Array) -> Iterator[list[Item]]:
    bounds = offsets.tolist()
    return map(items.__getitem__, map(slice, bounds, bounds[1:]))


def sums(values: Array, offsets: Array) -> Array:
    return np.diff(np.concatenate([np.zeros(1, values.dtype), np.cumsum(values)])[offsets])


def runs(offsets: Array, size: int) -> list[Array]:
    """The offsets of runs of whole rows, each with about `size` items."""
    cuts = np.unique([*np.searchsorted(offsets, np.arange(0, offsets[-1], size)), len(offsets) - 1])
    return [offsets[first : last + 1] for first, last in pairwise(cuts)]


def union(*places: ArrayLike) -> Array:
    """The distinct ones, in order. On sorted runs, `np.union1d` takes many times as long."""
    merged = np.sort(np.concatenate([np.asarray(one, np.int64) for one in places]), kind="stable")
    return np.concatenate([merged[:1], merged[1:][merged[1:] > merged[:-1]]])


def argmax(values: Array, offsets: Array) -> Array:
    """Returns where the first greatest value of each row is. No row may be empty."""
    greatest = np.repeat(np.maximum.reduceat(values, offsets[:-1]), np.diff(offsets))
    places = np.flatnonzero(values == greatest)
    return np.asarray(places[np.searchsorted(places, offsets[:-1])])
