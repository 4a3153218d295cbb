"""Edits, which turn a word into its lemma, and the endings that they are found by."""

from difflib import SequenceMatcher
from os.path import commonprefix
from typing import NamedTuple

import numpy as np

from tagger.data.batch import Spans
from tagger.data.tagset import JOINT
from tagger.model.lemmas.tables import keys_of_strings
from tagger.runtime.compiled import Array, int64, kernel, step
from tagger.runtime.hashing import Key, mix

LONGEST_ENDING = 12
_LONGEST_WORD = 60  # In which to look for a prefix.


class Edit(NamedTuple):
    """It replaces the start and the end of a word that is in lower case."""

    old_start: str
    new_start: str
    old_end: str
    new_end: str

    @staticmethod
    def between(word: str, lemma: str) -> "Edit":
        if word == lemma:
            return Edit("", "", "", "")
        ours, theirs, size = 0, 0, len(commonprefix([word, lemma]))
        lengths = len(word), len(lemma)
        if 2 * size < min(lengths) <= max(lengths) <= _LONGEST_WORD:  # A prefix may change.
            match = SequenceMatcher(None, word, lemma).find_longest_match()
            ours, theirs, size = match if match.size > max(size, 2) else (0, 0, size)
        return Edit(word[:ours], lemma[:theirs], word[ours + size :], lemma[theirs + size :])

    @property
    def name(self) -> str:
        """The ranker's features know it by this."""
        return JOINT.join(self)

    def describe(self) -> str:
        changes = [
            f"{place.format(old)} to {place.format(new)}"
            if old and new
            else f"drops {place.format(old)}"
            if old
            else f"adds {place.format(new)}"
            for place, old, new in (
                ("{}-", self.old_start, self.new_start),
                ("-{}", self.old_end, self.new_end),
            )
            if old or new
        ]
        return " and ".join(changes) or "no change"


UNCHANGED = keys_of_strings([Edit.between("", "").name])[0]


@step
def ending_key(letters: Array, length: int) -> Key:
    """Returns the key of so many of the last letters. A shorter word counts as padded."""
    key = np.uint64(1)
    for back in range(1, length + 1):
        key = mix(key, int64(letters[-back]) if back <= len(letters) else 0)
    return key


def ending_keys(words: Spans, longest: int) -> Array:
    """Returns (words, longest + 1): the key of each word's last 0, 1, 2... letters."""
    keys = np.empty((len(words.starts), longest + 1), np.uint64)
    _fill_ending_keys(words, keys)
    return keys


@kernel(seconds=lambda _, keys: 2e-5 * keys.size)
def _fill_ending_keys(words: Spans, keys: Array) -> None:
    for word in range(len(keys)):
        for length in range(keys.shape[1]):
            keys[word, length] = ending_key(
                words.codes[words.starts[word] : words.ends[word]], length
            )
