"""A tag dictionary: each row has a word and one or more tags."""

import re

from tagger.data.characters import SPACES
from tagger.data.columns import LEMMA
from tagger.data.entries import LexiconWithLemmas
from tagger.errors import TaggerError, at_line, quoted
from tagger.formats.source import opened, split_lines
from tagger.formats.tabular import headings
from tagger.formats.tabular.dictionary import headed_entries
from tagger.formats.tabular.grid import Dialect, parse_grid
from tagger.formats.tabular.headings import TAG_ROLES, WORD
from tagger.formats.tabular.layout import rows_of
from tagger.runtime.files import PathLike


def read_lexicon(path: PathLike, encoding: str = "utf-8") -> dict[str, list[str]]:
    """Reads a table with a word and one or more tags in each row, and returns each word's tags.

    Figures beside the tags are counts, and are left out. A column headed `lemma` goes with the
    result, so that a tagger that is given this lexicon uses its lemmas too.
    """
    with opened(path, encoding) as source:
        while not source.ended:
            source.read()
    dialect = _dialect([line for line in source.sample() if line.strip(SPACES)])
    width = max(
        len(re.findall(f"[ {dialect.delimiter}]", line)) for line in split_lines(source.text)
    )
    table = parse_grid(source.text, dialect, min(width, 100) + 1, source.name)
    rows = list(zip(table.rows().tolist(), table.strings(table.rows()), strict=True))
    rows = [(line, row) for line, row in rows if not row[0].startswith("```") or any(row[1:])]

    lexicon: dict[str, list[str]] = {}
    word, columns = 0, list(range(1, width + 1))
    for place, (header, names) in enumerate(rows[:5]):
        roles = headings.roles_of(names)
        if WORD in roles and (tag_columns := [roles[role] for role in TAG_ROLES if role in roles]):
            word, rows = roles[WORD], [row for row in rows[place:] if row[1] != names]
            columns = tag_columns[:1] + [
                n for n in columns if n > tag_columns[0] and n < len(names) and not names[n]
            ]
            if LEMMA in roles:
                lexicon = LexiconWithLemmas()
                lexicon.lemmas = headed_entries(table, header, strict=False)
            break
    entries = [
        (line, row[word], " ".join(row[n] for n in columns if n < len(row)).split())
        for line, row in rows
    ]
    counted = not all(headings.is_figure(tag) for *_, tags in entries for tag in tags)
    for line, form, tags in entries:
        if not (tags := [tag for tag in tags if not (counted and headings.is_figure(tag))]):
            raise at_line(source.name, line + 1, f"{quoted(form)} has no tag")
        if not form:
            raise table.error(line, "has no word")
        lexicon.setdefault(form, []).extend(tags)
    if not lexicon:
        raise TaggerError(f"{path}: the lexicon is empty")
    return lexicon


def _dialect(lines: list[str]) -> Dialect:
    for mark in ",;":
        dialect = Dialect(mark, quotes=True, word=0)
        parted = [row for row in rows_of(lines[:200], dialect) if len(row) > 1 and row[0]]
        if sum(not re.search(r"\t| \S*$", row[0]) for row in parted) > len(lines[:200]) / 2:
            return dialect
    return Dialect(spaced=True, quotes=True, word=0)
