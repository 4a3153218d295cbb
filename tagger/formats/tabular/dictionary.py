"""A dictionary of lemmas: a table with headings, a file of UniMorph, or a plain list of words."""

import re

import numpy as np

from tagger.data.batch import Spans
from tagger.data.characters import SPACES
from tagger.data.columns import LEMMA, TAG, UPOS
from tagger.data.entries import Entries
from tagger.data.tagset import UNIVERSAL_TAGS, UNLABELLED, Labels
from tagger.errors import TaggerError
from tagger.formats.source import opened
from tagger.formats.tabular import headings
from tagger.formats.tabular.grid import Dialect, Grid, parse_grid
from tagger.formats.tabular.headings import WORD
from tagger.formats.tabular.layout import header_dialect, rows_of
from tagger.runtime.compiled import Array
from tagger.runtime.files import PathLike

# UniMorph's parts of speech that have another name in UD.
_FROM_UNIMORPH = {"N": "NOUN", "V": "VERB", "ART": "DET", "PRO": "PRON", "COMP": "SCONJ"}
_UNIMORPH_FEATURES = re.compile(r"[A-Z0-9][^a-z\s;]*(;\S*)?")
_COUNT_HEADINGS = ("count", "frequency", "freq")
_MOST_TITLES = 5


def read_entries(path: PathLike, encoding: str = "utf-8") -> Entries:
    """Reads the whole dictionary. A row that lacks a form or a lemma is refused by its line."""
    with opened(path, encoding) as source:
        while not source.ended:
            source.read()
    lines = [(n, line) for n, line in enumerate(source.sample()) if line.strip(SPACES)]
    if not lines:
        raise TaggerError(f"{source.name}: the dictionary is empty")
    for number, line in lines[:_MOST_TITLES]:
        dialect = header_dialect(line)
        names = (rows_of([line], dialect) or [[]])[0]
        roles = headings.roles_of(names)
        if LEMMA in roles and len(roles) > 1:
            dialect = dialect._replace(word=roles.get(WORD, -1))
            grid = parse_grid(source.text, dialect, len(names), source.name)
            if not (entries := headed_entries(grid, number)).lemmas:
                raise TaggerError(f"{source.name}: the dictionary is empty")
            return entries
    grid = parse_grid(source.text, Dialect(), 3, source.name)
    rows, (number, first) = grid.rows(), lines[0]
    cells = first.strip(SPACES).split("\t")
    if len(cells) >= 3 and _UNIMORPH_FEATURES.fullmatch(cells[2]):
        return _of_unimorph(grid, rows)
    if len(cells) > 1 or 2 * sum(
        bool(re.search("[,; ]", one.strip(SPACES))) for _, one in lines
    ) > len(lines):
        raise grid.error(number, "has several columns; head them, as in form,lemma,pos")
    grid.refuse(rows, {"has several columns, unlike the first row": grid.cells.widths[rows] > 1})
    words = grid.field(0, rows).strings()
    return Entries([""] * len(words), words, [""] * len(words), [0.0] * len(words))


def _of_unimorph(grid: Grid, rows: Array) -> Entries:
    lemmas, forms, features = (grid.field(number, rows) for number in range(3))
    lacking = (lemmas.lengths() == 0) | (forms.lengths() == 0) | (features.lengths() == 0)
    grid.refuse(rows, {"is not a lemma, a form and features, with tabs between": lacking})
    names, numbers = Labels.of(features)
    parts = ([_FROM_UNIMORPH.get(one, one) for one in re.split("[;.]", name)] for name in names)
    classes = [next((one for one in listed if one in UNIVERSAL_TAGS), "") for listed in parts]
    return Entries(
        forms.strings(), lemmas.strings(), Labels(classes, numbers).strings(), [0.0] * len(rows)
    )


def headed_entries(grid: Grid, header: int, strict: bool = True) -> Entries:
    """Reads the rows below the line `header`. Unless `strict`, a row may lack its lemma."""
    (names,), rows = grid.strings(np.array([header])), grid.rows()
    roles, rows = headings.roles_of(names), rows[rows > header]

    def column(*wanted: str) -> Spans:
        number = next((roles[role] for role in wanted if role in roles), None)
        return Spans.of([""] * len(rows)) if number is None else grid.field(number, rows)

    if strict:
        faults = {"has no lemma": column(LEMMA).lengths() == 0}
        faults["has no form"] = (column(WORD).lengths() == 0) & (WORD in roles)
        faults[f"has more than {len(names)} columns"] = grid.cells.widths[rows] > len(names)
        grid.refuse(rows, faults)
    lemmas = Labels.of(column(LEMMA))
    rows = rows[lemmas.among(["", UNLABELLED, names[roles[LEMMA]]]) < 0]
    for number, name in enumerate(names):
        if headings.plain(name) in _COUNT_HEADINGS:
            roles["count"] = number
    counts, tags = Labels.of(column("count")), Labels.of(column(UPOS, TAG))
    is_bad = np.array([not re.fullmatch(r"(\d+(\.\d*)?)?", one) for one in counts.names], np.bool_)
    grid.refuse(rows, {"has a count that is not a number": is_bad[counts.numbers] & strict})
    values = np.array(
        [0 if bad else float(one or 0) for one, bad in zip(counts.names, is_bad, strict=True)]
    )
    classes = [name.upper() if name.upper() in UNIVERSAL_TAGS else "" for name in tags.names]
    forms, listed = column(WORD).strings(), column(LEMMA).strings()
    return Entries(
        forms, listed, Labels(classes, tags.numbers).strings(), values[counts.numbers].tolist()
    )
