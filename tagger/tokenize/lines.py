"""The sentences that the layout of lines sets apart: headings and the items of lists."""

import numpy as np

from tagger.data.batch import Spans
from tagger.runtime.compiled import Array
from tagger.tokenize.sentences import (
    BOUND,
    BULLET,
    COMMON,
    DASH,
    DASH_AND_WORD,
    HASHES,
    LABEL,
    NAME,
    NUMBER,
    PLAIN,
    WORD,
)

# A heading is no longer than this, or else clearly shorter than the line after it.
_LONGEST_HEADING, _WRAPPED_SHARE = 50, 0.7
FULL_LINE = 80  # No decision looks further ahead than this many characters.


def with_line_starts(
    opens: Array, chunks: Array, spans: Spans, lines: Array, paragraphs: Array
) -> Array:
    """`opens` says whether each of the described chunks opens a sentence by its words alone.

    `lines` and `paragraphs` have the chunks that open those.
    """
    opens, markers = opens.copy(), np.flatnonzero(chunks["marker"][:-1] != PLAIN)
    opens_line = np.zeros_like(opens)
    opens_line[lines] = opens_line[-1] = True
    lines = np.flatnonzero(opens_line)
    if len(lines) > 2 or (len(lines) == 2 and len(markers)):
        _follow_lines(chunks, spans, lines, paragraphs, opens)
    markers = markers[chunks["marker"][markers] != DASH_AND_WORD]
    items = markers[opens[markers]] + 1  # Neither "2." nor a bullet is a sentence by itself.
    opens[items] &= opens_line[items]
    return opens


def _follow_lines(
    chunks: Array, spans: Spans, lines: Array, paragraphs: Array, opens: Array
) -> None:
    """`lines` has the first chunk of each line, and then the count of chunks."""
    (_, starts, ends), first, last = spans, lines[:-1], lines[1:] - 1
    markers = np.where(last > first, chunks["marker"][first], PLAIN)
    widths, endings = ends[last] - starts[first], chunks["ending"][last]
    is_item = (markers == BULLET) | (markers == HASHES)
    # Wrapped prose may bring a number or a dash to the start of a line, but not after a short one.
    room = np.minimum(widths[1:], FULL_LINE) * _WRAPPED_SHARE - (ends - starts)[first[1:]]
    is_short, next_opening = widths[:-1] < room, chunks["opening"][first[1:]]
    after_break = is_short | (endings[:-1] > WORD) | (widths[:-1] <= _LONGEST_HEADING)
    is_apart = np.append(True, after_break | (markers[:-1] == LABEL)) | np.isin(first, paragraphs)
    is_item |= (markers == LABEL) & is_apart
    opens[first[is_item | _is_dialogue(chunks, first, markers)]] = True
    opens[first[1:][markers[:-1] == HASHES]] = True

    may_end = (endings[:-1] != BOUND) & (next_opening >= NUMBER)
    is_heading = is_short | ((widths[:-1] <= _LONGEST_HEADING) & (next_opening >= COMMON))
    is_heading |= is_item[:-1] & (next_opening >= COMMON)
    for line in np.flatnonzero(may_end & is_heading & ~opens[first[1:]]).tolist():
        inside = slice(first[line] + 1 + (markers[line] != PLAIN), first[line + 1])
        opens[first[line + 1]] = opens[first[line]] and not opens[inside].any()


def _is_dialogue(chunks: Array, first: Array, markers: Array) -> Array:
    """Returns whether each line opens with a dash and then a capital."""
    following = chunks["opening"][np.minimum(first + 1, len(chunks) - 1)]
    is_glued = chunks["marker"][first] == DASH_AND_WORD
    return np.asarray(is_glued | ((markers == DASH) & (following >= NAME)))
