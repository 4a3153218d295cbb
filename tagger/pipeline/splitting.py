"""From the units that rules cut raw text into, to tokens and then to their words."""

from typing import cast

import numpy as np

from tagger.data.batch import Spans
from tagger.data.document import Document
from tagger.data.raw import ELEMENT_EDGE
from tagger.data.tagset import Labels
from tagger.decode.candidates import Pruning
from tagger.decode.decoder import NARROW, Decoder
from tagger.model.layer import Layer
from tagger.model.model import Model
from tagger.model.units import LAST, PLACES
from tagger.runtime import ragged
from tagger.runtime.compiled import Array
from tagger.runtime.forking import lazy
from tagger.tokenize.multiwords import PLUS, Expander
from tagger.tokenize.words import folded

# A character may stand anywhere in any word. With the usual pruning, Chinese words lose 0.8 points.
_LONGEST_SYLLABLE = 7
_UNITS = Pruning(ratio=0.002, most=16, beam=6.0, margin=5.0)


class Splitter:
    def __init__(self, model: Model) -> None:
        layer = cast(Layer, model.units)
        self._model, self.decoder, self._tags = (
            model,
            Decoder(layer, _UNITS if model.cuts_units else NARROW),
            [t[1:] for t in layer.tags],
        )
        self._places = np.array([PLACES.index(tag[0]) for tag in layer.tags])
        self._has_several = np.array([PLUS in tag for tag in layer.tags])

    @lazy
    def _expander(self) -> Expander:
        counts = self._model.counts
        return Expander(counts.multiwords, frozenset(counts.words).__contains__)

    def split(self, document: Document) -> None:
        tags = self.decoder.best_path(document.batch)
        if len(tags) and self._places.any():
            tags = tags[self._join(document, self._places[tags])]
        if self._has_several[tags].any():
            self._expand(document, tags)

    def _join(self, document: Document, places: Array) -> Array:
        """Returns the last unit of each token."""
        (words, offsets), written = document.batch, document.written
        ends = places <= LAST
        ends[offsets[1:] - 1] = True
        gaps = Spans(written.codes, written.ends[:-1], written.starts[1:])
        spaced = gaps.lengths() > 0
        if "spaced words" not in self._model.conventions.flags:
            # A line break inside a word is only the wrapping of text that has no spaces.
            ends[:-1] |= spaced & ~np.isin(gaps.codes[gaps.starts], list(b"\r\n"))
        ends[:-1] |= spaced & (gaps.codes[gaps.starts] == ord(ELEMENT_EDGE))
        addresses = written.holding(np.isin(written.codes, list(b"/@")))
        addresses = addresses[written.lengths()[addresses] > _LONGEST_SYLLABLE]
        ends[addresses] = ends[addresses - 1] = True
        lasts = np.flatnonzero(ends)
        firsts = np.append(0, lasts[:-1] + 1)
        tokens = Spans(written.codes, written.starts[firsts], written.ends[lasts])
        odd = (spaced & ((gaps.lengths() > 1) | (gaps.codes[gaps.starts] != ord(" ")))) & ~ends[:-1]
        odd = np.append(odd, False) | (words.starts != written.starts)
        respelled = np.unique(np.searchsorted(lasts, np.flatnonzero(odd)))
        joint = " " * ("spaced words" in self._model.conventions.flags)
        forms = [
            words.string(first) if first == last else joint.join(tokens.string(token).split())
            for token, first, last in zip(
                respelled, firsts[respelled], lasts[respelled], strict=True
            )
        ]
        document.replace_words(firsts, tokens.replaced(respelled, forms), tokens)
        return lasts

    def _expand(self, document: Document, tags: Array) -> None:
        forms, which = document.batch.words, np.flatnonzero(self._has_several[tags])
        cases = Labels.joined([Labels.of(forms.take(which)), Labels(self._tags, tags[which])], "\t")
        pairs = (name.split("\t") for name in cases.names)
        expansions = [
            self._expander.words(token, folded(token), tags_of_words)
            for token, tags_of_words in pairs
        ]
        lengths = np.array(list(map(len, expansions)))
        sizes = np.ones(len(tags), np.int64)
        sizes[which] = lengths[cases.numbers]
        origins = np.repeat(np.arange(len(tags)), sizes)
        places = ragged.ranges(ragged.offsets_of(sizes)[which], sizes[which])
        parts = ragged.ranges(ragged.offsets_of(lengths)[cases.numbers], sizes[which])
        new = Spans.of([word for words in expansions for word in words]).take(parts)
        document.replace_words(
            origins, forms.take(origins).replaced(places, new), document.written.take(origins)
        )
