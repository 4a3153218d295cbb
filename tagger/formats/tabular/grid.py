"""The one reader of lines and fields, for tables of tokens or texts, lexicons and CoNLL-U.

A kernel cuts lines at the delimiter, which is all there is to most. The `csv` module reads those
whose quotes may hide a delimiter or a line break.
"""

import importlib.util
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from tagger import limits
from tagger.data.batch import Spans
from tagger.data.characters import CHARACTERS, SPACE, codes_of, count_lines, text_of
from tagger.data.scan import CARRIAGE_RETURN, ends_line
from tagger.errors import TaggerError, at_line, quoted
from tagger.runtime.compiled import Array, int64, kernel, step, unsigned

_QUOTE = ord('"')


def _private_csv() -> Any:
    """Loads a second copy of the module, since its limit on a field's size is global."""
    spec: Any = importlib.util.find_spec("_csv")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(limits.RECORD_CHARACTERS)
    return module


csv = _private_csv()


class Dialect(NamedTuple):
    delimiter: str = "\t"
    padded: bool = False  # A run of delimiters is one.
    spaced: bool = False  # Spaces separate the fields of a line that has no delimiter.
    quotes: bool = False  # Whether a field may be in quotes.
    word: int = -1  # The field of a token, where a quote may be just that.


class _Cells(NamedTuple):
    line_starts: Array
    text_ends: Array  # Of each line, without trailing spaces.
    widths: Array  # How many fields each line has, up to the last that is not empty,
    present: Array  # and in all.
    # (lines, fields), without spaces at their ends. One that a line lacks is empty, at its end.
    starts: Array
    ends: Array


@dataclass
class Grid:
    """Whole lines of an input. A row that spans lines has its fields under the first."""

    name: str
    first_line: int
    codes: Array
    cells: _Cells
    length: int  # How much of the codes it covers.
    continued: Array  # For each line: whether it is part of the row before.
    unquoted: Array  # For each cell: whether its value is what stands between its quotes,
    values: dict[int, dict[int, str]] = field(default_factory=dict)  # or, by field and line, this.

    def written(self, number: int, lines: Array) -> Spans:
        starts, ends = self.cells.starts[:, number], self.cells.ends[:, number]
        return Spans(self.codes, starts.take(lines).astype("i8"), ends.take(lines).astype("i8"))

    def field(self, number: int, lines: Array) -> Spans:
        codes, starts, ends = self.written(number, lines)
        if not (self.values or self.unquoted.any()):
            return Spans(codes, starts, ends)
        inside, values = self.unquoted[lines, number], self.values.get(number, {})
        which = np.flatnonzero(np.isin(lines, list(values)))
        spans = Spans(codes, starts + inside, ends - inside)
        return spans.replaced(which, [values[line] for line in lines[which].tolist()])

    def line(self, number: int) -> str:
        start = self.cells.line_starts[number]
        return text_of(self.codes[start : max(start, self.cells.text_ends[number])]).lstrip(
            "\ufeff "
        )

    def rows(self) -> Array:
        """The lines on which a row that is not blank begins."""
        return np.flatnonzero((self.cells.widths > 0) & ~self.continued)

    def strings(self, lines: Array) -> list[list[str]]:
        columns = [self.field(n, lines).strings() for n in range(self.cells.starts.shape[1])]
        return list(map(list, zip(*columns, strict=True)))

    def first_characters(self) -> Array:
        return self.codes[self.cells.starts[:, 0]]

    def error(self, line: int, cause: str) -> TaggerError:
        return at_line(self.name, self.first_line + line, f"{quoted(self.line(line))} {cause}")

    def refuse(self, lines: Array, faults: dict[str, Array]) -> None:
        for cause, at_fault in faults.items():
            if at_fault.any():
                raise self.error(lines[at_fault.argmax()], cause)


def parse_grid(
    text: str, dialect: Dialect, fields: int, name: str = "", line: int = 1, final: bool = True
) -> Grid:
    """Unless the text is `final`, the table stops before a row whose quotes are still open."""
    lines, codes = count_lines(text) + (text[-1:] not in "\r\n"), codes_of(text)
    line_starts, text_ends, widths, present = np.empty((4, lines), np.int64)
    starts, ends = np.empty((2, lines, fields), np.int32)
    cells = _Cells(line_starts, text_ends, widths, present, starts, ends)
    _split(codes, cells, CHARACTERS, ord(dialect.delimiter), dialect.padded, dialect.spaced)
    table = Grid(name, line, codes, cells, len(text), np.zeros(lines, "?"), np.zeros(0, "?"))
    if dialect.quotes and '"' in text:
        _unquote(table, text, dialect, final)
    return table


def _unquote(table: Grid, text: str, dialect: Dialect, final: bool) -> None:
    cells, quotes = table.cells, np.flatnonzero(table.codes == _QUOTE)
    opened = (table.codes[cells.starts] == _QUOTE) & (cells.ends > cells.starts)
    starts, ends = cells.starts[opened], cells.ends[opened]
    following = np.append(quotes, -1)[np.searchsorted(quotes, starts) + 1]
    table.unquoted = opened.copy()
    table.unquoted[opened] = following == ends - 1  # Two quotes, and none between them.
    doubtful = opened & ~table.unquoted
    if dialect.delimiter == "\t" and dialect.word >= 0:
        # A spreadsheet quotes all fields, or those that need it. Other quotes are the token's.
        alone = np.flatnonzero(opened[:, dialect.word])
        alone = alone[opened[alone].sum(1) == 1]
        words = table.written(dialect.word, alone).strings()
        literal = alone[np.array([not re.search('.[,;" ].', word) for word in words], np.bool_)]
        table.unquoted[literal] = doubtful[literal] = False
    for line in np.unique(np.flatnonzero(doubtful) // doubtful.shape[1]).tolist():
        if not table.continued[line] and not _read_quoted(table, text, dialect, line, final):
            table.length = int(cells.line_starts[line])
            table.cells = _Cells(*(column[:line] for column in cells))
            table.continued = table.continued[:line]
            return


def _read_quoted(table: Grid, text: str, dialect: Dialect, line: int, final: bool) -> bool:
    """Read the row that begins on this line, and say whether it is complete."""
    cells, lenient = table.cells, dialect.delimiter == "\t"  # Many tab tables quote nothing.
    fields, exhausted = cells.starts.shape[1], False

    def lines() -> Iterator[str]:
        nonlocal exhausted
        for number in range(line, len(cells.widths)):
            if number > line and lenient and cells.present[number] >= max(fields, 2):
                return  # It is a row of its own.
            end = cells.line_starts[number + 1] if number + 1 < len(cells.widths) else len(text)
            yield text[cells.starts[line, 0] if number == line else cells.line_starts[number] : end]
        exhausted = True

    reader = csv.reader(lines(), delimiter=dialect.delimiter, strict=True, skipinitialspace=True)
    try:
        values = next(reader)
    except csv.Error as error:
        if exhausted and not final:
            return False
        if "limit" in str(error) or not (lenient or dialect.word >= 0):
            raise table.error(line, f"is not a row of CSV ({error})") from None
        return True
    if 0 <= dialect.word < len(values) and re.search("[\t\r\n]", values[dialect.word]):
        if reader.line_num == 1 and len(values) >= max(fields, 2):
            raise table.error(line, "has a tab inside its word")
        return True  # No token has these, so its quote is one.
    last = line + reader.line_num - 1
    table.continued[line + 1 : last + 1], table.unquoted[line] = True, False
    position, cells.text_ends[line] = int(cells.starts[line, 0]), cells.text_ends[last]
    cells.present[line] = len(values)
    cells.widths[line] = max((n for n, value in enumerate(values, 1) if value.strip()), default=0)
    for number, value in enumerate(values[:fields]):
        while text.startswith(" ", position):
            position += 1
        end = position + len(value) + (value.count('"') + 2) * text.startswith('"', position)
        cells.starts[line, number], cells.ends[line, number], position = position, end, end + 1
        table.values.setdefault(number, {})[line] = value.strip(" ")
    cells.starts[line, len(values) :] = cells.ends[line, len(values) :] = position - 1
    return True


@kernel(seconds=lambda codes, *_: 1e-5 * len(codes))
def _split(
    codes: Array, cells: _Cells, characters: Array, delimiter: int, padded: bool, spaced: bool
) -> None:
    position, size = 0, len(codes) - 1
    for line in range(len(cells.widths)):
        cells.line_starts[line] = start = position
        while position < size and (
            codes[unsigned(position)] > CARRIAGE_RETURN or not ends_line(codes, position)
        ):
            position += 1
        end = position - (position > start and codes[position - 1] == CARRIAGE_RETURN)
        cells.text_ends[line] = _trimmed(codes, characters, start, end)
        position += 1
        _split_line(codes[:end], cells, characters, line, start, delimiter, padded, False)
        if spaced and cells.widths[line] == 1:
            start, end = int64(cells.starts[line, 0]), cells.text_ends[line]
            _split_line(codes[:end], cells, characters, line, start, delimiter, True, True)


@step
def _trimmed(codes: Array, characters: Array, start: int, end: int) -> int:
    while end > start and characters[codes[unsigned(end - 1)]].kind == SPACE:
        end -= 1
    return end


@step
def _split_line(
    codes: Array,
    cells: _Cells,
    characters: Array,
    line: int,
    position: int,
    delimiter: int,
    padded: bool,
    at_spaces: bool,
) -> None:
    """`codes` end with the line."""
    fields, width, present, end = cells.starts.shape[1], 0, 0, position
    while position <= len(codes):
        while position < len(codes) and characters[codes[unsigned(position)]].kind == SPACE:
            if codes[unsigned(position)] == delimiter and not padded:
                break
            position += 1
        start = position
        while position < len(codes) and codes[unsigned(position)] != delimiter:
            if at_spaces and characters[codes[position]].kind == SPACE:
                break
            position += 1
        end = _trimmed(codes, characters, start, position)
        if present < fields:
            cells.starts[line, present], cells.ends[line, present] = start, end
        present += 1
        width = present if end > start else width
        position += 1
    cells.widths[line], cells.present[line] = width, present
    for missing in range(present, fields):
        cells.starts[line, missing] = cells.ends[line, missing] = end
