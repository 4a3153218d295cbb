"""Reading `conllu`, https://universaldependencies.org/format.html, CoNLL-U Plus and CoNLL-X."""

import re
from collections.abc import Iterator

import numpy as np

from tagger.data.batch import Spans
from tagger.data.characters import SPACES
from tagger.data.columns import DEPREL, WORD_COLUMNS
from tagger.data.document import Document
from tagger.data.tagset import Labels
from tagger.errors import TaggerError
from tagger.formats.reading import Reading
from tagger.formats.source import Source, plain_name
from tagger.formats.tabular.grid import Dialect, parse_grid
from tagger.formats.tabular.rows import Rows, take_rows
from tagger.runtime import ragged
from tagger.runtime.compiled import Array

COLUMNS = ("id", "word", *WORD_COLUMNS, "head", DEPREL, "deps", "misc")
_DECLARED = re.compile(r"#\s*global\.columns\s*=(.*)")
_NUMBER, _RANGE = re.compile(r"[0-9]+([-.][0-9]+)?"), re.compile(r"([0-9]+)-([0-9]+)")
_TEXT_OR_ID = re.compile(r"#\s*(text|sent_id)\s*=\s*(.*)")
_PARAGRAPH = re.compile(r"#\s*new(par|doc)\b")
NO_SPACE_AFTER = "SpaceAfter=No"
_WORD, _FIRST_WORD, _CARRIED, _NOT_AN_ID = range(4)


def _first_row(lines: list[str]) -> str:
    bare = (line.strip(SPACES) for line in lines)
    return next((line for line in bare if line and line[0] != "#"), "")


def recognises(lines: list[str]) -> bool:
    row = _first_row(lines)
    if "\t" in row or any(map(_DECLARED.match, lines[:1])):
        cells = row.split("\t")
        is_row = len(cells) == len(COLUMNS) and bool(_NUMBER.fullmatch(cells[0]))
        return is_row or any(map(_DECLARED.match, lines[:1]))
    cells = row.split()  # Prose may start with a 1 too, but its seventh word is seldom a head.
    return (
        len(cells) == len(COLUMNS)
        and cells[0] == "1"
        and cells[6].strip("_0123456789") == ""
        and "_" in cells
    )


def _roles(source: Source, lines: list[str]) -> dict[str, int]:
    declared = next(filter(None, map(_DECLARED.match, lines)), None)
    names = declared[1].lower().replace("form", "word").split() if declared else list(COLUMNS)
    if "word" not in names:
        raise TaggerError(f"{source.name}: this CoNLL-U Plus file has no FORM column")
    has_comments_or_misc = any(
        one[:1] == "#" or ("=" in one.rpartition("\t")[2] and "\t" in one) for one in lines
    )
    if plain_name(source.name).suffix.lower() in (".conll", ".conllx") and not has_comments_or_misc:
        names[-1] = "pdeprel"  # CoNLL-X has this in place of MISC.
    return {name: number for number, name in enumerate(names)}


def read(source: Source, reading: Reading) -> Iterator[Document]:
    sample = source.sample(1 if source.name == "standard input" else None)
    roles, dialect = (
        _roles(source, sample),
        Dialect(spaced="\t" not in (_first_row(sample) or "\t")),
    )
    marks_spaces = "misc" in roles and any(NO_SPACE_AFTER in line for line in sample)
    for _ in source.windows():
        text = source.text[: source.whole_lines()]
        table = parse_grid(text, dialect, len(roles), source.name, source.line)
        blank, widths = table.cells.widths == 0, table.cells.widths
        is_comment = table.first_characters() == ord("#")
        if roles["word"] == 0:
            is_comment &= widths != len(roles)
        lines = np.flatnonzero(~blank & ~is_comment)
        kinds = np.full(len(lines), _WORD)
        if "id" in roles:
            ids = Labels.of(table.field(roles["id"], lines))
            kinds = np.array(list(map(_kind, ids.names)), np.uint8)[ids.numbers]
        is_word, ends = kinds <= _FIRST_WORD, np.flatnonzero(blank)
        rows = lines[is_word]
        faults = {
            f"does not have {len(roles)} tab-separated columns": widths[lines] != len(roles),
            "does not start with a token number": kinds == _NOT_AN_ID,
            "has no word": table.field(roles["word"], lines).lengths() == 0,
        }
        table.refuse(lines, faults)
        goes_on = np.diff(np.cumsum(blank)[rows], prepend=-1) == 0
        restarts = goes_on & (kinds[is_word] == _FIRST_WORD)
        table.refuse(rows, {"starts a sentence, but no blank line comes before it": restarts})

        document, ready = take_rows(source, reading, table, roles, rows, ends)
        for name in {*roles} & {*WORD_COLUMNS, DEPREL}:
            document.given[name] = table.field(roles[name], ready.lines)
        if reading.tagged:
            tokens = _token_lines(ready, lines[kinds == _CARRIED])
            document.surface.tokens = table.field(roles["word"], tokens)
            _add_texts(document, ready, tokens if marks_spaces else None)
        yield document


def _kind(number: str) -> int:
    """Ranges (3-4) and empty nodes (5.1) are carried, not tagged."""
    match = _NUMBER.fullmatch(number)
    if not match:
        return _NOT_AN_ID
    return _CARRIED if match[1] else _FIRST_WORD if number == "1" else _WORD


def _token_lines(rows: Rows, carried: Array) -> Array:
    """Returns the line of each word's token, which for the words of a range is the range's."""
    tokens, numbers = rows.lines.copy(), rows.grid.field(rows.roles.get("id", 0), carried).strings()
    for line, number in zip(carried.tolist(), numbers, strict=True):
        if span := _RANGE.fullmatch(number):
            first = int(np.searchsorted(rows.lines, line))
            tokens[first : first + int(span[2]) - int(span[1]) + 1] = line
    return tokens


def _add_texts(document: Document, rows: Rows, token_lines: Array | None) -> None:
    """With `token_lines`, a sentence that has no `# text` gets one from its SpaceAfter."""
    grid, offsets = rows.grid, document.batch.offsets
    firsts = rows.lines[offsets[:-1]]
    texts, names, paragraphs = (
        [""] * len(firsts),
        [""] * len(firsts),
        np.zeros(len(firsts), np.bool_),
    )
    comments = np.flatnonzero(grid.first_characters()[: firsts.max(initial=0)] == ord("#"))
    for line, sentence in zip(comments.tolist(), np.searchsorted(firsts, comments), strict=True):
        if match := _TEXT_OR_ID.match(comment := grid.line(line)):
            (texts if match[1] == "text" else names)[sentence] = match[2]
        paragraphs[sentence] |= bool(_PARAGRAPH.match(comment))
    if token_lines is not None and "" in texts:
        forms, notes = (grid.field(rows.roles[n], token_lines).strings() for n in ("word", "misc"))
        is_first = np.diff(token_lines, prepend=-1) != 0  # Of the words of its token.
        pieces = [
            (form + " " * (NO_SPACE_AFTER not in note)) * first
            for form, note, first in zip(forms, notes, is_first.tolist(), strict=True)
        ]
        rebuilt = ("".join(sentence).rstrip() for sentence in ragged.rows(pieces, offsets))
        texts = [text or other for text, other in zip(texts, rebuilt, strict=True)]
    surface = document.surface
    surface.texts, surface.names, surface.paragraphs = Spans.of(texts), Spans.of(names), paragraphs
