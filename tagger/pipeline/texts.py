"""Many short texts, gathered into documents so that each does not pay for a call of its own."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, cast

import numpy as np

from tagger.data.batch import Spans
from tagger.data.document import Document
from tagger.data.raw import Passages
from tagger.runtime.compiled import Array

_CHARACTERS_AT_ONCE, _TEXTS_AT_ONCE = 2**18, 2**13
_MISSING = {"None", "nan", "<NA>", "NaT"}  # How Python, numpy and pandas show a missing value.


def check_texts(texts: object) -> None:
    """Refuses what would iterate as something other than texts."""
    if isinstance(texts, str | bytes):
        raise TypeError("expected many texts; use annotate for one")
    if isinstance(texts, Mapping) or getattr(texts, "ndim", 1) > 1:
        raise TypeError("expected many texts; pass one column of the table")


def passages_of(texts: Iterable[Any]) -> Iterator[Passages]:
    """Each text is a passage, whose line is its position among the texts."""
    run, size, first = list[str](), 0, 0
    for text in texts:
        run.append(text if isinstance(text, str) else _as_text(text, first + len(run)))
        size += len(run[-1])
        if size >= _CHARACTERS_AT_ONCE or len(run) >= _TEXTS_AT_ONCE:
            yield Passages.of(run, "", range(first, first + len(run)), None)
            run, size, first = [], 0, first + len(run)
    if run:
        yield Passages.of(run, "", range(first, first + len(run)), None)


def _as_text(value: Any, position: int) -> str:
    value = value.as_py() if hasattr(value, "as_py") else value  # Arrow wraps each value.
    if isinstance(value, str):
        return value
    if str(value) in _MISSING:
        return ""
    advice = "; use annotate_sents for lists of tokens" * isinstance(value, list | tuple)
    raise TypeError(f"text {position} is of type {type(value).__name__}, not a string{advice}")


def sentence_bounds(document: Document) -> Array:
    """Text t of the document has the sentences from bounds[t] to bounds[t + 1]."""
    starts, offsets = cast(Spans, document.surface.passages).starts, document.batch.offsets
    words = np.append(np.searchsorted(document.written.starts, starts), offsets[-1])
    return np.asarray(np.searchsorted(offsets, words))


def offsets_in_texts(document: Document) -> tuple[Array, Array]:
    """Returns where each word's token starts and ends in its own text."""
    counts = np.diff(document.batch.offsets[sentence_bounds(document)])
    shift = np.repeat(cast(Spans, document.surface.passages).starts, counts)
    return document.written.starts - shift, document.written.ends - shift
