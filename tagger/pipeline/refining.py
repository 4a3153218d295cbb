"""The columns besides the main tag: the other tags, which must agree with it, and lemmas."""

from typing import cast

import numpy as np

from tagger.classify.loglinear import candidate_scores
from tagger.data.batch import Batch
from tagger.data.columns import LEMMA, TAG
from tagger.data.document import Document
from tagger.data.tagset import Labels
from tagger.model.lemmas.lemmatiser import CONTEXT, UNINFLECTED, Homographs, homographs, inflects
from tagger.model.lemmas.tables import plain_form
from tagger.model.model import Model
from tagger.pipeline.morphology import Morphologist
from tagger.runtime import hashing, ragged
from tagger.runtime.cache import Cache
from tagger.runtime.compiled import Array

_MOST_LEMMAS = 250_000
_REMEMBERED = np.dtype([("lemma", object), ("source", np.uint8)])


class Refiner:
    """It can be shared between threads."""

    def __init__(self, model: Model) -> None:
        self._model, self._known = model, Cache(_REMEMBERED, _MOST_LEMMAS)
        self.morphologist = model.joined and Morphologist(model, model.joined)

    def refine(self, document: Document) -> None:
        """Adds the wanted columns to a document that has its main tags."""
        annotations, tags = document.annotations, self.joined_tags(document)
        for name in {*annotations.wanted} - {*annotations.columns, LEMMA}:
            annotations.columns[name] = Labels(self._model.finest.values[name], tags)
        if LEMMA in annotations.wanted:
            annotations.columns[LEMMA] = self.lemmas(document.batch, tags)[0]

    def joined_tags(self, document: Document) -> Array:
        tags = document.annotations.columns[TAG].numbers
        return self.morphologist.tags(document.batch, tags) if self.morphologist else tags

    def lemmas(self, batch: Batch, tags: Array) -> tuple[Labels, Array]:
        """Returns each word's lemma, and which of the lemmatiser's SOURCES gave it."""
        numbers, firsts = hashing.number(keys := hashing.mixed(batch.words.keys(), tags))
        lemmatiser, lexis = self._model.any_lemmatiser, self._model.lexis

        def compute(new: Array) -> Array:
            written = batch.words.take(firsts[new]).composed().strings()
            forms = list(map(plain_form, written))
            found = np.empty(len(new), _REMEMBERED)
            found["lemma"], found["source"] = lemmatiser.lemmas(
                forms, tags[firsts[new]], lexis.value.tags
            )
            for place in np.flatnonzero(~np.array(list(map(str.isalpha, written)))).tolist():
                if _is_respelling(found["lemma"][place], written[place], forms[place]):
                    found[place] = written[place], UNINFLECTED
            return found

        found = self._known.get(keys[firsts], compute)
        lemmas, sources = found["lemma"].tolist(), found["source"][numbers]
        if lemmatiser.homographs and len(doubtful := np.flatnonzero(sources == CONTEXT)):
            choice = cast(Homographs, homographs(lemmatiser, batch, tags, lexis, doubtful))
            scores = candidate_scores(lemmatiser.homographs, choice.features, choice.candidates)
            numbers[choice.words] = len(lemmas) + ragged.argmax(scores, choice.candidates.offsets)
            lemmas += choice.lemmas
        return Labels(lemmas, numbers), sources


def _is_respelling(lemma: str, written: str, plain: str) -> bool:
    """A vocabulary has one spelling for "--" and a dash, but each of them keeps its own form."""
    is_longer = len(lemma) > len(written) and not any(map(str.isalnum, lemma))
    return not inflects(written) and (lemma == plain or is_longer)
