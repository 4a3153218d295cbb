"""The tags that each word was seen with, in its own letter case and regardless of case."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from tagger.data.characters import CHARACTERS, LOWER
from tagger.runtime import hashing, ragged
from tagger.runtime.compiled import F32, I64, U16, Array, int64, kernel, prefetch, step, unsigned
from tagger.runtime.hashing import Key, Table, key_of, mix, tally
from tagger.text.spelling import Spelled, Word, fold, spell_words, word_at


class WordRows(NamedTuple):
    """For each word key, a row of labels with weights."""

    lookup: Table
    offsets: I64
    labels: U16
    weights: F32


class WordKeys(NamedTuple):
    exact: Array
    folded: Array
    rough: Array  # What stands in for a rare word when it is another word's context.
    rough_folded: Array


@step
def row(rows: WordRows, key: Key) -> tuple[Any, Any]:
    """Where a word's labels start and end; nowhere for an unknown word."""
    number = hashing.find(rows.lookup, key)
    if number == hashing.MISSING:
        return 0, 0
    return rows.offsets[number], rows.offsets[number + 1]


@step
def find_rows(rows: WordRows, keys: Array) -> int:
    """Replace keys by their row numbers, and return how many have one."""
    count = 0
    for key in keys:
        number = hashing.find(rows.lookup, key)
        prefetch(rows.offsets, number)
        keys[unsigned(count)] = max(number, 0)
        count += number != hashing.MISSING
    return count


@step
def prefetch_weights(rows: WordRows, numbers: Array) -> None:
    for number in numbers:
        prefetch(rows.weights, rows.offsets[number])
        prefetch(rows.weights, rows.offsets[int64(number) + 1] - 1)
        prefetch(rows.labels, rows.offsets[number])


@step
def main_tag(vocabulary: WordRows, key: Key) -> int:
    """The word's commonest tag, or MISSING."""
    number = hashing.find(vocabulary.lookup, key)
    return number if number < 0 else int64(vocabulary.labels[vocabulary.offsets[number]])


@step
def folded_key(word: Word, start: int, end: int) -> Key:
    return fold(key_of(word.lowered, start, end))


@step
def _rough_key(letters: Array, word: Word) -> Key:
    """The class of the first character and, for a lower-case word, its last two letters."""
    length = len(word.letters)
    kind = word.characters[letters[0]].kind if length else 0
    return mix(kind, key_of(word.lowered, max(0, length - 2) if kind == LOWER else length, length))


@step
def keys_of(word: Word) -> WordKeys:
    return WordKeys(
        word.exact,
        word.folded,
        _rough_key(word.letters, word),
        _rough_key(word.lowered, word),
    )


@kernel(seconds=lambda spelled, *_: 1e-5 * len(spelled.letters))
def _fill_keys(spelled: Spelled, characters: Array, keys: WordKeys) -> None:
    for number in range(len(keys.exact)):
        for kind, key in enumerate(keys_of(word_at(spelled, number, characters))):
            keys[kind][number] = key


def word_keys(spelled: Spelled) -> WordKeys:
    keys = WordKeys(*np.empty((4, len(spelled.offsets) - 1), np.uint64))
    _fill_keys(spelled, CHARACTERS, keys)
    return keys


def word_rows(keys: Array, labels: Array, weights: Array) -> WordRows:
    """Group labels by key and add up their weights. The heaviest label leads each row."""
    numbers, firsts = hashing.number(keys)
    numbers, labels, weights = tally(numbers, labels, weights)
    order = np.lexsort((-weights, numbers))
    return WordRows(
        hashing.index(keys[firsts]),
        ragged.offsets_of(np.bincount(numbers, minlength=len(firsts))),
        labels[order].astype(np.uint16),
        weights[order].astype(np.float32),
    )


def listed(labels_of: Mapping[str, Sequence[int]]) -> WordRows:
    """Rows for a dictionary of words, under both their exact and their folded keys."""
    if not labels_of:
        nothing = np.zeros(1, np.int64), np.zeros(0, np.uint16), np.zeros(0, np.float32)
        return WordRows(hashing.empty_table(0), *nothing)
    keys = word_keys(spell_words(list(labels_of)))
    lengths = list(map(len, labels_of.values())) * 2
    labels = np.array([label for labels in labels_of.values() for label in labels] * 2, np.int64)
    both = np.repeat(np.concatenate([keys.exact, keys.folded]), lengths)
    return word_rows(both, labels, np.ones(len(labels)))
