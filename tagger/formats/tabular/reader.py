"""Reading `tsv`, `csv` and `vrt`: a token a row, or a raw text a row."""

import html
import re
import unicodedata
from collections.abc import Iterator

import numpy as np

from tagger.data.batch import Spans
from tagger.data.characters import SPACES
from tagger.data.columns import TAG, WORD_COLUMNS
from tagger.data.document import Fields
from tagger.data.raw import Input, Passages
from tagger.data.tagset import Labels
from tagger.formats.reading import Reading, after_final_marks
from tagger.formats.source import Source
from tagger.formats.tabular import headings, spreadsheet
from tagger.formats.tabular.grid import Grid, parse_grid
from tagger.formats.tabular.headings import DOCUMENT, NUMBER, SENTENCE, TAG_ROLES, TEXT, WORD
from tagger.formats.tabular.layout import BOUNDARY, Layout, column, content, find_layout
from tagger.formats.tabular.rows import TableRows, take_rows
from tagger.runtime import ragged
from tagger.runtime.compiled import Array

_MARKUP_OPENINGS = list(b"<%#-`s")
_HEADER = re.compile(r'\W*(?:\w+\W+)*?(word|token|form)s?"?[,;]"?(pos|tag|upos|xpos)', re.I)


def recognises(lines: list[str], loosely: bool = False) -> bool:
    """Loosely, also a table whose delimiter prose has too."""
    rows = [line.strip(SPACES) for _, line in content(lines)]
    if not loosely:
        return 2 * sum("\t" in row for row in rows) > len(rows)
    for delimiter in (None, ",", ";"):
        cut = [cells for row in rows if 2 <= len(cells := row.split(delimiter)) <= 4]
        if len(cut) > 0.9 * len(rows) and any(_are_codes(column(cut, n)) for n in (1, -1)):
            return True
    return any(map(_HEADER.match, rows[:3]))


def _are_codes(values: list[str]) -> bool:
    codes = sum(value.partition("|")[0].isupper() for value in values)
    return headings.are_tags(values) or 2 * codes > len(values) or 5 * len({*values}) < len(values)


def read(source: Source, reading: Reading, format: str = "tsv") -> Iterator[Input]:
    layout = find_layout(source, reading, format)
    if WORD not in layout.roles:
        yield from _read_texts(source, reading, layout)
        return
    roles, marked, names = layout.roles, _marks_sentences(layout), _field_names(layout, reading)
    for table in tables(source, layout):
        rows, ends, headers = sort_lines(table, layout)
        rows, ends = _tokens(table, layout, reading, rows, ends)
        ends = ends[:0] if SENTENCE in roles and _is_filled(table, roles[SENTENCE], rows) else ends
        ends = ragged.union(ends, _implied_ends(table, roles, rows, marked))
        document, ready = take_rows(source, reading, table, roles, rows, ends)
        rows, restore = ready.lines, _unescaped if layout.is_vrt else spreadsheet.restored
        document.batch = document.batch._replace(words=restore(document.batch.words))
        for role in {*roles} & {TAG, *WORD_COLUMNS}:
            document.given[role] = restore(table.field(roles[role], rows))
        taken = {roles[role] for role in (WORD, TAG) if role in roles}
        for number, name in enumerate(names):
            if number not in taken:
                document.origin.fields[name] = restore(table.field(number, rows))
        document.origin.carried = TableRows(table, rows, ready.length, roles, layout, headers)
        yield document


def tables(source: Source, layout: Layout) -> Iterator[Grid]:
    """The whole lines of each window. The caller consumes them."""
    for _ in source.windows():
        text = source.text[: source.whole_lines()]
        yield parse_grid(
            text, layout.dialect, layout.fields, source.name, source.line, source.ended
        )


def sort_lines(table: Grid, layout: Layout) -> tuple[Array, Array, Array]:
    """The lines that are rows, those before which a sentence ends, and the headers."""
    widths, header = table.cells.widths, layout.header - table.first_line
    is_row, ends = (widths > 0) & ~table.continued, np.flatnonzero((widths == 0) & ~table.continued)
    if WORD in layout.roles:
        openings = table.first_characters()
        is_long = table.cells.ends[:, 0] > table.cells.starts[:, 0] + 1
        is_dashed = (openings == ord("-")) & is_long
        maybe = np.isin(openings, _MARKUP_OPENINGS) & (
            (widths == 1) | is_dashed | layout.dialect.spaced & (openings != ord("s"))
        )
        markup = [
            n for n in np.flatnonzero(maybe & is_row).tolist() if layout.is_markup(table.line(n))
        ]
        is_row[markup] = False
        ends = ragged.union(ends, [n for n in markup if BOUNDARY.fullmatch(table.line(n))])
    is_header = np.arange(len(widths)) == header
    if layout.width > 1 and layout.names:  # Files that were joined repeat their header.
        same = np.flatnonzero(is_row)
        for number, name in sorted(enumerate(layout.names), key=lambda one: not one[1]):
            same = same[table.field(number, same).keys() == Spans.of([name]).keys()[0]]
        is_header[same] = True
    is_title = (np.arange(len(widths)) < header) & ((widths < layout.width) | layout.dialect.spaced)
    if layout.header > 1 and layout.width > 1:
        is_title[:-1] |= is_header[1:] & (widths[:-1] == 1)
    headers = np.flatnonzero(is_header)
    return np.flatnonzero(is_row & ~is_header & ~is_title), ragged.union(ends, headers), headers


def refuse_wide_rows(table: Grid, layout: Layout, rows: Array) -> None:
    if layout.dialect.delimiter != "\t" or WORD not in layout.roles:
        cause = f"has more than {layout.width} columns; quote a field that holds the delimiter"
        table.refuse(rows, {cause: table.cells.widths[rows] > layout.width})


def _tokens(
    table: Grid, layout: Layout, reading: Reading, rows: Array, ends: Array
) -> tuple[Array, Array]:
    """A row that has nothing but its number is as a blank line."""
    refuse_wide_rows(table, layout, rows)
    tags = [layout.roles[role] for role in TAG_ROLES if role in layout.roles]
    untagged = np.ones(len(rows), np.bool_)
    for number in tags:
        untagged &= table.field(number, rows).lengths() == 0
    wordless = table.field(layout.roles[WORD], rows).lengths() == 0
    table.refuse(rows, {"has no word": wordless & ~untagged})
    if reading.tagged:
        cause = (
            "has no tag; write _ for a word that is not labelled"
            if tags
            else "has no column of tags; name one in `fields`, as in tag=HEADING"
        )
        table.refuse(rows, {cause: untagged & ~wordless})
    return rows[~wordless], ragged.union(ends, rows[wordless])


def _is_filled(table: Grid, number: int, rows: Array) -> bool:
    return bool(table.field(number, rows).lengths().all())


def _marks_sentences(layout: Layout) -> bool:
    """Whether the first lines show where sentences end: by blank lines, markup or numbers."""
    if SENTENCE in layout.roles or re.search("</s(ent|entence)?>", "".join(layout.sample), re.I):
        return True
    text = "".join(line + "\n" for line in layout.sample)
    table = parse_grid(text, layout.dialect, layout.fields, final=False)
    rows = sort_lines(table, layout)[0]
    words = rows[table.field(layout.roles[WORD], rows).lengths() > 0]
    blank = np.flatnonzero((table.cells.widths == 0) & ~table.continued)
    if len(words) and np.any(
        (words[0] < (gaps := np.append(blank, np.setdiff1d(rows, words)))) & (gaps < words[-1])
    ):
        return True
    numbers = table.field(layout.roles[NUMBER], words).strings() if NUMBER in layout.roles else []
    return numbers[:2] == ["1", "2"] and numbers.count("1") > 1


def _implied_ends(table: Grid, roles: dict[str, int], rows: Array, marked: bool) -> Array:
    """The rows that a new number or, if nothing marks sentences, final punctuation sets apart."""
    opens = np.zeros(len(rows), np.bool_)
    for role in {*roles} & {SENTENCE, DOCUMENT}:
        values = table.field(roles[role], rows)
        filled = np.flatnonzero(values.lengths())  # Some tables fill it in only where it changes.
        names, which = Labels.of(values.take(filled))
        # Digits may be full-width.
        names = [unicodedata.normalize("NFKC", one) if one.isdecimal() else one for one in names]
        opens[filled[1:][np.diff(Labels(names, which).among(names)) != 0]] = True
    if marked and NUMBER in roles and SENTENCE not in roles:
        names, which = Labels.of(table.field(roles[NUMBER], rows))
        numbers = np.array([int(n) if headings.counts_up([n]) else -1 for n in names], "i8")[which]
        opens[1:] |= (numbers[1:] < numbers[:-1]) & (numbers[1:] >= 0) & (numbers[1:] <= 1)
    if not marked:
        tags = Labels.of(table.field(roles.get(TAG, roles[WORD]), rows))
        is_sent = (tags.among(["SENT"]) == 0) & (TAG in roles)
        opens[after_final_marks(Labels.of(table.field(roles[WORD], rows)), is_sent)] = True
    return np.compress(opens, rows)


def _unescaped(spans: Spans) -> Spans:
    which = spans.holding(spans.codes == ord("&"))
    entity = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);")
    plain = [entity.sub(lambda m: html.unescape(m[0]), s) for s in spans.take(which).strings()]
    return spans.replaced(which, plain)


def _field_names(layout: Layout, reading: Reading) -> list[str]:
    """A column that has no name, or another's, goes by its number."""
    names = layout.names or [*reading.fields, *[""] * layout.width][: layout.width]
    return [
        name if name and name not in names[:number] else f"{name or 'column'}_{number + 1}"
        for number, name in enumerate(names)
    ]


def _read_texts(source: Source, reading: Reading, layout: Layout) -> Iterator[Input]:
    names, count = _field_names(layout, reading), 0
    for table in tables(source, layout):
        rows = sort_lines(table, layout)[0]
        refuse_wide_rows(table, layout, rows)
        texts, records = [], list[Fields]()
        for count, cells in enumerate(table.strings(rows), count + 1):  # noqa: B020
            others = dict(zip(names, cells, strict=True))
            texts.append(others.pop(names[layout.roles[TEXT]]))
            records.append(spreadsheet.with_origin("row", count, others))
        yield Passages.of(texts, source.name, (source.line + rows).tolist(), records)
        source.consume(table.length)
