"""Scoring from raw text, tokenisation included, by the rules of the CoNLL 2018 shared task.

Words match if they cover the same characters. Within a multiword token, whose words have no
characters of their own, they are paired by the longest common subsequence of their forms.
"""

import unicodedata
from collections.abc import Iterable, Iterator
from itertools import islice
from os.path import commonprefix
from typing import NamedTuple

import numpy as np

from tagger.data.columns import LEMMA, TAG
from tagger.data.document import Document
from tagger.data.tagset import UNLABELLED, Labels
from tagger.errors import TaggerError
from tagger.metrics.columns import comparable, shared_columns
from tagger.metrics.figures import RawScores
from tagger.pipeline.stages import Pipeline, Request


class _AlignedWord(NamedTuple):
    start: int  # In the text without its spaces.
    end: int
    form: str
    values: tuple[str, ...]  # Its main tag, and then its other columns.
    shared: bool  # With the other words of a multiword token.


def score_raw(pipeline: Pipeline, gold: list[Document], column: str) -> RawScores:
    text, names = "".join(map(_text, gold)), shared_columns(pipeline.model, gold)
    tagged = pipeline.stream(pipeline.tokenizer.split(text), Request(columns=names))
    gold_text, gold_words, gold_sentences = _laid_out(
        (d, [d.given_tags(column), *(comparable(n, Labels.of(d.given[n])) for n in names)])
        for d in gold
    )
    our_text, our_words, our_sentences = _laid_out(
        (d, [comparable(name, d.annotations.columns[name]) for name in (TAG, *names)])
        for d in tagged
    )
    if gold_text != our_text:
        at = len(commonprefix([gold_text, our_text]))
        raise TaggerError(
            f"the # text lines differ from the tokens near {gold_text[at : at + 30]!r}"
        )
    pairs = [(theirs.values, ours.values) for theirs, ours in _aligned(gold_words, our_words)]
    words = (len(gold_words) + len(our_words)) / 2
    right = [
        sum(a[n] == b[n] or (name == LEMMA and a[n] == UNLABELLED) for a, b in pairs) / words
        for n, name in enumerate((TAG, *names))
    ]
    sentences = 2 * len(gold_sentences & our_sentences) / (len(gold_sentences) + len(our_sentences))
    return RawScores(
        len(pairs) / words, sentences, right[0], dict(zip(names, right[1:], strict=True))
    )


def _unspaced(form: str) -> str:
    if form.isalnum():
        return form
    return "".join(
        c
        for c in form
        if unicodedata.category(c) not in ("Zs", "Zl", "Zp", "Cc") and c not in "\u200b\ufeff"
    )


def _text(gold: Document) -> str:
    """Sentences are joined by a space, and paragraphs by a blank line."""
    if gold.surface.texts is None or gold.surface.paragraphs is None:
        raise TaggerError(f"{gold.origin.name}: `raw` needs CoNLL-U, for its # text lines")
    texts = gold.surface.texts.strings()
    if "" in texts:
        token = gold.batch.offsets[texts.index("")]
        raise gold.error(token, "this sentence has no # text line, which `raw` needs")
    return "".join(
        ("\n\n" if opens else " ") + text
        for opens, text in zip(gold.surface.paragraphs, texts, strict=True)
    )


def _laid_out(
    documents: Iterable[tuple[Document, list[Labels]]],
) -> tuple[str, list[_AlignedWord], set[tuple[int, int]]]:
    forms, words, spans, start, end = [], list[_AlignedWord](), set(), 0, 0
    for document, columns in documents:
        tokens = document.written
        follows = (np.diff(tokens.starts, prepend=-1) == 0).tolist()  # Another word of its token.
        rows = zip(
            tokens.strings(),
            document.batch.words.strings(),
            zip(*map(Labels.strings, columns), strict=True),
            follows,
            [*follows[1:], False],
            strict=False,
        )
        for length in np.diff(document.batch.offsets).tolist():
            first = end
            for token, form, tag, after, before in islice(rows, length):
                if not after:
                    forms.append(_unspaced(token))
                    start, end = end, end + len(forms[-1])
                words.append(_AlignedWord(start, end, form.lower(), tag, after or before))
            spans.add((first, end))
    return "".join(forms), words, spans


def _aligned(
    gold: list[_AlignedWord], ours: list[_AlignedWord]
) -> Iterator[tuple[_AlignedWord, _AlignedWord]]:
    g = o = 0
    while g < len(gold) and o < len(ours):
        if gold[g].shared or ours[o].shared:
            end = (gold[g] if gold[g].shared else ours[o]).end
            if gold[g].shared:
                o += not ours[o].shared and ours[o].start < gold[g].start
            else:
                g += gold[g].start < ours[o].start
            first_gold, first_ours = g, o

            def within(words: list[_AlignedWord], at: int) -> bool:
                return at < len(words) and (
                    words[at].start < end if words[at].shared else words[at].end <= end  # noqa: B023
                )

            while within(gold, g) or within(ours, o):
                if g < len(gold) and (o == len(ours) or gold[g].start <= ours[o].start):
                    end = max(end, gold[g].end) if gold[g].shared else end
                    g += 1
                else:
                    end = max(end, ours[o].end) if ours[o].shared else end
                    o += 1
            yield from _common(gold[first_gold:g], ours[first_ours:o])
        elif gold[g][:2] == ours[o][:2]:
            yield gold[g], ours[o]
            g, o = g + 1, o + 1
        elif gold[g].start <= ours[o].start:
            g += 1
        else:
            o += 1


def _common(
    gold: list[_AlignedWord], ours: list[_AlignedWord]
) -> list[tuple[_AlignedWord, _AlignedWord]]:
    """A longest common subsequence, by forms."""
    best: list[list[tuple[_AlignedWord, _AlignedWord]]] = [[] for _ in range(len(ours) + 1)]
    for theirs in reversed(gold):
        below = best.copy()
        for at in reversed(range(len(ours))):
            matched = [(theirs, ours[at]), *below[at + 1]] if theirs.form == ours[at].form else []
            best[at] = matched or max(below[at], best[at + 1], key=len)
    return best[0]
