"""Making a document of a table's rows, in such a way that the table can be written back."""

from dataclasses import dataclass

import numpy as np

from tagger.data.batch import Batch
from tagger.data.document import Carried, Document, Origin, Place
from tagger.formats.reading import Reading, settle
from tagger.formats.source import Source
from tagger.formats.tabular.grid import Grid
from tagger.formats.tabular.layout import Layout
from tagger.runtime.compiled import Array


@dataclass
class Rows(Carried):
    grid: Grid
    lines: Array  # Those of its tokens.
    length: int  # How much of the grid's codes the document covers.
    roles: dict[str, int]  # The column of each.


@dataclass
class TableRows(Rows):
    layout: Layout
    headers: Array  # Their lines.


def take_rows(
    source: Source, reading: Reading, grid: Grid, roles: dict[str, int], rows: Array, ends: Array
) -> tuple[Document, Rows]:
    """Consumes the sentences that are ready, and returns them with their rows.

    Tokens are on the lines `rows`, and sentences end before each of the lines `ends`.
    """
    words, bounds = grid.field(roles["word"], rows), np.searchsorted(rows, ends)
    Document(Batch(words, bounds), Origin(source.name, lines=source.line + rows)).checked()
    offsets = np.append(0, bounds)
    offsets = offsets[np.diff(offsets, prepend=-1) > 0]
    offsets, unfinished = settle(offsets, len(rows), source, reading)
    kept, starts = offsets[-1], np.append(grid.cells.line_starts, grid.length)
    # What stands before a sentence, such as its comments, waits with it.
    done = rows[kept] if unfinished else ends[bounds <= kept].max(initial=0)
    taken = Rows(grid, rows[:kept], grid.length if source.ended else int(starts[done]), roles)
    origin = Origin(source.name, lines=source.line + taken.lines, carried=taken)
    source.consume(taken.length)
    batch = Batch(words.take(slice(kept)), offsets)
    return Document(batch, origin, place=Place(unfinished=unfinished)), taken
