"""Estimating what a word says about its tag: its counts, and the guess."""

import numpy as np

from tagger.classify.loglinear import Classifier
from tagger.model.counts import Counts
from tagger.model.guesser.examples import train_guesser
from tagger.model.guesser.token_classes import class_rows
from tagger.model.scores.emissions import Emissions
from tagger.model.vocabulary import WordKeys, listed, word_rows
from tagger.text.spelling import Spelled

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


def contextual(counts: Counts, spelled: Spelled, keys: WordKeys, seed: int) -> Emissions:
    word, tag, weight = counts.word_tags()
    both = np.concatenate([keys.exact[word], keys.folded[word]])
    vocabulary = word_rows(both, np.tile(tag, 2), np.tile(weight, 2))
    classes = listed(counts.classes)
    totals = counts.tag_totals()
    priors = (totals[:-1] + 0.01) / totals.sum()
    guess = train_guesser(counts, spelled, keys, vocabulary, classes, seed)
    rarity = -np.log(priors)
    weights = GUESS_WEIGHT, 1.0, True, OPENER_WEIGHT
    return Emissions(vocabulary, classes, guess, rarity, *weights, class_rows(counts, spelled))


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
        Classifier(bias.astype(np.float32), listed({})),
        -np.log(totals / totals.sum()),
        guess_weight=gamma * len(totals) or _NO_SMOOTHING,
        word_weight=1.0,
        folds_case=False,
    )
