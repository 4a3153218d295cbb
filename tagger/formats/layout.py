"""How a table is laid out, judged from its first lines."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

from tagger.data.characters import SPACES
from tagger.data.tagset import TAG
from tagger.errors import TaggerError, at_line, quoted
from tagger.formats import headings
from tagger.formats.headings import DOCUMENT, NUMBER, SENTENCE, TAG_ROLES, TEXT, WORD
from tagger.formats.reading import Reading
from tagger.formats.source import Source
from tagger.formats.table import Dialect, parse_table

_STRUCTURES = "s|sent|sentence|p|para|paragraph|doc|document|text|corpus|body|head|div|utterance"
# These end a sentence, and those below are only passed through. `#win` and `<3` are tokens.
BOUNDARY = re.compile(rf"</?(?:{_STRUCTURES})\b(?!-)[^\t]*>\t*|-DOCSTART-\b.*|-DOCSTART-.*", re.I)
_NOT_A_ROW = re.compile(
    r"<[/?!]?[^\W\d-][^\t]*>|<!--.*|%%( [^\t]*)?|# ?\w[\w .]*(=|: )[^\t]*|```\w*|sep=."
)
_BARE_TAG = re.compile(r"<([\w-]+)>")
_MOST_TITLES, _ROWS_JUDGED, _MOST_FIELDS = 20, 500, 1000
_CONLL_FIELDS = 10


@dataclass
class Layout:
    dialect: Dialect
    roles: dict[str, int]  # The column of each.
    width: int
    names: list[str] = field(default_factory=list)  # The header, if there is one,
    header: int = 0  # and its line.
    sample: list[str] = field(default_factory=list)

    @property
    def fields(self) -> int:
        """How many to read."""
        return max(self.width, max(self.roles.values()) + 1)

    @cached_property
    def _closed(self) -> set[str]:
        return set(re.findall(r"</([\w-]+)>", "".join(self.sample)))

    def is_markup(self, line: str) -> bool:
        """Alone in a column, `<unk>` is a token unless something closes it."""
        if BOUNDARY.fullmatch(line):
            return True
        bare = _BARE_TAG.fullmatch(line) if self.width == 1 else None
        return bare[1] in self._closed if bare else bool(_NOT_A_ROW.fullmatch(line))


def content(lines: list[str]) -> list[tuple[int, str]]:
    """The numbered lines that may be rows."""
    bare = (line.strip(SPACES) for line in lines)
    return [
        (number, line)
        for number, (line, text) in enumerate(zip(lines, bare, strict=True), 1)
        if text and not (BOUNDARY.fullmatch(text) or _NOT_A_ROW.fullmatch(text))
    ]


def rows_of(lines: list[str], dialect: Dialect) -> list[list[str]]:
    """Those that are not blank, without the empty fields at their ends."""
    text = "\n".join(lines) + "\n"
    fields = min(
        _MOST_FIELDS,
        1 + max(len(re.findall(f"[ {dialect.delimiter}]", one)) for one in ["", *lines]),
    )
    try:
        table = parse_table(text, dialect, fields, final=False)
    except TaggerError:  # Not this dialect, or else reading will name the line.
        table = parse_table(text, dialect._replace(quotes=False), fields)
    rows = table.rows()
    return [
        row[:width]
        for row, width in zip(table.strings(rows), table.cells.widths[rows], strict=True)
    ]


def column(rows: list[list[str]], number: int) -> list[str]:
    return [row[number] if number < len(row) else "" for row in rows]


def find_layout(source: Source, reading: Reading, commas: bool = False) -> Layout:
    """With `commas`, the file's name says that it is CSV."""
    sample = source.sample()
    numbered = content(sample)[:_ROWS_JUDGED]
    layout = _by_header(numbered, reading)
    if layout is None:
        if reading.text in reading.fields:
            fields = [TEXT if name == reading.text else name for name in reading.fields]
            reading = reading._replace(fields=fields, text=None)
        if wanted := reading.text or next(iter(_named(reading).values()), None):
            raise TaggerError(f"{source.name}: no column is headed {quoted(wanted)}")
        layout = _by_content(source.name, numbered, reading, commas)
    layout.sample = sample
    layout.dialect = layout.dialect._replace(word=layout.roles.get(WORD, -1))
    return layout


def _named(reading: Reading) -> dict[str, str]:
    """The headings that the user gave for roles, as in `word=Wort`."""
    pairs = (one.partition("=") for one in reading.fields)
    return {role.strip(): heading.strip() for role, equals, heading in pairs if equals}


def _cut(line: str, delimiter: str) -> list[str]:
    cells = line.split() if delimiter == " " else line.rstrip(SPACES + delimiter).split(delimiter)
    return [cell.strip(SPACES + '"') for cell in cells]


def _by_header(numbered: list[tuple[int, str]], reading: Reading) -> Layout | None:
    """Titles may stand above the header."""
    named = _named(reading) | ({TEXT: reading.text} if reading.text else {})
    lines = [line for _, line in numbered]
    for place, (number, line) in enumerate(numbered[:_MOST_TITLES]):
        delimiter = (
            "\t"
            if "\t" in line.strip(SPACES)
            else max(" ,;"[::-1], key=lambda mark: (mark != " " and line.count(mark), mark == " "))
        )
        roles = headings.roles_of(cells := _cut(line, delimiter))
        lower = [cell.lower() for cell in cells]
        if not all(heading.lower() in lower for heading in named.values()):
            continue
        if not (named or WORD in roles or TEXT in roles):
            continue
        if delimiter == " " and len(cells) > 1 and not (named or {*roles} & {*TAG_ROLES}):
            continue
        dialect = (
            Dialect(delimiter, quotes=True)
            if delimiter != " "
            else Dialect(spaced=len(cells) > 1, quotes=True)
        )
        names, *rows = rows_of(lines[place:], dialect) or [cells]
        if (
            rows
            and all(len(row) == len(names) + 1 for row in rows)
            and names[0]
            and headings.counts_up(column(rows, 0))
        ):
            names = ["", *names]  # R leaves the heading of its row names out.
        roles, lower = headings.roles_of(names), [name.lower() for name in names]
        roles |= {
            role: lower.index(one.lower()) for role, one in named.items() if one.lower() in lower
        }
        if named or _is_header(names, roles, rows, place):
            _tell_texts_from_tokens(roles, rows, TEXT in named)
            return Layout(dialect, roles, len(names), names, number)
    return None


def _is_header(names: list[str], roles: dict[str, int], rows: list[list[str]], place: int) -> bool:
    """Rather than a row for the token "word" or "text"."""
    own = roles.get(WORD, roles.get(TEXT))
    if own is None:
        return False
    if len(roles) > 1 or (TEXT in roles and headings.like_prose(column(rows, own))):
        return len(names) > 1 or place == 0
    others = [(name, column(rows, number)) for number, name in enumerate(names) if number != own]
    if not others:
        return place == 0 and all(len(row) == 1 for row in rows)
    return place == 0 and all(
        not name or (len(name) > 2 and not name.isupper() and name not in values)
        for name, values in others
    )


def _tell_texts_from_tokens(roles: dict[str, int], rows: list[list[str]], asked: bool) -> None:
    """A column headed `text` has tokens if tags stand beside it, and it has no prose."""
    if asked:
        roles.pop(WORD, None)
    elif (
        WORD in roles and TEXT in roles and all(map(headings.is_figure, column(rows, roles[WORD])))
    ):
        del roles[WORD]  # It counts the text's words.
    elif (
        WORD not in roles
        and {*roles} & {*TAG_ROLES}
        and not headings.like_prose(column(rows, roles[TEXT]))
    ):
        roles[WORD] = roles.pop(TEXT)


def _dialect(lines: list[str], reading: Reading, commas: bool) -> Dialect:
    bare = [line.strip(SPACES) for line in lines]
    tabs = sum("\t" in line for line in bare)
    for mark in ",;" if 2 * tabs <= len(bare) else "":
        rows = rows_of(lines, Dialect(mark, quotes=True))
        parted = sum(len(row) > 1 and not row[-1].isdecimal() for row in rows)  # Not 1,000.
        if parted > (len(rows) / 2 if commas else max(1, 0.9 * len(rows))):
            return Dialect(mark, quotes=True)
    if tabs:
        rows = rows_of(lines, Dialect())
        gaps = any("" in row[1:] for row in rows)
        padded = gaps and all(len(row) - row.count("") <= 2 and row[0] for row in rows)
        return Dialect(padded=padded, spaced=reading.tagged or 2 * tabs < len(bare), quotes=True)
    rows = [line.split() for line in bare if len(line.split()) > 1]
    tagged = (
        reading.tagged
        or reading.fields
        or any(headings.like_tags(column(rows, n)) for n in (1, -1))
    )
    numbered = len(rows) > 1 and headings.counts_up(column(rows, 0))
    return Dialect(spaced=2 * len(rows) > len(bare) and bool(tagged or numbered), quotes=True)


def _by_content(
    name: str, numbered: list[tuple[int, str]], reading: Reading, commas: bool
) -> Layout:
    lines = [line for _, line in numbered]
    dialect = _dialect(lines, reading, commas)
    rows = rows_of(lines, dialect._replace(word=0))
    width = Counter(map(len, rows)).most_common(1)[0][0] if rows else 1
    if reading.fields:
        roles = headings.roles_of(reading.fields)
        if WORD not in roles and TEXT not in roles:
            raise TaggerError("`fields` must name a column word or text")
        return Layout(dialect, roles, max(width, len(reading.fields)))

    names: list[str] = []
    if rows and width > 1 and _heads_numbers(rows[0], rows[1:]):
        cause = (
            "no column is headed word or text; name one with `text`, or in `fields` as word=HEADING"
        )
        raise at_line(name, numbered[0][0], cause)
    if len(rows) > 2 and width > 1 and _stands_out(rows[0], rows[1:]):
        names, *rows = rows
    word = 0
    while word + 1 < width and headings.counts_up(column(rows, word)):
        if word + 2 == width and headings.like_tags(column(rows, word + 1)):
            break  # The tokens are numbers.
        word += 1
    words, line = column(rows, word), numbered[0][0] if numbered else 1
    advice = "add a header, or name the columns with `fields`, as in id,word,lemma,tag"
    if word and width >= _CONLL_FIELDS:
        raise at_line(name, line, f"this looks like CoNLL-2009 or its kin, not CoNLL-U; {advice}")
    if width > 1 and headings.like_prose(words) and max(map(len, map(str.split, words))) > 3:
        raise at_line(
            name,
            line,
            f"column {word + 1} seems to hold texts; name it with `text`, or in `fields`",
        )
    if found := headings.unlike_tags(words, column(rows, word + 1), strict=not reading.tagged):
        advice += "; for raw text, name its column with `text`" * (found == "text")
        raise at_line(name, line, f"column {word + 2} seems to hold {found}, not tags; {advice}")
    roles = {WORD: word, TAG: word + 1} | ({NUMBER: word - 1} if word else {})
    return Layout(dialect, roles, len(names) or width, names, line * bool(names))


def _heads_numbers(first: list[str], rows: list[list[str]]) -> bool:
    """Whether the row has a heading such as `id`, or none, above numbers that count up."""
    roles = headings.roles_of(first)
    own = [roles[role] for role in (NUMBER, SENTENCE, DOCUMENT) if role in roles] + [0] * (
        not first[0]
    )
    return bool(rows) and any(headings.counts_up(column(rows, number)) for number in own)


def _stands_out(first: list[str], rows: list[list[str]]) -> bool:
    """As a header does whose names we don't know: words in lower case, above codes that are not."""
    if not all(re.fullmatch(r"[^\W\d][\w .#-]{2,}", name) and not name.isupper() for name in first):
        return False
    columns = (column(rows, number) for number in range(len(first)))
    return any(
        "".join(values).isupper() and name.upper() not in values
        for name, values in zip(first, columns, strict=True)
    )
