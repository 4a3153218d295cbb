"""Lemmas: the commonest of a known word under its tag, or else the edit its endings vote for."""

from typing import NamedTuple

import numpy as np

from tagger.classify.rows import SparseRows, find_rows, prefetch_weights
from tagger.data.batch import Spans
from tagger.data.characters import CHARACTERS, UPPER
from tagger.model.lemmas.edits import EDITS_PER_ENDING, LONGEST_ENDING, NO_EDIT, Edits
from tagger.runtime.compiled import Array, Handle, int64, kernel, records, step
from tagger.runtime.hashing import MISSING, Key, extend, find, key_of, mix, prefetch_bucket

# Chosen on the English, French, German and Hungarian dev sets.
_KNOWN_LEMMA, _KNOWN_WORD = 100.0, 3.0  # What they are multiplied by if the result is known.
_BALLOT = records(lemma=np.uint64, edit=np.int64, votes=np.float64)


class _Word(NamedTuple):
    letters: Array
    lowered: Array


class _Room(NamedTuple):
    word: _Word
    endings: Array
    ballots: Array


def lemmatise(edits: Handle[Edits], words: Spans, tags: Array) -> Spans:
    """`tags` has a row for each word: the keys of its joined tag and of its UPOS."""
    most = words.lengths().sum() + 2 * edits.value.parts.longest() * len(tags)
    lemmas = Spans(np.empty(most, np.uint32), *np.empty((2, len(tags)), np.int64))
    endings = np.empty(tags.shape[1] * (LONGEST_ENDING + 1), np.uint64)
    ballots = np.empty(len(endings) * EDITS_PER_ENDING + 1, _BALLOT)
    room = _Room(_Word(*np.empty((2, words.longest()), np.uint32)), endings, ballots)
    size = _lemmatise(edits, words, tags, CHARACTERS, room, lemmas)
    return lemmas._replace(codes=lemmas.codes[:size])


@kernel(seconds=lambda edits, words, tags, *_: 1e-3 * len(tags))
def _lemmatise(
    edits: Edits, words: Spans, tags: Array, characters: Array, room: _Room, lemmas: Spans
) -> int:
    size = 0
    for number in range(len(tags)):
        word = _plain(words.codes[words.starts[number] : words.ends[number]], characters, room.word)
        lemmas.starts[number], lemma = size, lemmas.codes[size:]
        edit, word = _known(edits, word, tags[number])
        if edit == MISSING:
            edit = _guess(edits, word, tags[number], room, lemma)
        lemmas.ends[number] = size = size + _apply(edits, edit, word, lemma)
    return size


@step
def _plain(codes: Array, characters: Array, spare: _Word) -> _Word:
    """With the apostrophes, hyphens and spaces of a vocabulary."""
    for place, code in enumerate(codes):
        character = characters[code]
        spare.letters[place] = letter = character.spelling[0] if character.length == 1 else code
        spare.lowered[place] = character.lower if character.kind == UPPER else letter
    return _Word(spare.letters[: len(codes)], spare.lowered[: len(codes)])


@step
def _known(edits: Edits, word: _Word, tags: Array) -> tuple[int, _Word]:
    """Its edit or MISSING, and the word in the case in which it is known."""
    for tag in tags:
        for letters in word:
            edit = find(edits.of_word, mix(tag, _key(letters)))
            if edit != MISSING:
                return edit, _Word(letters, word.lowered)
    return MISSING, word


@step
def _guess(edits: Edits, word: _Word, tags: Array, room: _Room, lemma: Array) -> int:
    """An edit that gives the lemma with the most votes."""
    (_, offsets, labels, votes), ballots, count = edits.of_ending, room.ballots, 0
    exact, lowered = _key(word.letters), _key(word.lowered)
    for number in _endings(edits.of_ending, word.lowered, exact != lowered, tags, room.endings):
        for place in range(offsets[number], offsets[int64(number) + 1]):
            if _applies(edits, labels[place], word):
                result = _key(lemma[: _apply(edits, labels[place], word, lemma)])
                count = _cast(ballots, count, result, labels[place], votes[place])
    best, most = NO_EDIT, 0.0
    for ballot in ballots[:count]:
        if ballot.lemma != exact and ballot.lemma != lowered:
            if find(edits.lemmas, mix(tags[-1], ballot.lemma)) != MISSING:
                ballot.votes *= _KNOWN_LEMMA
            elif find(edits.words, ballot.lemma) != MISSING:
                ballot.votes *= _KNOWN_WORD
        if ballot.votes > most:
            best, most = int64(ballot.edit), ballot.votes
    return best


@step
def _endings(
    rows: SparseRows, letters: Array, has_capital: bool, tags: Array, keys: Array
) -> Array:
    """The rows of votes for its endings. Fetching them all at once saves a tenth of the time."""
    count = 0
    for tag in tags:
        key = mix(tag, has_capital)
        for length in range(min(len(letters), LONGEST_ENDING) + 1):
            keys[count] = key = extend(key, letters[-length]) if length else key
            prefetch_bucket(rows.lookup, key)
            count += 1
    numbers = keys[: find_rows(rows, keys[:count])]
    prefetch_weights(rows, numbers)
    return numbers


@step
def _cast(ballots: Array, count: int, lemma: Key, edit: int, vote: float) -> int:
    """Returns how many lemmas now have votes."""
    ballots[count].lemma, ballots[count].edit, ballots[count].votes = lemma, edit, 0.0
    place = 0
    while ballots[place].lemma != lemma:
        place += 1
    ballots[place].votes += vote
    return max(count, place + 1)


@step
def _applies(edits: Edits, edit: int, word: _Word) -> bool:
    letters, (start, _, end, _) = word[int64(edits.lowers[edit])], _parts(edits, edit)
    stem_end = len(letters) - len(end)
    return len(start) < stem_end and _begins(letters[stem_end:], end) and _begins(letters, start)


@step
def _apply(edits: Edits, edit: int, word: _Word, lemma: Array) -> int:
    """Returns the lemma's length."""
    old_start, new_start, old_end, new_end = _parts(edits, edit)
    stem = word[int64(edits.lowers[edit])][len(old_start) : len(word.letters) - len(old_end)]
    return _copy(new_end, lemma, _copy(stem, lemma, _copy(new_start, lemma, 0)))


@step
def _parts(edits: Edits, edit: int) -> tuple[Array, Array, Array, Array]:
    (codes, starts, ends), n = edits.parts, 4 * edit
    return (
        codes[starts[n] : ends[n]],
        codes[starts[n + 1] : ends[n + 1]],
        codes[starts[n + 2] : ends[n + 2]],
        codes[starts[n + 3] : ends[n + 3]],
    )


@step
def _begins(letters: Array, part: Array) -> bool:
    place = 0
    while place < len(part) and letters[place] == part[place]:
        place += 1
    return place == len(part)


@step
def _copy(letters: Array, lemma: Array, size: int) -> int:
    for place, letter in enumerate(letters):
        lemma[size + place] = letter
    return size + len(letters)


@step
def _key(letters: Array) -> Key:
    return key_of(letters, 0, len(letters))
