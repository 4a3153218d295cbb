"""The odds that a sentence ends at a space, as a treebank's text has shown them.

They add up the weights of the token on each side, and of patterns in how the chunks around look.
So they find the end of a heading or a list item, where no stop says so. model/gaps.py learns them.
"""

import unicodedata
from collections.abc import Container
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from tagger.runtime.compiled import Array

# How a chunk looks from one end. It is not there, or a word in lower case, with a capital, in
# capitals or without case, or a number, or else it has a mark like one of these.
LOOKS = '^aAU_0.,;:()?-"#'
ABSENT, _SMALL, CAPITAL, _CAPITALS, _UNCASED, _NUMBER, _, _COMMA = range(8)
_MARKS = {"Pd": "-", "Ps": "(", "Pe": ")", "Pi": '"', "Pf": '"'}
_MARKS |= {mark: mark for mark in '.,;:?"'} | {"!": "?", "'": '"', "*": "-", "•": "-"}
PATTERNS = 16**4


def look(chunk: str, end: int) -> int:
    """`end` is 0 or -1."""
    category = unicodedata.category(chunk[end])
    if category[0] not in "LMN":
        return LOOKS.index(_MARKS.get(chunk[end]) or _MARKS.get(category, "#"))
    first = chunk[0] if chunk[0].isalnum() else next(filter(str.isalnum, chunk), "")
    if first.isupper():
        return _CAPITALS if chunk.isupper() and len(chunk) > 1 else CAPITAL
    return _SMALL if first.islower() else _NUMBER if first.isdigit() else _UNCASED


def is_doubtful(tails: Array, heads: Array) -> Array:
    """Whether a sentence could end between these looks. Between plain words, none does."""
    runs_on = (tails <= _NUMBER) | (tails == _COMMA)
    return np.asarray(~(runs_on & ((heads == _SMALL) | (heads == _UNCASED))))


def shape(token: str, common: Container[str]) -> str:
    """It holds a space, so that it is no token's name."""
    if token[:1].isupper():
        size = " CAPITALS" if token.isupper() and len(token) > 1 else " Capital"
        return size + " common" * (token.lower() in common)
    return " small" if token[:1].isalpha() else " digit" if token[:1].isdigit() else " mark"


def patterns(before: Array, left: Array, right: Array, after: Array, by_rule: Array) -> list[Array]:
    """Those of some gaps, from the chunks on each side and the looks of the two beyond.

    Each is a number of four hexadecimal digits: its kind, and the three things that it holds.
    """
    ending, tail, head, opening = left["ending"], left["tail"], right["head"], right["opening"]
    kinds: tuple[tuple[Any, Any, Any], ...] = (
        *((0, ending, opening), (0, 0, by_rule), (0, 0, ending), (0, 0, opening), (0, tail, head)),
        *((0, before, tail), (before, tail, head), (0, head, after), (tail, head, after)),
    )
    return [(np.uint16(kind << 4) + a << 4 | b) << 4 | c for kind, (a, b, c) in enumerate(kinds)]


@dataclass(frozen=True)
class Edges:
    """Log odds. A token that is not listed has those of its shape."""

    ends: dict[str, float] = field(default_factory=dict)
    starts: dict[str, float] = field(default_factory=dict)
    patterns: dict[str, float] = field(default_factory=dict)

    def end(self, token: str, common: Container[str]) -> float:
        return self.ends.get(token if token in self.ends else shape(token, common), 0.0)

    def start(self, token: str, common: Container[str]) -> float:
        return self.starts.get(token if token in self.starts else shape(token, common), 0.0)

    @cached_property
    def _weights(self) -> Array:
        weights = np.zeros(PATTERNS, np.float32)
        weights[[int(name, 16) for name in self.patterns]] = list(self.patterns.values())
        return weights

    def weigh(self, chunks: Array, unclear: Array, paragraphs: Array, opens: Array) -> None:
        """Decide anew the gaps that are `unclear`. `opens` has the rules' answer for each chunk."""
        doubtful = is_doubtful(chunks["tail"][:-1], chunks["head"][1:])
        gaps = np.flatnonzero(doubtful & unclear & ~paragraphs[1:-1])
        left, right = chunks.take(gaps), chunks.take(gaps + 1)
        after = np.where(paragraphs[gaps + 2], CAPITAL, chunks["head"].take(gaps + 2, mode="clip"))
        # No pattern reaches back into an earlier sentence, so each gap is weighed both ways.
        before = np.array([chunks["tail"][gaps - 1], np.full_like(after, ABSENT)])
        found = patterns(before, left, right, after, opens[gaps + 1])
        odds = sum(map(self._weights.take, found), left["end"] + right["start"])
        # Four capitals in a row are Title Case, in which a capital says nothing.
        is_last = paragraphs[gaps + 2] | paragraphs.take(gaps + 3, mode="clip")
        beyond = np.where(is_last, CAPITAL, chunks["head"].take(gaps + 3, mode="clip"))
        is_title = (np.array([left["head"], right["head"], after, beyond]) == CAPITAL).all(0)
        inside, at_start = np.where(is_title, opens[gaps + 1], odds > 0)
        opens[gaps + 1] = inside
        for place in np.flatnonzero(inside != at_start).tolist():
            opens[gaps[place] + 1] ^= opens[gaps[place]]
