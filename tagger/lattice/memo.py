"""The entries of the words met so far, so that each is worked out once. Its size is bounded."""

import threading

import numpy as np

from tagger import hashing
from tagger.compiled import Array
from tagger.lattice.candidates import Pruning
from tagger.lattice.entries import Desk, Shelf, Sources, enter_words
from tagger.lattice.layout import Words
from tagger.model.model import Model
from tagger.model.vocabulary import WordRows
from tagger.text.identity import Tokens

_MOST_WORDS = 170_000
# Room for this many is always reserved. At over 32 MB, glibc maps it apart from the heap, so only
# the part in use is resident, and starting afresh gives it back to the system.
_MOST_CANDIDATES = 1_700_000
_NONE_GIVEN = np.empty(0, np.int32)


class Memo:
    """Threads share it. An entry never changes, and starting afresh makes new arrays."""

    def __init__(self, model: Model, lexicon: WordRows, pruning: Pruning) -> None:
        self._tags = len(model.tags)
        pruning = pruning._replace(most=min(pruning.most, self._tags))
        self._sources = Sources(model.emissions, model.contexts.trie, lexicon, pruning)
        self._lock = threading.Lock()
        self._shelf: Shelf | None = None
        self._longest, self._desk = 0, Desk.empty(0, self._tags)

    def look_up(self, tokens: Tokens, given: Array | None = None) -> Words:
        if given is None:
            given = _NONE_GIVEN
        else:
            tokens = tokens._replace(cased_keys=hashing.mixed(given + 1, tokens.cased_keys))
        numbers, new = np.empty((2, len(tokens.keys)), np.int32)
        with self._lock:
            if tokens.longest > self._longest:
                self._desk, self._longest = Desk.empty(tokens.longest, self._tags), tokens.longest
            shelf, self._shelf = self._shelf, None  # Should anything fail, the next starts afresh.
            while not (
                shelf and enter_words(self._sources, self._desk, shelf, tokens, given, numbers, new)
            ):
                shelf = self._afresh(len(numbers))
            self._shelf = shelf
        return Words(tokens.pieces, numbers, shelf.entries, shelf.candidates)

    def _afresh(self, tokens: int) -> Shelf:
        most = self._sources.pruning.most
        words = max(tokens, min(_MOST_WORDS, _MOST_CANDIDATES // most))
        return Shelf.empty(
            words, max(words * most, _MOST_CANDIDATES), self._sources.trie, self._tags
        )
