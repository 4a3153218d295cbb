"""`Tokenizer`: the only way from raw text to words."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import TYPE_CHECKING, cast

import numpy as np

from tagger import limits
from tagger.data.batch import Batch, Spans
from tagger.data.characters import CHARACTERS, count_lines
from tagger.data.document import Document, Origin, Place
from tagger.data.raw import BETWEEN_PASSAGES, Input, Passages, Prose
from tagger.errors import ProseError, TaggerError, at_line
from tagger.model.model import Model
from tagger.model.units import units_of
from tagger.runtime.compiled import Array
from tagger.runtime.forking import lazy
from tagger.runtime.parallel import ordered_map
from tagger.tokenize.conventions import Conventions

if TYPE_CHECKING:
    from tagger.pipeline.splitting import Splitter
    from tagger.tokenize.segmenter import Segmenter

_STRETCH = 2**18  # How many characters of a string are cut at once.
_LONG_REST = 2**19  # Past this, text is not looked at again until it has doubled.
_LONGEST_UNSPACED_WORD = 4  # In characters. Few Chinese words are longer.

_Segmented = tuple[Document, Passages | None]


class Tokenizer:
    """Cuts raw text into sentences, tokens and words, as a model's training corpus does.

    It can be shared between threads. Without a model, it has only the rules and `conventions`.
    """

    def __init__(self, conventions: Conventions, model: Model | None = None) -> None:
        self._conventions, self._model = conventions, model
        self._by_unit = bool(model and model.cuts_units)
        self._idle: list[Segmenter] = []

    def documents(self, inputs: Iterable[Input], jobs: int | None = None) -> Iterator[Document]:
        """Takes what readers yield. Raw text is cut into words, and tokens pass through."""
        for kind, run in groupby(inputs, type):
            if kind is Document:
                yield from cast(Iterator[Document], run)
                continue
            if kind is Prose:
                segmented = self._of_prose(cast(Iterator[Prose], run))
            else:
                segmented = map(self._of_passages, cast(Iterator[Passages], run))
            segmented = self._in_known_script(segmented)
            if self._model and self._model.units:
                yield from ordered_map(self._finished, segmented, jobs)
            else:
                yield from map(self._finished, segmented)

    def split(self, text: str, jobs: int | None = None) -> Iterator[Document]:
        """Cuts a whole text, a stretch at a time."""
        if not isinstance(text, str):
            raise TypeError(
                "expected a string; use pipe for many texts, and tag, tag_sents or annotate_sents "
                "for lists of tokens"
            )
        size = _STRETCH // 8 if self._by_unit else _STRETCH  # As many tokens either way.
        stretches = (
            Prose(text[start : start + size], place=Place(closes_input=start + size >= len(text)))
            for start in range(0, len(text), size)
        )
        return self.documents(stretches, jobs)

    def prepare(self, words: list[str]) -> None:
        """Scores the units of these words ahead of any text, if the model finds words by them."""
        if self._by_unit:
            self._splitter.decoder.prepare(units_of(words)[0].distinct()[0])

    def expand(self, tokens: Batch) -> tuple[Document, Array]:
        """Takes another library's tokens. Returns their words, and the first word of each token."""
        document = Document(tokens)
        if self._model and self._model.units and not self._by_unit:
            self._splitter.split(document)
        return document, np.searchsorted(document.written.starts, tokens.words.starts)

    @lazy
    def _splitter(self) -> "Splitter":
        from tagger.pipeline.splitting import Splitter

        return Splitter(cast(Model, self._model))

    @lazy
    def _segmenter_type(self) -> "type[Segmenter]":
        from tagger.tokenize.segmenter import Segmenter  # Its patterns are slow to compile.

        return Segmenter

    def _segment(self, text: str, final: bool, opens_line: bool) -> tuple[Document, int]:
        try:
            segmenter = self._idle.pop()
        except IndexError:
            learned = (self._model.boundaries, self._model.vocabulary) if self._model else ()
            segmenter = self._segmenter_type(self._conventions, self._by_unit, *learned)
        result = segmenter.segment(text, final, opens_line)
        self._idle.append(segmenter)
        return result

    def _of_prose(self, stretches: Iterable[Prose]) -> Iterator[_Segmented]:
        """The end of each stretch waits for the next, which could change how it is cut."""
        text, waiting, line, offset = "", 0, 1, 0
        breaks = 2  # The line breaks between the last word and `text`.
        for stretch in stretches:
            text, is_last = text + stretch.text, stretch.place.closes_input
            if _LONG_REST < waiting > len(text) / 2 and not is_last:
                continue
            try:
                document, rest = self._segment(text, is_last, breaks > 0)
            except ProseError as error:
                raise _located(
                    error, stretch.name, line + count_lines(text[: error.position])
                ) from None
            document.origin, document.place = (
                Origin(stretch.name, line, offset=offset),
                stretch.place,
            )
            if document.batch.offsets[-1]:
                cast(Array, document.surface.paragraphs)[0] = breaks > 1
                breaks = count_lines(text[document.written.ends[-1] : rest])
            yield document, None
            if stretch.name:
                line += count_lines(text[:rest])
            text, offset, waiting = text[rest:], offset + rest, len(text) - rest
            if is_last:
                text, waiting, line, offset, breaks = "", 0, 1, 0, 2
            elif waiting > limits.RECORD_CHARACTERS:
                cause = (
                    f"a sentence with its spaces is over {limits.RECORD_CHARACTERS:,} characters"
                )
                raise _located(TaggerError(cause), stretch.name, line)

    def _of_passages(self, passages: Passages) -> _Segmented:
        try:
            document, _ = self._segment(passages.text, True, True)
        except ProseError as error:
            line = int(passages.lines_at(np.array(error.position)))
            if not passages.origin.name:
                raise TaggerError(f"text {line}: {error}") from None
            raise _located(error, passages.origin.name, line) from None
        document.origin, document.place = passages.origin, passages.place
        return document, passages

    def _in_known_script(self, segmented: Iterable[_Segmented]) -> Iterator[_Segmented]:
        """Refuses text that is mostly in a script without spaces, unless the model can cut that."""
        unsplit = total = 0
        for document, passages in segmented:
            words = document.batch.words
            if not self._by_unit:
                lengths = words.lengths()
                long = np.flatnonzero(lengths > _LONGEST_UNSPACED_WORD)
                is_unspaced = CHARACTERS["unspaced"][words.codes[words.starts[long]]]
                unsplit, total = unsplit + lengths[long[is_unspaced]].sum(), total + lengths.sum()
                if 2 * unsplit > total:
                    place = f"{document.origin.name}: " * bool(document.origin.name)
                    raise TaggerError(
                        f"{place}most of the text is in a script without spaces, which this model "
                        "cannot cut into words; choose a `model` for its language, such as ud:zh"
                    )
            yield document, passages

    def _finished(self, segmented: _Segmented) -> Document:
        document, passages = segmented
        if self._model and self._model.units:
            self._splitter.split(document)
        document.surface.contracted = self._conventions.contracted
        if passages:
            _assign_to_passages(document, passages)
        return document


def _located(error: TaggerError, name: str, line: int) -> TaggerError:
    return at_line(name, line, str(error)) if name else TaggerError(str(error))


def _assign_to_passages(document: Document, passages: Passages) -> None:
    """Gives words their lines and offsets, and sentences their records.

    A passage that has a record but no word gets an empty sentence, so that the record is written.
    """
    (codes, words, _), starts = document.written, passages.starts
    origin, surface, offsets = document.origin, document.surface, document.batch.offsets
    origin.lines = passages.lines_at(words)
    surface.passages = Spans(codes, starts[:-1], starts[1:] - len(BETWEEN_PASSAGES))
    if origin.records is None:
        return
    bounds = np.searchsorted(words, starts)  # Of each passage's words.
    empty = np.flatnonzero(np.diff(bounds) == 0)
    places = np.searchsorted(offsets, bounds[empty])
    owners = np.insert(np.searchsorted(bounds, offsets[:-1], "right") - 1, places, empty)
    document.batch = document.batch._replace(offsets=np.insert(offsets, places, bounds[empty]))
    surface.paragraphs = np.insert(cast(Array, surface.paragraphs), places, True)
    origin.offset = -np.repeat(starts[:-1], np.diff(bounds))
    origin.records = [origin.records[owner] for owner in owners.tolist()]
