"""Works out the entries of new words.

Each look-up leads to the next, and most wait for memory. So words go through in stages, a few at
a time, and each stage starts fetching what the next will read.
"""

from typing import NamedTuple, Self

import numpy as np

from tagger import hashing
from tagger.compiled import Array, int64, stage, step
from tagger.hashing import MISSING, find, mix
from tagger.hints import prefetch, short_loops
from tagger.lattice.candidates import (
    CANDIDATE,
    ENTRY,
    FREE,
    Pruning,
    add_counts,
    attach_contexts,
    keep_likeliest,
    restrict,
)
from tagger.model import guesser
from tagger.model.contexts import AFTER, BEFORE, HISTORY
from tagger.model.emissions import Emissions
from tagger.model.features import MOST_FEATURES, PARTS, hash_parts, note_all
from tagger.model.neighbours import SILENT, Neighbours
from tagger.model.trie import Trie
from tagger.model.vocabulary import WordRows, keys_of
from tagger.text.characters import LONGEST_SPELLING
from tagger.text.identity import CASELESS, INITIAL, Tokens
from tagger.text.spelling import Spelled, spell_into, word_at

WORDS_AT_ONCE = 16
_DRAFT = np.dtype(
    [(name, np.uint64) for name in ("exact", "folded", "context")]  # Keys.
    + [(name, np.int32) for name in ("counts", "listed", "neighbours")]  # Rows, or MISSING.
    + [(name, np.uint32) for name in ("before", "after", "history")]  # Roots.
    + [(name, np.uint32) for name in ("features_end", "rows_end")]
    + [("known", np.bool_)],
    align=True,
)


class Sources(NamedTuple):
    emissions: Emissions
    trie: Trie
    neighbours: Neighbours
    lexicon: WordRows
    pruning: Pruning


class Desk(NamedTuple):
    """Room for the words under way."""

    spelled: Spelled
    drafts: Array
    parts: Array
    features: Array
    rows: Array  # The guesser's, for those features that it knows.
    shares: Array
    entries: Array
    candidates: Array

    @classmethod
    def empty(cls, sources: Sources, longest_word: int) -> Self:
        letters, lowered = np.empty((2, WORDS_AT_ONCE * LONGEST_SPELLING * longest_word), np.uint32)
        return cls(
            Spelled(letters, lowered, np.zeros(WORDS_AT_ONCE + 1, np.int64)),
            np.empty(WORDS_AT_ONCE, _DRAFT),
            np.empty(WORDS_AT_ONCE, PARTS),
            np.empty(WORDS_AT_ONCE * MOST_FEATURES, np.uint64),
            np.empty(WORDS_AT_ONCE * MOST_FEATURES, np.int32),
            np.empty(len(sources.emissions.tag_scores), np.float32),
            np.empty(WORDS_AT_ONCE, ENTRY),
            np.empty(WORDS_AT_ONCE * sources.pruning.most + 1, CANDIDATE),
        )


@stage
def work_out(sources: Sources, tokens: Tokens, given: Array, which: Array, desk: Desk) -> int:
    """Fill the desk's entries for these tokens, and return how many candidates they have."""
    spell_into(tokens, which, sources.emissions.knowledge.characters, desk.spelled)
    _hash(sources, tokens.cases, which, desk)
    _look_up(sources, tokens.cases, which, desk)
    _find_rows(sources, len(which), desk)
    return _choose(sources, given, which, desk)


@step
def _hash(sources: Sources, cases: Array, which: Array, desk: Desk) -> None:
    short_loops()
    knowledge = sources.emissions.knowledge
    for number, token in enumerate(which):
        word, draft = word_at(desk.spelled, number), desk.drafts[number]
        keys = keys_of(word, knowledge.characters)
        draft.exact, draft.folded = keys.exact, keys.folded
        draft.context = keys.rough_folded if cases[token] == CASELESS else keys.rough
        hashing.expect(knowledge.vocabulary.lookup, keys.exact)
        hashing.expect(knowledge.vocabulary.lookup, keys.folded)
        hashing.expect(sources.trie.roots, mix(AFTER, keys.folded))
        hash_parts(word, knowledge, desk.parts[number])


@step
def _look_up(sources: Sources, cases: Array, which: Array, desk: Desk) -> None:
    """Find each word's counts and its key as a context, and note its features."""
    short_loops()
    emissions, knowledge = sources.emissions, sources.emissions.knowledge
    vocabulary, end = knowledge.vocabulary, int64(0)
    for number, token in enumerate(which):
        draft, case = desk.drafts[number], int64(cases[token])
        draft.counts = own = find(vocabulary.lookup, draft.exact)
        draft.known = own != MISSING
        # A new word that opens a sentence may be known in lower case.
        if emissions.folds_case and (case == CASELESS or (case == INITIAL and not draft.known)):
            draft.counts = find(vocabulary.lookup, draft.folded)
        draft.listed = find(sources.lexicon.lookup, draft.exact)
        if draft.listed == MISSING and case >= INITIAL:  # Its case says nothing.
            draft.listed = find(sources.lexicon.lookup, draft.folded)
        if find(sources.trie.roots, mix(AFTER, draft.folded)) > 0:
            draft.context = draft.folded

        start = end
        if own == MISSING or vocabulary.weights[vocabulary.offsets[own]] < sources.pruning.settled:
            word, parts = word_at(desk.spelled, number), desk.parts[number]
            end = note_all(word, parts, case, knowledge, desk.features, start)
        draft.features_end = end
        for feature in desk.features[start:end]:
            hashing.expect(emissions.guesser.rows.lookup, feature)


@step
def _find_rows(sources: Sources, words: int, desk: Desk) -> None:
    """Find the roots of each word's tries, and the guesser's rows for its features."""
    short_loops()
    rows, roots = sources.emissions.guesser.rows, sources.trie.roots
    start = count = 0
    for number in range(words):
        draft, context = desk.drafts[number], desk.drafts[number].context
        draft.before = max(find(roots, mix(BEFORE, context)), 0)
        draft.after = max(find(roots, mix(AFTER, context)), 0)
        draft.history = max(find(roots, mix(HISTORY, context)), 0)
        draft.neighbours = find(sources.neighbours.rows, context)
        for feature in desk.features[start : draft.features_end]:
            desk.rows[np.uint64(count)] = row = find(rows.lookup, feature)
            prefetch(rows.offsets, row)
            count += row != MISSING
        start, draft.rows_end = draft.features_end, count
    guesser.expect(rows, desk.rows[:count])


@step
def _choose(sources: Sources, given: Array, which: Array, desk: Desk) -> int:
    short_loops()
    emissions, shares, candidates = sources.emissions, desk.shares, desk.candidates
    start = used = int64(0)
    for number, token in enumerate(which):
        draft, entry = desk.drafts[number], desk.entries[number]
        guesser.predict(emissions.guesser, desk.rows[start : draft.rows_end], shares)
        start = draft.rows_end
        add_counts(emissions.knowledge.vocabulary, draft.counts, emissions.guess_weight, shares)
        tag = given[token] if len(given) else FREE
        restrict(sources.lexicon, draft.listed, tag, shares)
        # A word that is held to other tags than its usual ones would mislead its neighbours.
        free = (tag == FREE) & (draft.listed == MISSING)
        entry.neighbours = max(draft.neighbours, SILENT) if free else SILENT
        entry.context, entry.known, entry.first = draft.context, draft.known, used
        keep_likeliest(sources.pruning, emissions, shares, entry, candidates)
        attach_contexts(sources.trie.cells, draft, candidates[used : used + entry.count])
        used += entry.count
    return used
