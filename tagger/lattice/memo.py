"""The entries of the words met so far, so that each is worked out once. Its size is bounded.

Threads share it without a lock. Each claims places for its new entries, and lists them in the
table only once they are written. An entry never changes. Two threads may both work out a word, and
then either's entry serves.
"""

from typing import NamedTuple, Self

import numpy as np

from tagger import hashing, limits
from tagger.atomic import claim
from tagger.compiled import Array, int64, stage, step
from tagger.hashing import MISSING, mix
from tagger.hints import at, choose, prefetch, short_loops
from tagger.lattice.candidates import CANDIDATE, ENTRY
from tagger.lattice.entries import WORDS_AT_ONCE, Desk, Sources, work_out
from tagger.model.contexts import AFTER, BEFORE, BOUNDARY, HISTORY
from tagger.model.neighbours import SILENT
from tagger.model.trie import child
from tagger.text.identity import Tokens

_MOST_WORDS = 170_000
# At over 32 MB, glibc maps these apart from the heap, so only the part in use is resident, and
# starting afresh gives it back to the system.
_MOST_CANDIDATES = 1_700_000


class Memo(NamedTuple):
    """The first entry is the sentence boundary's."""

    table: Array  # From a token's key in its case class to its entry.
    entries: Array
    candidates: Array
    sizes: Array  # How many entries and candidates are claimed.

    @classmethod
    def empty(cls, sources: Sources) -> Self:
        trie, boundary = sources.trie, len(sources.emissions.tag_scores)
        memo = cls(
            hashing.empty_table(_MOST_WORDS),
            np.empty(_MOST_WORDS, ENTRY),
            np.empty(_MOST_CANDIDATES, CANDIDATE),
            np.ones(2, np.int64),
        )
        roots = trie.bases(hashing.mixed(np.array([BEFORE, AFTER, HISTORY]), BOUNDARY))
        (before, after, history), scores = (
            child(trie.cells, roots, boundary)[field] for field in ("base", "score")
        )
        row = hashing.find_all(sources.neighbours.rows, np.array([BOUNDARY]))[0]
        memo.entries[0] = BOUNDARY, 0, 1, True, max(row, SILENT)
        memo.candidates[0] = boundary, scores[1], scores[0], 0, before, after, history
        return memo


class Slips(NamedTuple):
    """Room to look up a group of pieces."""

    # For each token.
    keys: Array
    cases: Array
    cased_keys: Array
    numbers: Array  # Of its entry.
    # For each new word on the desk.
    new_keys: Array
    new_tokens: Array

    @classmethod
    def empty(cls) -> Self:
        keys, cased_keys = np.zeros((2, limits.PIECE_TOKENS), np.uint64)
        cases, numbers = np.zeros(len(keys), np.uint8), np.zeros(len(keys), np.int32)
        new = np.zeros(WORDS_AT_ONCE, np.uint64), np.zeros(WORDS_AT_ONCE, np.int32)
        return cls(keys, cases, cased_keys, numbers, *new)


@stage
def look_up(
    sources: Sources, memo: Memo, tokens: Tokens, given: Array, slips: Slips, desk: Desk
) -> bool:
    """Number the tokens by their entries, adding those that are new, if the memo has room.

    `given` has a tag for each token, or is empty.
    """
    keys = slips.cased_keys[: len(tokens.keys)]
    for token in range(len(keys)):
        kind = int64(tokens.cases[token]) + (4 * (given[token] + 1) if len(given) else 0)
        keys[token] = mix(kind, tokens.keys[token])
        hashing.expect(memo.table, keys[token])
    start = int64(0)
    while start < len(keys):
        end, words = _find_until_desk_is_full(memo, keys, start, slips)
        candidates = work_out(sources, tokens, given, slips.new_tokens[:words], desk)
        first = _add(memo, slips.new_keys[:words], desk, candidates)
        if first == MISSING:
            return False
        numbers = slips.numbers[start:end]
        for token in range(len(numbers)):
            numbers[token] = choose(numbers[token] < 0, first + ~numbers[token], numbers[token])
        start = end
    return True


@step
def _find_until_desk_is_full(memo: Memo, keys: Array, start: int, slips: Slips) -> tuple[int, int]:
    """Returns where it stopped and how many words are new. The nth of those is numbered ~n."""
    words = 0
    for token in range(start, len(keys)):
        key = at(keys, token)
        number = hashing.find(memo.table, key)
        prefetch(memo.entries, number)
        if number == MISSING:
            if words == WORDS_AT_ONCE:
                return token, words
            slips.new_keys[words], slips.new_tokens[words] = key, token
            place = words
            for other in range(WORDS_AT_ONCE):
                place = min(place, choose(slips.new_keys[other] == key, other, words))
            words += place == words
            number = ~place
        slips.numbers[np.uint64(token)] = number
    return len(keys), words


@step
def _add(memo: Memo, keys: Array, desk: Desk, candidates: int) -> int:
    """Copy in the desk's entries, and return the number of the first, or MISSING if full."""
    short_loops()
    first, place = claim(memo.sizes, 0, len(keys)), claim(memo.sizes, 1, candidates)
    if first + len(keys) > len(memo.entries) or place + candidates > len(memo.candidates):
        return MISSING
    for number in range(candidates):
        memo.candidates[place + number] = desk.candidates[number]
    for number in range(len(keys)):
        desk.entries[number].first += place
        memo.entries[first + number] = desk.entries[number]
    for number in range(len(keys)):
        hashing.put(memo.table, keys[number], first + number)
    return int64(first)
