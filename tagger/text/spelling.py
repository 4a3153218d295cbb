"""The spelling under which a word is looked up: plain typography, accents decomposed."""

from typing import NamedTuple, Self

import numpy as np

from tagger.data.batch import Batch, Spans
from tagger.data.characters import CHARACTERS, DOTTED_I, LONGEST_SPELLING, composed
from tagger.runtime import hashing
from tagger.runtime.compiled import Array, kernel, step, unsigned
from tagger.runtime.hashing import SEED, Key, extend
from tagger.text.identity import ALIASES_END, Tokens, identify

_DOT_ABOVE, _CAPITAL_I, _SMALL_I, _DOTTED_I = map(ord, f"\u0307Ii{DOTTED_I}")
_MOST_MARKS = 30  # In a row, as in stream-safe text.


class SpelledWord(NamedTuple):
    letters: Array
    lowered: Array
    exact: Key
    folded: Key  # In lower case, and never equal to an exact key.
    characters: Array  # The table that describes its letters.


class Spelled(NamedTuple):
    """Many words, end to end."""

    letters: Array
    lowered: Array
    offsets: Array
    exact: Array
    folded: Array

    @classmethod
    def empty(cls, words: int, characters: int) -> Self:
        letters, lowered = (np.empty(LONGEST_SPELLING * characters, np.uint32) for _ in range(2))
        keys = np.empty((2, words), np.uint64)
        return cls(letters, lowered, np.zeros(words + 1, np.int64), *keys)


@step
def word_at(spelled: Spelled, number: int, characters: Array) -> SpelledWord:
    span = slice(spelled.offsets[number], spelled.offsets[number + 1])
    exact, folded = spelled.exact[number], spelled.folded[number]
    return SpelledWord(spelled.letters[span], spelled.lowered[span], exact, folded, characters)


@step
def fold(key: Key) -> Key:
    """Mark the key of lower-cased letters."""
    return extend(key, 0xFFFFFFFF)


@step
def plain_keys(letters: Array, characters: Array) -> tuple[Key, Key]:
    """Returns the keys of the plain spelling, as it is and in lower case."""
    exact = lower = SEED
    for code in letters:
        for place in range(characters[code].length):
            letter = characters[code].spelling[place]
            exact, lower = extend(exact, letter), extend(lower, characters[letter].lower)
    return exact, lower


@step
def spell_into(tokens: Tokens, which: Array, characters: Array, spelled: Spelled) -> None:
    (codes, starts, ends), letters, end = tokens.words, spelled.letters, 0
    for number, token in enumerate(which):
        start, exact, lowered = end, SEED, SEED
        if tokens.keys[token] < ALIASES_END:
            letters[end], end = tokens.keys[token], end + 1
        else:
            for code in codes[starts[token] : ends[token]]:
                for place in range(characters[code].length):
                    end = _append(letters, start, end, characters[code].spelling[place], characters)
        for place in range(start, end):
            letter = letters[unsigned(place)]
            spelled.lowered[unsigned(place)] = lower = characters[letter].lower
            exact, lowered = extend(exact, letter), extend(lowered, lower)
        spelled.exact[number], spelled.folded[number] = exact, fold(lowered)
        spelled.offsets[number + 1] = end


@step
def _append(letters: Array, start: int, end: int, letter: int, characters: Array) -> int:
    """Marks go in Unicode's canonical order, so that equivalent strings are spelled alike."""
    place, combining = end, characters[letter].combining
    if combining:
        if letter == _DOT_ABOVE and end > start and letters[end - 1] in (_CAPITAL_I, _SMALL_I):
            letters[end - 1] = _DOTTED_I if letters[end - 1] == _CAPITAL_I else _SMALL_I
            return end
        while (
            place > max(start, end - _MOST_MARKS)
            and characters[letters[place - 1]].combining > combining
        ):
            letters[place] = letters[place - 1]
            place -= 1
    letters[unsigned(place)] = letter
    return end + 1


_spell = kernel(seconds=lambda tokens, which, *_: 5e-5 * len(which))(spell_into)


def spell(tokens: Tokens, which: Array) -> Spelled:
    spelled = Spelled.empty(len(which), int(tokens.words.take(which).lengths().sum()))
    _spell(tokens, which.astype(np.int32), CHARACTERS, spelled)
    used = slice(spelled.offsets[-1])
    return spelled._replace(letters=spelled.letters[used], lowered=spelled.lowered[used])


def spell_words(words: list[str]) -> Spelled:
    """Words that stand alone, as in a vocabulary."""
    batch = Batch(Spans.of(words), np.arange(len(words) + 1))
    return spell(identify(batch), np.arange(len(words)))


def word_types(batch: Batch) -> tuple[list[str], Array]:
    """The distinct words of a batch as a vocabulary lists them, and which one each token is."""
    tokens = identify(batch)
    types, firsts = hashing.number(tokens.keys)
    spelled = spell(tokens, firsts)
    spans = Spans(spelled.letters, spelled.offsets[:-1], spelled.offsets[1:])
    numbers: dict[str, int] = {}
    merged = [numbers.setdefault(word, len(numbers)) for word in map(composed, spans.strings())]
    return list(numbers), np.array(merged, np.int32)[types]
