"""What the guesser notices about a word. Nothing here is particular to a language."""

import unicodedata

import numpy as np

from tagger.classify.rows import SparseRows, row
from tagger.data.characters import CHARACTERS, DIGIT, MARK, UNCASED, composed, is_letter
from tagger.model.vocabulary import folded_key, main_tag
from tagger.runtime.compiled import Array, float64, int64, kernel, step
from tagger.runtime.hashing import SEED, Key, extend, mix, prefetch_bucket
from tagger.text.identity import CASELESS
from tagger.text.spelling import Spelled, SpelledWord, word_at

(
    CASE, LENGTH, HAS_DIGIT, HAS_HYPHEN, SHAPE, SUFFIX, CASED_SUFFIX, PREFIX, CHARACTER,
    OTHER_CASE, OTHER_CASE_COUNT, OTHER_CASE_TAGS, AFTER_HYPHEN, STEM, STEM_AND_ENDING,
    HEAD, WORD_CLASS,
) = range(17)  # fmt: skip

# A feature is a key whose low bits say what it is, so that `explain` can put it into words:
# its kind, then a detail such as a length, a tag or a class, then whether the word is caseless.
KIND_BITS, DETAIL_BITS = 5, 12
_CASELESS_BIT = np.uint64(1 << (KIND_BITS + DETAIL_BITS))
_HASH_BITS = np.uint64(2**64 - 2 * int(_CASELESS_BIT))
MOST_FEATURES = 64
_SUFFIXES, _CASED_SUFFIXES, _PREFIXES = 6, 3, 4
_LONGEST_ENDING, _SHORTEST_STEM, _LONG_HEAD, _LONGEST_HEAD = 5, 3, 5, 12
_LONGEST_LENGTH, _CHARACTERS, _CLASSES = 12, 6, 4
_HYPHEN = ord("-")


def extract(
    spelled: Spelled, words: Array, cases: Array, vocabulary: SparseRows, classes: SparseRows
) -> tuple[Array, Array]:
    """The features of these spelled words in these case classes, and the offsets of each word's."""
    features = np.empty(len(words) * MOST_FEATURES, np.uint64)
    offsets = np.zeros(len(words) + 1, np.int64)
    which = words.astype(np.int64), cases.astype(np.int64)
    _extract(spelled, which, vocabulary, classes, CHARACTERS, features, offsets)
    return features[: offsets[-1]], offsets


@kernel(seconds=lambda spelled, which, *_: 1e-3 * len(which[0]))
def _extract(
    spelled: Spelled,
    which: tuple[Array, Array],
    vocabulary: SparseRows,
    classes: SparseRows,
    characters: Array,
    features: Array,
    offsets: Array,
) -> None:
    words, cases = which
    for number in range(len(words)):
        word, room = word_at(spelled, words[number], characters), features[offsets[number] :]
        count = note_features(word, cases[number], vocabulary, classes, room)
        offsets[number + 1] = offsets[number] + count


@step
def note_features(
    word: SpelledWord, case: int, vocabulary: SparseRows, classes: SparseRows, features: Array
) -> int:
    """Put the word's features in `features`, and return how many they are."""
    count = _note(features, int64(0), CASE, SEED, case)
    count = _note_form(word, case, features, count)
    count = _note_affixes(word, case, features, count)
    count = _note_parts(word, vocabulary, features, count)
    start, end = row(classes, word.folded)
    for position in range(start, min(end, start + _CLASSES)):
        count = _note(features, count, WORD_CLASS, SEED, int64(classes.labels[position]))
    if case != CASELESS:
        return _note_other_case(word, case, vocabulary, features, count)
    for position in range(count):  # Caseless words have weights of their own.
        features[position] |= _CASELESS_BIT
    return count


@step
def prefetch_parts(word: SpelledWord, vocabulary: SparseRows) -> None:
    """What `note_features` will look up."""
    length = len(word.letters)
    prefetch_bucket(vocabulary.lookup, word.folded)
    for ending in range(1, min(length - _SHORTEST_STEM, _LONGEST_ENDING) + 1):
        prefetch_bucket(vocabulary.lookup, folded_key(word, 0, length - ending))
    for head in range(_SHORTEST_STEM, min(length - 1, _LONGEST_HEAD) + 1):
        prefetch_bucket(vocabulary.lookup, folded_key(word, length - head, length))


@step
def _note(features: Array, count: int, kind: int, value: Key, detail: int) -> int:
    description = np.uint64(int64(kind) | int64(detail) << KIND_BITS)
    features[np.uint64(count)] = mix(description, value) & _HASH_BITS | description
    return count + 1


@step
def _note_form(word: SpelledWord, case: int, features: Array, count: int) -> int:
    """Length, digits and shape: kinds of character, with runs cut to two."""
    letters = word.lowered if case == CASELESS else word.letters
    shape, previous, run, length = mix(case, 0), -1, 0, 0
    has_digit = False
    for letter in letters:
        kind = word.characters[letter].kind
        if kind == MARK:
            continue
        symbol = int64(kind if is_letter(kind) or kind == DIGIT else letter)
        run = run + 1 if symbol == previous else 1
        if run <= 2:
            shape = extend(shape, symbol)
        previous = symbol
        has_digit |= kind == DIGIT
        if kind == UNCASED and length < _CHARACTERS:  # Such a character often has a meaning.
            count = _note(features, count, CHARACTER, np.uint64(letter), 0)
        length += 1
    count = _note(features, count, SHAPE, shape, 0)
    count = _note(features, count, LENGTH, SEED, min(length, _LONGEST_LENGTH))
    return _note(features, count, HAS_DIGIT, SEED, 0) if has_digit else count


@step
def _note_affixes(word: SpelledWord, case: int, features: Array, count: int) -> int:
    letters = word.lowered
    key, length = SEED, 0
    for position in range(len(letters) - 1, -1, -1):
        key = extend(key, letters[position])
        if word.characters[letters[position]].kind != MARK:
            length += 1
            count = _note(features, count, SUFFIX, key, length)
            if length <= _CASED_SUFFIXES and case != CASELESS:
                count = _note(features, count, CASED_SUFFIX, mix(case, key), length)
            if length == _SUFFIXES:
                break
    key = SEED
    for position in range(min(len(letters), _PREFIXES)):
        key = extend(key, letters[position])
        count = _note(features, count, PREFIX, key, position + 1)
    return count


@step
def _note_parts(word: SpelledWord, vocabulary: SparseRows, features: Array, count: int) -> int:
    """Known words inside this one: after a hyphen, before an ending, or ending a compound."""
    length = len(word.letters)
    for position in range(length - 2, 0, -1):
        if word.letters[position] == _HYPHEN:
            tag = main_tag(vocabulary, folded_key(word, position + 1, length))
            count = _note(features, count, HAS_HYPHEN, SEED, 0)
            if tag >= 0:
                count = _note(features, count, AFTER_HYPHEN, SEED, tag)
            break
    uncased = length > 0 and word.characters[word.letters[0]].kind == UNCASED
    shortest = 1 if uncased else _SHORTEST_STEM
    for ending in range(1, min(length - shortest, _LONGEST_ENDING) + 1):
        tag = main_tag(vocabulary, folded_key(word, 0, length - ending))
        if tag >= 0:
            count = _note(features, count, STEM, SEED, tag)
            key = folded_key(word, length - ending, length)
            count = _note(features, count, STEM_AND_ENDING, key, tag)
            break
    for head in range(min(length - 1, _LONGEST_HEAD), shortest - 1, -1):
        tag = main_tag(vocabulary, folded_key(word, length - head, length))
        if tag >= 0:
            return _note(features, count, HEAD, np.uint64(min(head, _LONG_HEAD)), tag)
    return count


@step
def _note_other_case(
    word: SpelledWord, case: int, vocabulary: SparseRows, features: Array, count: int
) -> int:
    """The tags of the same word in other letter case, its own counts left out."""
    start, end = row(vocabulary, word.folded)
    exact_start, exact_end = row(vocabulary, word.exact)
    total = float64(0)
    for position in range(start, end):
        total += vocabulary.weights[position]
    for position in range(exact_start, exact_end):
        total -= vocabulary.weights[position]
    if total < 0.5:
        return count
    main, most, common = 0, 0.0, SEED
    for position in range(start, end):
        tag, weight = int64(vocabulary.labels[position]), float64(vocabulary.weights[position])
        for exact in range(exact_start, exact_end):
            if vocabulary.labels[exact] == tag:
                weight -= vocabulary.weights[exact]
        if weight > most:
            main, most = tag, weight
        if weight >= 0.15 * total:
            common += mix(tag, 0)
    count = _note(features, count, OTHER_CASE, np.uint64(case), main)
    count = _note(features, count, OTHER_CASE_COUNT, np.uint64(min(total + 0.5, 3.0)), main)
    return _note(features, count, OTHER_CASE_TAGS, common, main)


def describe(feature: int, word: str, tags: list[str]) -> str:
    """One of the word's features, in words."""
    kind, detail = feature % 2**KIND_BITS, (feature >> KIND_BITS) % 2**DETAIL_BITS
    tag = tags[detail] if detail < len(tags) else ""
    lower = composed(word).lower()
    prefix = unicodedata.normalize("NFC", unicodedata.normalize("NFD", lower[:detail])[:detail])
    cases = ("has no capital", "has a capital", "opens the sentence", "is in caseless text")
    return {
        CASE: cases[detail % len(cases)],
        LENGTH: f"has {detail}{' or more' * (detail == _LONGEST_LENGTH)} characters",
        HAS_DIGIT: "has a digit",
        HAS_HYPHEN: "has a hyphen",
        SHAPE: "its pattern of letters, digits and marks",
        SUFFIX: f"ends in -{lower[-detail:]}",
        CASED_SUFFIX: f"ends in -{lower[-detail:]}, given its case",
        PREFIX: f"starts with {prefix}-",
        CHARACTER: "a character in it",
        OTHER_CASE: f"is mostly {tag} in other letter case",
        OTHER_CASE_COUNT: f"how often it was seen in other letter case, as {tag}",
        OTHER_CASE_TAGS: "the set of its tags in other letter case",
        AFTER_HYPHEN: f"has a known {tag} after its hyphen",
        STEM: f"starts with a known {tag}",
        STEM_AND_ENDING: f"adds this ending to a known {tag}",
        HEAD: f"ends with a known {tag}",
        WORD_CLASS: f"is in word class {detail} of the untagged text",
    }[kind]
