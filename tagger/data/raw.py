"""Raw text, as readers hand it to the tokeniser."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from tagger.data.document import Document, Fields, Origin, Place
from tagger.runtime import ragged
from tagger.runtime.compiled import Array

BETWEEN_PASSAGES = "\n\n"  # No sentence crosses a blank line.
# It stands where markup separates words. XML cannot hold it, and no output shows it.
ELEMENT_EDGE = "\x1f"


@dataclass
class Prose:
    """A stretch of running text. The next may go on with its last sentence, or its last word."""

    text: str
    name: str = ""
    place: Place = field(default_factory=Place)


@dataclass
class Passages:
    """Whole texts that no sentence crosses, such as the cells of a column, end to end."""

    text: str
    starts: Array  # Where each passage begins in `text`, and then where another would.
    origin: Origin  # If it has records, there is one for each passage.
    line_starts: Array  # From each of these places in `text` on,
    lines: Array  # the words are on this line of the input.
    place: Place = field(default_factory=Place)

    @staticmethod
    def of(
        texts: Sequence[str], name: str, lines: Sequence[int], records: list[Fields] | None
    ) -> "Passages":
        """Takes a line and, if there are records, a record for each text."""
        starts = ragged.offsets_of([len(text) + len(BETWEEN_PASSAGES) for text in texts])
        origin, numbers = Origin(name, records=records), np.array(lines, np.int64)
        return Passages(BETWEEN_PASSAGES.join(texts), starts, origin, starts[:-1], numbers)

    def lines_at(self, places: Array) -> Array:
        return np.asarray(self.lines[np.searchsorted(self.line_starts, places, "right") - 1])


Input = Document | Prose | Passages  # What a reader yields: tokens, or text that has yet to be cut.
