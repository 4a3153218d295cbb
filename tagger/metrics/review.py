"""Choosing the sentences whose correction teaches a model most."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import compress, repeat
from typing import NamedTuple

import numpy as np

from tagger.data.columns import TAG
from tagger.data.document import Document
from tagger.errors import TaggerError, quoted
from tagger.formats.conllu import writer
from tagger.formats.tabular import spreadsheet
from tagger.model.counts import fingerprints
from tagger.pipeline.stages import Pipeline, Request
from tagger.runtime import ragged
from tagger.runtime.compiled import Array
from tagger.text.spelling import word_types

_UNSURE = 0.9
_PLACE = re.compile(rb"^# (newdoc|newpar|sent_id)\b.*\n", re.MULTILINE)


class Doubtful(NamedTuple):
    doubt: float  # Expected errors per token.
    words: tuple[str, ...]
    confidence: list[float]
    columns: tuple[list[str], ...]  # The main tags, and then each further column.
    conllu: bytes  # The whole sentence in that format, if it was asked for.


def least_sure(
    pipeline: Pipeline,
    documents: Iterable[Document],
    budget: int | None,
    columns: Sequence[str] = (),
    in_conllu: bool = False,
) -> list[Doubtful]:
    """Returns distinct sentences, least sure first, up to the one that fills `budget` tokens.

    Those that the model was trained on are left out.
    """
    chosen: dict[tuple[str, ...], Doubtful] = {}
    floor = -1.0  # No sentence as sure as this can be among them.
    documents = (document.without_empty() for document in documents)
    for done in pipeline.stream(documents, Request(confidence=True, columns=columns)):
        offsets, errors = done.batch.offsets, 1 - done.annotations.certainty()[0].astype(float)
        doubts = (ragged.sums(errors, offsets) / np.diff(offsets)).round(6)
        keys = fingerprints(*word_types(done.batch), offsets)
        kept = (doubts > floor) & ~np.isin(keys, pipeline.model.counts.fingerprints)
        for one in _sentences(done, doubts, kept, in_conllu) if kept.any() else ():
            chosen.setdefault(one.words, one)
        if budget:  # Keeps memory to the budget.
            ranked = sorted(chosen.values(), key=lambda one: -one.doubt)
            filled = np.searchsorted(np.cumsum([len(one.words) for one in ranked]), budget) + 1
            chosen = {one.words: one for one in ranked[:filled]}
            floor = ranked[filled - 1].doubt if filled <= len(ranked) else floor
    return sorted(chosen.values(), key=lambda one: -one.doubt)


def _sentences(done: Document, doubts: Array, kept: Array, in_conllu: bool) -> Iterator[Doubtful]:
    annotations, lengths = done.annotations, np.diff(done.batch.offsets)
    tokens, bounds = np.flatnonzero(np.repeat(kept, lengths)), ragged.offsets_of(lengths[kept])
    words = map(tuple, ragged.rows(done.batch.words.take(tokens).strings(), bounds))
    sure: list[list[float]] = ragged.rows(annotations.certainty()[0][tokens].tolist(), bounds)
    columns = [
        ragged.rows(annotations.columns[name].take(tokens).strings(), bounds)
        for name in (TAG, *annotations.wanted)
    ]
    blocks = compress(writer.write(done).split(b"\n\n"), kept) if in_conllu else repeat(b"")
    return map(Doubtful, doubts[kept].tolist(), words, sure, zip(*columns, strict=True), blocks)


def as_table(sentences: list[Doubtful], delimiter: str, columns: Sequence[str] = ()) -> str:
    """Training reads all but the last column. That is confidence, marked where it is low."""
    field = cache(partial(spreadsheet.field, delimiter=delimiter))
    header = delimiter.join(["word", "tag", *columns, "confidence\n"])
    lines = [header] if delimiter == "," or columns else []
    for one in sentences:
        for sure, word, *values in zip(one.confidence, one.words, *one.columns, strict=True):
            if not word.strip() or "\t" in word or "\n" in word or "\r" in word:
                raise TaggerError(f"the token {quoted(word)} cannot be a row")
            mark = f"{sure:.2f}{' ?' if sure < _UNSURE else ''}\n"
            lines.append(delimiter.join([field(word), *map(field, values), mark]))
        lines.append("\n")
    return "".join(lines)


def as_conllu(sentences: list[Doubtful]) -> bytes:
    """The sentences are out of their order, so they lose their places and are numbered anew."""
    return b"".join(
        b"# sent_id = %d\n%s\n\n" % (number, _PLACE.sub(b"", one.conllu))
        for number, one in enumerate(sentences, 1)
    )
