"""Scoring a pipeline on gold documents, as they stream past."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from tagger.data.columns import TAG
from tagger.data.document import Document
from tagger.data.tagset import Labels
from tagger.errors import TaggerError
from tagger.metrics import statistics
from tagger.metrics.columns import comparable, shared_columns
from tagger.metrics.figures import Figures
from tagger.metrics.summary import summarise
from tagger.metrics.tally import Tally
from tagger.model.counts import Counts, fingerprints
from tagger.pipeline.stages import Pipeline, Request
from tagger.runtime.parallel import ordered_map
from tagger.text.spelling import word_types

if TYPE_CHECKING:
    from tagger.metrics.others import OtherScorer

# Shares of the gold tokens with a tag that the model lacks: past which to warn, and to refuse.
_SOME_FOREIGN, _MOSTLY_FOREIGN = 0.02, 0.35


class Scorer:
    """`column` has the gold tags, where documents have several."""

    def __init__(
        self, pipeline: Pipeline, decoder: str = "viterbi", column: str | None = None
    ) -> None:
        self.pipeline, self.tally = pipeline, Tally()
        self._request = Request(decoder, confidence=True)
        self._column = column or pipeline.model.column
        self._baseline, self._commonest = _most_frequent_tags(pipeline.model.counts)
        self._induced: list[Document] = []  # They wait until their states can be mapped to tags.

    def score(self, documents: Iterable[Document], jobs: int | None = None) -> Iterator[Document]:
        """Hands each document on once it is counted."""

        def run(gold: Document) -> Document:
            columns = shared_columns(self.pipeline.model, [gold])
            return self.pipeline.run(replace(gold), self._request._replace(columns=columns))

        for done in ordered_map(run, documents, jobs):
            if self.pipeline.model.settings.induced:
                self._induced.append(done)
            else:
                self._count(done, done.annotations.columns[TAG].names)
            yield done

    def _count(self, done: Document, names: list[str]) -> None:
        for column in done.annotations.wanted if len(self.pipeline.model.columns) > 1 else ():
            gold = Labels.of(done.given[column])
            self.tally.add_column(
                column,
                comparable(column, gold),
                comparable(column, done.annotations.columns[column]),
                gold,
            )
        types, word = word_types(done.batch)
        baseline = np.array([self._baseline.get(one, self._commonest) for one in types], np.int32)
        keys = fingerprints(types, word, done.batch.offsets)
        gold = done.given_tags(self._column)
        ours = Labels(names, done.annotations.columns[TAG].numbers)
        confidence, known = done.annotations.certainty()
        self.tally.add(done, gold, ours, np.isin(keys, self.pipeline.model.counts.fingerprints))
        self.tally.add_baseline(gold, Labels(names, baseline[word]))
        self.tally.add_knowledge(gold, ours, known)
        self.tally.add_confidence(gold, ours, confidence)

    def figures(self) -> Figures:
        if self._induced:
            return self._many_to_one()
        figures = summarise(self.tally)
        return replace(figures, warnings=self._tagset_warnings(figures) + figures.warnings)

    def _many_to_one(self) -> Figures:
        """With each induced state replaced by the gold tag that it most often stands for."""
        golds = [done.given_tags(self._column) for done in self._induced]
        names = sorted({name for gold in golds for name in gold.names} | {""})
        table = np.zeros((len(names), len(self.pipeline.model.main.tags)), np.int64)
        for done, gold in zip(self._induced, golds, strict=True):
            np.add.at(table, (gold.among(names), done.annotations.columns[TAG].numbers), 1)
        table[0] = 0  # Not labelled.
        mapped = [names[number] for number in table.argmax(0)]
        for done in self._induced:
            self._count(done, mapped)
        figures = summarise(self.tally)
        return replace(figures, many_to_one=figures.accuracy, v_measure=statistics.v_measure(table))

    def _tagset_warnings(self, figures: Figures) -> list[str]:
        ours = self.pipeline.model.tagset.numbers
        foreign = [score for score in figures.per_tag if score.tag not in ours]
        share = sum(score.tokens for score in foreign) / figures.tokens
        listed = ", ".join(score.tag for score in foreign[:5])
        finding = f"{share:.0%} of the gold tokens have tags that the model lacks ({listed})"
        if share > _MOSTLY_FOREIGN:
            raise TaggerError(
                f"the gold tagset is not the model's: {finding}; "
                "choose another `model`, or other gold tags with `column` or `tagset`"
            )
        warning = f"the gold tagset may not be the model's: {finding}, and count as errors"
        return [warning] if share >= _SOME_FOREIGN else []


def score_all(
    scorer: "Scorer | OtherScorer", documents: Iterable[Document], jobs: int | None = None
) -> None:
    for _ in scorer.score(documents, jobs):
        pass


def measure(
    scorer: "Scorer | OtherScorer", documents: Iterable[Document], jobs: int | None = None
) -> Figures:
    score_all(scorer, documents, jobs)
    return scorer.figures()


def _most_frequent_tags(counts: Counts) -> tuple[dict[str, int], int]:
    """The baseline: each word's commonest tag, and the commonest of all for an unknown word."""
    word, tag, weight = counts.word_tags()
    order = np.lexsort((-tag, weight, word))  # Of a word's tags, the last prevails.
    words = map(counts.words.__getitem__, word[order].tolist())
    return dict(zip(words, tag[order].tolist(), strict=True)), int(
        counts.tag_totals()[:-1].argmax()
    )
