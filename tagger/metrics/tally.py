"""Running counts of how tags compare with gold ones. They do not grow with the corpus's tokens."""

from collections import Counter, defaultdict

import numpy as np

from tagger.data.columns import LEMMA
from tagger.data.document import Document
from tagger.data.tagset import UNLABELLED, Labels
from tagger.metrics.figures import Example
from tagger.runtime import ragged
from tagger.runtime.compiled import Array
from tagger.runtime.hashing import tally

CONFIDENCE_STEPS = 100_000
_EXAMPLES, _CONTEXT = 3, 12
# Each sentence's part in the figures.
SENTENCE = np.dtype([("right", "i4"), ("scored", "i4"), ("length", "i4"), ("trained_on", "?")])


class Tally:
    def __init__(self) -> None:
        self.pairs: Counter[tuple[str, str]] = Counter()  # Gold and predicted.
        self.examples: defaultdict[tuple[str, str], list[Example]] = defaultdict(list)
        self.word_tokens: Counter[str] = Counter()
        self.word_errors: Counter[str] = Counter()
        self.by_knowledge = np.zeros((2, 2), np.int64)  # By whether known, and whether right.
        self.by_confidence = np.zeros((CONFIDENCE_STEPS, 2), np.int64)
        self.baseline_right: int | None = None
        self.columns: defaultdict[str, Array] = defaultdict(lambda: np.zeros(3, np.int64))
        self._sentences: list[Array] = []

    @property
    def sentences(self) -> Array:
        """Those that have a gold tag."""
        sentences = np.concatenate([np.zeros(0, SENTENCE), *self._sentences])
        return np.compress(sentences["scored"] > 0, sentences)

    def add(self, done: Document, gold: Labels, ours: Labels, trained_on: Array) -> None:
        """A gold tag of "" is not scored. `trained_on` is for each sentence."""
        words, offsets = Labels.of(done.batch.words), done.batch.offsets
        scored, right = _marked(gold, ours)
        for one, other, count in zip(*tally(gold.numbers, ours.numbers, scored), strict=True):
            self.pairs[gold.names[one], ours.names[other]] += int(count)
        wrong = np.flatnonzero(scored & ~right)
        self.word_tokens.update(
            dict(zip(words.names, np.bincount(words.numbers).tolist(), strict=True))
        )
        self.word_errors.update(words.take(wrong).strings())
        self._add_examples(done, wrong, gold.take(wrong), ours.take(wrong))
        sums = (ragged.sums(hits.astype(np.int64), offsets) for hits in (right, scored))
        self._sentences.append(np.rec.fromarrays([*sums, np.diff(offsets), trained_on], SENTENCE))

    def add_baseline(self, gold: Labels, baseline: Labels) -> None:
        self.baseline_right = (self.baseline_right or 0) + int(_marked(gold, baseline)[1].sum())

    def add_knowledge(self, gold: Labels, ours: Labels, known: Array) -> None:
        _add_by(self.by_knowledge, known, *_marked(gold, ours))

    def add_confidence(self, gold: Labels, ours: Labels, confidence: Array) -> None:
        steps = np.minimum(confidence * CONFIDENCE_STEPS, CONFIDENCE_STEPS - 1)
        _add_by(self.by_confidence, steps, *_marked(gold, ours))

    def add_column(self, column: str, gold: Labels, ours: Labels, written: Labels) -> None:
        """Count its words, those that are right, and those that have a value."""
        filled = written.among([UNLABELLED, ""]) < 0
        right = gold.equals(ours) | (~filled & (column == LEMMA))
        self.columns[column] += len(right), right.sum(), filled.sum()

    def _add_examples(self, done: Document, wrong: Array, gold: Labels, ours: Labels) -> None:
        words, offsets = done.batch
        for token, *pair in zip(wrong.tolist(), gold.strings(), ours.strings(), strict=True):
            if len(examples := self.examples[pair[0], pair[1]]) < _EXAMPLES:
                start, end = offsets[np.searchsorted(offsets, token, "right") - 1 :][:2]
                first = max(start, token - _CONTEXT)
                around = map(words.string, range(first, min(end, token + 1 + _CONTEXT)))
                before = " ".join(next(around) for _ in range(first, token))
                examples.append(Example(before, next(around), " ".join(around)))


def _marked(gold: Labels, ours: Labels) -> tuple[Array, Array]:
    """Returns whether each word is scored, and whether it is right."""
    scored = np.array(list(map(bool, gold.names)), np.bool_)[gold.numbers]
    return scored, scored & gold.equals(ours)


def _add_by(table: Array, rows: Array, scored: Array, right: Array) -> None:
    np.add.at(table.ravel(), (2 * rows.astype(np.int64) + right)[scored], 1)
