"""How likely a word is under a tag: by itself, and then after the word and the tag before it."""

import math
from typing import NamedTuple

import numpy as np

from tagger.classify.loglinear import Classifier, add_weights, softmax
from tagger.classify.rows import SparseRows, row
from tagger.model.guesser.features import note_features
from tagger.model.guesser.token_classes import token_class
from tagger.model.scores.trie import UNITS_PER_NAT, child
from tagger.runtime.compiled import F64, Array, Record, float32, float64, int64, records, step
from tagger.runtime.hashing import MISSING, find
from tagger.text.identity import CASELESS, INITIAL
from tagger.text.spelling import SpelledWord

# A word under a tag: its own score, and the nodes from which smoothing.py's terms go on.
CANDIDATE = records(
    tag=np.uint16,
    score=np.int16,
    share=np.int16,  # The part of the score that is from P(t | w).
    after_score=np.int16,
    before=np.uint32,
    after=np.uint32,
    trigram=np.uint32,
    history=np.uint32,
)


class Emissions(NamedTuple):
    vocabulary: SparseRows  # The count of each word under each tag.
    classes: SparseRows  # Induced from untagged text.
    guesser: Classifier
    tag_scores: F64  # Turn log P(t | w) into log P(w | t), up to a constant for the word.
    guess_weight: float  # The guess counts as this many sightings of the word.
    word_weight: float  # The power of P(t | w).
    folds_case: bool  # Whether caseless sentences use the counts of all letter cases.
    opener_weight: float = 0.0  # Of those, beside the counts of a word that opens a sentence.
    token_classes: SparseRows = SparseRows.empty()  # The tags of marks, emoji and the like.


@step
def guesser_features(
    emissions: Emissions, word: SpelledWord, case: int, frequency_cutoff: float, features: Array
) -> int:
    """Notes the features to guess by, or none if one tag's count reaches `frequency_cutoff`."""
    vocabulary = emissions.vocabulary
    exact = find(vocabulary.lookup, word.exact)
    if exact != MISSING and vocabulary.weights[vocabulary.offsets[exact]] >= frequency_cutoff:
        return 0
    return note_features(word, case, vocabulary, emissions.classes, features)


@step
def tag_probabilities(
    emissions: Emissions, word: SpelledWord, case: int, rows: Array, probabilities: Array
) -> bool:
    """Fill `probabilities` with P(t | w) = (c(w, t) + a * guess(t | w)) / (c(w) + a).

    `rows` are the guesser's for the word's features. Returns whether the word is known.
    """
    vocabulary, weight = emissions.vocabulary, emissions.guess_weight
    exact, folded = find(vocabulary.lookup, word.exact), MISSING
    add_weights(emissions.guesser, rows, probabilities)
    softmax(probabilities)
    if exact == MISSING:
        _guess_by_class(emissions.token_classes, word, probabilities)
    if emissions.folds_case and case >= INITIAL:  # Its case says little or nothing.
        folded = find(vocabulary.lookup, word.folded)
    if folded != MISSING and (case == CASELESS or exact == MISSING or emissions.opener_weight):
        weight += emissions.opener_weight * _add_counts(vocabulary, folded, weight, probabilities)
    if exact != MISSING and not (emissions.folds_case and case == CASELESS):
        _add_counts(vocabulary, exact, weight, probabilities)
    return exact != MISSING


@step
def _guess_by_class(classes: SparseRows, word: SpelledWord, probabilities: Array) -> None:
    """Replaces the guess, if the word is of a class whose letters say nothing."""
    start, end = row(classes, np.uint64(token_class(word)))
    for tag in range(len(probabilities) if end > start else 0):
        probabilities[tag] = 0
    for position in range(start, end):
        probabilities[classes.labels[position]] = classes.weights[position]


@step
def _add_counts(
    vocabulary: SparseRows, number: int, guess_weight: float, probabilities: Array
) -> float:
    """Returns their sum."""
    start, end = vocabulary.offsets[number], vocabulary.offsets[number + 1]
    total = float64(guess_weight)
    for position in range(start, end):
        total += vocabulary.weights[position]
    scale = float32(guess_weight / total)
    for tag in range(len(probabilities)):
        probabilities[tag] *= scale
    for position in range(start, end):
        probabilities[vocabulary.labels[position]] += vocabulary.weights[position] / total
    return total - guess_weight


@step
def score_word(emissions: Emissions, probabilities: Array, candidate: Record) -> None:
    """Give the candidate log P(w | t), from the word's `tag_probabilities`."""
    share = emissions.word_weight * math.log(float64(probabilities[candidate.tag]))
    candidate.share = np.rint(share * UNITS_PER_NAT)
    candidate.score = np.rint((share + emissions.tag_scores[candidate.tag]) * UNITS_PER_NAT)


@step
def emission_score(cells: Array, pair: int, tag1: int, candidate: Record) -> int:
    """log P(w | w1, t1, t), in the trie's units. `pair` is the root of the two words."""
    return (
        int64(candidate.score)
        + child(cells, candidate.before, tag1).score
        + child(cells, child(cells, pair, candidate.tag).children, tag1).score
    )
