"""Writing `tsv` and `csv`, afresh or into the table that was read."""

import html
from typing import cast

import numpy as np

from tagger.data.batch import Spans
from tagger.data.columns import FILLED, TAG
from tagger.data.document import Document, Fields
from tagger.errors import quoted
from tagger.formats.render import Each, Strings, choice, decimals, probabilities, render, spliced
from tagger.formats.tabular import headings, spreadsheet
from tagger.formats.tabular.rows import TableRows
from tagger.runtime import ragged
from tagger.runtime.compiled import Array


def further_columns(document: Document, quote: str | None = None) -> dict[str, Spans]:
    """Ours after the main tag. `quote` is the delimiter, if fields are to be quoted."""
    columns = {name: labels(document, name, quote) for name in document.annotations.wanted}
    if document.annotations.confidence is not None:
        columns["confidence"] = probabilities(document.annotations.confidence)
        columns["known"] = choice(
            ["guessed", "known"], document.annotations.certainty()[1].view(np.uint8)
        )
    return columns


def labels(document: Document, column: str, quote: str | None) -> Spans:
    names, numbers = document.annotations.columns[column]
    spans = Spans.of(names)
    return (spreadsheet.fields(spans, quote) if quote else spans).take(numbers)


def escaped(spans: Spans) -> Spans:
    """Returns the strings as XML writes text."""
    which = spans.holding(np.isin(spans.codes, list(b"&<>")))
    return spans.replaced(which, [html.escape(one, False) for one in spans.take(which).strings()])


def refuse_breaks(document: Document) -> None:
    words = document.batch.words
    if document.given:  # Only formats that carry tags can have such tokens.
        broken = words.holding(np.isin(words.codes, list(b"\t\r\n")))
        for token in (*broken[:1], *np.flatnonzero(words.starts == words.ends)[:1]):
            cause = f"{quoted(words.string(token))} cannot be a field; write jsonl instead"
            raise document.error(token, cause)


def write_tsv(document: Document) -> bytes:
    """It has a header only if the input's rows bring fields with them."""
    if document.is_raw and document.origin.records is not None:
        return _write_headed(document, "\t", "\n")
    refuse_breaks(document)
    words, offsets = document.batch
    columns: list[Strings] = [words]
    for spans in (labels(document, TAG, None), *further_columns(document).values()):
        columns += ["\t", spans]
    text = render([Each([*columns, "\n"]), "\n"], ragged.union(offsets))
    return text[:-1] if document.place.unfinished else text


def write_csv(document: Document) -> bytes:
    return _write_headed(document, ",", "")


def _write_headed(document: Document, delimiter: str, after_sentence: str) -> bytes:
    words, offsets = document.batch
    sentence = ragged.owners(offsets)
    columns: dict[str, Strings] = {
        "doc": spreadsheet.field(document.origin.name, delimiter),
        "sentence": decimals(document.sentence_numbers()).take(sentence),
        "line": decimals(document.word_lines()),
        "word": spreadsheet.fields(words, delimiter),
        "tag": labels(document, TAG, delimiter),
        **further_columns(document, delimiter),
    }
    records: list[Fields] = document.origin.records or [{}] * (len(offsets) - 1)
    for name in document.place.headings:
        if name in document.origin.fields:
            values = spreadsheet.fields(document.origin.fields[name], delimiter)
        else:
            cells = Spans.of([str(one.get(name, "")) for one in records])
            values = spreadsheet.fields(cells, delimiter).take(sentence)
        is_ours = name in ("line", "row") and document.is_raw
        columns[name if is_ours else spreadsheet.input_name(name, document.place.headings)] = values
    late = [name for name in document.field_names() if name not in document.place.headings]
    if late and offsets[-1]:
        cause = f"the field {quoted(late[0])} comes too late for the header; write jsonl instead"
        raise document.error(0, cause)
    row = [part for column in columns.values() for part in (delimiter, column)][1:]
    text = render([Each([*row, "\n"]), after_sentence], ragged.union(offsets))
    header = delimiter.join(spreadsheet.field(name, delimiter) for name in columns) + "\n"
    return header.encode() * document.place.opens_output + text


def rewrite(document: Document) -> bytes:
    """The input with our columns replaced or, where it lacks them, added at the end."""
    rows = cast(TableRows, document.origin.carried)
    table, lines, length, roles = rows.grid, rows.lines, rows.length, rows.roles
    layout, headers = rows.layout, rows.headers
    delimiter = layout.dialect.delimiter
    quote = delimiter if delimiter != "\t" or (layout.names and not layout.is_vrt) else None
    main = FILLED[document.annotations.column]
    ours = {name: labels(document, name, quote) for name in main if {*main} <= {*roles}}
    ours = (ours or {TAG: labels(document, TAG, quote)}) | further_columns(document, quote)

    if layout.is_vrt:
        ours = {name: escaped(spans) for name, spans in ours.items()}

    headers = headers[table.cells.line_starts[headers] < length]
    all_lines = ragged.union(lines, headers)
    is_header, places = np.isin(all_lines, headers), np.searchsorted(lines, headers)
    present = np.where(is_header, layout.width, table.cells.present[all_lines])
    edits: list[tuple[Spans, list[Strings]]] = []
    needed: Array | int  # How many fields a line must have, for it to have this one.
    for name in sorted(ours, key=lambda name: roles.get(name, np.inf)):
        if name in roles:
            old, needed = table.written(roles[name], all_lines), roles[name] + 1
            old.starts[is_header] = old.ends[is_header] = table.cells.line_starts[headers]
        else:
            ends = np.maximum(table.cells.text_ends, table.cells.ends[:, -1])[all_lines]
            old, needed = Spans(table.codes, ends, ends), np.maximum(present, layout.width) + 1
        new = Spans(ours[name].codes, *(np.insert(one, places, 0) for one in ours[name][1:]))
        if name not in roles:
            is_taken = name in headings.roles_of(layout.names)  # By a field that is not ours.
            heading = f"tagger_{name}" if is_taken else name
            new = new.replaced(np.flatnonzero(is_header), [heading] * len(headers))
        gaps = np.maximum(needed - present, 0)
        padding = choice([delimiter * n for n in range(gaps.max(initial=0) + 1)], gaps)
        # A field that was in quotes stays so.
        was_quoted = (old.lengths() > 1) & (old.codes[old.starts] == ord('"'))
        mark = choice(["", '"'], (was_quoted & (new.codes[new.starts] != ord('"'))).view(np.uint8))
        edits.append((old, [padding, mark, new, mark] if was_quoted.any() else [padding, new]))
        present = present + gaps
    return spliced(length, edits)
