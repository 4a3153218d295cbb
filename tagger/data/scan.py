"""Finding whitespace-delimited chunks and line breaks."""

from typing import NamedTuple

import numpy as np

from tagger.data.batch import Spans
from tagger.data.characters import CHARACTERS, DIGIT, LOWER, MARK, PUNCTUATION, SEPARATOR
from tagger.runtime.compiled import Array, kernel, step, unsigned

LINE_FEED, CARRIAGE_RETURN = 10, 13
_FIRST_WIDE = 0x3000


class Chunks(NamedTuple):
    spans: Spans
    line_ends: Array  # How many chunks come before each line break.


@step
def ends_line(codes: Array, position: int) -> bool:
    """LF, or CR alone. The CR of a CRLF is just a space."""
    code = codes[position]
    return bool(code == LINE_FEED or (code == CARRIAGE_RETURN and codes[position + 1] != LINE_FEED))


@step
def _meets_wide_mark(codes: Array, position: int, characters: Array) -> bool:
    """Whether a letter or digit meets East Asian punctuation here, other than inside a number."""
    for mark, other in ((position, position - 1), (position - 1, position)):
        is_wide = codes[mark] >= _FIRST_WIDE and characters[codes[mark]].kind == PUNCTUATION
        if is_wide and LOWER <= characters[codes[other]].kind <= DIGIT:
            return not characters[codes[mark - 1]].kind == characters[codes[mark + 1]].kind == DIGIT
    return False


def scan(codes: Array, widest_space: int, by_unit: bool = False) -> Chunks:
    """`widest_space` is the last kind of character that separates chunks.

    In prose, a script without spaces also starts a chunk after punctuation or, `by_unit`, anywhere.
    Its marks then stand apart too, so that few chunks are new to the rules.
    """
    edges, line_ends = np.empty(2 * len(codes), np.int64), np.empty(len(codes), np.int64)
    count, lines = _scan(codes, CHARACTERS, widest_space, by_unit, edges, line_ends)
    starts, ends = edges[0 : 2 * count : 2].copy(), edges[1 : 2 * count : 2].copy()
    return Chunks(Spans(codes, starts, ends), line_ends[:lines].copy())


@kernel(seconds=lambda codes, *_: 8e-6 * len(codes))
def _scan(
    codes: Array,
    characters: Array,
    widest_space: int,
    by_unit: bool,
    edges: Array,
    line_ends: Array,
) -> tuple[int, int]:
    count, lines, was_space, in_unit = 0, 0, True, False
    for position in range(len(codes) - 1):
        character = characters[codes[position]]
        is_space = character.kind <= widest_space
        if (character.unspaced | in_unit) and character.kind != MARK and widest_space == SEPARATOR:
            after_stop = character.unspaced and characters[codes[position - 1]].kind == PUNCTUATION
            if not (is_space or was_space) and (by_unit or after_stop):
                edges[count] = edges[count + 1] = position
                count += 2
            in_unit = character.unspaced
        elif (
            by_unit
            and not (is_space or was_space)
            and _meets_wide_mark(codes, position, characters)
        ):
            edges[count] = edges[count + 1] = position
            count += 2
        edges[unsigned(count)] = position  # Always written, so that no branch is mispredicted.
        count += int(is_space != was_space)
        was_space = is_space
        if codes[position] <= CARRIAGE_RETURN and ends_line(codes, position):
            line_ends[lines] = count // 2
            lines += 1
    edges[count] = len(codes) - 1
    return (count + 1) // 2, lines
