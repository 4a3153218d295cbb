"""What is decoded as a unit: a sentence, or a part of one that is endless or has a list marker."""

import numpy as np

from tagger import limits
from tagger.data.batch import Batch, Spans
from tagger.data.characters import DIGIT, LOWER, UPPER, is_letter
from tagger.runtime.compiled import Array, step

_BULLETS = tuple(map(ord, "-*+•‣◦▪●"))
_STOP, _OPEN, _CLOSE = map(ord, ".()")
_LONGEST_MARKER, _MOST_DIGITS = 3, 2  # In tokens, as in "( a )".


def piece_room(batch: Batch) -> Array:
    most = 2 * len(batch.offsets) + len(batch.words.starts) // limits.PIECE_TOKENS
    return np.empty(most, np.int64)


@step
def cut_pieces(batch: Batch, characters: Array, at_markers: bool, pieces: Array) -> int:
    """Fills in their offsets, and returns how many they are.

    None is empty, and the word after a list marker may open one.
    """
    ((codes, starts, ends), offsets), count = batch, 0
    for sentence in range(len(offsets) - 1):
        first, last = offsets[sentence], offsets[sentence + 1]
        words = Spans(codes, starts[first:last], ends[first:last])
        marker = _marker(words, characters) if at_markers else 0
        if marker:
            pieces[count], count = first, count + 1
        for start in range(first + marker, last, limits.PIECE_TOKENS):
            pieces[count], count = start, count + 1
    pieces[count] = offsets[-1]
    return count


@step
def _marker(words: Spans, characters: Array) -> int:
    """How many tokens are a list marker: a bullet, or a number or letter as in "1." and "(a)"."""
    codes, starts, ends = words
    digits = letters = capitals = 0
    for token in range(min(len(starts) - 1, _LONGEST_MARKER)):
        before_word = is_letter(characters[codes[starts[token + 1]]].kind)
        if token == 0 and ends[0] - starts[0] == 1 and codes[starts[0]] in _BULLETS:
            return 1 if before_word else 0
        for position in range(starts[token], ends[token]):
            code, kind = codes[position], characters[codes[position]].kind
            if code in (_STOP, _CLOSE) and position == ends[token] - 1:
                # A capital with a stop is an initial, and "v. Smith" is no item either.
                is_label = digits + letters + capitals > 0 and (code == _CLOSE or digits > 0)
                opens = characters[codes[starts[token + 1]]].kind == UPPER or code == _CLOSE
                return token + 1 if is_label and before_word and opens else 0
            digits, letters = digits + (kind == DIGIT), letters + (kind == LOWER)
            capitals += kind == UPPER
            is_part = kind in (DIGIT, LOWER, UPPER) or (code == _OPEN and position == starts[0])
            if not is_part or digits + _MOST_DIGITS * (letters + capitals) > _MOST_DIGITS:
                return 0
    return 0
