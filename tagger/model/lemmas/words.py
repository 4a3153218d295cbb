"""The words that lemmas are wanted for, each with its tag."""

from typing import NamedTuple

import numpy as np

from tagger.data.batch import Spans
from tagger.model.lemmas.tables import lowered
from tagger.model.morphology.parts import TagKeys
from tagger.runtime.compiled import Array

WORD_CLASS = 2  # Its place among the levels of a tag.
WRITTEN, LOWER_CASE = range(2)


class TaggedWords(NamedTuple):
    """Words in plain spelling, each with a tag."""

    codes: Array
    # These have a row for each word, with a column for it as WRITTEN and one for its LOWER_CASE.
    starts: Array
    ends: Array
    keys: Array
    shapes: Array  # 0 for no capitals, 1 for some and 2 for all.
    levels: Array  # Of each one's tag, as are the parts.
    parts: Array

    @staticmethod
    def of(forms: list[str], tags: Array, keys: TagKeys) -> "TaggedWords":
        both = forms * 2
        both[WRITTEN::2], both[LOWER_CASE::2] = forms, list(map(lowered, forms))
        spans = Spans.of(both)
        starts, ends, own = (one.reshape(-1, 2).copy() for one in (*spans[1:], spans.keys()))
        shapes = np.fromiter(map(str.isupper, forms), np.int64) + (own[:, 0] != own[:, 1])
        return TaggedWords(
            spans.codes, starts, ends, own, shapes, keys.levels[tags], keys.parts[tags]
        )

    def take(self, which: Array) -> "TaggedWords":
        return TaggedWords(self.codes, *(column[which] for column in self[1:]))

    def spans(self, case: int) -> Spans:
        return Spans(self.codes, self.starts[:, case].copy(), self.ends[:, case].copy())
