"""Word classes by exchange clustering on the likelihood of class bigrams.

After Kneser and Ney (1993), with a prior on endings and shapes after Clark (2003): words move one
at a time to the class that suits them best, and rare words follow the words that look like them.
"""

from typing import NamedTuple

import numpy as np

from tagger.model.counts import shifted
from tagger.runtime import ragged
from tagger.runtime.compiled import Array, kernel, step
from tagger.runtime.hashing import tally

_PASSES = 12
_SETTLED = 0.005  # Stop when fewer than this share of the words move.
# Weights of the prior's parts: how a word looks, and how open a class is to new words.
_SHAPE_WEIGHT, _OPENNESS = 0.5, 0.75
_UNSEEN_SHAPE = 0.01


class _Neighbours(NamedTuple):
    offsets: Array
    words: Array
    counts: Array


class _Words(NamedTuple):
    following: _Neighbours
    preceding: _Neighbours
    totals: Array
    shapes: Array  # (words, shapes)


class _Classes(NamedTuple):
    of_word: Array  # The boundary is the last word, alone in the last class.
    bigrams: Array
    tokens: Array
    types: Array
    shapes: Array  # (shapes, classes): how many words have each.


class _Room(NamedTuple):
    """One word's neighbours by class, its gain in each class, and tables of logarithms."""

    after: Array
    before: Array
    gains: Array
    n_log_n: Array
    log: Array


def cluster(word: Array, offsets: Array, words: list[str], count: int) -> Array:
    """The class of each of `words`, from a text of their numbers."""
    previous, current = (shifted(word, offsets, len(words), back) for back in (1, 0))
    totals = np.bincount(current, minlength=len(words) + 1)
    numbers: dict[str, int] = {}
    shapes = np.array(
        [[numbers.setdefault(one, len(numbers)) for one in _shapes(w)] for w in words]
    )
    data = _Words(_neighbours(previous, current), _neighbours(current, previous), totals, shapes)

    # The commonest words start with a class each, and the rest share the last.
    order = np.argsort(-totals[:-1], kind="stable")
    of_word = np.full(len(words) + 1, count)
    of_word[order] = np.minimum(np.arange(len(words)), count - 1)
    tokens, types = np.zeros((2, count + 1), np.int64)
    bigrams = np.zeros((count + 1, count + 1), np.int64)
    classes = _Classes(of_word, bigrams, tokens, types, np.zeros((len(numbers), count), np.int32))
    np.add.at(bigrams, (of_word[previous], of_word[current]), 1)
    np.add.at(tokens, of_word, totals)
    np.add.at(types, of_word, 1)
    np.add.at(classes.shapes, (shapes, of_word[:-1, None]), 1)

    n = np.arange(len(current) + 3)
    after, before = np.zeros((2, count + 1), np.int64)
    log = np.log(n[: len(words) + 3] + _UNSEEN_SHAPE)
    room = _Room(after, before, np.zeros(count), n * np.log(n.clip(1)), log)
    for _ in range(_PASSES):
        if _exchange(order, data, classes, room) < _SETTLED * len(words):
            break
    return of_word[:-1]


def _shapes(word: str) -> list[str]:
    """A word's shape, alone and with each of its endings."""
    first = word[:1]
    shape = "d" if first.isdigit() else "A" if first.isupper() else "a" if first.isalpha() else "."
    return [shape, *(f"{shape}{n}{word[-n:] if len(word) > n + 1 else ''}" for n in (1, 2, 3))]


def _neighbours(first: Array, second: Array) -> _Neighbours:
    first, second, counts = tally(first, second, np.ones(len(first)))
    offsets = ragged.offsets_of(np.bincount(first))
    return _Neighbours(offsets, second.astype(np.int64), counts.astype(np.int64))


@kernel(fastmath=True)
def _exchange(order: Array, words: _Words, classes: _Classes, room: _Room) -> int:
    """Offer each word a move, and return how many took it."""
    moved = 0
    for word in order:
        old = best = classes.of_word[word]
        if classes.types[old] == 1:
            continue
        repeats = _gather(words.following, word, classes.of_word, room.after)
        _gather(words.preceding, word, classes.of_word, room.before)
        total, shapes = words.totals[word], words.shapes[word]
        _add(classes, old, room, repeats, total, shapes, -1)
        _weigh(classes, room, repeats, total, shapes)
        for new in range(len(room.gains)):
            if room.gains[new] > room.gains[best]:
                best = new
        _add(classes, best, room, repeats, total, shapes, 1)
        classes.of_word[word] = best
        moved += best != old
    return moved


@step
def _gather(neighbours: _Neighbours, word: int, of_word: Array, by_class: Array) -> int:
    """Count a word's other neighbours by class, and return how often it is its own neighbour."""
    for number in range(len(by_class)):
        by_class[number] = 0
    repeats = 0
    for position in range(neighbours.offsets[word], neighbours.offsets[word + 1]):
        if neighbours.words[position] == word:
            repeats = neighbours.counts[position]
        else:
            by_class[of_word[neighbours.words[position]]] += neighbours.counts[position]
    return repeats


@step
def _add(
    classes: _Classes, number: int, room: _Room, repeats: int, total: int, shapes: Array, sign: int
) -> None:
    for other in range(len(room.after)):
        classes.bigrams[number, other] += sign * room.after[other]
        classes.bigrams[other, number] += sign * room.before[other]
    classes.bigrams[number, number] += sign * repeats
    classes.tokens[number] += sign * total
    classes.types[number] += sign
    for shape in shapes:
        classes.shapes[shape, number] += sign


@step
def _weigh(classes: _Classes, room: _Room, repeats: int, total: int, shapes: Array) -> None:
    """What the log-likelihood and the prior gain if the word, now in no class, joins each."""
    after, before, gains, n_log_n, log = room
    for new in range(len(gains)):
        size, types, within = classes.tokens[new], classes.types[new], classes.bigrams[new, new]
        gains[new] = _OPENNESS * log[types] - 2 * (n_log_n[size + total] - n_log_n[size])
        # The loop below adds to the class's bigram with itself twice over; this puts that right.
        gains[new] += n_log_n[within + after[new] + before[new] + repeats] + n_log_n[within]
        gains[new] -= n_log_n[within + after[new]] + n_log_n[within + before[new]]
        for shape in shapes:
            gains[new] += _SHAPE_WEIGHT * (log[classes.shapes[shape, new]] - log[types + 2])
    for other in range(len(after)):
        for new in range(len(gains) if after[other] else 0):
            seen = classes.bigrams[new, other]
            gains[new] += n_log_n[seen + after[other]] - n_log_n[seen]
        for new in range(len(gains) if before[other] else 0):
            seen = classes.bigrams[other, new]
            gains[new] += n_log_n[seen + before[other]] - n_log_n[seen]
