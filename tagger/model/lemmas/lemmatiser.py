"""A word's lemma, from the first of these that has one for it.

1. The dictionary that was given for tagging.
2. The corpus, under the word's tag. If it has several, the word's context chooses.
3. The word itself, if it is of a kind that does not inflect.
4. The dictionary that was given for training, or else the best of the edits that apply.
"""

import re
from dataclasses import dataclass
from os.path import commonprefix
from typing import NamedTuple

import numpy as np

from tagger.classify.loglinear import NO_FEATURE, Candidates, Classifier, candidate_scores
from tagger.data.batch import Batch
from tagger.model.lemmas.dictionary import Dictionary
from tagger.model.lemmas.ranking import EditTable, TaggedWords, candidate_lemmas
from tagger.model.lemmas.tables import StringRows, keys_of_strings, plain_form
from tagger.model.morphology.context import Lexis, context_of
from tagger.runtime import hashing, ragged
from tagger.runtime.compiled import Array, Handle
from tagger.runtime.forking import lazy

SOURCES = GIVEN, CORPUS, CONTEXT, UNINFLECTED, DICTIONARY, EDIT, CLOSED = range(7)
AUXILIARY = "AUX"
_LETTERS = re.compile(r"[^\W\d_]")
# Handles, addresses, numbers and codes. A number may take an ending after a mark, as in "2000-ben".
_NO_WORD = re.compile(r"[@/#]|^www\.|\d(?!.*[-:'][^\W\d_]+$)")
_NOUNS = keys_of_strings(["NOUN", "PROPN"])
_AUXILIARY_KEY = keys_of_strings([AUXILIARY])[0]


@dataclass(frozen=True, eq=False)
class Lemmatiser:
    known: StringRows  # From a word with one level of its tag to the corpus's lemmas, with counts.
    table: EditTable
    ranker: Classifier
    auxiliaries: list[str]  # The corpus's lemmas of that class, the commonest first.
    homographs: Classifier | None = None  # It chooses among a known word's lemmas.
    dictionary: Dictionary | None = None
    overrides: Dictionary | None = None  # The dictionary that was given for tagging.

    @lazy
    def every_dictionary(self) -> Dictionary | None:
        both = self.dictionary and self.overrides and self.dictionary.joined(self.overrides)
        return both or self.dictionary or self.overrides

    def lemmas(self, words: TaggedWords) -> tuple[Array, Array]:
        """Returns each word's lemma, whatever its context, and which of the SOURCES gave it."""
        lemmas, (firsts, counts) = np.array(words.forms, object), self.known_rows(words)
        sources = np.select([counts > 1, counts > 0], [CONTEXT, CORPUS], EDIT)
        lemmas[counts > 0] = self.known.strings(firsts[counts > 0])
        for place in np.flatnonzero(counts == 0).tolist():
            if not inflects(words.forms[place]) or _is_letter_name(words, place):
                sources[place] = UNINFLECTED
        if len(new := np.flatnonzero(sources == EDIT)):
            lemmas[new], is_listed = self._ranked(words.take(new), self.every_dictionary)
            sources[new[is_listed]] = DICTIONARY
        self._hold_to_auxiliaries(words, lemmas, sources)
        if self.overrides:
            listed = np.flatnonzero(self.overrides.forms.find(keys_of_strings(words.lower))[1])
            if len(listed):
                found, binds = self._ranked(words.take(listed), self.overrides)
                lemmas[listed[binds]], sources[listed[binds]] = found[binds], GIVEN
        return lemmas, sources

    def _hold_to_auxiliaries(self, words: TaggedWords, lemmas: Array, sources: Array) -> None:
        """A language has a closed list of them, so a new form is of the one that starts like it."""
        is_guessed = (sources == EDIT) & (words.levels[:, 2] == _AUXILIARY_KEY)
        for place in np.flatnonzero(is_guessed).tolist() if self.auxiliaries else ():
            shared = [len(commonprefix([words.lower[place], one])) for one in self.auxiliaries]
            if lemmas[place] not in self.auxiliaries and max(shared) >= 2:
                lemmas[place], sources[place] = self.auxiliaries[np.argmax(shared)], CLOSED

    def known_rows(self, words: TaggedWords) -> tuple[Array, Array]:
        """Returns the first of each word's rows in `known`, and how many it has.

        The finest level of its tag is tried first, and its own letter case before lower case.
        """
        forms = np.stack([keys_of_strings(words.forms), keys_of_strings(words.lower)], 1)
        is_letter = np.flatnonzero(np.fromiter(map(len, words.forms), np.int64) == 1)
        names = is_letter[np.isin(words.levels[is_letter, 2], _NOUNS)]  # As in "T cells".
        forms[names, 1] = forms[names, 0]
        keys = hashing.mixed(words.levels[:, :, None], forms[:, None, :]).reshape(len(forms), -1)
        firsts, counts = self.known.find(keys)
        best = np.arange(len(forms)), (counts > 0).argmax(1)
        return firsts[best], counts[best]

    def _ranked(self, words: TaggedWords, dictionary: Dictionary | None) -> tuple[Array, Array]:
        ranked = candidate_lemmas(words, self.table, dictionary)
        scores = candidate_scores(self.ranker, ranked.features, ranked.candidates)
        return ranked.lemmas[
            ragged.argmax(scores, ranked.candidates.offsets)
        ], ranked.is_listed_form


def inflects(word: str) -> bool:
    return word.isalpha() or bool(_LETTERS.search(word) and not _NO_WORD.search(word))


def _is_letter_name(words: TaggedWords, place: int) -> bool:
    return len(words.forms[place]) == 1 and words.levels[place, 2] in _NOUNS


class Homographs(NamedTuple):
    """Words of a batch that have several lemmas, and those as candidates."""

    words: Array
    lemmas: list[str]
    features: Array
    candidates: Candidates


def homographs(
    lemmatiser: Lemmatiser,
    batch: Batch,
    tags: Array,
    lexis: Handle[Lexis],
    among: Array | None = None,
) -> Homographs | None:
    """Finds them `among` some of the batch's words, or among all."""
    among = np.arange(len(tags)) if among is None else among
    numbers, distinct = hashing.number(hashing.mixed(batch.words.take(among).keys(), tags[among]))
    forms = list(map(plain_form, batch.words.take(among[distinct]).strings()))
    if not forms:
        return None
    firsts, counts = lemmatiser.known_rows(
        TaggedWords.of(forms, tags[among[distinct]], lexis.value.tags)
    )
    numbers, words = numbers[counts[numbers] > 1], among[counts[numbers] > 1]
    if not len(words):
        return None
    rows, offsets = (
        ragged.ranges(firsts[numbers], counts[numbers]),
        ragged.offsets_of(counts[numbers]),
    )
    lemmas = lemmatiser.known.strings(rows)
    context = context_of(batch, tags, words, lexis).features[ragged.owners(offsets)]
    features = hashing.mixed(context, keys_of_strings(lemmas)[:, None])
    features[context == NO_FEATURE] = NO_FEATURE
    candidates = Candidates.with_own_features(offsets, np.log(lemmatiser.known.weights[rows]))
    return Homographs(words, lemmas, features, candidates)
