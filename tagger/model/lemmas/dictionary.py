"""A dictionary of lemmas, made ready for look-up. It ignores letter case."""

from typing import NamedTuple

import numpy as np

from tagger.data.characters import composed
from tagger.data.entries import Entries
from tagger.data.tagset import Labels, labels_of
from tagger.model.lemmas.tables import (
    StringRows,
    key_set,
    keys_of_strings,
    lowered,
    plain_form,
)
from tagger.runtime import hashing
from tagger.runtime.compiled import U64, Array

ANY_CLASS = keys_of_strings([""])[0]


class Dictionary(NamedTuple):
    forms: StringRows  # From a form to its lemmas, with how common each is.
    classes: U64  # The key of each of those rows' word class.
    words: U64  # The sorted keys of each listed lemma or word, with its word class.

    @staticmethod
    def of(entries: Entries) -> "Dictionary":
        lemmas, classes = labels_of(entries.lemmas), labels_of(entries.classes)
        lemmas = Labels(list(map(composed, lemmas.names)), lemmas.numbers)
        class_keys = keys_of_strings(classes.names)[classes.numbers]
        words = np.unique(
            key_set(hashing.mixed(_folded_keys(lemmas.names)[lemmas.numbers], class_keys))
        )
        kept = np.flatnonzero(list(map(bool, entries.forms)))
        forms = _folded_keys(entries.forms)[kept]
        table = StringRows.of(
            np.zeros(0, np.uint64), Labels(lemmas.names if len(kept) else [], kept[:0]), kept[:0]
        )
        counts = np.array(entries.counts, np.float32)[kept]
        rows = forms, lemmas.numbers[kept].astype(np.int32), counts, class_keys[kept]
        return _sorted(*rows, table, words)

    def joined(self, other: "Dictionary") -> "Dictionary":
        """Returns a dictionary with the rows of both."""
        ours, theirs = self.forms, other.forms
        strings = ours._replace(
            letters=np.concatenate([ours.letters[: ours.bounds[-1]], theirs.letters]),
            bounds=np.concatenate([ours.bounds[:-1], ours.bounds[-1] + theirs.bounds]),
        )
        numbers = theirs.numbers + np.int32(len(ours.bounds) - 1)
        pairs = (
            (ours.keys, theirs.keys),
            (ours.numbers, numbers),
            (ours.weights, theirs.weights),
            (self.classes, other.classes),
        )
        keys, numbers, counts, classes = map(np.concatenate, pairs)
        return _sorted(keys, numbers, counts, classes, strings, np.union1d(self.words, other.words))


def _sorted(
    keys: Array, numbers: Array, counts: Array, classes: Array, strings: StringRows, words: Array
) -> Dictionary:
    """Sorts the rows by form, and drops those that repeat."""
    _, firsts = np.unique(hashing.mixed(hashing.mixed(keys, numbers), classes), return_index=True)
    order = firsts[np.lexsort((firsts, -counts[firsts], keys[firsts]))]
    forms = strings._replace(keys=keys[order], numbers=numbers[order], weights=counts[order])
    return Dictionary(forms, classes[order], words)


def _folded_keys(words: list[str]) -> Array:
    return keys_of_strings([lowered(plain_form(word)) for word in words])
