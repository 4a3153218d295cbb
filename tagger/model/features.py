"""What the guesser notices about a word. Nothing here is particular to a language."""

import unicodedata
from typing import NamedTuple, Self

import numpy as np

from tagger import hashing
from tagger.compiled import Array, Record, int64, kernel, step
from tagger.hashing import SEED, Key, extend, key_of, mix
from tagger.hints import at, short_loops
from tagger.model.vocabulary import WordRows, exact_key, fold, folded_key, row
from tagger.text.characters import CHARACTERS, DIGIT, MARK, UNCASED, is_letter
from tagger.text.identity import CASELESS
from tagger.text.spelling import Spelled, Word, word_at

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
_LONGEST_ENDING, _SHORTEST_STEM, _LONGEST_HEAD = 5, 3, 12
_LONGEST_LENGTH, _CHARACTERS, _CLASSES = 12, 6, 4
_HYPHEN = ord("-")
# The keys of a word's beginnings and of its ends, each from the longest down.
PARTS = np.dtype(
    [
        ("stems", np.uint64, _LONGEST_ENDING),
        ("heads", np.uint64, _LONGEST_HEAD),
        ("stem_count", np.int32),
        ("head_count", np.int32),
    ]
)


class Knowledge(NamedTuple):
    """What features may consult besides the word itself."""

    vocabulary: WordRows
    classes: WordRows
    main_tags: Array  # A hash table from each key of the vocabulary to its commonest tag.
    characters: Array

    @classmethod
    def of(cls, vocabulary: WordRows, classes: WordRows) -> Self:
        main_tags = hashing.index(vocabulary.keys, vocabulary.labels[vocabulary.offsets[:-1]])
        return cls(vocabulary, classes, main_tags, CHARACTERS)


def extract(
    spelled: Spelled, words: Array, cases: Array, knowledge: Knowledge
) -> tuple[Array, Array]:
    """The features of these spelled words in these case classes, and the offsets of each word's."""
    features = np.empty(len(words) * MOST_FEATURES, np.uint64)
    offsets = np.zeros(len(words) + 1, np.int64)
    words, cases, parts = words.astype(np.int64), cases.astype(np.int64), np.empty(1, PARTS)
    _extract(spelled, words, cases, knowledge, parts, features, offsets)
    return features[: offsets[-1]], offsets


@kernel
def _extract(
    spelled: Spelled,
    words: Array,
    cases: Array,
    knowledge: Knowledge,
    parts: Array,
    features: Array,
    offsets: Array,
) -> None:
    for number in range(len(words)):
        word = word_at(spelled, words[number])
        hash_parts(word, knowledge, parts[0])
        offsets[number + 1] = note_all(
            word, parts[0], cases[number], knowledge, features, offsets[number]
        )


@step
def note_all(
    word: Word, parts: Record, case: int, knowledge: Knowledge, features: Array, first: int
) -> int:
    """Put the word's features at `first` and on, and return where they end."""
    short_loops()
    vocabulary, classes, main_tags, characters = knowledge
    folded = folded_key(word, 0, len(word.letters))
    count = _note(features, first, CASE, SEED, case)
    count = _note_form(word, case, characters, features, count)
    count = _note_affixes(word, case, characters, features, count)
    count = _note_parts(word, parts, main_tags, features, count)
    start, end = row(classes, folded)
    for position in range(start, min(end, start + _CLASSES)):
        count = _note(features, count, WORD_CLASS, SEED, int64(classes.labels[position]))
    if case != CASELESS:
        return _note_other_case(word, folded, case, vocabulary, features, count)
    for position in range(first, count):  # Caseless words have weights of their own.
        features[position] |= _CASELESS_BIT
    return count


@step
def hash_parts(word: Word, knowledge: Knowledge, parts: Record) -> None:
    """Key the word's beginnings and ends, and start fetching them from the vocabulary."""
    short_loops()
    letters, length = word.lowered, len(word.letters)
    uncased = length > 0 and knowledge.characters[word.letters[0]].kind == UNCASED
    shortest = 1 if uncased else _SHORTEST_STEM
    parts.stem_count = max(0, min(length - shortest, _LONGEST_ENDING))
    parts.head_count = max(0, min(length - 1, _LONGEST_HEAD) - shortest + 1)
    key = key_of(letters, 0, length - parts.stem_count - 1)
    for ending in range(parts.stem_count, 0, -1):
        key = extend(key, at(letters, length - ending - 1))
        parts.stems[ending - 1] = fold(key)
        hashing.expect(knowledge.main_tags, fold(key))
    for number in range(parts.head_count):
        parts.heads[number] = folded_key(word, max(1, length - _LONGEST_HEAD) + number, length)
        hashing.expect(knowledge.main_tags, parts.heads[number])


@step
def _note(features: Array, count: int, kind: int, value: Key, detail: int) -> int:
    description = np.uint64(kind | detail << KIND_BITS)
    features[np.uint64(count)] = mix(description, value) & _HASH_BITS | description
    return count + 1


@step
def _note_form(word: Word, case: int, characters: Array, features: Array, count: int) -> int:
    """Length, digits and shape: kinds of character, with runs cut to two."""
    letters = word.lowered if case == CASELESS else word.letters
    shape, previous, run, length = mix(case, 0), -1, 0, 0
    has_digit = False
    for letter in letters:
        kind = characters[letter].kind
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
def _note_affixes(word: Word, case: int, characters: Array, features: Array, count: int) -> int:
    letters = word.lowered
    key, length = SEED, 0
    for position in range(len(letters) - 1, -1, -1):
        key = extend(key, at(letters, position))
        if characters[at(letters, position)].kind != MARK:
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
def _note_parts(word: Word, parts: Record, main_tags: Array, features: Array, count: int) -> int:
    """Known words inside this one: after a hyphen, before an ending, or ending a compound."""
    short_loops()
    length = len(word.letters)
    for position in range(length - 2, 0, -1):
        if word.letters[position] == _HYPHEN:
            tag = hashing.find(main_tags, folded_key(word, position + 1, length))
            count = _note(features, count, HAS_HYPHEN, SEED, 0)
            if tag >= 0:
                count = _note(features, count, AFTER_HYPHEN, SEED, tag)
            break
    for number in range(parts.stem_count):
        tag = hashing.find(main_tags, parts.stems[number])
        if tag >= 0:
            count = _note(features, count, STEM, SEED, tag)
            ending = folded_key(word, length - number - 1, length)
            count = _note(features, count, STEM_AND_ENDING, ending, tag)
            break
    for number in range(parts.head_count):
        tag = hashing.find(main_tags, parts.heads[number])
        if tag >= 0:
            head = min(length - 1, _LONGEST_HEAD) - number
            count = _note(features, count, HEAD, np.uint64(min(head, 5)), tag)
            break
    return count


@step
def _note_other_case(
    word: Word, folded: Key, case: int, vocabulary: WordRows, features: Array, count: int
) -> int:
    """The tags of the same word in other letter case, its own counts left out."""
    short_loops()
    start, end = row(vocabulary, folded)
    own_start, own_end = row(vocabulary, exact_key(word))
    total = 0.0
    for position in range(start, end):
        total += vocabulary.weights[position]
    for position in range(own_start, own_end):
        total -= vocabulary.weights[position]
    if total < 0.5:
        return count
    main, most, common = 0, 0.0, SEED
    for position in range(start, end):
        tag, weight = int64(vocabulary.labels[position]), float(vocabulary.weights[position])
        for own in range(own_start, own_end):
            if vocabulary.labels[own] == tag:
                weight -= vocabulary.weights[own]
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
    lower = unicodedata.normalize("NFC", word).lower()
    prefix = unicodedata.normalize("NFC", unicodedata.normalize("NFD", lower)[:detail])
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
