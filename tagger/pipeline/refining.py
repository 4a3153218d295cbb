"""The columns besides the main tag: the other tags, which must agree with it, and lemmas."""

import numpy as np

from tagger.data.batch import Spans
from tagger.data.columns import LEMMA, TAG, TAG_COLUMNS
from tagger.data.document import Document
from tagger.data.tagset import JOINT, UNLABELLED, Labels
from tagger.decode.decoder import Decoder
from tagger.model.lemmas.edits import Edits, estimate_edits
from tagger.model.lemmas.lemmatiser import lemmatise
from tagger.model.model import Model
from tagger.runtime import hashing
from tagger.runtime.cache import Cache
from tagger.runtime.compiled import Array, Handle
from tagger.runtime.forking import lazy

_MOST_LEMMAS = 120_000


class Refiner:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._decoder = model.joined and Decoder(model.joined, coarse=model.refined)
        values, blank = model.finest.values, [UNLABELLED] * len(model.finest.tags)
        columns = [values.get(name, blank) for name in TAG_COLUMNS]
        joined = list(map(JOINT.join, zip(*columns, strict=True)))
        self._tag_keys = np.stack([Spans.of(own).keys() for own in (joined, columns[0])], 1)
        self._known = Cache(object, _MOST_LEMMAS)

    @lazy
    def _edits(self) -> Handle[Edits]:
        counts = self._model.counts
        return Handle(estimate_edits(counts.lemmas, counts.words))

    def refine(self, document: Document) -> None:
        tags = document.annotations.columns[TAG].numbers
        if self._decoder:
            tags = self._decoder.best_path(document.batch, tags)
        for name in {*document.annotations.wanted} - {*document.annotations.columns, LEMMA}:
            document.annotations.columns[name] = Labels(self._model.finest.values[name], tags)
        if LEMMA in document.annotations.wanted:
            document.annotations.columns[LEMMA] = self._lemmas(document.batch.words, tags)

    def _lemmas(self, words: Spans, tags: Array) -> Labels:
        numbers, firsts = hashing.number(keys := hashing.mixed(words.keys(), tags))

        def compute(new: Array) -> list[str]:
            forms, own = words.take(firsts[new]).composed(), self._tag_keys[tags[firsts[new]]]
            return lemmatise(self._edits, forms, own).strings()

        return Labels(self._known.get(keys[firsts], compute).tolist(), numbers)
