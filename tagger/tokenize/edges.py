"""The odds that a sentence ends at a space, as a treebank's text has shown them.

They add up the weights of the token on each side, and of patterns in how the chunks around look.
So they find the end of a heading or a list item, where no stop says so. model/gaps.py learns them.
"""

import unicodedata
from collections.abc import Container
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tagger.runtime.compiled import Array, int64, kernel, step
from tagger.runtime.forking import lazy

# How a chunk looks from one end. It is not there, or a word in lower case, with a capital, in
# capitals or without case, or a number, or else it has a mark like one of these.
LOOKS = '^aAU_0.,;:()?-"#'
ABSENT, _SMALL, CAPITAL, _CAPITALS, _UNCASED, _NUMBER, _, _COMMA = range(8)
_MARKS = {"Pd": "-", "Ps": "(", "Pe": ")", "Pi": '"', "Pf": '"'}
_MARKS |= {mark: mark for mark in '.,;:?"'} | {"!": "?", "'": '"', "*": "-", "•": "-"}
PATTERNS = 16**4
ENDING_AND_OPENING = 0  # A kind of pattern.


def look(chunk: str, end: int) -> int:
    """`end` is 0 or -1."""
    category = unicodedata.category(chunk[end])
    if category[0] not in "LMN":
        return LOOKS.index(_MARKS.get(chunk[end]) or _MARKS.get(category, "#"))
    first = chunk[0] if chunk[0].isalnum() else next(filter(str.isalnum, chunk), "")
    if first.isupper():
        return _CAPITALS if chunk.isupper() and len(chunk) > 1 else CAPITAL
    return _SMALL if first.islower() else _NUMBER if first.isdigit() else _UNCASED


@step
def is_doubtful(tail: Any, head: Any) -> Any:
    """Whether a sentence could end between these looks. Between plain words, none does."""
    return ((tail > _NUMBER) & (tail != _COMMA)) | ((head != _SMALL) & (head != _UNCASED))


def shape(token: str, common: Container[str]) -> str:
    """It holds a space, so that it is no token's name."""
    if token[:1].isupper():
        size = " CAPITALS" if token.isupper() and len(token) > 1 else " Capital"
        return size + " common" * (token.lower() in common)
    return " small" if token[:1].isalpha() else " digit" if token[:1].isdigit() else " mark"


@step
def pattern(kind: int, first: Any, second: Any, third: Any) -> Any:
    """A number of four hexadecimal digits."""
    return ((16 * kind + int64(first)) * 16 + second) * 16 + third


@step
def patterns(before: Any, left: Any, right: Any, after: Any, by_rule: Any) -> tuple[Any, ...]:
    """Those of a gap or of many, from the chunks on each side and the looks of the two beyond."""
    ending, tail, head, opening = left["ending"], left["tail"], right["head"], right["opening"]
    return (
        pattern(ENDING_AND_OPENING, 0, ending, opening),
        pattern(1, 0, 0, by_rule),
        pattern(2, 0, 0, ending),
        pattern(3, 0, 0, opening),
        pattern(4, 0, tail, head),
        pattern(5, 0, before, tail),
        pattern(6, before, tail, head),
        pattern(7, 0, head, after),
        pattern(8, tail, head, after),
    )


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

    @lazy
    def _weights(self) -> Array:
        weights = np.zeros(PATTERNS, np.float32)
        weights[[int(name, 16) for name in self.patterns]] = list(self.patterns.values())
        return weights

    def weigh(self, chunks: Array, unclear: Array, paragraphs: Array, opens: Array) -> None:
        """Decide anew the gaps that are `unclear`. `opens` has the rules' answer for each chunk."""
        _weigh(self._weights, chunks, unclear, paragraphs, opens)


@kernel(seconds=lambda _, chunks, *rest: 2e-5 * len(chunks))
def _weigh(weights: Array, chunks: Array, unclear: Array, paragraphs: Array, opens: Array) -> None:
    for gap in range(1, len(chunks)):
        left, right = chunks[gap - 1], chunks[gap]
        if paragraphs[gap] or not (unclear[gap - 1] and is_doubtful(left.tail, right.head)):
            continue
        # No pattern reaches back into an earlier sentence, or on into another paragraph.
        before = ABSENT if opens[gap - 1] else chunks[gap - 2].tail
        after = beyond = CAPITAL
        if not paragraphs[gap + 1]:
            after = chunks[gap + 1].head
            beyond = CAPITAL if paragraphs[gap + 2] else chunks[gap + 2].head
        # Four capitals in a row are Title Case, in which a capital says nothing.
        if not left.head == right.head == after == beyond == CAPITAL:
            odds = left.end + right.start
            for number in patterns(before, left, right, after, opens[gap]):
                odds += weights[number]
            opens[gap] = odds > 0
