"""Tables from keys to strings, as plain arrays. They are searched many keys at a time."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tagger.data.batch import Spans
from tagger.data.characters import DOTTED_I, PLAIN, codes_of, composed
from tagger.data.tagset import Labels
from tagger.runtime import ragged
from tagger.runtime.compiled import F32, I32, I64, U32, U64, Array, float64, int64, kernel, step
from tagger.runtime.hashing import Key

_SHORT = np.uint64(2**64 - 2**24)  # The top 40 bits.
_GUESSES = 3


class StringRows(NamedTuple):
    """For each key, some strings with a weight each, the heaviest first."""

    keys: U64  # Sorted, with one for each row.
    numbers: I32  # Of each row's string.
    weights: F32
    letters: U32  # String n is from bounds[n] to bounds[n + 1].
    bounds: I64

    @staticmethod
    def of(keys: Array, strings: Labels, weights: Array) -> "StringRows":
        """Adds up the weights of equal rows."""
        distinct, ranks = np.unique(keys, return_inverse=True)
        pairs, which = np.unique(
            ranks.astype(np.int64) << 32 | strings.numbers, return_inverse=True
        )
        totals = np.bincount(which, weights, len(pairs)).astype(np.float32)
        order = np.lexsort((-totals, pairs >> 32))
        numbers = (pairs[order] & 0xFFFFFFFF).astype(np.int32)
        letters, bounds = codes_of("".join(strings.names)), list(map(len, strings.names))
        return StringRows(
            distinct[pairs[order] >> 32], numbers, totals[order], letters, ragged.offsets_of(bounds)
        )

    def find(self, keys: Array) -> tuple[Array, Array]:
        """Returns the first row of each key, and how many it has."""
        firsts, counts = np.empty((2, keys.size), np.int64)
        _find(self.keys, keys.flatten(), firsts, counts)
        return firsts.reshape(keys.shape), counts.reshape(keys.shape)

    def rows_for(self, keys: Array) -> tuple[Array, Array]:
        """Returns all rows of these keys, after the place among the keys that each one answers."""
        firsts, counts = self.find(keys)
        return np.repeat(np.arange(len(keys)), counts), ragged.ranges(firsts, counts)

    def strings(self, rows: Array) -> list[str]:
        starts, ends = self.bounds[self.numbers[rows]], self.bounds[self.numbers[rows] + 1]
        return Spans(self.letters, starts, ends).packed().strings()


@step
def shortened(keys: Key) -> Key:
    """Such keys take half of the room in a model's file. About one in a million is mistaken."""
    return keys & _SHORT


def key_set(keys: Array) -> Array:
    return np.sort(shortened(keys))


@step
def count_among(known: Array, key: Key) -> int:
    """Returns how often the key occurs in a `key_set`."""
    first, last = rows_with(known, shortened(key))
    return last - first


@step
def rows_with(known: Array, key: Key) -> tuple[int, int]:
    """Returns where the key starts and ends among the sorted ones that are `known`.

    Keys are spread evenly, so interpolation comes close with a few reads of memory.
    """
    first, density = 0, len(known) / 2.0**64
    for _ in range(_GUESSES if len(known) else 0):
        first += int64((float64(key) - float64(known[first])) * density)
        first = min(max(first, 0), len(known) - 1)
    while first and known[first - 1] >= key:
        first -= 1
    while first < len(known) and known[first] < key:
        first += 1
    last = first
    while last < len(known) and known[last] == key:
        last += 1
    return first, last


@kernel(seconds=lambda _, keys, *rest: 2e-5 * len(keys))
def _find(known: Array, keys: Array, firsts: Array, counts: Array) -> None:
    for place in range(len(keys)):
        first, last = rows_with(known, keys[place])
        firsts[place], counts[place] = first, last - first


def plain_form(word: str) -> str:
    """Returns the word as a vocabulary spells it."""
    return word if word.isascii() else composed(word.translate(PLAIN)) or word


def lowered(word: str) -> str:
    return word.replace(DOTTED_I, "i").lower()


def keys_of_strings(strings: Sequence[str]) -> Array:
    return Spans.of(strings).keys()
