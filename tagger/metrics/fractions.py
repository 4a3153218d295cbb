"""A classroom model's probabilities, as the fractions of counts that a student would write."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from tagger.data.batch import Batch
from tagger.data.tagset import Labels
from tagger.model.model import Model
from tagger.model.scores.smoothing import bigram_counts
from tagger.text.spelling import word_types


class Fraction(NamedTuple):
    uses: float
    total: float
    added: float = 0  # To the count of each of
    outcomes: int = 0  # so many.

    @property
    def logarithm(self) -> float:
        above, below = self.uses + self.added, self.total + self.added * self.outcomes
        return math.log(above / below) if above else -math.inf

    def __str__(self) -> str:
        uses, total, added = (f"{number:.10g}" for number in (self.uses, self.total, self.added))
        if not self.added:
            return f"{uses}/{total}"
        return f"({uses}+{added})/({total}+{self.added * self.outcomes:.10g})"


class Working(NamedTuple):
    """The last step of a path, and the log of the product of all its steps."""

    transition: Fraction
    emission: Fraction | None  # None for the step that ends the sentence.
    log_product: float


class Worksheet:
    """For the paths through one sentence. The decoder's own scores are rounded and scaled."""

    def __init__(self, model: Model, batch: Batch) -> None:
        self._counts, self._settings = model.counts, model.settings
        self._edge = len(model.counts.tags)
        self._words = Labels(*word_types(batch)).strings()
        self._transition, self._emission = cache(self._count_moves), cache(self._count_uses)

    def along(self, tags: list[int], ends: bool = False) -> Working:
        padded = [self._edge, self._edge, *tags, *[self._edge] * ends]
        moves = list(map(self._transition, padded, padded[1:], padded[2:]))
        uses = list(map(self._emission, self._words, tags))
        log_product = sum(one.logarithm for one in moves + uses)
        return Working(moves[-1], None if ends else uses[-1], log_product)

    def _count_moves(self, tag2: int, tag1: int, tag: int) -> Fraction:
        events, width = self._counts.events, self._edge + 1
        if self._settings.order == 1:
            row = bigram_counts(self._counts)[tag1]
        else:
            after = (events.tag2 == tag2) & (events.tag1 == tag1)
            row = np.bincount(events.tag[after], self._counts.weights[after], width)
        added = self._settings.added_count
        return (
            Fraction(row[tag], row.sum(), added, width)
            if row.any() or added
            else Fraction(1, width)
        )

    def _count_uses(self, word: str, tag: int) -> Fraction:
        counts, added = self._counts, self._settings.added_count
        number = counts.words.index(word) if word in counts.words else -1
        if number < 0 and not added:
            return Fraction(1, 1)  # It says nothing about its tag.
        words, tags, weights = counts.word_tags()
        uses = weights[(words == number) & (tags == tag)].sum()
        return Fraction(uses, counts.tag_totals()[tag], added, len(counts.words) + 1)
