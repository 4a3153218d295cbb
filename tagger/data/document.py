"""`Document`: what readers and the tokeniser give, stages fill in and writers take."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, compress
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from tagger.data.batch import Batch, Spans, chunked
from tagger.data.columns import FILLED, TAG, UPOS, XPOS
from tagger.data.tagset import Labels, is_labelled
from tagger.errors import TaggerError, at_line
from tagger.runtime import ragged
from tagger.runtime.compiled import Array

TaggedSentence = Sequence[tuple[str, str | None]]
Sentence = list[tuple[str, str | None]]
Fields = dict[str, object]  # A row's other fields. Each is a string, or shows itself as JSON.
_CHUNK_TOKENS = 2**16


class Path(NamedTuple):
    """One sequence of tags for a sentence, and the sum of its log transitions and emissions."""

    tags: list[str]
    score: float


class Carried:
    """What a format keeps of its input in order to write it back. Only that format reads it."""


@dataclass(slots=True)
class Origin:
    """Where a document comes from, and what its input has besides words and tags."""

    name: str = ""
    line: int = 1  # The line on which the words' codes begin.
    lines: Array | None = None  # Each word's line, where those codes are not the input's.
    offset: Array | int | None = None  # Added to a place in raw text's codes, it gives the input's.
    fields: dict[str, Spans] = field(default_factory=dict)  # A table's other columns, by word.
    records: list[Fields] | None = None  # The other fields of each sentence's row.
    carried: Carried | None = None


@dataclass(slots=True)
class Surface:
    """How the words were written."""

    tokens: Spans | None = None  # Each word's token, where the two may differ.
    texts: Spans | None = None  # Each sentence's text, if a treebank gives it.
    names: Spans | None = None  # Likewise, its sent_id.
    paragraphs: Array | None = None  # Whether each sentence opens a paragraph.
    passages: Spans | None = None  # The raw texts that were cut into these sentences.
    contracted: frozenset[str] = frozenset()  # Each makes one token with a word that it touches.


@dataclass(slots=True)
class Place:
    """Where a document stands in its input and in the output."""

    sentences_before: int = 0
    tokens_before: int = 0  # Those of its first sentence that earlier documents had.
    unfinished: bool = False  # Its last sentence goes on in the next document.
    opens_input: bool = False
    closes_input: bool = False
    one_of_several: bool = False  # Its input shares the output with others.
    opens_output: bool = False  # It brings the output's header.
    headings: Sequence[str] = ()  # The inputs' fields in that header.


@dataclass(slots=True)
class Annotations:
    """What the stages say about the words."""

    column: str = UPOS  # Where the main tag belongs.
    columns: dict[str, Labels] = field(default_factory=dict)
    wanted: Sequence[str] = ()  # The columns to write besides the main tag.
    confidence: Array | None = None  # The posterior of each main tag.
    known: Array | None = None  # With confidence, whether training saw each word.
    paths: list[list[Path]] | None = None  # The best ones of each sentence.

    def certainty(self) -> tuple[Array, Array]:
        """Returns `confidence` and `known`, which the request must have asked for."""
        assert self.confidence is not None and self.known is not None
        return self.confidence, self.known


@dataclass(slots=True)
class Document:
    """Some sentences of one input, by column. Only a very long one is shared between documents."""

    batch: Batch
    origin: Origin = field(default_factory=Origin)
    given: dict[str, Spans] = field(default_factory=dict)  # The input's tags and lemmas, by column.
    surface: Surface = field(default_factory=Surface)
    place: Place = field(default_factory=Place)
    annotations: Annotations = field(default_factory=Annotations)

    @staticmethod
    def of(
        sentences: Sequence[TaggedSentence], name: str = "", lines: Sequence[int] = ()
    ) -> "Document":
        """Takes sentences of (word, tag) pairs and, if they have a `name`, the line of each."""
        pairs, lengths = list(chain.from_iterable(sentences)), list(map(len, sentences))
        words = Spans.of(list(map(itemgetter(0), pairs)))
        tags = Spans.of([tag or "" for _, tag in pairs])
        origin = Origin(name, lines=np.repeat(np.array(lines, np.int64), lengths) if name else None)
        return Document(Batch(words, ragged.offsets_of(lengths)), origin, {TAG: tags}).checked()

    @property
    def written(self) -> Spans:
        """This is each word's token, as the input has it."""
        return self.batch.words if self.surface.tokens is None else self.surface.tokens

    @property
    def is_raw(self) -> bool:
        """This is true if our tokeniser cut the text."""
        return self.surface.passages is not None

    @property
    def sentences_after(self) -> int:
        finished = np.count_nonzero(np.diff(self.batch.offsets)) - self.place.unfinished
        return self.place.sentences_before + int(finished)

    def sentence_numbers(self) -> Array:
        """Returns each sentence's number in the output, from 1. Empty sentences do not count."""
        return self.place.sentences_before + np.cumsum(np.diff(self.batch.offsets) > 0)

    def character_offsets(self) -> tuple[Array, Array]:
        """Returns where each word's token starts and ends in its raw text."""
        shift = 0 if self.origin.offset is None else self.origin.offset
        return self.written.starts + shift, self.written.ends + shift

    def word_lines(self) -> Array:
        if self.origin.lines is not None:
            return self.origin.lines
        codes, starts, _ = self.written
        is_lone_return = (codes[:-1] == ord("\r")) & (codes[1:] != ord("\n"))
        breaks = np.flatnonzero((codes[:-1] == ord("\n")) | is_lone_return)
        return np.asarray(self.origin.line + np.searchsorted(breaks, starts))

    def field_names(self) -> list[str]:
        origin = self.origin
        return [*origin.fields, *dict.fromkeys(chain.from_iterable(origin.records or ()))]

    def without_empty(self) -> "Document":
        """Returns the document without its empty sentences."""
        kept, records = np.diff(self.batch.offsets) > 0, self.origin.records
        return replace(
            self,
            batch=Batch(self.batch.words, ragged.union(self.batch.offsets)),
            origin=replace(self.origin, records=records and list(compress(records, kept))),
            surface=self._surface_of(kept, self.surface.tokens),
        )

    def select(self, sentences: Array) -> "Document":
        """Returns the sentences for which this mask is true, with all that training reads."""
        lengths = np.diff(self.batch.offsets)
        words = np.repeat(sentences, lengths)
        return Document(
            Batch(self.batch.words.take(words), ragged.offsets_of(lengths[sentences])),
            Origin(self.origin.name, lines=self.word_lines()[words]),
            {name: spans.take(words) for name, spans in self.given.items()},
            self._surface_of(sentences, self.surface.tokens and self.written.take(words)),
        )

    def _surface_of(self, sentences: Array, tokens: Spans | None) -> Surface:
        texts, names, paragraphs = self.surface.texts, self.surface.names, self.surface.paragraphs
        return replace(
            self.surface,
            tokens=tokens,
            texts=texts and texts.take(sentences),
            names=names and names.take(sentences),
            paragraphs=None if paragraphs is None else paragraphs[sentences],
        )

    def replace_words(self, origins: Array, words: Spans, tokens: Spans) -> None:
        """Replaces the words of raw text. Each new one starts with the old one in `origins`."""
        self.batch = Batch(words, np.searchsorted(origins, self.batch.offsets))
        self.surface.tokens = tokens

    def checked(self) -> "Document":
        """Returns the document, unless a token is past the limit on length."""
        if fault := self.batch.words.overlong():
            raise self.error(*fault)
        return self

    def error(self, token: int, cause: str) -> TaggerError:
        name = self.origin.name
        return at_line(name, self.word_lines()[token], cause) if name else TaggerError(cause)

    def given_tags(self, column: str) -> Labels:
        """Returns the input's tags, from this column if it has several. "" is not labelled."""
        for sources in (FILLED[column], [TAG], FILLED[column][:1], [UPOS], [XPOS]):
            if all(source in self.given for source in sources):
                break
        else:
            return Labels([""], np.zeros(len(self.batch.words.starts), np.int32))
        parts = [Labels.of(self.given[source]) for source in sources]
        names, numbers = parts[0] if len(parts) == 1 else Labels.joined(parts, "|")
        return Labels([name if is_labelled(name) else "" for name in names], numbers)

    def sentences(self, column: str) -> list[Sentence]:
        """Returns lists of (word, tag), with the input's tags."""
        names, numbers = self.given_tags(column)
        tags = np.array([name or None for name in names], object).take(numbers).tolist()
        pairs = list(zip(self.batch.words.strings(), tags, strict=True))
        return ragged.rows(pairs, self.batch.offsets)


def documents_of(gold: Iterable[TaggedSentence]) -> Iterator[Document]:
    if isinstance(gold, str):
        raise TypeError("expected sentences of (word, tag) pairs; read a file with read_corpus")
    return map(Document.of, chunked(gold, _CHUNK_TOKENS))
