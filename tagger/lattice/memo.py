"""The entries of the words met so far, so that each is worked out once. Its size is bounded."""

import numpy as np

from tagger import hashing
from tagger.compiled import Array
from tagger.lattice.candidates import CANDIDATE, ENTRY, FREE, Pruning, fill_boundary, fill_entries
from tagger.model.model import Model
from tagger.model.vocabulary import WordRows
from tagger.text.identity import Tokens
from tagger.text.spelling import spell

_FEWEST_WORDS, _MOST_WORDS = 20_000, 170_000
_MOST_CANDIDATES = 1_500_000
_WORDS_AT_ONCE = 2048  # Their features stay in the processor's cache.


class Memo:
    def __init__(self, model: Model, lexicon: WordRows, pruning: Pruning) -> None:
        self._model, self._lexicon, self._pruning = model, lexicon, pruning
        self._most_words = min(_MOST_WORDS, _MOST_CANDIDATES // pruning.most)
        self._clear(_FEWEST_WORDS)

    def _clear(self, capacity: int) -> None:
        self._table = hashing.empty_table(capacity)
        self.entries = np.empty(capacity + 1, ENTRY)
        self.candidates = np.empty(capacity * self._pruning.most + 2, CANDIDATE)
        fill_boundary(self._model, self.entries, self.candidates)
        self._size = 1

    def look_up(self, tokens: Tokens, given: Array | None) -> Array:
        """The number of each token's entry."""
        keys = tokens.cased_keys if given is None else hashing.mixed(given + 1, tokens.cased_keys)
        numbers = np.empty(len(keys), np.int32)
        if len(self.entries) - self._size < len(keys) // 4 and self._size < _FEWEST_WORDS // 2:
            self._clear(self._most_words)  # A long text is coming: move while little is lost.
        while True:
            firsts = np.empty(min(len(keys), len(self.entries) - self._size), np.int32)
            added = hashing.enter(self._table, self._size, keys, numbers, firsts)
            if added >= 0:
                break
            self._clear(max(self._most_words, len(keys)))
        for start in range(0, added, _WORDS_AT_ONCE):
            new = firsts[start : min(added, start + _WORDS_AT_ONCE)]
            fill_entries(
                self._model,
                self._lexicon,
                self._pruning,
                spell(tokens, new),
                tokens.cases[new],
                np.full(len(new), FREE, np.int32) if given is None else given[new],
                self.entries[self._size - 1 : self._size + len(new)],
                self.candidates,
            )
            self._size += len(new)
        return numbers
