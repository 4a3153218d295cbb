"""Choosing the sentences whose correction teaches a model most."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from tagger import ragged
from tagger.api import Tagger
from tagger.collector import paused_collector
from tagger.errors import TaggerError, quoted
from tagger.parallel import ordered_map
from tagger.text.batch import Batch

_UNSURE = 0.9


class Doubtful(NamedTuple):
    doubt: float  # Expected errors per token.
    words: tuple[str, ...]
    tags: list[str]
    confidence: list[float]


def least_sure(tagger: Tagger, batches: Iterable[Batch], budget: int | None) -> list[Doubtful]:
    """Distinct sentences, least sure first, up to the one that fills `budget` tokens."""
    names = np.array(tagger.tags, object)
    chosen: list[Doubtful] = []

    def assess(batch: Batch) -> list[Doubtful]:
        decoded, offsets = tagger.decode(batch, None, "viterbi", confidence=True), batch.offsets
        doubts = ragged.sums(1 - decoded.confidence.astype(float), offsets) / np.diff(offsets).clip(
            1
        )
        tags, confidence = names[decoded.tags].tolist(), decoded.confidence.tolist()
        columns = (
            map(tuple, batch.sentences()),
            ragged.rows(tags, offsets),
            ragged.rows(confidence, offsets),
        )
        return [one for one in map(Doubtful, doubts.round(6).tolist(), *columns) if one.words]

    def ranked(limit: int | None) -> list[Doubtful]:
        distinct = sorted({one.words: one for one in chosen}.values(), key=lambda one: -one.doubt)
        before = ragged.offsets_of([len(one.words) for one in distinct])
        return distinct[: np.searchsorted(before, limit)] if limit else distinct

    with paused_collector():
        for assessed in ordered_map(assess, batches, tagger.jobs):
            chosen += assessed
            if budget:  # Keeps memory to the budget.
                chosen = ranked(budget)
        return ranked(budget)


def as_tsv(sentences: list[Doubtful]) -> str:
    """Training reads the first two columns. The third is confidence, marked where it is low."""
    lines = []
    for _, words, tags, confidence in sentences:
        for word, tag, sure in zip(words, tags, confidence, strict=True):
            if not word.strip() or "\t" in word or "\n" in word or "\r" in word:
                raise TaggerError(f"the token {quoted(word)} cannot be written as tsv")
            lines.append(f"{word}\t{tag}\t{sure:.2f}{' ?' if sure < _UNSURE else ''}\n")
        lines.append("\n")
    return "".join(lines)
