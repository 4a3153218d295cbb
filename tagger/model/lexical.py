"""Estimating what a word says about its tag: the vocabulary, and the guesser's examples."""

from typing import NamedTuple

import numpy as np

from tagger.data.characters import CHARACTERS, UPPER
from tagger.model import guesser
from tagger.model.counts import Counts
from tagger.model.emissions import Emissions
from tagger.model.features import extract
from tagger.model.guesser import Examples, Guesser
from tagger.model.vocabulary import WordKeys, listed, word_rows
from tagger.runtime import hashing, ragged
from tagger.runtime.compiled import Array
from tagger.runtime.hashing import tally
from tagger.runtime.parallel import ordered_map
from tagger.text.identity import CAPITAL, CASELESS, INITIAL, SMALL
from tagger.text.spelling import Spelled

# Words seen at most this often teach the guesser.
RARE_WORD = 60
# The guess counts as this many sightings of the word.
GUESS_WEIGHT = 1.0
# "Bread" is mostly a name inside a sentence, but at its start it is mostly "bread". So there the
# counts of all cases weigh this much beside its own. Chosen on the dev splits.
OPENER_WEIGHT = 0.5
# The terms for neighbouring words overlap, and would outvote the word itself. So beside them its
# score is WORD_WEIGHT * log P(t | w) - PRIOR_WEIGHT * log P(t). A corpus that is large enough to be
# pruned does better without.
WORD_WEIGHT, PRIOR_WEIGHT = 1.2, 1.1
# Without smoothing, the guess matters only to a word that has no counts.
_NO_SMOOTHING = 1e-20


class _RareWords(NamedTuple):
    words: Array
    cases: Array
    examples: Examples


def contextual(counts: Counts, spelled: Spelled, keys: WordKeys, seed: int) -> Emissions:
    word, tag, weight = counts.word_tags()
    both = np.concatenate([keys.exact[word], keys.folded[word]])
    vocabulary = word_rows(both, np.tile(tag, 2), np.tile(weight, 2))
    classes = listed(counts.classes)
    cased, caseless = _cased_examples(counts, spelled), _caseless_examples(keys, word, tag, weight)
    totals = counts.tag_totals()
    priors = (totals[:-1] + 0.01) / totals.sum()
    bias = np.zeros(len(priors), np.float32)  # The case feature learns a better one.

    def fit(rare: _RareWords) -> tuple[Array, Array, Array]:
        features = extract(spelled, rare.words, rare.cases, vocabulary, classes)
        return guesser.fit(rare.examples, *features, bias, seed, least_uses=1 + counts.is_pruned)

    fitted = zip(*ordered_map(fit, [cased, caseless]), strict=True)
    features, tags, weights = map(np.concatenate, fitted)
    guess = Guesser(bias, guesser.weight_rows(features, tags, weights, len(bias)))
    rarity = -np.log(priors)
    return Emissions(vocabulary, classes, guess, rarity, GUESS_WEIGHT, 1.0, True, OPENER_WEIGHT)


def beside_neighbours(alone: Emissions) -> Emissions:
    return alone._replace(word_weight=WORD_WEIGHT, tag_scores=PRIOR_WEIGHT * alone.tag_scores)


def classroom(counts: Counts, keys: WordKeys, gamma: float) -> Emissions:
    """P(w | t) with `gamma` added to the count of every word, and of one unknown word."""
    word, tag, weight = counts.word_tags()
    totals = counts.tag_totals()[:-1] + gamma * (len(counts.words) + 1) + _NO_SMOOTHING
    # A uniform guess adds gamma. With none to add, an unknown word is as likely from any tag.
    bias = np.zeros(len(totals)) if gamma else np.log(totals / totals.sum())
    return Emissions(
        word_rows(keys.exact[word], tag, weight),
        listed({}),
        Guesser(bias.astype(np.float32), listed({})),
        -np.log(totals / totals.sum()),
        guess_weight=gamma * len(totals) or _NO_SMOOTHING,
        word_weight=1.0,
        folds_case=False,
    )


def _cased_examples(counts: Counts, spelled: Spelled) -> _RareWords:
    events = counts.events
    rare = np.append(counts.word_totals() <= RARE_WORD, False)[events.word]
    word = events.word[rare]
    first_letters = np.append(spelled.letters, np.uint32(0))[spelled.offsets[:-1]]
    capital = (CHARACTERS["kind"][first_letters] == UPPER)[word]
    opening = events.tag1[rare] == len(counts.tags)
    case = np.where(capital, np.where(opening, INITIAL, CAPITAL), SMALL)
    return _examples(word, case, events.tag[rare], counts.weights[rare])


def _caseless_examples(keys: WordKeys, word: Array, tag: Array, weight: Array) -> _RareWords:
    folded, firsts = hashing.number(keys.folded)
    rare = (np.bincount(folded[word], weight) <= RARE_WORD)[folded[word]]
    spelling = firsts[folded[word[rare]]]
    return _examples(spelling, np.full(len(spelling), CASELESS), tag[rare], weight[rare])


def _examples(word: Array, case: Array, tag: Array, weight: Array) -> _RareWords:
    example, firsts = hashing.number(word.astype(np.int64) << 2 | case)
    example, tag, weight = tally(example, tag, weight)
    shares = weight / np.bincount(example, weight)[example]
    offsets = ragged.offsets_of(np.bincount(example))
    return _RareWords(word[firsts], case[firsts], Examples(offsets, tag, shares.astype(np.float32)))
