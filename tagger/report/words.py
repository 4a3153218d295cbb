"""The words of finished documents, as records by sentence or as the columns of a table."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import repeat
from typing import Any

import numpy as np

from tagger.data.columns import WORD_COLUMNS
from tagger.data.document import Document
from tagger.data.results import Word, rows_of
from tagger.data.tagset import Labels
from tagger.pipeline.texts import offsets_in_texts, sentence_bounds
from tagger.report.annotated import Annotated
from tagger.runtime import ragged
from tagger.runtime.compiled import Array

_NUMBER_COLUMNS = ("row", "sentence", "start", "end")
_TABLE_COLUMNS = ("row", "sentence", *Word._fields)


def sentences_of(done: Document, places: tuple[Array, Array] | None) -> Iterator[list[Word]]:
    """Without `places`, a word's start and end are None."""
    (words, offsets), annotations = done.batch, done.annotations
    blank = partial(repeat, None, len(words.starts))
    columns: list[Iterable[Any]] = [Labels.of(words).each()]
    for name in WORD_COLUMNS:
        columns.append(annotations.columns[name].each() if name in annotations.wanted else blank())
    columns += [place.data for place in places] if places else [blank(), blank()]
    return rows_of(Word, offsets, *columns)


def texts_of(done: Document) -> Iterator[Annotated]:
    """Yields a result for each of the texts that the document was made from."""
    sentences = list(sentences_of(done, offsets_in_texts(done)))
    return map(Annotated, ragged.each_row(sentences, sentence_bounds(done)))


def table_of(documents: Iterable[Document]) -> dict[str, Array]:
    """Equal strings of a document are one object, so a column costs only a pointer for each."""
    parts = {name: [np.zeros(0, np.int64)] for name in _NUMBER_COLUMNS}
    parts = {name: parts.get(name, [np.zeros(0, object)]) for name in _TABLE_COLUMNS}
    for done in documents:
        for name, column in _columns(done).items():
            parts[name].append(column)
    return {name: np.concatenate(parts.pop(name)) for name in _TABLE_COLUMNS}


def _columns(done: Document) -> dict[str, Array]:
    (words, offsets), bounds = done.batch, sentence_bounds(done)
    numbers = np.arange(len(offsets) - 1) - np.repeat(bounds[:-1], np.diff(bounds))
    columns = dict(zip(("start", "end"), offsets_in_texts(done), strict=True))
    columns |= {"row": done.word_lines(), "sentence": np.repeat(numbers, np.diff(offsets))}
    columns["text"] = Labels.of(words).objects()
    for name in WORD_COLUMNS:
        is_filled = name in done.annotations.wanted
        labels = done.annotations.columns[name] if is_filled else None
        columns[name] = labels.objects() if labels else np.full(offsets[-1], None)
    return columns
