"""How a table is laid out, by the rule in docs/formats.md, applied to its first lines."""

import re
from collections import Counter
from dataclasses import dataclass, field

from tagger.data.characters import SPACES
from tagger.data.columns import TAG
from tagger.data.tagset import UNLABELLED
from tagger.errors import TaggerError, at_line, quoted
from tagger.formats.reading import Reading
from tagger.formats.source import Source
from tagger.formats.tabular import headings
from tagger.formats.tabular.grid import Dialect, parse_grid
from tagger.formats.tabular.headings import NUMBER, TAG_ROLES, TEXT, WORD
from tagger.runtime.forking import lazy

_STRUCTURES = "s|sent|sentence|p|para|paragraph|doc|document|text|corpus|body|head|div|utterance"
# These end a sentence, and those below are only passed through. `#win` and `<3` are tokens.
BOUNDARY = re.compile(rf"</?(?:{_STRUCTURES})\b(?!-)[^\t]*>\t*|-DOCSTART-\b.*|-DOCSTART-.*", re.I)
_NOT_A_ROW = re.compile(
    r"<[/?!]?[^\W\d-][^\t]*>|<!--.*|%%( [^\t]*)?|# ?\w[\w .]*(=|: )[^\t]*|```\w*|sep=."
)
_BARE_TAG = re.compile(r"<([\w-]+)>")
_MOST_TITLES, _ROWS_JUDGED, _MOST_FIELDS = 20, 500, 1000
_CONLL_FIELDS = 10
# A tagset has few members, and a vocabulary many. On 500 rows of Hungarian, its 444 morphological
# tags are half as many as the words, and its lemmas nine tenths.
_TAGS_PER_WORD, _FEW_TAGS = 0.75, 30
_NAME_THE_COLUMNS = "name the columns with `fields`, as in id,word,tag, or a raw text's with `text`"


@dataclass
class Layout:
    dialect: Dialect
    roles: dict[str, int]  # The column of each.
    width: int
    names: list[str] = field(default_factory=list)  # The header, if there is one,
    header: int = 0  # and its line.
    sample: list[str] = field(default_factory=list)
    is_vrt: bool = False  # Its fields are escaped as in XML, and never quoted.

    @property
    def fields(self) -> int:
        """How many to read."""
        return max(self.width, max(self.roles.values()) + 1)

    @lazy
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
        table = parse_grid(text, dialect, fields, final=False)
    except TaggerError:  # Not this dialect, or else reading will name the line.
        table = parse_grid(text, dialect._replace(quotes=False), fields)
    rows = table.rows()
    return [
        row[:width]
        for row, width in zip(table.strings(rows), table.cells.widths[rows], strict=True)
    ]


def column(rows: list[list[str]], number: int) -> list[str]:
    return [row[number] if number < len(row) else "" for row in rows]


def find_layout(source: Source, reading: Reading, format: str) -> Layout:
    """Returns the layout of a `tsv`, `csv` or `vrt` input, or refuses one that is in doubt."""
    sample = source.sample()
    numbered = content(sample)[:_ROWS_JUDGED]
    lines, numbers = [line for _, line in numbered], [number for number, _ in numbered] or [1]
    # VRT has no header, and a line of markup shows that the tokens have begun.
    in_markup = format == "vrt" or any(map(BOUNDARY.fullmatch, sample[: numbers[0] - 1]))
    try:
        layout = _with_header(lines, reading, in_markup) or _without_header(lines, reading, format)
    except TaggerError as error:
        raise at_line(source.name, numbers[0], str(error)) from None
    layout.header = numbers[layout.header] if layout.names else 0
    layout.sample, layout.is_vrt = sample, format == "vrt"
    if (
        format == "csv"
        and layout.width == 1
        and not any("," in one or "\t" in one for one in lines)
    ):
        layout.dialect = Dialect(",")  # It is the delimiter for the columns that we add.
    layout.dialect = layout.dialect._replace(
        word=layout.roles.get(WORD, -1), quotes=not layout.is_vrt
    )
    return layout


def _named(reading: Reading) -> dict[str, str]:
    """Returns the headings that the user gave for roles, as in `word=Wort`."""
    pairs = (one.partition("=") for one in reading.fields)
    named = {role.strip(): heading.strip() for role, equals, heading in pairs if equals}
    return named | ({TEXT: reading.text} if reading.text else {})


def _with_header(lines: list[str], reading: Reading, in_markup: bool) -> Layout | None:
    """The header is the first line that heads a column of words or texts. Titles may be above."""
    named = _named(reading)
    for place, line in enumerate(lines[:_MOST_TITLES]):
        dialect = header_dialect(line)
        names = (rows_of([line], dialect) or [[]])[0]
        roles = _roles(names, named)
        if not {WORD, TEXT} & {*roles}:
            continue
        rows = rows_of(lines[place + 1 :], dialect)
        # One known heading could as well be the token "word", with its tag or without.
        is_token = place > 0 or in_markup or dialect.spaced or _is_like_the_rest(names, rows)
        if len(roles) == 1 and is_token and not named:
            continue
        if dialect.spaced and not (named or {*roles} & {*TAG_ROLES}):
            continue
        is_short = rows and names[0] and all(len(row) == len(names) + 1 for row in rows)
        if is_short and headings.counts_up(column(rows, 0)):
            names = ["", *names]  # R leaves the heading of its row names out.
            roles = _roles(names, named)
        chosen = {*named, *headings.roles_of(reading.fields)}
        _settle_roles(roles, names, rows, reading, chosen)
        return Layout(dialect, roles, len(names), names, place)
    return None


def header_dialect(line: str) -> Dialect:
    if "\t" not in line.strip(SPACES) and (mark := max(",;", key=line.count)) in line:
        return Dialect(mark, quotes=True)
    return Dialect(spaced="\t" not in line.strip(SPACES) and len(line.split()) > 1, quotes=True)


def _roles(names: list[str], named: dict[str, str]) -> dict[str, int]:
    """Returns no roles unless every heading that the user named is there."""
    lower = [name.lower() for name in names]
    if not all(heading.lower() in lower for heading in named.values()):
        return {}
    return headings.roles_of(names) | {role: lower.index(h.lower()) for role, h in named.items()}


def _is_like_the_rest(first: list[str], rows: list[list[str]]) -> bool:
    if len(first) == 1:
        return any(len(row) > 1 for row in rows)
    return headings.are_tags(first[1:2]) or first[1] in filter(None, column(rows, 1))


def _settle_roles(
    roles: dict[str, int],
    names: list[str],
    rows: list[list[str]],
    reading: Reading,
    chosen: set[str],
) -> None:
    """Takes their roles from the columns that do not hold what their headings suggest.

    The roles that are `chosen` by the user stand.
    """

    def holds_tags(role: str) -> bool:
        values, heading = column(rows, roles[role]), headings.plain(names[roles[role]])
        if role in chosen or headings.are_tags(values, reading.replacing_tags):
            return True
        if role != TAG or heading in headings.PART_OF_SPEECH.split():
            return not any(values) or not all(map(headings.is_figure, filter(None, values)))
        if heading.startswith("label") and WORD not in roles:
            return False
        return not reading.replacing_tags or {*values} <= {"", UNLABELLED}

    for role in {*roles} & {*TAG_ROLES}:
        if not holds_tags(role):
            del roles[role]
    if "known" not in roles or {*column(rows, roles["known"])} - {"", "known", "guessed"}:
        roles.pop("known", None)  # We write these two together, so they are somebody else's.
        roles.pop("confidence", None)

    has_tags = bool({*roles} & {*TAG_ROLES})
    if TEXT in chosen:
        roles.pop(WORD, None)
    elif WORD not in roles:
        if has_tags and not headings.are_texts(column(rows, roles[TEXT])):
            roles[WORD] = roles.pop(TEXT)
    elif WORD not in chosen and not has_tags:
        if TEXT in roles:
            word, text = (quoted(names[roles[role]]) for role in (WORD, TEXT))
            raise TaggerError(
                f"{word} may hold words, or {text} raw texts; "
                "name one with `text`, or in `fields` as word=HEADING"
            )
        _refuse_texts(rows, roles[WORD])


def _without_header(lines: list[str], reading: Reading, format: str) -> Layout:
    fields = [TEXT if name == reading.text else name for name in reading.fields]
    if (named := _named(reading)) and reading.text not in reading.fields:
        raise TaggerError(f"no column is headed {quoted(next(iter(named.values())))}")
    dialect = _dialect(lines, reading, format)
    rows = rows_of(lines, dialect._replace(word=0))
    width = Counter(map(len, rows)).most_common(1)[0][0] if rows else 1
    if fields:
        roles = headings.roles_of(fields)
        if WORD not in roles and TEXT not in roles:
            raise TaggerError("`fields` must name a column word or text")
        return Layout(dialect, roles, max(width, len(fields)))

    word = 0
    while word + 1 < width and headings.counts_up(column(rows, word)):
        if word + 2 == width and headings.are_tags(column(rows, word + 1), reading.replacing_tags):
            break  # The tokens are numbers.
        word += 1
    if word and width >= _CONLL_FIELDS:
        raise TaggerError(
            f"this looks like CoNLL-2009 or its kin, not CoNLL-U; {_NAME_THE_COLUMNS}"
        )
    # Headings that we do not know stand out above tags in capitals.
    first, *others = column(rows, word + 1) or [""]
    is_headed = len(others) > 1 and first[1:].islower() and "".join(others).isupper()
    names = rows.pop(0) if is_headed and len(first) > 3 else []
    _check_tags(rows, word, reading)
    roles = {WORD: word, TAG: word + 1} | ({NUMBER: word - 1} if word else {})
    return Layout(dialect, roles, len(names) or width, names)


def _dialect(lines: list[str], reading: Reading, format: str) -> Dialect:
    """The delimiter is the first of tab, comma, semicolon and space that parts the rows."""
    bare = [line.strip(SPACES) for line in lines]
    tabs = sum("\t" in line for line in bare)
    for mark in ",;" if 2 * tabs <= len(bare) and format != "vrt" else "":
        # Outside CSV, a comma that stands between digits may be a number's own.
        plain = bare if format == "csv" else [re.sub(r"^[\d,.]+$", "0", one) for one in bare]
        rows = rows_of(plain, Dialect(mark, quotes=True))
        parted = sum(len(row) > 1 for row in rows)
        if parted > (len(rows) / 2 if format == "csv" else max(1, 0.9 * len(rows))):
            return Dialect(mark, quotes=True)
    if tabs:
        rows = rows_of(lines, Dialect())
        gaps = any("" in row[1:] for row in rows)
        padded = gaps and all(len(row) - row.count("") <= 2 and row[0] for row in rows)
        return Dialect(padded=padded, spaced=reading.tagged or 2 * tabs < len(bare), quotes=True)
    rows = [line.split() for line in bare if len(line.split()) > 1]
    if reading.fields:
        return Dialect(spaced=len(reading.fields) > 1 and 2 * len(rows) > len(bare), quotes=True)
    has_tags = reading.tagged or headings.are_tags(column(rows, 1), reading.replacing_tags)
    return Dialect(spaced=len(rows) > (0.5 if has_tags else 0.9) * len(bare), quotes=True)


def _check_tags(rows: list[list[str]], word: int, reading: Reading) -> None:
    """Refuses a table without a header unless the column after its words is tags, or is empty."""
    tags = column(rows, word + 1)
    if headings.are_tags(tags, reading.replacing_tags):
        return
    _refuse_texts(rows, word)
    if not (distinct := len({*tags} - {"", UNLABELLED})):
        return
    if not reading.replacing_tags:  # Nothing is overwritten, and the tagset may be new to us.
        others = (column(rows, number) for number in range(max(map(len, rows))))
        is_small = distinct < _FEW_TAGS and not any(map(headings.are_tags, others))
        if is_small or distinct < _TAGS_PER_WORD * len({*column(rows, word)}):
            return
    example = quoted(next(tag for tag in tags if tag not in ("", UNLABELLED)))
    raise TaggerError(f"column {word + 2}, with {example}, may not hold tags; {_NAME_THE_COLUMNS}")


def _refuse_texts(rows: list[list[str]], word: int) -> None:
    if headings.are_texts(column(rows, word)):
        raise TaggerError(f"column {word + 1} holds texts, not words; {_NAME_THE_COLUMNS}")
