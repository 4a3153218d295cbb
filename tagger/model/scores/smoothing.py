"""Smoothing: how likely a tag is after its history, and a word after its neighbour.

Each finer context corrects a coarser estimate by a ratio, so every term is a log score to add,
and a context never seen adds nothing. With t2, t1 the previous tags and w1 the previous word:

    bigrams   P(t | t1)                   dense
    TRIGRAM   ... | t2, t1                path t1, t2, t
    AFTER     ... | w1, t1                path w1, t1, t
    HISTORY   ... | w1, t2, t1            path w1, t1, t2, t
    BEFORE    P(w | t, t1) / P(w | t)     path w, t, t1
    PAIR      ... | w1, t1, t             path (w1, w), t, t1
"""

from typing import NamedTuple

import numpy as np

from tagger.model.counts import FORGOTTEN, Counts
from tagger.model.scores.trie import Forest, Level, Trie, pack, to_units
from tagger.model.vocabulary import WordKeys
from tagger.runtime import hashing
from tagger.runtime.compiled import I16, Array
from tagger.runtime.hashing import mixed

TRIGRAM, AFTER, HISTORY, BEFORE = range(4)
BOUNDARY = np.uint64(0)  # The key of the word before and after every sentence.


class _Ks(NamedTuple):
    """Witten-Bell's k for each term: the larger, the harder the prior is to overrule."""

    bigram: float = 2
    trigram: float = 6
    after: float = 4
    history: float = 15
    before: float = 6
    pair: float = 8


# With up to 50 tags, halving or doubling any one moves dev accuracy by less than 0.1 points. In a
# corpus large enough to be pruned, pairs of words can be trusted with more.
USUAL, LARGE = _Ks(), _Ks(after=8, history=30, before=15, pair=4)
# Every k grows by this much per unit of the chance that the next tag bigram is a new one, so that
# a large tagset on a small corpus is smoothed more.
SMOOTHING_SCALE = 50
# A word seen no more often than this is context only by its rough key.
RARE_CONTEXT = 5
# Stands for the log of zero, so that an impossible sentence still has a least impossible path.
IMPOSSIBLE = -60.0
# Of the uses of pruned pairs, about this share were each the first of its kind.
PRUNED_VARIETY = 0.75
_ALL = slice(None)
_Rows = Array | slice
_K = float | Array  # For all contexts, or for each.


class Contexts(NamedTuple):
    bigrams: I16  # (tags + 1, tags + 1), in the trie's units.
    trie: Trie


def bigram_counts(counts: Counts) -> Array:
    width = len(counts.tags) + 1
    pairs = counts.events.tag1 * width + counts.events.tag
    return np.bincount(pairs, counts.token_weights, width * width).reshape(width, width)


def witten_bell_rows(table: Array, k: float = 1) -> Array:
    """Each row of a table of counts as a distribution, backed off to the column totals."""
    prior = table.sum(0) + 0.01
    prior /= prior.sum()
    backoff_mass = k * np.minimum(table, 1).sum(1, keepdims=True) + 1e-9
    return np.asarray((table + backoff_mass * prior) / (table.sum(1, keepdims=True) + backoff_mass))


def lidstone_rows(table: Array, gamma: float) -> Array:
    totals = table.sum(1, keepdims=True) + gamma * table.shape[1]
    return np.asarray((table + gamma) / np.where(totals > 0, totals, 1))


def _witten_bell(
    contexts: Level, outcomes: Level, prior: Array, k: _K, rows: _Rows = _ALL
) -> Array:
    """Score WB(counts, prior, k) / prior, and return that ratio for each of the outcomes' events.

    Those are `rows` of the contexts' events. The others' outcomes were pruned, and their counts
    go to the prior. A context scores the share that it leaves to the prior, and a seen outcome
    scores the rest.
    """
    seen, totals = outcomes.totals(), contexts.totals()
    context = contexts.of_event[rows][outcomes.examples]
    lost = 0 if rows is _ALL else np.maximum(totals - np.bincount(context, seen, len(totals)), 0)
    distinct = np.bincount(context, np.minimum(seen, 1), len(totals)) + PRUNED_VARIETY * lost
    backoff_mass = k * distinct + lost
    left = backoff_mass / (totals + k * distinct)
    gain = 1 + seen / (backoff_mass[context] * prior[outcomes.examples])
    contexts.scores += np.log(left)
    outcomes.scores += np.log(gain)
    return np.asarray((left[context] * gain)[outcomes.of_event])


def context_keys(counts: Counts, keys: WordKeys) -> Array:
    """The key by which each word is context, and then the sentence boundary's."""
    folded, _ = hashing.number(keys.folded)
    frequent = np.bincount(folded, counts.word_totals())[folded] > RARE_CONTEXT
    return np.append(np.where(frequent, keys.folded, keys.rare_class), BOUNDARY)


def _trigram_levels(counts: Counts) -> tuple[Level, Level, Level]:
    tag2, _, tag1, _, tag = counts.events
    weights = counts.weights[rows := counts.unpruned_rows(tag2)]
    roots = Level.roots(mixed(TRIGRAM, np.full(len(weights), BOUNDARY)), weights)
    histories = roots.branch(tag1[rows]).branch(tag2[rows])
    return roots, histories, histories.branch(tag[rows])


def contextual(counts: Counts, keys: Array | None, order: int) -> Contexts:
    """`keys` are from `context_keys`. Without them, only tags are context."""
    table = bigram_counts(counts)
    scale = 1 + SMOOTHING_SCALE * (table == 1).sum() / table.sum()  # By Good-Turing.
    ks = _Ks(*(scale * k for k in (LARGE if counts.is_pruned else USUAL)))
    bigrams = witten_bell_rows(table, ks.bigram)
    bigram = bigrams[counts.events.tag1, counts.events.tag]
    forests, trigram = [], None
    if order == 2:
        forest, trigram = _trigram_term(counts, bigram, ks.trigram)
        forests.append(forest)
    if keys is not None:
        after, before, pair, after_ratio = _neighbour_terms(counts, keys, table, bigram, ks)
        forests += after, before, pair
        if trigram is not None:
            forests.append(_history_term(counts, keys, trigram * after_ratio, ks.history))
    return Contexts(to_units(np.log(bigrams)), pack(forests, len(table)))


def _trigram_term(counts: Counts, bigram: Array, k: float) -> tuple[Forest, Array]:
    """And each event's probability from both its tags, as `bigram` has it from one."""
    roots, histories, trigrams = _trigram_levels(counts)
    trigram, rows = bigram.copy(), counts.unpruned_rows(counts.events.tag2)
    trigram[rows] *= _witten_bell(histories, trigrams, bigram[rows], k)
    return roots.finished(), trigram


def _neighbour_terms(
    counts: Counts, keys: Array, table: Array, bigram: Array, ks: _Ks
) -> tuple[Forest, Forest, Forest, Array]:
    """AFTER, BEFORE and PAIR, and the ratio by which AFTER corrects each event."""
    (_, word1, tag1, word, tag), weights = counts.events, counts.weights
    before, emission = _before_term(counts, keys, table, ks.before)

    rows, after_ratio = counts.unpruned_rows(word1), np.ones(len(weights))
    after = Level.roots(mixed(AFTER, keys[word1[rows]]), weights[rows])
    tagged_previous = after.branch(tag1[rows])
    followers = tagged_previous.branch(tag[rows])
    k = _raised(ks.after, _shares(tagged_previous, table.sum(1)))
    after_ratio[rows] = _witten_bell(tagged_previous, followers, bigram[rows], k)

    rows = counts.unpruned_rows(word1, word)
    pair = Level.roots(mixed(keys[word1[rows]], keys[word[rows]]), weights[rows])
    among = (
        _ALL if isinstance(rows, slice) else np.flatnonzero(word[word1 != FORGOTTEN] != FORGOTTEN)
    )
    outcomes = pair.branch(tag[rows]).branch(tag1[rows])
    _witten_bell(followers, outcomes, emission[rows], ks.pair, among)
    return after.finished(), before, pair.finished(), after_ratio


def _before_term(counts: Counts, keys: Array, table: Array, k: float) -> tuple[Forest, Array]:
    """And the probability of each event's word, given its tag and the one before."""
    (_, _, tag1, word, tag), rows = counts.events, counts.unpruned_rows(counts.events.word)
    before = Level.roots(mixed(BEFORE, keys[word[rows]]), counts.weights[rows])
    tagged = before.branch(tag[rows])
    backward = witten_bell_rows(table.T)[tag[rows], tag1[rows]]
    shares, emission = _shares(tagged, table.sum(0)), np.ones(len(word))
    ratio = _witten_bell(tagged, tagged.branch(tag1[rows]), backward, _raised(k, shares))
    emission[rows] = shares[tagged.of_event] * ratio
    return before.finished(), emission


def _history_term(counts: Counts, keys: Array, prior: Array, k: float) -> Forest:
    tag2, word1, tag1, _, tag = counts.events
    rows = counts.unpruned_rows(word1, tag2)
    history = Level.roots(mixed(HISTORY, keys[word1[rows]]), counts.weights[rows])
    histories = history.branch(tag1[rows]).branch(tag2[rows])
    _witten_bell(histories, histories.branch(tag[rows]), prior[rows], k)
    return history.finished()


def _shares(tagged: Level, tag_totals: Array) -> Array:
    """How much of its tag's count each tagged word makes up."""
    return np.asarray(tagged.totals() / tag_totals[tagged.labels])


def _raised(k: float, shares: Array) -> Array:
    """The prior already holds that share of the word's evidence, which must not count twice."""
    return np.asarray(k / np.maximum(1 - shares, 1e-6))


def classroom(counts: Counts, order: int, gamma: float) -> Contexts:
    """P(t | t1) or P(t | t2, t1) alone, with `gamma` added to every count."""
    table = bigram_counts(counts)
    width = len(table)
    if order == 1:
        return Contexts(to_units(_log(lidstone_rows(table, gamma))), pack([], width))
    roots, histories, trigrams = _trigram_levels(counts)
    totals = histories.totals() + gamma * width
    seen = trigrams.totals() + gamma
    unseen = _log(gamma / totals)
    # A history never seen has every tag equally likely.
    uniform = np.full((width, width), -np.log(width))
    histories.scores = unseen + np.log(width)
    trigrams.scores = np.log(seen / totals[trigrams.parents]) - unseen[trigrams.parents]
    return Contexts(to_units(uniform), pack([roots.finished()], width))


def _log(probabilities: Array) -> Array:
    return np.asarray(np.log(np.maximum(probabilities, np.exp(IMPOSSIBLE))))
