"""The entries of the words met so far, so that each is worked out once. Its size is bounded."""

import threading

import numpy as np

from tagger import hashing
from tagger.compiled import Array
from tagger.lattice.candidates import CANDIDATE, ENTRY, Pruning
from tagger.lattice.entries import Sources, fill_boundary, fill_entries
from tagger.lattice.layout import Words
from tagger.model.model import Model
from tagger.model.vocabulary import WordRows
from tagger.text.identity import Tokens

_MOST_WORDS = 170_000
# Room for this many is always reserved. At over 32 MB, glibc maps it apart from the heap, so only
# the part in use is resident, and starting afresh gives it back to the system.
_MOST_CANDIDATES = 1_700_000
_FULL = hashing.Numbering(0)


class Memo:
    """Threads share it. An entry never changes, and starting afresh makes new arrays."""

    def __init__(self, model: Model, lexicon: WordRows, pruning: Pruning) -> None:
        self._sources = Sources(model.emissions, model.contexts.trie, lexicon, pruning)
        self._tags = len(model.tags)
        self._lock = threading.Lock()
        self._numbering, self._used = _FULL, 0
        self._entries, self._candidates = np.empty(0, ENTRY), np.empty(0, CANDIDATE)

    def look_up(self, tokens: Tokens, given: Array | None = None) -> Words:
        keys = tokens.cased_keys if given is None else hashing.mixed(given + 1, tokens.cased_keys)
        with self._lock:
            # Should anything fail, the next call starts afresh.
            numbering, self._numbering = self._numbering, _FULL
            try:
                numbers, new = numbering.enter(keys)
            except OverflowError:
                numbering = self._afresh(len(keys))
                numbers, new = numbering.enter(keys)
            words = Words(tokens.pieces, numbers, self._entries, self._candidates)
            if len(new):
                self._used = fill_entries(self._sources, tokens, new, given, words, self._used)
            self._numbering = numbering
            return words

    def _afresh(self, tokens: int) -> hashing.Numbering:
        most = self._sources.pruning.most
        capacity = max(tokens, min(_MOST_WORDS, _MOST_CANDIDATES // most))
        self._entries = np.empty(capacity + 1, ENTRY)
        self._candidates = np.empty(max(capacity * most, _MOST_CANDIDATES) + 2, CANDIDATE)
        fill_boundary(self._sources.trie, self._tags, self._entries, self._candidates)
        self._used = 1
        return hashing.Numbering(capacity + 1, 1)
