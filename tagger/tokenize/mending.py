"""Joining tokens that only their surroundings show to be one, which no single chunk can."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

import numpy as np
import regex

from tagger.data.batch import Spans
from tagger.data.document import Document
from tagger.runtime.compiled import Array
from tagger.tokenize.conventions import Conventions
from tagger.tokenize.words import folded

_BROKEN_WORD = regex.compile(
    r"(?<![\w-])(\p{L}[\p{L}\p{M}]*+)([-\u2010\xad])[ \t]*+\r?\n[ \t]*+(\p{Ll}[\p{L}\p{M}]*+)"
)
_HYPHEN_AT_LINE_END = regex.compile(r"[-\u2010\xad][ \t]*+\r?\n")
_SPACED_NUMBER = regex.compile(r"(?<![\w.,/-])\d{1,3}+(?:[ \xa0\u202f]\d{3}(?!\d))++(?:[.,]\d++)?")
_APOSTROPHES = list(map(ord, "'’‘"))

_Span = tuple[int, int, str]  # Its start, its end and its form.


def mend(document: Document, text: str, conventions: Conventions) -> None:
    """Joins a word that a line break cut, groups of digits, and a word and its apostrophe."""
    spans = [*_broken_words(document, text, conventions.common), *_elisions(document, text)]
    if "spaced numbers" in conventions.flags:
        spans += ((*one.span(), " ".join(one[0].split())) for one in _SPACED_NUMBER.finditer(text))
    if spans:
        _join(document, sorted(spans))


def _broken_words(document: Document, text: str, common: frozenset[str]) -> Iterator[_Span]:
    for hyphen in _HYPHEN_AT_LINE_END.finditer(text):
        starts = document.written.starts
        start = int(starts[max(int(np.searchsorted(starts, hyphen.start())) - 1, 0)])
        if match := _BROKEN_WORD.match(text, start):
            head, mark, tail = match.groups()
            is_compound = folded(head) in common and folded(tail) in common and mark != "\xad"
            if folded(head + tail) in common or not is_compound:
                yield start, match.end(), head + tail


def _elisions(document: Document, text: str) -> Iterator[_Span]:
    """An apostrophe that touches a word, and pairs with none in its sentence, is a lost letter."""
    if "'" not in text and "’" not in text:
        return
    (codes, starts, ends), offsets = document.batch
    lone = np.flatnonzero(ends - starts == 1)
    firsts = codes[starts[lone]]
    marks = lone[np.logical_or.reduce([firsts == code for code in _APOSTROPHES])]
    places = zip(marks.tolist(), starts[marks].tolist(), strict=True)
    sentences = np.searchsorted(offsets, marks, "right").tolist()
    for _, group in groupby(zip(sentences, places, strict=True), itemgetter(0)):
        opener: tuple[int, int] | None = None
        for _, (token, at) in group:
            before, after = text[max(at - 1, 0) : at], text[at + 1 : at + 2]
            if after.isalnum() and not before.isalnum():
                yield from _with_next(opener, text, ends)
                opener = token, at
            elif opener:
                opener = None
            elif before.islower() and before != "s" and not after.isalnum():  # Not a possessive.
                yield int(starts[token - 1]), at + 1, text[starts[token - 1] : at + 1]
        yield from _with_next(opener, text, ends)


def _with_next(opener: tuple[int, int] | None, text: str, ends: Array) -> Iterator[_Span]:
    """Before a capital, an unpaired mark opens a quotation of several sentences."""
    if opener and text[opener[1]] != "‘" and text[opener[1] + 1].islower():
        token, at = opener
        yield at, int(ends[token + 1]), text[at : ends[token + 1]]


def _join(document: Document, spans: list[_Span]) -> None:
    """Makes one token of each span that begins and ends with tokens of one sentence."""
    (codes, starts, ends), offsets = document.batch
    kept, ends, which, forms = np.ones(len(starts), np.bool_), ends.copy(), [], []
    for start, end, form in spans:
        first, last = np.searchsorted(starts, start), np.searchsorted(starts, end) - 1
        sentence = np.searchsorted(offsets, [first, last], "right")
        if (
            first < last
            and kept[first]
            and (starts[first], ends[last]) == (start, end)
            and sentence[0] == sentence[1]
        ):
            kept[first + 1 : last + 1], ends[first] = False, end
            which.append(first)
            forms.append(form)
    tokens, firsts = Spans(codes, starts, ends), np.flatnonzero(kept)
    document.replace_words(
        firsts, tokens.replaced(np.array(which, np.int64), forms).take(firsts), tokens.take(firsts)
    )
