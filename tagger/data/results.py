"""The records that the Python interface returns for each token."""

from collections.abc import Iterable, Iterator
from itertools import islice, repeat
from typing import Any, NamedTuple

import numpy as np

from tagger.runtime.compiled import Array, kernel, untrack


class Token(NamedTuple):
    """`text` is `source[start:end]`."""

    text: str
    tag: str
    start: int
    end: int


class ScoredWord(NamedTuple):
    text: str
    tag: str
    confidence: float  # The chance that the tag is right.
    guessed: bool  # The word was not in the training data.


class ScoredToken(NamedTuple):
    text: str
    tag: str
    start: int
    end: int
    confidence: float
    guessed: bool


class Word(NamedTuple):
    """A column that the model lacks is None. The words of one token share its offsets."""

    text: str
    lemma: str | None
    upos: str | None
    xpos: str | None
    feats: str | None
    start: int
    end: int


def rows_of(kind: Any, offsets: Array, *columns: Iterable[Any]) -> Iterator[list[Any]]:
    """A list of named tuples for each sentence, made without a call of Python code for each.

    They can be in no cycle, so the garbage collector is told to pass over them, as it learns to do
    for plain tuples. Otherwise its scans take half of the time of tagging a long text. It would
    also scan columns that are lists, which is why arrays are better given as iterators.
    """
    records = map(tuple.__new__, repeat(kind), zip(*columns, strict=True))
    for length in np.diff(offsets).tolist():
        row = list(islice(records, length))
        _untrack_all(id(row), len(row))
        yield row


@kernel(seconds=lambda _, count: 1e-7 * count, brief=True)
def _untrack_all(records: int, count: int) -> None:
    for position in range(count):
        untrack(records, position)
