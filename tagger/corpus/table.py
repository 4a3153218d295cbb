"""Lines of tab-separated fields, one token a line: what `tsv` and `conllu` share."""

from typing import NamedTuple

import numpy as np

from tagger.compiled import Array, int64, kernel, step
from tagger.corpus.block import Block, Reading, settle
from tagger.corpus.source import Source, count_lines
from tagger.text.batch import Batch, Spans
from tagger.text.characters import CHARACTERS, SPACE, codes_of
from tagger.text.scan import CARRIAGE_RETURN, ends_line

_TAB = 9


class Table(NamedTuple):
    """Fields have no spaces at their ends. One that a line lacks is empty, after its last."""

    codes: Array
    line_starts: Array
    text_ends: Array  # Of each line, without trailing spaces.
    widths: Array  # How many fields each line has; none if it is blank.
    starts: Array  # (lines, fields)
    ends: Array

    def field(self, number: int, lines: Array | slice) -> Spans:
        starts, ends = self.starts[lines, number], self.ends[lines, number]
        return Spans(self.codes, starts.astype(np.int64), ends.astype(np.int64))

    def line(self, number: int) -> str:
        return Spans(self.codes, self.starts[:, 0], self.text_ends).string(number)

    def first_characters(self) -> Array:
        return self.codes[self.starts[:, 0]]


def read_table(source: Source, fields: int, spaces_too: bool = False) -> Table:
    """The complete lines in the window. With `spaces_too`, spaces split a line that has no tab."""
    text = source.text[: source.whole_lines()]
    lines = count_lines(text) + (text[-1:] not in "\r\n")
    line_starts, text_ends, widths = np.empty((3, lines), np.int64)
    starts, ends = np.empty((2, lines, fields), np.int32)
    table = Table(codes_of(text), line_starts, text_ends, widths, starts, ends)
    _split(table, CHARACTERS, spaces_too)
    return table


def take_block(
    source: Source, reading: Reading, table: Table, words: Spans, rows: Array, ends: Array
) -> tuple[Block, Array]:
    """Consume the sentences that are ready, and return them with their tokens' lines.

    `rows` are the lines of all the `words`, and sentences end before each of the lines `ends`.
    """
    Block(Batch(words, rows), source.name, source.line).checked()
    bounds = np.append(0, np.searchsorted(rows, ends))
    offsets, unfinished = settle(
        bounds[np.diff(bounds, prepend=-1) > 0], len(rows), source, reading
    )
    kept = offsets[-1]
    length = int(table.line_starts[rows[kept]]) if kept < len(rows) else len(table.codes) - 1
    batch = Batch(words.take(slice(kept)), offsets)
    block = Block(batch, source.name, source.line, length=length, unfinished=unfinished)
    source.consume(length)
    return block, rows[:kept]


@kernel
def _split(table: Table, characters: Array, spaces_too: bool) -> None:
    codes, size = table.codes, len(table.codes) - 1
    position = 0
    for line in range(len(table.widths)):
        table.line_starts[line] = start = position
        while position < size and (
            codes[np.uint64(position)] > CARRIAGE_RETURN or not ends_line(codes, position)
        ):
            position += 1
        table.text_ends[line] = end = _trimmed(codes, characters, start, position)
        position += 1
        _split_line(table, characters, line, start, end, False)
        if spaces_too and table.widths[line] == 1:
            _split_line(table, characters, line, int64(table.starts[line, 0]), end, True)


@step
def _trimmed(codes: Array, characters: Array, start: int, end: int) -> int:
    while end > start and characters[codes[np.uint64(end - 1)]].kind == SPACE:
        end -= 1
    return end


@step
def _split_line(
    table: Table, characters: Array, line: int, position: int, end: int, at_spaces: bool
) -> None:
    codes, fields = table.codes, table.starts.shape[1]
    width = 0
    while position < end:
        while characters[codes[np.uint64(position)]].kind == SPACE and codes[position] != _TAB:
            position += 1
        start = position
        while position < end and codes[np.uint64(position)] != _TAB:
            if at_spaces and characters[codes[position]].kind == SPACE:
                break
            position += 1
        if width < fields:
            table.starts[line, width] = start
            table.ends[line, width] = _trimmed(codes, characters, start, position)
        width += 1
        position += 1
    table.widths[line] = width
    for missing in range(width, fields):
        table.starts[line, missing] = table.ends[line, missing] = end
