"""Forgetting the rare contexts of a large corpus, which would make up most of its model.

An event is cut into parts: the tag two back, the previous word and the word each go to exactly one,
and all parts keep the two tags between. So no count is lost but those of the contexts forgotten.
"""

from dataclasses import replace

import numpy as np

from tagger.model.counts import FORGOTTEN, Counts, Events
from tagger.model.scores.smoothing import context_keys
from tagger.model.vocabulary import word_keys
from tagger.runtime import hashing
from tagger.runtime.compiled import Array
from tagger.text.spelling import spell_words

# A pair of words, or a word with two tags, is kept if it occurs once in so many tokens. These
# keep the bundled model, of ten million tokens, near 30 MB.
TOKENS_PER_PAIR, TOKENS_PER_HISTORY = 2_000_000, 200_000
_LARGE_CORPUS = 4_000_000


def pruned(counts: Counts) -> Counts:
    """Those of a corpus under four million tokens stay whole."""
    is_large = counts.tag_totals().sum() >= _LARGE_CORPUS
    return common_contexts(counts, TOKENS_PER_PAIR, TOKENS_PER_HISTORY) if is_large else counts


def common_contexts(counts: Counts, tokens_per_pair: float, tokens_per_history: float) -> Counts:
    """Returns the counts without the contexts that occur less than once in so many tokens."""
    tokens = counts.tag_totals().sum()
    tag2, word1, tag1, word, tag = counts.events
    keys = np.append(context_keys(counts, word_keys(spell_words(counts.words))), np.uint64(0))

    def is_common(key: Array, known: Array, tokens_each: float) -> Array:
        numbers, _ = hashing.number(key)
        totals = np.bincount(numbers, counts.weights * known)
        return np.asarray(known & (word1 != FORGOTTEN) & (totals[numbers] * tokens_each >= tokens))

    history = hashing.mixed(keys[word1], tag2.astype(np.int64) << 16 | tag1)
    has_history = is_common(history, (tag2 != FORGOTTEN) & (word1 != FORGOTTEN), tokens_per_history)
    pair = hashing.mixed(keys[word1], keys[word])
    has_pair = is_common(pair, (word != FORGOTTEN) & (word1 != FORGOTTEN), tokens_per_pair)

    nothing = np.full_like(tag, FORGOTTEN)
    kept_tag2, kept_word = np.where(has_history, tag2, nothing), np.where(has_pair, word, nothing)
    parts = [
        (Events(kept_tag2, word1, tag1, kept_word, tag), word1 != FORGOTTEN),
        (Events(tag2, nothing, tag1, nothing, tag), ~has_history & (tag2 != FORGOTTEN)),
        (Events(nothing, nothing, tag1, word, tag), ~has_pair & (word != FORGOTTEN)),
    ]
    events = Events(*(np.concatenate([part[n][rows] for part, rows in parts]) for n in range(5)))
    weights = np.concatenate([counts.weights[rows] for _, rows in parts])
    merged = Counts.from_events(counts.words, counts.tags, events, weights)
    return replace(counts, events=merged.events, weights=merged.weights)
