"""The candidates of the words met so far, so that each word is scored once.

A memo serves one thread at a time. It has a fixed size, and starts afresh when it is full.
"""

from typing import NamedTuple, Self

import numpy as np

from tagger import limits
from tagger.classify.rows import find_rows, prefetch_weights
from tagger.decode.candidates import (
    FREE,
    WordModel,
    attach_contexts,
    hold_to_given,
    hold_to_lexicon,
    keep_likeliest,
)
from tagger.model.guesser.features import MOST_FEATURES, prefetch_parts
from tagger.model.scores.emissions import CANDIDATE, guesser_features, tag_probabilities
from tagger.model.scores.neighbours import SILENT
from tagger.model.scores.smoothing import AFTER, BOUNDARY
from tagger.model.scores.trie import root
from tagger.model.vocabulary import keys_of
from tagger.runtime import hashing
from tagger.runtime.compiled import Array, Record, int64, prefetch, records, step
from tagger.runtime.hashing import MISSING, Key, find, mix, prefetch_bucket
from tagger.text.identity import CASELESS, INITIAL, Tokens
from tagger.text.spelling import Spelled, SpelledWord, spell_into, word_at

MOST_WORDS, MOST_CANDIDATES = 140_000, 550_000
_WORDS_AT_ONCE, _LETTERS_AT_ONCE = 16, 1000
EDGE = 0  # The entry of the sentence boundary.
# A word in a case class.
ENTRY = records(
    context=np.uint64,  # The key by which the word is another word's context.
    first=np.uint32,  # Its candidates,
    count=np.uint8,  # and how many they are.
    known=np.bool_,
    neighbours=np.uint16,  # Its row of `Neighbours`.
)
_SIZES = records(entries=np.int64, candidates=np.int64)


class Memo(NamedTuple):
    table: Array  # From a token's key in its case class to its entry.
    entries: Array
    candidates: Array
    sizes: Array

    @classmethod
    def empty(cls) -> Self:
        entries, candidates = np.empty(MOST_WORDS, ENTRY), np.empty(MOST_CANDIDATES, CANDIDATE)
        return cls(hashing.empty_table(MOST_WORDS), entries, candidates, np.zeros(1, _SIZES))

    def copy(self) -> "Memo":
        copy, (entries, candidates) = Memo.empty(), self.sizes[0].item()
        for ours, its, size in zip(self, copy, (None, entries, candidates, None), strict=True):
            its[:size].view(np.uint8)[:] = ours[:size].view(np.uint8)
        return copy


class NewWords(NamedTuple):
    """Room for the words being scored."""

    tokens: Array
    spelled: Spelled
    features: Array  # A row for each word,
    counts: Array  # and how much of it is in use.
    probabilities: Array

    @classmethod
    def empty(cls, tags: int) -> Self:
        spelled = Spelled.empty(_WORDS_AT_ONCE, _LETTERS_AT_ONCE + limits.TOKEN_CHARACTERS)
        tokens, counts = np.empty((2, _WORDS_AT_ONCE), np.int64)
        features = np.empty((_WORDS_AT_ONCE, MOST_FEATURES), np.uint64)
        return cls(tokens, spelled, features, counts, np.empty(tags, np.float32))


@step
def look_up(
    model: WordModel, memo: Memo, new: NewWords, tokens: Tokens, given: Array, entries: Array
) -> None:
    """Find the entry of each token, scoring the words that are new. `given` may be empty."""
    _make_room(model, memo, len(tokens.keys))
    for token in range(len(tokens.keys)):
        prefetch_bucket(memo.table, _key(tokens, given, token))
    count = letters = 0
    for token in range(len(tokens.keys)):
        key = _key(tokens, given, token)
        number = find(memo.table, key)
        if number == MISSING:
            number, new.tokens[count], count = memo.sizes[0].entries + count, token, count + 1
            hashing.put(memo.table, key, number)
            letters += tokens.words.ends[token] - tokens.words.starts[token]
        entries[token] = number
        prefetch(memo.entries, number)
        if count == _WORDS_AT_ONCE or letters > _LETTERS_AT_ONCE or token == len(tokens.keys) - 1:
            _add_words(model, memo, new, tokens, given, count)
            count = letters = 0


@step
def _make_room(model: WordModel, memo: Memo, words: int) -> None:
    sizes = memo.sizes[0]
    candidates = sizes.candidates + (words + 1) * model.pruning.most
    if sizes.entries + words > len(memo.entries) or candidates >= len(memo.candidates):
        hashing.clear(memo.table)
        sizes.entries = sizes.candidates = 0
    if sizes.entries == EDGE:
        boundary = memo.candidates[0]
        boundary.tag, boundary.score, boundary.share = len(model.coarse), 0, 0
        _append(model, memo, BOUNDARY, 1)


@step
def _key(tokens: Tokens, given: Array, token: int) -> Key:
    return mix(int64(tokens.cases[token]) + 4 * (_given(given, token) + 1), tokens.keys[token])


@step
def _given(given: Array, token: int) -> int:
    return int64(given[token]) if len(given) else FREE


@step
def _add_words(
    model: WordModel, memo: Memo, new: NewWords, tokens: Tokens, given: Array, count: int
) -> None:
    """Each pass prefetches for the next. One word at a time, tagging takes a third longer."""
    emissions, rows = model.emissions, model.emissions.guesser.rows
    spell_into(tokens, new.tokens[:count], model.characters, new.spelled)
    for n in range(count):
        word = word_at(new.spelled, n, model.characters)
        prefetch_bucket(emissions.vocabulary.lookup, word.exact)
        prefetch_bucket(model.trie.roots, mix(AFTER, word.folded))
        prefetch_parts(word, emissions.vocabulary)
    for n in range(count):
        word, case = word_at(new.spelled, n, model.characters), int64(tokens.cases[new.tokens[n]])
        new.counts[n] = guesser_features(
            emissions, word, case, model.pruning.frequency_cutoff, new.features[n]
        )
        for feature in new.features[n, : new.counts[n]]:
            prefetch_bucket(rows.lookup, feature)
    for n in range(count):
        new.counts[n] = find_rows(rows, new.features[n, : new.counts[n]])
    for n in range(count):
        prefetch_weights(rows, new.features[n, : new.counts[n]])
    for n in range(count):
        word, case = word_at(new.spelled, n, model.characters), int64(tokens.cases[new.tokens[n]])
        known = tag_probabilities(
            emissions, word, case, new.features[n, : new.counts[n]], new.probabilities
        )
        _add_word(
            model, memo, word, case, _given(given, new.tokens[n]), new.probabilities
        ).known = known


@step
def _add_word(
    model: WordModel, memo: Memo, word: SpelledWord, case: int, given: int, probabilities: Array
) -> Record:
    keys = keys_of(word)
    listed = find(model.lexicon.lookup, keys.exact)
    if listed == MISSING and case >= INITIAL:  # Its case says nothing.
        listed = find(model.lexicon.lookup, keys.folded)
    if given != FREE:
        hold_to_given(model.coarse, given, probabilities)
    elif listed != MISSING:
        hold_to_lexicon(model, listed, probabilities)

    context = keys.folded_rare_class if case == CASELESS else keys.rare_class
    if root(model.trie, AFTER, keys.folded):  # It is common enough to be context as itself.
        context = keys.folded
    count = keep_likeliest(model, probabilities, memo.candidates[memo.sizes[0].candidates :])
    entry = _append(model, memo, context, count)
    if given != FREE or listed != MISSING:  # Its usual tags would mislead its neighbours.
        entry.neighbours = SILENT
    return entry


@step
def _append(model: WordModel, memo: Memo, context: Key, count: int) -> Record:
    """An entry for the `count` candidates that lie after the last entry's."""
    sizes = memo.sizes[0]
    entry = memo.entries[sizes.entries]
    entry.context, entry.first, entry.count = context, sizes.candidates, count
    entry.neighbours = find(model.neighbours.rows, context) + 1
    attach_contexts(model.trie, context, memo.candidates[entry.first : sizes.candidates + count])
    sizes.entries, sizes.candidates = sizes.entries + 1, sizes.candidates + count
    return entry
