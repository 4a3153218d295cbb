"""The features of a word in its sentence, by which its features and some lemmas are chosen.

They are the word and its affixes, and then the words and the parts of the tags of ten others: two
on each side, and the nearest verb, noun and adposition or conjunction on each side.
"""

from typing import NamedTuple

import numpy as np

from tagger.classify.loglinear import NO_FEATURE
from tagger.classify.rows import SparseRows, row
from tagger.data.batch import Batch
from tagger.model.morphology.parts import MOST_PARTS, OTHER, TagKeys
from tagger.runtime.compiled import Array, Handle, kernel, step
from tagger.runtime.hashing import SEED, mix
from tagger.text.spelling import fold, plain_keys

NEIGHBOURS = (
    *("the word before", "the word after", "the word two before", "the word two after"),
    *(
        f"the nearest {role} {side}"
        for role in ("verb", "noun or pronoun", "adposition or conjunction")
        for side in ("before", "after")
    ),
)
_WORD_FEATURES = 10  # Its word class, itself, four suffixes, a prefix and three induced classes.
_NEIGHBOUR_FEATURES = 3 + MOST_PARTS  # Its word, its word class, an induced class and its parts.
_NEIGHBOURS, _ADJACENT = len(NEIGHBOURS), 4
_REACH = 12  # How far to look for the nearest word of a role.


class Lexis(NamedTuple):
    """What the features know of tags, words and characters."""

    tags: TagKeys
    classes: SparseRows  # The word classes that untagged text gave.
    characters: Array


class Context(NamedTuple):
    features: Array  # A row for each word.
    neighbours: Array  # Likewise, its NEIGHBOURS, or -1 for one that is absent.


def context_of(batch: Batch, tags: Array, words: Array, lexis: Handle[Lexis]) -> Context:
    """Returns the context of the `words` of a batch, whose every word has one of the `tags`."""
    width = _WORD_FEATURES + _NEIGHBOURS * _NEIGHBOUR_FEATURES
    features = np.zeros((len(words), width), np.uint64)
    context = Context(features, np.empty((len(words), _NEIGHBOURS), np.int64))
    sentences = np.searchsorted(batch.offsets, words, "right") - 1
    _fill(batch, tags.astype(np.int32, copy=False), words, sentences, lexis, context)
    return context


def feature_groups() -> dict[str, slice]:
    """Returns the columns that concern the word itself, and those of each of its NEIGHBOURS."""
    starts = range(_WORD_FEATURES, 10**6, _NEIGHBOUR_FEATURES)
    groups = {
        n: slice(at, at + _NEIGHBOUR_FEATURES) for n, at in zip(NEIGHBOURS, starts, strict=False)
    }
    return {"its spelling": slice(_WORD_FEATURES)} | groups


@step
def _find_neighbours(
    tags: Array, roles: Array, word: int, first: int, last: int, found: Array
) -> None:
    """The word's sentence runs from `first` to before `last`."""
    for place in range(_NEIGHBOURS):
        found[place] = -1
    for distance in range(_REACH, 0, -1):  # The nearest is written last.
        for side in range(2):
            other = word + distance * (2 * side - 1)
            if first <= other < last:
                if distance <= 2:
                    found[2 * distance - 2 + side] = other
                if roles[tags[other]] != OTHER:
                    found[_ADJACENT + 2 * (roles[tags[other]] - 1) + side] = other


@kernel(seconds=lambda batch, tags, words, *_: 2e-3 * len(words))
def _fill(
    batch: Batch, tags: Array, words: Array, sentences: Array, lexis: Lexis, context: Context
) -> None:
    (codes, starts, ends), characters = batch.words, lexis.characters
    levels, parts, roles = lexis.tags.levels, lexis.tags.parts, lexis.tags.roles
    for number in range(len(words)):
        word, features, others = words[number], context.features[number], context.neighbours[number]
        letters, word_class = codes[starts[word] : ends[word]], levels[tags[word], 2]
        lower = plain_keys(letters, characters)[1]
        features[0], features[1] = word_class, lower
        for length in range(1, 5):
            features[1 + length] = plain_keys(letters[-length:], characters)[1]
        features[6] = plain_keys(letters[:2], characters)[1]
        start, end = row(lexis.classes, fold(lower))
        for place in range(min(end - start, 3)):
            features[7 + place] = mix(lexis.classes.labels[start + place], 0)

        first, last = batch.offsets[sentences[number]], batch.offsets[sentences[number] + 1]
        _find_neighbours(tags, roles, word, first, last, others)
        for place in range(_NEIGHBOURS):
            at, other = _WORD_FEATURES + place * _NEIGHBOUR_FEATURES, others[place]
            features[at] = SEED
            if other >= 0:
                features[at] = plain_keys(codes[starts[other] : ends[other]], characters)[1]
                features[at + 1] = levels[tags[other], 2]
                start, end = row(lexis.classes, fold(features[at]))
                if end > start and place < _ADJACENT:
                    features[at + 2] = mix(lexis.classes.labels[end - 1], 0)
                for part in range(MOST_PARTS):
                    features[at + 3 + part] = parts[tags[other], part]

        for column in range(len(features)):
            # A part is the same feature whichever of its neighbour's columns it is in.
            within = (column - _WORD_FEATURES) % _NEIGHBOUR_FEATURES
            kind = column - max(within - 3, 0) if column >= _WORD_FEATURES else column
            if features[column] != NO_FEATURE:
                features[column] = mix(kind, features[column])
