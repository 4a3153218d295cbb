"""Training the guesser. Rare words are the best stand-ins for unknown ones, so they teach it."""

from typing import NamedTuple

import numpy as np

from tagger.classify.loglinear import Classifier
from tagger.classify.rows import SparseRows
from tagger.classify.training import Features, Schedule, Targets, Weights, fit
from tagger.data.characters import CHARACTERS, UPPER
from tagger.model.counts import Counts
from tagger.model.guesser.features import extract
from tagger.model.vocabulary import WordKeys
from tagger.runtime import hashing, ragged
from tagger.runtime.compiled import Array
from tagger.runtime.hashing import tally
from tagger.runtime.parallel import ordered_map
from tagger.text.identity import CAPITAL, CASELESS, INITIAL, SMALL
from tagger.text.spelling import Spelled

RARE_WORD = 60  # Words seen at most this often teach the guesser.


class _RareWords(NamedTuple):
    words: Array
    cases: Array
    tags: Targets


def train_guesser(
    counts: Counts,
    spelled: Spelled,
    keys: WordKeys,
    vocabulary: SparseRows,
    classes: SparseRows,
    seed: int,
) -> Classifier:
    """Returns a classifier from a word's features to its tag.

    Words in caseless sentences have features of their own, so the two halves train side by side.
    """
    schedule = Schedule(least_uses=1 + counts.is_pruned)

    def weights_of(rare: _RareWords) -> Weights:
        features = Features(*extract(spelled, rare.words, rare.cases, vocabulary, classes))
        return fit(features, rare.tags, len(counts.tags), schedule, seed)

    halves = _cased_examples(counts, spelled), _caseless_examples(keys, *counts.word_tags())
    columns = zip(*ordered_map(weights_of, halves), strict=True)
    return Weights(*map(np.concatenate, columns)).classifier(len(counts.tags))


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
    return _RareWords(word[firsts], case[firsts], Targets(offsets, tag, shares.astype(np.float32)))
