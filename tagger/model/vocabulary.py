"""The tags that each word was seen with, in its own letter case and regardless of case."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tagger.classify.rows import SparseRows
from tagger.data.characters import CHARACTERS, LOWER
from tagger.runtime import hashing, ragged
from tagger.runtime.compiled import Array, int64, kernel, step
from tagger.runtime.hashing import Key, key_of, mix, tally
from tagger.text.spelling import Spelled, SpelledWord, fold, spell_words, word_at


class WordKeys(NamedTuple):
    exact: Array
    folded: Array
    rare_class: Array  # What stands in for a rare word when it is another word's context.
    folded_rare_class: Array


@step
def main_tag(vocabulary: SparseRows, key: Key) -> int:
    """The word's commonest tag, or MISSING."""
    number = hashing.find(vocabulary.lookup, key)
    return number if number < 0 else int64(vocabulary.labels[vocabulary.offsets[number]])


@step
def folded_key(word: SpelledWord, start: int, end: int) -> Key:
    return fold(key_of(word.lowered, start, end))


@step
def _rare_class(letters: Array, word: SpelledWord) -> Key:
    """The class of the first character and, for a lower-case word, its last two letters."""
    length = len(word.letters)
    kind = word.characters[letters[0]].kind if length else 0
    return mix(kind, key_of(word.lowered, max(0, length - 2) if kind == LOWER else length, length))


@step
def keys_of(word: SpelledWord) -> WordKeys:
    return WordKeys(
        word.exact,
        word.folded,
        _rare_class(word.letters, word),
        _rare_class(word.lowered, word),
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


def word_rows(keys: Array, labels: Array, weights: Array) -> SparseRows:
    """Group labels by key and add up their weights. The heaviest label leads each row."""
    numbers, firsts = hashing.number(keys)
    numbers, labels, weights = tally(numbers, labels, weights)
    order = np.lexsort((-weights, numbers))
    return SparseRows(
        hashing.index(keys[firsts]),
        ragged.offsets_of(np.bincount(numbers, minlength=len(firsts))),
        labels[order].astype(np.uint16),
        weights[order].astype(np.float32),
    )


def listed(labels_of: Mapping[str, Sequence[int]]) -> SparseRows:
    """Rows for a dictionary of words, under both their exact and their folded keys."""
    if not labels_of:
        return SparseRows.empty()
    keys = word_keys(spell_words(list(labels_of)))
    lengths = list(map(len, labels_of.values())) * 2
    labels = np.array([label for labels in labels_of.values() for label in labels] * 2, np.int64)
    both = np.repeat(np.concatenate([keys.exact, keys.folded]), lengths)
    return word_rows(both, labels, np.ones(len(labels)))
