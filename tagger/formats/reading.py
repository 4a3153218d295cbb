"""What all readers share: how to read, and which tokens can be handed on."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from tagger import limits
from tagger.data.batch import Batch
from tagger.data.document import Document
from tagger.formats.source import Source
from tagger.formats.tabular.grid import Grid
from tagger.runtime.compiled import Array


class Segmenting(Protocol):
    def __call__(
        self, text: str, final: bool = True, opens_line: bool = True
    ) -> tuple[Document, int]:
        """The sentences of raw text, and where the rest begins, which more text could change."""


class Reading(NamedTuple):
    segment: Segmenting | None = None
    whole: bool = False  # Whether a sentence must stay in one document, however long.
    tagged: bool = False  # Whether a token without a tag is a fault.
    text: str | None = None  # The column or key that has raw text.
    fields: Sequence[str] = ()  # The roles of a table's columns: in order, or as role=heading.
    # The model's tags, if they are to replace the input's. Only then can a field be lost.
    replacing_tags: frozenset[str] = frozenset()


class Rows(NamedTuple):
    """What a document of a table's rows carries, to be written back."""

    table: Grid
    lines: Array  # Of its tokens.
    length: int  # How much of the table's codes it covers.
    roles: dict[str, int]  # The column of each.
    layout: Any = None
    headers: Any = None  # Their lines.


def settle(offsets: Array, count: int, source: Source, reading: Reading) -> tuple[Array, bool]:
    """Of `count` tokens, with sentences that end at `offsets`, those that can be tagged now.

    The tokens after the last sentence wait for more input, except for whole pieces of a very long
    sentence. Returns the offsets to use, and whether their last sentence is unfinished.
    """
    waiting = count - offsets[-1]
    if source.ended:
        return (np.append(offsets, count) if waiting else offsets), False
    ready = 0 if reading.whole else max(waiting - 1, 0) // limits.PIECE_TOKENS * limits.PIECE_TOKENS
    return (np.append(offsets, offsets[-1] + ready) if ready else offsets), bool(ready)


def take_rows(
    source: Source, reading: Reading, table: Grid, roles: dict[str, int], rows: Array, ends: Array
) -> Document:
    """Consume the sentences that are ready. Tokens are on the lines `rows`, and sentences end
    before each of the lines `ends`.
    """
    words, bounds = table.field(roles["word"], rows), np.searchsorted(rows, ends)
    Document(Batch(words, bounds), source.name, lines=source.line + rows).checked()
    offsets = np.append(0, bounds)
    offsets, unfinished = settle(
        offsets[np.diff(offsets, prepend=-1) > 0], len(rows), source, reading
    )
    kept, starts = offsets[-1], np.append(table.cells.line_starts, table.length)
    # What stands before a sentence, such as its comments, waits with it.
    done = rows[kept] if unfinished else ends[bounds <= kept].max(initial=0)
    length = table.length if source.ended else int(starts[done])
    document = Document(Batch(words.take(slice(kept)), offsets), source.name, unfinished=unfinished)
    document.lines = source.line + rows[:kept]
    document.carried = Rows(table, rows[:kept], length, roles)
    source.consume(length)
    return document
