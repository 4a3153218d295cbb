"""The tags that each word may take, with their emission scores."""

from typing import NamedTuple

import numpy as np

from tagger import hashing
from tagger.compiled import Array, Record, kernel, prefetch, step
from tagger.model import guesser
from tagger.model.contexts import AFTER, BEFORE, BOUNDARY, HISTORY
from tagger.model.emissions import Emissions
from tagger.model.features import Knowledge, extract
from tagger.model.model import Model
from tagger.model.trie import UNITS_PER_NAT, child
from tagger.model.vocabulary import WordRows, word_keys
from tagger.text.characters import CHARACTERS
from tagger.text.identity import CASELESS, INITIAL
from tagger.text.spelling import Spelled

FREE = -1  # In place of a token's given tag.
# What the decoder knows of a word in a case class. Entry 0 is the sentence boundary.
ENTRY = np.dtype(
    [
        ("context", np.uint64),  # The key by which the word is another word's context.
        ("first", np.uint32),  # Its candidates.
        ("count", np.uint16),
        ("known", np.bool_),
    ],
    align=True,
)
# A tag with its emission score, and its nodes in the word's three tries.
CANDIDATE = np.dtype(
    [
        ("tag", np.uint16),
        ("after_score", np.int16),
        ("score", np.int32),
        ("before", np.uint32),
        ("after", np.uint32),
        ("history", np.uint32),
    ]
)
# The least share of a tag that a lexicon allows: the user knows what the corpus did not show.
_LISTED_SHARE = np.float32(0.02)
_TERMS = np.array([[BEFORE], [AFTER], [HISTORY]], np.uint64)


class Pruning(NamedTuple):
    ratio: float  # Keep tags whose P(t | w) is at least this share of the word's best,
    most: int  # but no more than this many,
    beam: float  # and states within this many nats of the best at their token.
    settled: float = np.inf  # A word seen this often with one tag needs no guess.


class _Evidence(NamedTuple):
    """For each word: its rows in the model's tables, or -1."""

    counts: Array
    listed: Array
    given: Array
    features: Array  # Ragged, by
    offsets: Array


def fill_boundary(model: Model, entries: Array, candidates: Array) -> None:
    entries[0] = (BOUNDARY, 0, 1, True)
    candidates[0] = (len(model.tags), 0, 0, 0, 0, 0)
    roots = model.contexts.trie.bases(hashing.mixed(_TERMS, BOUNDARY))
    _attach_contexts(model.contexts.trie.cells, roots, entries[:1], candidates)


def fill_entries(
    model: Model,
    lexicon: WordRows,
    pruning: Pruning,
    spelled: Spelled,
    cases: Array,
    given: Array,
    entries: Array,
    candidates: Array,
) -> None:
    """Fill `entries[1:]` for these words, putting their candidates after those of `entries[0]`."""
    emissions, trie = model.emissions, model.contexts.trie
    vocabulary = emissions.vocabulary
    keys, caseless = word_keys(spelled), cases == CASELESS
    own = hashing.find_all(vocabulary.lookup, keys.exact)
    counts = own
    if emissions.folds_case:  # A new word that opens a sentence may be known in lower case.
        folds = caseless | ((cases == INITIAL) & (own < 0))
        counts = hashing.find_all(vocabulary.lookup, np.where(folds, keys.folded, keys.exact))
    listed = hashing.find_all(lexicon.lookup, keys.exact)
    if len(lexicon.keys):  # Where case says nothing, the lexicon may have the word in another.
        other_case = (listed < 0) & (cases >= INITIAL)
        listed[other_case] = hashing.find_all(lexicon.lookup, keys.folded[other_case])

    guessed = (own < 0) | (vocabulary.weights[vocabulary.offsets[own.clip(0)]] < pruning.settled)
    knowledge = Knowledge(vocabulary, emissions.classes, CHARACTERS)
    features, offsets = extract(spelled, np.flatnonzero(guessed), cases[guessed], knowledge)
    features = hashing.find_all(emissions.guesser.rows.lookup, features)
    offsets = offsets[np.concatenate([[0], np.cumsum(guessed)])]
    evidence = _Evidence(counts, listed, given, features, offsets)
    shares = np.empty(len(model.tags), np.float32)
    _choose_all(emissions, lexicon, pruning, evidence, shares, entries, candidates)

    frequent = trie.bases(hashing.mixed(AFTER, keys.folded)) > 0
    context = np.where(frequent, keys.folded, np.where(caseless, keys.rough_folded, keys.rough))
    entries["context"][1:], entries["known"][1:] = context, own >= 0
    roots = trie.bases(hashing.mixed(_TERMS, context))
    _attach_contexts(trie.cells, roots, entries[1:], candidates)


@kernel
def _choose_all(
    emissions: Emissions,
    lexicon: WordRows,
    pruning: Pruning,
    evidence: _Evidence,
    shares: Array,
    entries: Array,
    candidates: Array,
) -> None:
    features, offsets = evidence.features, evidence.offsets
    words = len(evidence.counts)
    for word in range(words):
        ahead = min(word + 2, words - 1)
        guesser.expect(emissions.guesser.rows, features[offsets[ahead] : offsets[ahead + 1]])
        guesser.expect(emissions.vocabulary, evidence.counts[ahead : ahead + 1])
        guesser.predict(emissions.guesser, features[offsets[word] : offsets[word + 1]], shares)
        _add_counts(emissions.vocabulary, evidence.counts[word], emissions.guess_weight, shares)
        _restrict(lexicon, evidence.listed[word], evidence.given[word], shares)
        entry = entries[word + 1]
        entry.first = entries[word].first + entries[word].count
        _choose(pruning, emissions.tag_scores, shares, entry, candidates)


@step
def _add_counts(vocabulary: WordRows, number: int, guess_weight: float, shares: Array) -> None:
    """Turn the guess into P(t | w)."""
    if number == hashing.MISSING:
        return
    start, end = vocabulary.offsets[number], vocabulary.offsets[number + 1]
    total = guess_weight
    for position in range(start, end):
        total += vocabulary.weights[position]
    scale = np.float32(guess_weight / total)
    for tag in range(len(shares)):
        shares[tag] *= scale
    for position in range(start, end):
        shares[vocabulary.labels[position]] += vocabulary.weights[position] / total


@step
def _restrict(lexicon: WordRows, number: int, given: int, shares: Array) -> None:
    """Leave only the given tag, or else only those that the lexicon lists."""
    if given != FREE:
        for tag in range(len(shares)):
            shares[tag] = tag == given
    elif number != hashing.MISSING:
        total = np.float32(0)
        for position in range(lexicon.offsets[number], lexicon.offsets[number + 1]):
            tag = lexicon.labels[position]
            shares[tag] = -max(shares[tag], _LISTED_SHARE)  # The sign marks it.
            total += shares[tag]
        for tag in range(len(shares)):
            shares[tag] = max(shares[tag] / total, np.float32(0))


@step
def _choose(
    pruning: Pruning, tag_scores: Array, shares: Array, entry: Record, candidates: Array
) -> None:
    """Make candidates of the likeliest tags, best first. Of equals, the commoner tag wins."""
    best = np.float32(0)
    for share in shares:
        best = max(best, share)
    floor = best * pruning.ratio
    chosen = candidates[entry.first : entry.first + pruning.most + 1]
    count = 0
    for tag in range(len(shares)):
        if shares[tag] <= floor:
            continue
        place = count
        while place:
            rival = chosen[place - 1].tag
            if (shares[rival], tag_scores[tag]) >= (shares[tag], tag_scores[rival]):
                break
            chosen[place].tag = rival
            place -= 1
        chosen[place].tag = tag
        count = min(count + 1, pruning.most)
    for place in range(count):
        candidate = chosen[place]
        score = np.log(shares[candidate.tag]) + tag_scores[candidate.tag]
        candidate.score = np.rint(score * UNITS_PER_NAT)
    entry.count = count


@kernel
def _attach_contexts(cells: Array, roots: Array, entries: Array, candidates: Array) -> None:
    for word in range(len(entries)):
        ahead = min(word + 8, len(entries) - 1)
        for term in range(len(roots)):
            prefetch(cells, roots[term, ahead] + candidates[entries[ahead].first].tag)
        for number in range(entries[word].first, entries[word].first + entries[word].count):
            candidate = candidates[number]
            before = child(cells, roots[0, word], candidate.tag)
            after = child(cells, roots[1, word], candidate.tag)
            candidate.score += before.score
            candidate.before, candidate.after = before.base, after.base
            candidate.after_score = after.score
            candidate.history = child(cells, roots[2, word], candidate.tag).base
