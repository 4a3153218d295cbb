"""Many sentences in the flat form that kernels take."""

from collections.abc import Iterable, Iterator, Sequence, Sized
from itertools import chain, islice
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np

from tagger import limits, ragged
from tagger.compiled import Array
from tagger.errors import TaggerError, quoted
from tagger.text.characters import codes_of, text_of

Sentence = TypeVar("Sentence", bound=Sequence[object])
_FIRST_SENTENCES, _BATCH_TOKENS = 300, 30_000


class Spans(NamedTuple):
    """Strings, as stretches of one array of code points."""

    codes: Array
    starts: Array
    ends: Array

    @classmethod
    def of(cls, strings: Sequence[str]) -> Self:
        return cls.of_rows([strings], len(strings))

    @classmethod
    def of_rows(cls, rows: Sequence[Sequence[str]], count: int) -> Self:
        """The `count` strings in `rows`."""
        codes = codes_of("\0".join(map("\0".join, filter(len, rows))))
        ends = np.flatnonzero(codes == 0)
        if len(ends) != count:  # There are no strings, or one of them holds the separator.
            ends = np.cumsum([len(string) + 1 for string in chain(*rows)], dtype=np.int64) - 1
        starts = np.zeros_like(ends)
        np.add(ends[:-1], 1, out=starts[1:])
        return cls(codes, starts, ends)

    def take(self, which: Array | slice) -> "Spans":
        return Spans(self.codes, self.starts[which], self.ends[which])

    def strings(self) -> list[str]:
        text = text_of(self.codes)
        bounds = zip(self.starts.tolist(), self.ends.tolist(), strict=True)
        return [text[start:end] for start, end in bounds]

    def string(self, position: int) -> str:
        return text_of(self.codes[self.starts[position] : self.ends[position]])

    def holding(self, marked: Array) -> Array:
        """Which of these ordered spans hold a character for which `marked` is true."""
        places = np.flatnonzero(marked)
        spans = np.searchsorted(self.ends, places, side="right")
        inside = spans < len(self.ends)
        spans, places = spans[inside], places[inside]
        return np.unique(spans[self.starts[spans] <= places])

    def overlong(self) -> tuple[int, str] | None:
        """The first string past the limit on tokens, if any, and what to say about it."""
        lengths = self.ends - self.starts
        if lengths.max(initial=0) <= limits.TOKEN_CHARACTERS:
            return None
        position = int(np.argmax(lengths > limits.TOKEN_CHARACTERS))
        token = quoted(self.string(position))
        return position, f"token {token} is longer than {limits.TOKEN_CHARACTERS:,} characters"


class Batch(NamedTuple):
    words: Spans
    offsets: Array  # Sentence s is words offsets[s] to offsets[s + 1].

    @classmethod
    def of(cls, sentences: Sequence[Sequence[str]]) -> Self:
        if any(issubclass(kind, str) for kind in set(map(type, sentences))):
            raise TypeError("expected a list of tokens, not a string; use tag_text for raw text")
        offsets = ragged.offsets_of(np.fromiter(map(len, sentences), np.int64, len(sentences)))
        words = Spans.of_rows(sentences, offsets[-1])
        if fault := words.overlong():
            raise TaggerError(fault[1])
        return cls(words, offsets)

    def sentences(self) -> list[list[str]]:
        return ragged.rows(self.words.strings(), self.offsets)

    def pieces(self) -> Array:
        """Offsets of what is decoded as a unit: sentences, none empty, the endless ones cut."""
        lengths = np.diff(self.offsets)
        if len(lengths) and lengths.min() > 0 and lengths.max() <= limits.PIECE_TOKENS:
            return self.offsets
        return cut_every(limits.PIECE_TOKENS, self.offsets)

    def parts(self, tokens: int) -> Iterator["Batch"]:
        """Runs of sentences with about this many tokens."""
        for offsets in ragged.runs(self.offsets, tokens):
            yield Batch(self.words.take(slice(offsets[0], offsets[-1])), offsets - offsets[0])

    def each_piece(self, start: int, end: int) -> Iterator[tuple["Batch", slice]]:
        """The pieces of the sentence with these offsets, each as a batch with its place in this."""
        for first in range(start, end, limits.PIECE_TOKENS):
            own = slice(first, min(first + limits.PIECE_TOKENS, end))
            yield Batch(self.words.take(own), np.array([0, own.stop - first])), own


def batches(sentences: Iterable[Iterable[str]]) -> Iterator[tuple[list[Sequence[str]], Batch]]:
    """Runs of sentences, each with its batch. Small ones come first, so that threads start soon."""
    rest: Iterator[Any] = iter(sentences)
    count = _FIRST_SENTENCES
    while chunk := list(islice(rest, count)):
        try:
            batch = Batch.of(chunk)
        except TypeError:  # Iterators have no length. Any other fault recurs.
            chunk = [one if isinstance(one, Sized) else list(one) for one in chunk]
            batch = Batch.of(chunk)
        yield chunk, batch
        count = max(1, min(2 * count, count * _BATCH_TOKENS // max(int(batch.offsets[-1]), 1)))


def cut_every(length: int, offsets: Array) -> Array:
    counts = -(-np.diff(offsets) // length)
    steps = ragged.ranges(np.zeros_like(counts), counts)
    return np.append(np.repeat(offsets[:-1], counts) + steps * length, offsets[-1])


def chunked(sentences: Iterable[Sentence], tokens: int) -> Iterator[list[Sentence]]:
    """Runs of sentences with about this many tokens."""
    chunk: list[Sentence] = []
    size = 0
    for sentence in sentences:
        chunk.append(sentence)
        size += len(sentence)
        if size >= tokens:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk
