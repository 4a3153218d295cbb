"""The features that rank the lemmas that a new word might have."""

import math
from typing import NamedTuple

import numpy as np

from tagger.classify.loglinear import NO_FEATURE, Candidates
from tagger.data.batch import Spans
from tagger.model.lemmas.dictionary import ANY_CLASS, Dictionary
from tagger.model.lemmas.edits import LONGEST_ENDING, UNCHANGED, ending_key
from tagger.model.lemmas.options import EditTable, Options, options_of
from tagger.model.lemmas.tables import count_among, rows_with
from tagger.model.lemmas.words import LOWER_CASE, WORD_CLASS, TaggedWords
from tagger.model.morphology.parts import MOST_PARTS
from tagger.runtime.compiled import Array, Record, int64, kernel, step
from tagger.runtime.hashing import Key, key_of, mix

# Chosen on the dev sets, with a list of French words and with UniMorph's North Sami.
_LISTED_BONUS = 3.0  # In nats. A model trained without a dictionary has no weight for this.
_SHORTEST_LISTED = 3  # A list of words has nearly every shorter string.
_SHARE_WEIGHT, _LEAST_SHARE = 0.55, 1e-3  # Of the log of an edit's share among like words.
# The first so many of a candidate's features are joined with its edit, its word class, or neither.
_WITH_EDIT, _WITH_CLASS, _PLAIN = 8, 18, 23
_FEATURES = _PLAIN + 2 * MOST_PARTS
_NO_KEYS = np.empty(0, np.uint64)


class Answers(NamedTuple):
    """For each word that is trained on, the key of its lemma in lower case, and its edit or -1."""

    keys: Array
    edits: Array


class Ranked(NamedTuple):
    lemmas: Spans
    features: Array
    candidates: Candidates
    is_listed_form: Array  # For each word.


class _Attested(NamedTuple):
    """Sorted keys, of the `EditTable` and then of the dictionary."""

    lemmas: Array
    words: Array
    listed_lemmas: Array
    listed_forms: Array


class _Room(NamedTuple):
    options: Array  # The number of each candidate's option.
    features: Array
    priors: Array
    offsets: Array
    is_listed_form: Array


class _Evidence(NamedTuple):
    """What is known of a candidate's result."""

    forms: int  # From how many other forms the corpus has it as a lemma, up to two.
    is_word: bool
    is_listed: bool
    is_lower: bool


def candidate_lemmas(
    words: TaggedWords,
    table: EditTable,
    dictionary: Dictionary | None,
    answers: Answers | None = None,
) -> Ranked:
    """Returns at least one candidate for each word.

    In training, what a word itself added to the table is left out, since a new word adds nothing.
    """
    count = len(words.keys)
    answers = answers or Answers(np.zeros(count, np.uint64), np.full(count, -1))
    found = options_of(words, table, dictionary, answers.edits)
    listed = (dictionary.words, dictionary.forms.keys) if dictionary else (_NO_KEYS, _NO_KEYS)
    most = found.offsets[-1]
    room = _Room(
        np.empty(most, np.int64),
        np.empty((most, _FEATURES), np.uint64),
        np.empty(most),
        np.zeros(count + 1, np.int64),
        np.empty(count, np.bool_),
    )
    _fill(words, found, _Attested(table.lemmas, table.words, *listed), answers.keys, room)
    kept = slice(room.offsets[-1])
    lemmas = Spans(found.letters, found.options["start"], found.options["end"])
    candidates = Candidates.with_own_features(room.offsets, room.priors[kept])
    return Ranked(
        lemmas.take(room.options[kept]), room.features[kept], candidates, room.is_listed_form
    )


@kernel(seconds=lambda _, found, *rest: 3e-4 * found.offsets[-1])
def _fill(
    words: TaggedWords, found: Options, attested: _Attested, own_lemmas: Array, room: _Room
) -> None:
    count = 0
    for word in range(len(own_lemmas)):
        is_bound = is_own_lemma = False
        for option in found.options[found.offsets[word] : found.offsets[word + 1]]:
            is_bound |= option.binds
            is_own_lemma |= option.binds & (option.edit == UNCHANGED)
        for number in range(found.offsets[word], found.offsets[word + 1]):
            option, word_class = found.options[number], words.levels[word, WORD_CLASS]
            lower = found.letters[option.lower_start : option.lower_end]
            key = key_of(lower, 0, len(lower))
            listings = count_among(attested.listed_lemmas, mix(key, word_class))
            listings += count_among(attested.listed_lemmas, mix(key, ANY_CLASS))
            is_listed = option.binds | (listings > 0)
            # A listed form gets a listed lemma. One that is its own, as "glasses" is, may be
            # inflected too.
            if is_bound and not (option.binds | (is_own_lemma & is_listed)):
                continue
            forms = count_among(attested.lemmas, mix(key, word_class)) - (key == own_lemmas[word])
            if not (option.is_regular | is_listed | (forms > 0)):
                continue
            first, last = rows_with(attested.listed_forms, key)
            is_word = (count_among(attested.words, key) > 0) | (last > first)
            evidence = _Evidence(min(max(forms, 0), 2), is_word, is_listed, key == option.key)
            _note_features(words, word, option, lower, evidence, room.features[count])
            is_telling = is_listed & (option.binds | (len(lower) >= _SHORTEST_LISTED))
            share = _SHARE_WEIGHT * math.log(option.share + _LEAST_SHARE)
            room.priors[count] = option.prior + _LISTED_BONUS * is_telling + share
            room.options[count], count = number, count + 1
        room.offsets[word + 1], room.is_listed_form[word] = count, is_bound


@step
def _note_features(
    words: TaggedWords,
    word: int,
    option: Record,
    lower: Array,
    evidence: _Evidence,
    features: Array,
) -> None:
    form = words.codes[words.starts[word, LOWER_CASE] : words.ends[word, LOWER_CASE]]
    tag, is_same, length = (
        words.levels[word, 0],
        int64(option.edit == UNCHANGED),
        min(len(lower), 5),
    )
    casing, known = 2 * words.shapes[word] + evidence.is_lower, 2 * evidence.forms + is_same
    is_other_word = int64(evidence.is_word) * (1 - is_same)
    for level in range(3):
        features[level] = words.levels[word, level]
    for letters in range(1, 5):  # Before the edit, and at the end of its result.
        features[2 + letters] = ending_key(form, min(option.removed + letters, LONGEST_ENDING))
        features[13 + letters] = ending_key(lower, letters)
    features[7] = mix(features[3], tag)
    features[8], features[9], features[10] = casing, known, 8 * known + length
    features[11] = 8 * is_other_word + length
    features[12] = 8 * (2 * evidence.is_listed + is_same) + length
    features[13] = 2 * option.binds + is_same
    features[18], features[19] = mix(casing, tag), mix(is_same, tag)
    features[20], features[21], features[22] = known, is_other_word, evidence.is_listed
    for kind in range(_PLAIN):
        value: Key = mix(option.edit, features[kind]) if kind < _WITH_EDIT else features[kind]
        value = mix(words.levels[word, WORD_CLASS], value) if kind < _WITH_CLASS else value
        features[kind] = mix(kind, value)
    for place in range(MOST_PARTS):
        part, at = words.parts[word, place], _PLAIN + place
        features[at] = NO_FEATURE if part == NO_FEATURE else mix(option.edit, part)
        features[at + MOST_PARTS] = NO_FEATURE if part == NO_FEATURE else mix(is_same, part)
