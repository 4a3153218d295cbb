"""Reading `conllu`, https://universaldependencies.org/format.html, CoNLL-U Plus and CoNLL-X."""

import re
from collections.abc import Iterator

import numpy as np

from tagger.data.batch import Spans
from tagger.data.characters import SPACES
from tagger.data.document import Document
from tagger.data.tagset import Labels
from tagger.errors import TaggerError
from tagger.formats.reading import Reading, take_rows
from tagger.formats.source import Source, plain_name
from tagger.formats.tabular.grid import Dialect, Grid, parse_grid
from tagger.runtime.compiled import Array

COLUMNS = ("id", "word", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
_DECLARED = re.compile(r"#\s*global\.columns\s*=(.*)")
_NUMBER, _RANGE = re.compile(r"[0-9]+([-.][0-9]+)?"), re.compile(r"([0-9]+)-([0-9]+)")
_TEXT, _PARAGRAPH = re.compile(r"#\s*text\s*=\s*(.*)"), re.compile(r"#\s*new(par|doc)\b")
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

        document = take_rows(source, reading, table, roles, rows, ends)
        for name in {*roles} & {"lemma", "upos", "xpos", "feats", "deprel"}:
            document.given[name] = table.field(roles[name], document.carried.lines)
        if reading.tagged:
            _add_tokens(document, table, lines[kinds == _CARRIED])
            _add_texts(document, table)
        yield document


def _kind(number: str) -> int:
    """Ranges (3-4) and empty nodes (5.1) are carried, not tagged."""
    match = _NUMBER.fullmatch(number)
    if not match:
        return _NOT_AN_ID
    return _CARRIED if match[1] else _FIRST_WORD if number == "1" else _WORD


def _add_tokens(document: Document, table: Grid, carried: Array) -> None:
    """A range line has the token of the words after it."""
    rows, roles = document.carried.lines, document.carried.roles
    tokens, numbers = rows.copy(), table.field(roles.get("id", 0), carried).strings()
    for line, number in zip(carried.tolist(), numbers, strict=True):
        if span := _RANGE.fullmatch(number):
            first = int(np.searchsorted(rows, line))
            tokens[first : first + int(span[2]) - int(span[1]) + 1] = line
    document.tokens = table.field(roles["word"], tokens)
    if "misc" in roles:
        names, which = Labels.of(table.field(roles["misc"], tokens))
        document.glued = np.array(["SpaceAfter=No" in name for name in names], np.bool_)[which]


def _add_texts(document: Document, table: Grid) -> None:
    firsts = document.carried.lines[document.batch.offsets[:-1]]
    texts, document.paragraphs = [""] * len(firsts), np.zeros(len(firsts), np.bool_)
    comments = np.flatnonzero(table.first_characters()[: firsts.max(initial=0)] == ord("#"))
    for line, sentence in zip(comments.tolist(), np.searchsorted(firsts, comments), strict=True):
        if text := _TEXT.match(table.line(line)):
            texts[sentence] = text[1]
        document.paragraphs[sentence] |= bool(_PARAGRAPH.match(table.line(line)))
    document.texts = Spans.of(texts)
