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
from tagger.model.lemmas.options import EditTable
from tagger.model.lemmas.ranking import candidate_lemmas
from tagger.model.lemmas.tables import StringRows, keys_of_strings, plain_form
from tagger.model.lemmas.words import LOWER_CASE, WORD_CLASS, WRITTEN, TaggedWords
from tagger.model.morphology.context import Lexis, context_of
from tagger.model.morphology.parts import TagKeys
from tagger.runtime import hashing, ragged
from tagger.runtime.compiled import Array, Handle
from tagger.runtime.forking import lazy

SOURCES = GIVEN, CORPUS, CONTEXT, UNINFLECTED, DICTIONARY, EDIT, CLOSED = range(7)
_SOURCE_BY_COUNT = np.array([EDIT, CORPUS, CONTEXT])  # Of a word's lemmas in the corpus.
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

    def lemmas(self, forms: list[str], tags: Array, keys: TagKeys) -> tuple[Array, Array]:
        """Returns each word's lemma, whatever its context, and which of the SOURCES gave it."""
        words, lemmas = TaggedWords.of(forms, tags, keys), np.array(forms, object)
        firsts, counts = self.known_rows(words)
        sources = _SOURCE_BY_COUNT.take(counts, mode="clip")
        lemmas[counts > 0] = self.known.strings(firsts[counts > 0])
        sources[(counts == 0) & _is_letter_name(words)] = UNINFLECTED
        for place in np.flatnonzero(counts == 0).tolist():
            if not inflects(forms[place]):
                sources[place] = UNINFLECTED
        if len(new := np.flatnonzero(sources == EDIT)):
            lemmas[new], is_listed = self._ranked(words.take(new), self.every_dictionary)
            sources[new[is_listed]] = DICTIONARY
        self._hold_to_auxiliaries(words, lemmas, sources)
        if self.overrides:
            listed = np.flatnonzero(self.overrides.forms.find(words.keys[:, LOWER_CASE])[1])
            if len(listed):
                found, binds = self._ranked(words.take(listed), self.overrides)
                lemmas[listed[binds]], sources[listed[binds]] = found[binds], GIVEN
        return lemmas, sources

    def _hold_to_auxiliaries(self, words: TaggedWords, lemmas: Array, sources: Array) -> None:
        """A language has a closed list of them, so a new form is of the one that starts like it."""
        is_guessed = (sources == EDIT) & (words.levels[:, WORD_CLASS] == _AUXILIARY_KEY)
        lower = words.spans(LOWER_CASE)
        for place in np.flatnonzero(is_guessed).tolist() if self.auxiliaries else ():
            shared = [len(commonprefix([lower.string(place), one])) for one in self.auxiliaries]
            if lemmas[place] not in self.auxiliaries and max(shared) >= 2:
                lemmas[place], sources[place] = self.auxiliaries[np.argmax(shared)], CLOSED

    def known_rows(self, words: TaggedWords) -> tuple[Array, Array]:
        """Returns the first of each word's rows in `known`, and how many it has.

        The finest level of its tag is tried first, and its own letter case before lower case.
        """
        forms = np.where(_is_letter_name(words)[:, None], words.keys[:, [WRITTEN]], words.keys)
        keys = hashing.mixed(words.levels[:, :, None], forms[:, None, :]).reshape(len(forms), -1)
        firsts, counts = self.known.find(keys)
        best = np.arange(len(forms)), (counts > 0).argmax(1)
        return firsts[best], counts[best]

    def _ranked(self, words: TaggedWords, dictionary: Dictionary | None) -> tuple[Array, Array]:
        ranked = candidate_lemmas(words, self.table, dictionary)
        scores = candidate_scores(self.ranker, ranked.features, ranked.candidates)
        best = ranked.lemmas.take(ragged.argmax(scores, ranked.candidates.offsets))
        return np.array(best.packed().strings(), object), ranked.is_listed_form


def inflects(word: str) -> bool:
    return word.isalpha() or bool(_LETTERS.search(word) and not _NO_WORD.search(word))


def _is_letter_name(words: TaggedWords) -> Array:
    """Returns whether each is a noun of one letter, as in "T cells"."""
    is_letter = words.ends[:, WRITTEN] - words.starts[:, WRITTEN] == 1
    return np.asarray(is_letter & (words.levels[:, WORD_CLASS, None] == _NOUNS).any(1))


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
