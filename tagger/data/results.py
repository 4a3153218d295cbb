"""The records that the Python interface returns for each token."""

from collections.abc import Iterable, Iterator
from itertools import islice, repeat
from typing import Any, NamedTuple

from tagger.runtime import ragged
from tagger.runtime.compiled import Array, kernel, untrack

_RECORDS_AT_ONCE = 200  # The collector runs after 700 new objects.


class Token(NamedTuple):
    """A token of raw text with its tag. Its `text` is `source[start:end]`."""

    text: str
    tag: str
    start: int
    end: int


class ScoredWord(NamedTuple):
    """A word with its tag, and how sure the model is of that."""

    text: str
    tag: str
    confidence: float  # The chance that the tag is right.
    guessed: bool  # The word was not in the training data.


class ScoredToken(NamedTuple):
    """A `Token`, and how sure the model is of its tag."""

    text: str
    tag: str
    start: int
    end: int
    confidence: float
    guessed: bool


class Word(NamedTuple):
    """A column that the model lacks is None. The words of one token share its offsets.

    Tokens that were already split have no text to be placed in, so their offsets are None.
    """

    text: str
    lemma: str | None
    upos: str | None
    xpos: str | None
    feats: str | None
    start: int | None
    end: int | None


def records_of(kind: Any, values: Iterable[tuple[Any, ...]]) -> list[Any]:
    """Returns named tuples, made without a call of Python code for each.

    They are in no cycle, so the garbage collector is told to pass over them, as it learns to do
    for plain tuples. Otherwise its scans take half of the time of tagging a long text.
    """
    made, records = map(tuple.__new__, repeat(kind), values), list[Any]()
    while some := list(islice(made, _RECORDS_AT_ONCE)):
        _untrack_all(id(some), len(some))
        records += some
    return records


def rows_of(kind: Any, offsets: Array, *columns: Iterable[Any]) -> Iterator[list[Any]]:
    """Yields the records of each sentence. A column that is a list costs the collector a scan."""
    return ragged.each_row(records_of(kind, zip(*columns, strict=True)), offsets)


@kernel(seconds=lambda _, count: 1e-7 * count, brief=True)
def _untrack_all(records: int, count: int) -> None:
    for position in range(count):
        untrack(records, position)
