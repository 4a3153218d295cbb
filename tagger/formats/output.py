"""One output, which may take several inputs: its format, and what it has had so far."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from tagger.data.characters import count_lines, text_of
from tagger.data.document import Document
from tagger.errors import TaggerError
from tagger.formats import registry
from tagger.formats.registry import Writer
from tagger.formats.tabular.rows import Rows


class Conversion(NamedTuple):
    """The formats of one input and of its output."""

    format: str
    to: str

    @staticmethod
    def choose(
        format: str, to: str | None, columns: bool, confidence: bool, nbest: bool
    ) -> "Conversion":
        """Picks the output's format if `to` is None. Refuses one without room for what is asked."""
        if not to:
            to = "jsonl" if nbest else registry.default_output(format)
            to = "tsv" if columns and to == "slash" else to
        if nbest and to != "jsonl" and (to != "slash" or confidence):
            raise TaggerError("`nbest` needs `to` jsonl or, without `confidence`, `to` slash")
        if columns and to == "slash":
            raise TaggerError(
                "slash has no room for `columns`; choose tsv, csv, conllu, jsonl or vrt with `to`"
            )
        return Conversion(format, to)

    @property
    def needs_whole_sentences(self) -> bool:
        """A JSON record and CoNLL-U's `# text` line cannot be written a piece at a time."""
        return self.to == "jsonl" or (self.to == "conllu" and self.format != "conllu")


class Piece(NamedTuple):
    """How to write one document."""

    before: bytes  # What stands between it and the last input.
    document: Document
    writer: Writer
    has_every_column: bool  # Whatever the user asked for.
    is_brief: bool  # The output is about as long as the input.


class Output:
    def __init__(self, several: bool) -> None:
        self.tokens, self.closing = 0, b""
        self._several, self._sentences, self._gap = several, 0, b""
        self._headings: list[str] | None = None
        self._distinct_ids: Callable[[bytes], bytes] | None = None

    def pieces(self, documents: Iterable[Document], conversion: Conversion) -> Iterator[Piece]:
        """Tells each document of one input its place, and yields it with its writer."""
        to, tail = conversion.to, "\n\n"
        self._prepare(to)
        for document in self._placed(documents):
            self._add_headings(document, to)
            rows = document.origin.carried
            # Tables that share a header cannot be written back as they came.
            joins_tables = to == "csv" and self._several
            rewrites = conversion.format == to and isinstance(rows, Rows) and not joins_tables
            if rewrites and isinstance(rows, Rows):
                tail = tail[-4:] + text_of(rows.grid.codes[: rows.length][-4:])
            is_brief = rewrites or to == "slash" or (to == "tsv" and not document.origin.records)
            writer, gap, self._gap = registry.writer(to, rewrites), self._gap, b""
            yield Piece(gap, document, writer, to == "conllu" and document.is_raw, is_brief)
        # Files that are written back as they came must not run together.
        self._gap = b"\n" * (2 - min(2, count_lines(tail[len(tail.rstrip()) :])))

    def finished(self, text: bytes) -> bytes:
        """Takes each piece's text in order, and returns it as it is to be written."""
        return self._distinct_ids(text) if self._distinct_ids else text

    def _prepare(self, to: str) -> None:
        if to == "vrt" and self._several and not self.closing:
            self._gap, self.closing = b"<corpus>\n", b"</corpus>\n"
        if to == "conllu" and self._several and not self._distinct_ids:
            from tagger.formats.conllu.writer import DistinctIds

            self._distinct_ids = DistinctIds()

    def _placed(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Leaves out the documents that hold nothing."""
        tokens_before, opens = 0, True
        for document in documents:
            place, lengths, rows = (
                document.place,
                np.diff(document.batch.offsets),
                document.origin.carried,
            )
            place.sentences_before, place.one_of_several = self._sentences, self._several
            if len(lengths):
                place.tokens_before, self._sentences = tokens_before, document.sentences_after
                earlier = tokens_before if len(lengths) == 1 else 0
                tokens_before = int(lengths[-1]) + earlier if place.unfinished else 0
            has_markup = rows.length if isinstance(rows, Rows) else rows is not None
            if len(lengths) or has_markup or place.closes_input:
                place.opens_input, opens = opens, False
                self.tokens += document.batch.offsets[-1]
                yield document

    def _add_headings(self, document: Document, to: str) -> None:
        place = document.place
        has_header = to == "csv" or (to == "tsv" and document.origin.records is not None)
        is_due = document.batch.offsets[-1] or (place.closes_input and not self._several)
        if has_header and self._headings is None and is_due:
            self._headings, place.opens_output = document.field_names(), True
        place.headings = self._headings or []
