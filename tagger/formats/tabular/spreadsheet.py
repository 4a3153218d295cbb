"""Fields that a spreadsheet takes as the text they are, and names that do not clash with ours."""

import re
from collections.abc import Container, Mapping

import numpy as np

from tagger.data.batch import Spans
from tagger.data.columns import WORD_COLUMNS
from tagger.data.document import Fields
from tagger.runtime import ragged

# What a spreadsheet would run, after any apostrophes. Signs alone and numbers are harmless.
_FORMULA = re.compile(r"'*(?:=.|[-+@](?![\d.,]+(?:[eE][-+]?\d+)?%?\Z).*\w)", re.DOTALL)
_OPENINGS = list(b"'=+-@")
OUR_FIELDS = frozenset(
    {"doc", "sentence", "line", "row", "word", "tag", "confidence", "known", "tokens", "tags"}
    | {"offsets", "guessed", "nbest", "lemmas", *WORD_COLUMNS}
)


def field(text: str, delimiter: str) -> str:
    """A formula gets an apostrophe before it, and what needs quotes gets them."""
    text = "'" + text if _FORMULA.match(text) else text
    if delimiter in text or re.search('["\r\n]', text):
        return '"' + text.replace('"', '""') + '"'
    return text


def fields(spans: Spans, delimiter: str) -> Spans:
    special = spans.holding(np.isin(spans.codes, [*b'"\r\n', ord(delimiter)]))
    which = ragged.union(special, np.flatnonzero(np.isin(spans.codes[spans.starts], _OPENINGS)))
    return spans.replaced(which, [field(one, delimiter) for one in spans.take(which).strings()])


def restored(spans: Spans) -> Spans:
    """Without the apostrophe that `field` puts before a formula."""
    marked = np.flatnonzero(spans.codes[spans.starts] == ord("'"))
    marked = marked[
        (spans.lengths()[marked] > 2) & np.isin(spans.codes[spans.starts[marked] + 1], _OPENINGS)
    ]
    starts = spans.starts.copy()
    starts[marked] += [bool(_FORMULA.match(one)) for one in spans.take(marked).strings()] or 0
    return spans._replace(starts=starts)


def input_name(name: str, taken: Container[str]) -> str:
    """The name under which an input's field is written beside ours."""
    clashes = name in OUR_FIELDS
    while clashes:
        name = f"input_{name}"
        clashes = name in taken
    return name


def with_origin(kind: str, number: int, others: Mapping[str, object]) -> Fields:
    return {kind: number} | {input_name(name, others): value for name, value in others.items()}
