"""Scoring taggers that are not ours: a student's `HMM`, or anything with NLTK's `tag_sents`."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, Protocol

import numpy as np

from tagger.data.columns import UPOS
from tagger.data.document import Document
from tagger.data.tagset import labels_of
from tagger.errors import TaggerError
from tagger.hmm import HMM
from tagger.metrics.figures import Figures
from tagger.metrics.summary import summarise
from tagger.metrics.tally import Tally


class SentenceTagger(Protocol):
    def tag_sents(self, sentences: list[list[str]], /) -> Iterable[Iterable[tuple[str, Any]]]: ...


class OtherScorer:
    """It does what `Scorer` does, without the figures that need a model's counts or confidence."""

    def __init__(self, tagger: HMM | SentenceTagger) -> None:
        if not (isinstance(tagger, HMM) or hasattr(tagger, "tag_sents")):
            kind = type(tagger).__name__
            raise TypeError(f"expected a Tagger, an HMM or an object with tag_sents, not a {kind}")
        self._tagger, self.tally = tagger, Tally()

    def score(self, documents: Iterable[Document], jobs: int | None = None) -> Iterator[Document]:
        """Hands each document on once it is counted."""
        for document in documents:
            sentences = [list(words) for words in document.batch.sentences() if words]
            tags = list(map(list, self._tags(sentences)))
            if list(map(len, tags)) != list(map(len, sentences)):
                raise TaggerError("tag_sents must give one (word, tag) pair for each token")
            ours = labels_of(list(map(str, chain.from_iterable(tags))))
            trained_on = np.zeros(len(document.batch.offsets) - 1, np.bool_)
            gold = document.given_tags(UPOS)
            self.tally.add(document, gold, ours, trained_on)
            if isinstance(self._tagger, HMM):
                is_known = map({*self._tagger.symbols}.__contains__, chain.from_iterable(sentences))
                self.tally.add_knowledge(gold, ours, np.fromiter(is_known, bool))
            yield document

    def _tags(self, sentences: list[list[str]]) -> Iterator[Iterable[Any]]:
        if not isinstance(self._tagger, HMM):
            for pairs in self._tagger.tag_sents(sentences):
                yield [tag for _, tag in pairs]
            return
        for words in sentences:
            try:
                yield self._tagger.viterbi(words).path
            except TaggerError as error:
                advice = "give HMM.from_labelled some `smoothing` and an `unknown` symbol"
                raise TaggerError(f"{error}; {advice}") from None

    def figures(self) -> Figures:
        return summarise(self.tally)
