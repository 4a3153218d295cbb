"""Choosing the sentences whose correction teaches a model most."""

from collections.abc import Iterable
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from tagger.data.columns import TAG
from tagger.data.document import Document
from tagger.errors import TaggerError, quoted
from tagger.formats.tabular import spreadsheet
from tagger.pipeline.stages import Pipeline, Request
from tagger.runtime import ragged

_UNSURE = 0.9


class Doubtful(NamedTuple):
    doubt: float  # Expected errors per token.
    words: tuple[str, ...]
    tags: list[str]
    confidence: list[float]


def least_sure(
    pipeline: Pipeline, documents: Iterable[Document], budget: int | None
) -> list[Doubtful]:
    """Distinct sentences, least sure first, up to the one that fills `budget` tokens."""
    chosen: dict[tuple[str, ...], Doubtful] = {}
    floor = -1.0  # No sentence as sure as this can be among them.
    for done in pipeline.stream(documents, Request(confidence=True)):
        (words, offsets), lengths = done.batch, np.diff(done.batch.offsets)
        doubts = (
            ragged.sums(1 - done.annotations.certainty()[0].astype(float), offsets)
            / lengths.clip(1)
        ).round(6)
        kept = (doubts > floor) & (lengths > 0)
        tokens = np.flatnonzero(np.repeat(kept, lengths))
        bounds = ragged.offsets_of(lengths[kept])
        texts = ragged.rows(words.take(tokens).strings(), bounds)
        tags = ragged.rows(done.annotations.columns[TAG].take(tokens).strings(), bounds)
        sure: list[list[float]] = ragged.rows(
            done.annotations.certainty()[0][tokens].tolist(), bounds
        )
        for one in map(Doubtful, doubts[kept].tolist(), map(tuple, texts), tags, sure):
            chosen.setdefault(one.words, one)
        if budget:  # Keeps memory to the budget.
            ranked = sorted(chosen.values(), key=lambda one: -one.doubt)
            filled = np.searchsorted(np.cumsum([len(one.words) for one in ranked]), budget) + 1
            chosen = {one.words: one for one in ranked[:filled]}
            floor = ranked[filled - 1].doubt if filled <= len(ranked) else floor
    return sorted(chosen.values(), key=lambda one: -one.doubt)


def as_table(sentences: list[Doubtful], delimiter: str) -> str:
    """Training reads the first two columns. The third is confidence, marked where it is low."""
    field = cache(partial(spreadsheet.field, delimiter=delimiter))
    lines = ["word,tag,confidence\n"] if delimiter == "," else []
    for _, words, tags, confidence in sentences:
        for word, tag, sure in zip(words, tags, confidence, strict=True):
            if not word.strip() or "\t" in word or "\n" in word or "\r" in word:
                raise TaggerError(f"the token {quoted(word)} cannot be a row")
            cells = field(word), field(tag), f"{sure:.2f}{' ?' if sure < _UNSURE else ''}\n"
            lines.append(delimiter.join(cells))
        lines.append("\n")
    return "".join(lines)
