"""Tables from keys to strings, as plain arrays. They are searched many keys at a time."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tagger.data.batch import Spans
from tagger.data.characters import DOTTED_I, PLAIN, codes_of, composed
from tagger.data.tagset import Labels
from tagger.runtime import ragged
from tagger.runtime.compiled import F32, I32, I64, U32, U64, Array

_SHORT = np.uint64(2**64 - 2**24)  # The top 40 bits.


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
        return ranges_in(self.keys, keys)

    def rows_for(self, keys: Array) -> tuple[Array, Array]:
        """Returns all rows of these keys, after the place among the keys that each one answers."""
        firsts, counts = self.find(keys)
        return np.repeat(np.arange(len(keys)), counts), ragged.ranges(firsts, counts)

    def strings(self, rows: Array) -> list[str]:
        starts, ends = self.bounds[self.numbers[rows]], self.bounds[self.numbers[rows] + 1]
        offsets = ragged.offsets_of(ends - starts)
        return Spans(
            self.letters[ragged.ranges(starts, ends - starts)], offsets[:-1], offsets[1:]
        ).strings()


def shortened(keys: Array) -> Array:
    """Such keys take half of the room in a model's file. About one in a million is mistaken."""
    return np.asarray(keys & _SHORT)


def key_set(keys: Array) -> Array:
    return np.sort(shortened(keys))


def count_among(keys: Array, known: Array) -> Array:
    """Returns how often each key occurs in a `key_set`."""
    return ranges_in(known, shortened(keys))[1]


def ranges_in(known: Array, keys: Array) -> tuple[Array, Array]:
    """Returns where each key first stands among the sorted ones that are `known`, and how often.

    Searching in order keeps to the processor's cache.
    """
    order, (firsts, ends) = keys.ravel().argsort(), np.empty((2, keys.size), np.int64)
    ordered = keys.ravel()[order]
    firsts[order], ends[order] = known.searchsorted(ordered), known.searchsorted(ordered, "right")
    return firsts.reshape(keys.shape), (ends - firsts).reshape(keys.shape)


def plain_form(word: str) -> str:
    """Returns the word as a vocabulary spells it."""
    return word if word.isascii() else composed(word.translate(PLAIN)) or word


def lowered(word: str) -> str:
    return word.replace(DOTTED_I, "i").lower()


def keys_of_strings(strings: Sequence[str]) -> Array:
    return Spans.of(strings).keys()
