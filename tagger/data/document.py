"""What readers give, stages fill in and writers take."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, compress
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from tagger.data.batch import Batch, Spans
from tagger.data.tagset import FILLED, TAG, Labels, is_labelled
from tagger.errors import TaggerError, at_line
from tagger.runtime import ragged
from tagger.runtime.compiled import Array

TaggedSentence = Sequence[tuple[str, str | None]]
Sentence = list[tuple[str, str | None]]
Record = dict[str, Any]  # Each value is a string, or else shows itself as JSON.


class Path(NamedTuple):
    tags: list[str]
    score: float  # The sum of its log transition and emission scores.


@dataclass(slots=True)
class Document:
    """Some sentences of one input, by column. Only a very long one is shared between documents."""

    batch: Batch

    # Where they come from.
    name: str = ""
    line: int = 1  # Where `batch.words.codes` begins.
    lines: Any = None  # Of each word, where those codes are not the input's.
    offset: Any = None  # For raw text: what turns places in the codes into places in the input.

    # What the input has besides words.
    given: dict[str, Spans] = field(default_factory=dict)  # Its own tags, by column.
    tokens: Spans | None = None  # Each word's token as written, where they may differ,
    glued: Any = None  # and whether no space follows it.
    texts: Spans | None = None  # Each sentence as it was written,
    paragraphs: Any = None  # and whether it opens a paragraph.
    passages: Any = None  # The spans of the raw texts that were cut into these sentences.
    fields: dict[str, Spans] = field(default_factory=dict)  # A table's other columns.
    records: list[Record] | None = None  # For each sentence, the other fields of its row.
    carried: Any = None  # Whatever its format needs to write it back.

    # Its place in its input, and in the output.
    sentences_before: int = 0
    tokens_before: int = 0  # In the first sentence.
    unfinished: bool = False  # The last sentence goes on in the next document.
    opens_input: bool = False
    closes_input: bool = False
    one_of_several: bool = False  # Inputs, that is.
    opens_output: bool = False  # It brings the header,
    headings: Sequence[str] = ()  # in which these are the inputs' own.

    # What the stages say.
    column: str = "upos"  # Where the main tag belongs.
    columns: dict[str, Labels] = field(default_factory=dict)
    wanted: Sequence[str] = ()  # The columns to write besides the main tag.
    confidence: Any = None  # The chance that each main tag is right,
    known: Any = None  # and with that, whether each word was in the training data.
    paths: list[list[Path]] | None = None  # The best ones of each sentence.

    @staticmethod
    def of(
        sentences: Sequence[TaggedSentence], name: str = "", lines: Sequence[int] = ()
    ) -> "Document":
        """`lines` has one for each sentence."""
        pairs, lengths = list(chain.from_iterable(sentences)), list(map(len, sentences))
        words = Spans.of(list(map(itemgetter(0), pairs)))
        tags = Spans.of([tag or "" for _, tag in pairs])
        document = Document(Batch(words, ragged.offsets_of(lengths)), name, given={TAG: tags})
        document.lines = np.repeat(np.array(lines, np.int64), lengths) if name else None
        return document.checked()

    @property
    def written(self) -> Spans:
        """Each word's token."""
        return self.batch.words if self.tokens is None else self.tokens

    @property
    def is_raw(self) -> bool:
        """Whether we cut it into tokens."""
        return self.passages is not None

    @property
    def sentences_after(self) -> int:
        finished = np.count_nonzero(np.diff(self.batch.offsets)) - self.unfinished
        return self.sentences_before + int(finished)

    def sentence_numbers(self) -> Array:
        """From 1. Empty sentences do not count."""
        return self.sentences_before + np.cumsum(np.diff(self.batch.offsets) > 0)

    def word_lines(self) -> Array:
        if self.lines is not None:
            return np.asarray(self.lines)
        codes, starts, _ = self.written
        is_break = (codes[:-1] == ord("\n")) | (
            (codes[:-1] == ord("\r")) & (codes[1:] != ord("\n"))
        )
        return np.asarray(self.line + np.searchsorted(np.flatnonzero(is_break), starts))

    def field_names(self) -> list[str]:
        return [*self.fields, *dict.fromkeys(chain.from_iterable(self.records or ()))]

    def without_empty(self) -> "Document":
        """Its empty sentences left out."""
        kept = np.diff(self.batch.offsets) > 0
        return replace(
            self,
            batch=Batch(self.batch.words, ragged.union(self.batch.offsets)),
            paragraphs=None if self.paragraphs is None else self.paragraphs[kept],
            records=self.records and list(compress(self.records, kept)),
        )

    def select(self, sentences: Array) -> "Document":
        """The words and the input's own columns, of the sentences for which this is true."""
        lengths = np.diff(self.batch.offsets)
        words = np.repeat(sentences, lengths)
        return Document(
            Batch(self.batch.words.take(words), ragged.offsets_of(lengths[sentences])),
            self.name,
            lines=self.word_lines()[words],
            given={name: spans.take(words) for name, spans in self.given.items()},
            tokens=self.written.take(words),
            glued=None if self.glued is None else self.glued[words],
        )

    def keep(self, origins: Array, words: Spans, tokens: Spans) -> None:
        """Replace the words of raw text. Each new one starts with the old one in `origins`."""
        self.batch = Batch(words, np.searchsorted(origins, self.batch.offsets))
        self.tokens = tokens
        self.lines, self.offset = (
            one[origins] if isinstance(one, np.ndarray) else one
            for one in (self.lines, self.offset)
        )

    def checked(self) -> "Document":
        if fault := self.batch.words.overlong():
            raise self.error(*fault)
        return self

    def error(self, token: int, cause: str) -> TaggerError:
        return (
            at_line(self.name, self.word_lines()[token], cause) if self.name else TaggerError(cause)
        )

    def given_tags(self, column: str) -> Labels:
        """The input's own tags, from this column if it has several. "" is not labelled."""
        for sources in (FILLED[column], [TAG], FILLED[column][:1], ["upos"], ["xpos"]):
            if all(source in self.given for source in sources):
                break
        else:
            return Labels([""], np.zeros(len(self.batch.words.starts), np.int32))
        parts = [Labels.of(self.given[source]) for source in sources]
        names, numbers = parts[0] if len(parts) == 1 else Labels.joined(parts, "|")
        return Labels([name if is_labelled(name) else "" for name in names], numbers)

    def sentences(self, column: str) -> list[Sentence]:
        """With the input's own tags."""
        names, numbers = self.given_tags(column)
        tags = np.array([name or None for name in names], object).take(numbers).tolist()
        pairs = list(zip(self.batch.words.strings(), tags, strict=True))
        return ragged.rows(pairs, self.batch.offsets)
