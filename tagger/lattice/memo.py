"""The entries of the words met so far, so that each is worked out once. Its size is bounded."""

import threading
from typing import NamedTuple

import numpy as np

from tagger import hashing
from tagger.compiled import Array
from tagger.lattice.candidates import CANDIDATE, ENTRY, FREE, Pruning, fill_boundary, fill_entries
from tagger.model.model import Model
from tagger.model.vocabulary import WordRows
from tagger.text.identity import Tokens
from tagger.text.spelling import spell

_MOST_WORDS = 170_000
# Room for this many is always reserved. At over 32 MB, glibc maps it apart from the heap, so only
# the part in use is resident, and starting afresh gives it back to the system.
_MOST_CANDIDATES = 1_700_000
_WORDS_AT_ONCE = 4096  # Their features stay in the processor's cache.


class Found(NamedTuple):
    numbers: Array  # Of each token's entry.
    entries: Array
    candidates: Array


class Memo:
    """Threads share it. An entry never changes, and starting afresh makes new arrays."""

    def __init__(self, model: Model, lexicon: WordRows, pruning: Pruning) -> None:
        self._model, self._lexicon, self._pruning = model, lexicon, pruning
        self._lock = threading.Lock()
        self._size = 0

    def _clear(self, tokens: int) -> None:
        capacity = max(tokens, min(_MOST_WORDS, _MOST_CANDIDATES // self._pruning.most))
        self._table = hashing.empty_table(capacity)
        self._entries = np.empty(capacity + 1, ENTRY)
        self._candidates = np.empty(
            max(capacity * self._pruning.most, _MOST_CANDIDATES) + 2, CANDIDATE
        )
        fill_boundary(self._model, self._entries, self._candidates)

    def look_up(self, tokens: Tokens, given: Array | None = None) -> Found:
        keys = tokens.cased_keys if given is None else hashing.mixed(given + 1, tokens.cased_keys)
        numbers, firsts = np.empty((2, len(keys)), np.int32)
        with self._lock:
            size, self._size = self._size, 0  # Should anything fail, the next call starts afresh.
            added = -1
            while added < 0:
                if not size:
                    self._clear(len(keys))
                    size = 1
                room = firsts[: len(self._entries) - size]
                added = hashing.enter(self._table, size, keys, numbers, room)
                size = size if added >= 0 else 0
            for start in range(0, added, _WORDS_AT_ONCE):
                new = firsts[start : min(added, start + _WORDS_AT_ONCE)]
                fill_entries(
                    self._model,
                    self._lexicon,
                    self._pruning,
                    spell(tokens, new),
                    tokens.cases[new],
                    np.full(len(new), FREE, np.int32) if given is None else given[new],
                    self._entries[size - 1 : size + len(new)],
                    self._candidates,
                )
                size += len(new)
            self._size = size
            return Found(numbers, self._entries, self._candidates)
