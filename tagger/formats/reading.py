"""What all readers share: how to read, and which tokens can be handed on."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tagger import limits
from tagger.data.tagset import Labels
from tagger.formats.source import Source
from tagger.runtime.compiled import Array

_FINAL = [".", "!", "?", "。", "！", "？"]
_CLOSING = ["''", "”", "’", "»", ")", "」"]


class Reading(NamedTuple):
    """The user's description of an input, and what the caller needs of it."""

    whole: bool = False  # Whether a sentence must stay in one document, however long.
    tagged: bool = False  # Whether a token without a tag is a fault.
    text: str | None = None  # The column, key or elements that have raw text.
    fields: Sequence[str] = ()  # The roles of a table's columns: in order, or as role=heading.
    # The model's tags, if they are to replace the input's. Only then can a field be lost.
    replacing_tags: frozenset[str] = frozenset()


def settle(offsets: Array, count: int, source: Source, reading: Reading) -> tuple[Array, bool]:
    """Chooses which of `count` tokens, whose sentences end at `offsets`, can be tagged now.

    The tokens after the last sentence wait for more input, except for whole pieces of a very long
    sentence. Returns the offsets to use, and whether their last sentence is unfinished.
    """
    waiting = count - offsets[-1]
    if source.ended:
        return (np.append(offsets, count) if waiting else offsets), False
    ready = 0 if reading.whole else max(waiting - 1, 0) // limits.PIECE_TOKENS * limits.PIECE_TOKENS
    return (np.append(offsets, offsets[-1] + ready) if ready else offsets), bool(ready)


def after_final_marks(words: Labels, also_final: Array | bool = False) -> Array:
    """Returns the tokens that open a sentence, in an input that does not mark its sentences."""
    final, closing = (words.among(_FINAL) >= 0) | also_final, words.among(_CLOSING) >= 0
    plain = np.flatnonzero(final | ~closing)  # Closing marks stay with the stop before them.
    return np.asarray(plain[1:][final[plain[:-1]] & ~final[plain[1:]]])
