"""Many sentences in the flat form that kernels take."""

import sys
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, islice, repeat
from operator import length_hint
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np

from tagger import limits
from tagger.data.characters import codes_of, composed, text_of
from tagger.errors import TaggerError, quoted
from tagger.runtime import hashing, ragged
from tagger.runtime.compiled import Array, is_compiling, kernel

Sentence = TypeVar("Sentence", bound=Sequence[object])
_FIRST_SENTENCES, _BATCH_TOKENS = 400, 100_000
_FIRST_MARK = 0x300  # Text below this is composed as it is.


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
        starts, ends = np.empty(count, np.int64), np.empty(count, np.int64)
        if count and not (is_compiling() and _split(codes, starts, ends)):  # Zeros may be inside.
            offsets = ragged.offsets_of(np.fromiter(map(len, chain(*rows)), np.int64) + 1)
            starts, ends = offsets[:-1], offsets[1:] - 1
        return cls(codes, starts, ends)

    def take(self, which: Array | slice) -> "Spans":
        return Spans(self.codes, self.starts[which], self.ends[which])

    def strings(self) -> list[str]:
        text = text_of(self.codes)
        bounds = zip(self.starts.tolist(), self.ends.tolist(), strict=True)
        return [text[start:end] for start, end in bounds]

    def packed(self) -> "Spans":
        """Returns the same strings, without the codes that are no part of them."""
        offsets = ragged.offsets_of(lengths := self.lengths())
        return Spans(self.codes[ragged.ranges(self.starts, lengths)], offsets[:-1], offsets[1:])

    def distinct(self) -> tuple[list[str], Array]:
        """The different strings, and which of them each one is."""
        numbers, firsts = hashing.number(self.keys())
        return self.take(firsts).strings(), numbers

    def string(self, position: int) -> str:
        return text_of(self.codes[self.starts[position] : self.ends[position]])

    def holding(self, marked: Array) -> Array:
        """Which of these spans hold a character for which `marked` is true."""
        before = np.zeros(len(marked) + 1, np.int32)
        np.cumsum(marked, out=before[1:])
        return np.flatnonzero(before[self.ends] > before[self.starts])

    def lengths(self) -> Array:
        return np.asarray(self.ends - self.starts)

    def replaced(self, which: Array, strings: "list[str] | Spans") -> "Spans":
        if not strings:
            return self
        new = strings if isinstance(strings, Spans) else Spans.of(strings)
        starts, ends = self.starts.copy(), self.ends.copy()
        starts[which], ends[which] = new.starts + len(self.codes), new.ends + len(self.codes)
        return Spans(np.concatenate([self.codes, new.codes]), starts, ends)

    def keys(self) -> Array:
        keys = np.full(len(self.starts), hashing.SEED)
        if is_compiling() or len(keys) < (longest := self.longest()):
            _hash(self, keys)
            return keys
        longer = np.arange(len(keys))  # A letter at a time: a model's words need no numba.
        for place in range(longest):
            longer = longer[self.starts[longer] + place < self.ends[longer]]
            keys[longer] = hashing.extend(keys[longer], self.codes[self.starts[longer] + place])
        return keys

    def composed(self) -> "Spans":
        """In NFC."""
        has_marks = self.codes.max(initial=0) >= _FIRST_MARK
        if not has_marks or unicodedata.is_normalized("NFC", text_of(self.codes)):
            return self
        names, numbers = self.distinct()
        return Spans.of(list(map(composed, names))).take(numbers)

    def longest(self) -> int:
        return int(self.lengths().max(initial=0))

    def overlong(self) -> tuple[int, str] | None:
        """The first string past the limit on tokens, if any, and what to say about it."""
        if len(self.codes) <= limits.TOKEN_CHARACTERS or self.longest() <= limits.TOKEN_CHARACTERS:
            return None
        position = int(np.argmax(self.ends - self.starts > limits.TOKEN_CHARACTERS))
        token = quoted(self.string(position))
        return position, f"token {token} is longer than {limits.TOKEN_CHARACTERS:,} characters"


@kernel(brief=True)
def _split(codes: Array, starts: Array, ends: Array) -> bool:
    """Fill in the stretches that zeros end, and say whether there are just as many as fit."""
    count = 0
    for position in range(len(codes)):
        if count == len(ends):
            return False
        ends[np.uint64(count)] = position  # Always written, so that no branch is mispredicted.
        count += codes[position] == 0
    starts[0] = 0
    for number in range(count - 1):
        starts[number + 1] = ends[number] + 1
    return count == len(ends)


@kernel(seconds=lambda _, keys: 1e-5 * len(keys))
def _hash(spans: Spans, keys: Array) -> None:
    for number in range(len(keys)):
        keys[number] = hashing.key_of(spans.codes, spans.starts[number], spans.ends[number])


class Batch(NamedTuple):
    words: Spans
    offsets: Array  # Sentence s is words offsets[s] to offsets[s + 1].

    @classmethod
    def of(cls, sentences: Sequence[Sequence[str]]) -> Self:
        if any(map(isinstance, sentences, repeat(str))):
            raise TypeError(
                "expected a list of tokens, not a string; use tag_text or pipe for raw text"
            )
        offsets = [0, *accumulate(map(len, sentences))]
        words = Spans.of_rows(sentences, offsets[-1])
        if len(words.starts) != offsets[-1]:  # As with a data frame, which yields its headings.
            raise TypeError("expected a list of tokens, not something whose length is not theirs")
        if fault := words.overlong():
            raise TaggerError(fault[1])
        return cls(words, np.array(offsets, np.int64))

    def sentences(self) -> list[list[str]]:
        names, numbers = self.words.distinct()
        return ragged.rows([names[number] for number in numbers.tolist()], self.offsets)

    def pieces(self) -> Array:
        """The offsets of its sentences, none empty, and the endless ones cut."""
        return cut_every(limits.PIECE_TOKENS, self.offsets)

    def parts(self, tokens: int) -> Iterator["Batch"]:
        """Runs of sentences with about this many tokens."""
        for offsets in ragged.runs(self.offsets, tokens):
            yield Batch(self.words.take(slice(offsets[0], offsets[-1])), offsets - offsets[0])


def runs_of(sentences: Iterable[Iterable[str]]) -> Iterator[list[Sequence[str]]]:
    """Runs of sentences, each enough for a batch. Small ones come first, so threads start soon."""
    # A stream's sentence is read at once, since fetching the next may change it or use it up.
    rest: Iterator[Any] = iter(sentences) if type(sentences) is list else map(_listed, sentences)
    count = _FIRST_SENTENCES
    while run := list(islice(rest, count)):
        try:
            tokens = sum(map(len, run))
        except TypeError:  # Iterators have no length.
            run = list(map(_listed, run))
            tokens = sum(map(len, run))
        yield run
        # Small runs also come last, where the end is in sight, so that threads finish together.
        closing = max(_FIRST_SENTENCES, length_hint(rest, sys.maxsize) // 4)
        count = max(1, min(2 * count, count * _BATCH_TOKENS // max(tokens, 1), closing))


def _listed(sentence: Iterable[str]) -> Sequence[str]:
    return sentence if isinstance(sentence, str) else list(sentence)  # `Batch.of` refuses a string.


def cut_every(length: int, offsets: Array) -> Array:
    counts = -(-np.diff(offsets) // length)
    if (counts == 1).all():
        return offsets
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
