"""Counting what a treebank has besides the main tag: other tags, lemmas, tokens and its text."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace
from itertools import repeat
from typing import NamedTuple

import numpy as np

from tagger.data.batch import Batch
from tagger.data.columns import DEPREL, FEATS, LEMMA, MORPH, TAG, TAG_COLUMNS, UPOS
from tagger.data.document import Document
from tagger.data.sample import Sample, SampledSentence, bounded
from tagger.data.tagset import JOINT, UNLABELLED, Labels, Tagset, is_tag
from tagger.model.counts import Counts, LemmaEntry, count_tagged
from tagger.model.lemmas.estimation import is_typo
from tagger.runtime import ragged
from tagger.runtime.compiled import Array
from tagger.text.spelling import word_types
from tagger.tokenize.multiwords import PLUS, Multiword


class TokenWeights(NamedTuple):
    """How much the words of a document count."""

    tags: Array  # For each word and each sentence's end.
    lemmas: Array  # For each word.


Revision = Callable[[Document], tuple[Document, TokenWeights | None]]


def count_annotations(
    document: Document,
    column: str | None,
    revise: Revision | None = None,
) -> Counts:
    """Counts the sentences whose main tags are complete, but not those tags themselves.

    `column` is that of the main tag, if the user has named one. `revise` may fill in columns,
    and weigh the words.
    """
    main = document.given_tags(column or UPOS)
    if "" in main.names:
        lacking = np.append(0, np.cumsum(main.among([""]) == 0))[document.batch.offsets]
        document = document.select(np.diff(lacking) == 0)
        main = document.given_tags(column or UPOS)
    if not len(main.numbers) or not ({*document.given} - {TAG}):
        return Counts()
    document, weights = revise(document) if revise else (document, None)
    words, joined = Labels(*word_types(document.batch)), _joined(document, main, column)
    lemmas = _lemmas(document)
    counts = Counts(
        joined=_bare(count_tagged(document.batch, joined, weights.tags if weights else None)),
        lemmas=_lemma_entries(words, joined, lemmas, weights.lemmas if weights else None),
        sample=_sample(document, joined, lemmas),
    )
    has_tokens = document.surface.tokens is not None
    return _with_tokens(counts, document, words, main) if has_tokens else counts


def _bare(counts: Counts) -> Counts:
    return replace(counts, fingerprints=Counts().fingerprints, inner_stops={})


def _joined(document: Document, main: Labels, column: str | None) -> Labels:
    """Returns each word's UPOS, XPOS and FEATS as one tag."""
    columns = {
        name: Labels.of(document.given[name]) for name in TAG_COLUMNS if name in document.given
    }
    if TAG in document.given:  # The table does not say which column its tags belong in.
        tagset = Tagset(main.names, column)
        named = {name: Labels(values, main.numbers) for name, values in tagset.values.items()}
        columns = named | columns
    if FEATS in columns and column != MORPH:  # One slip would mark the word wherever it occurs.
        names, numbers = columns[FEATS]
        kept = ("|".join(f for f in name.split("|") if not is_typo(f)) for name in names)
        columns[FEATS] = Labels(list(kept), numbers)
    blank = Labels([UNLABELLED], np.zeros_like(main.numbers))
    cleaned = [
        Labels([one if is_tag(one) else UNLABELLED for one in names], numbers)
        for names, numbers in (columns.get(name, blank) for name in TAG_COLUMNS)
    ]
    return Labels.joined(cleaned, JOINT)


def _lemmas(document: Document) -> Labels:
    """Returns each word's lemma, or "_" if it has none that we should learn."""
    count = len(document.batch.words.starts)
    if LEMMA not in document.given:
        return Labels([UNLABELLED], np.zeros(count, np.int32))
    names, numbers = Labels.of(document.given[LEMMA])
    misspelled = np.zeros(count, np.bool_)
    if FEATS in document.given:
        feats = Labels.of(document.given[FEATS])
        misspelled |= np.array(list(map(is_typo, feats.names)))[feats.numbers]
    if DEPREL in document.given:  # The first part of a wrongly split word has the whole's lemma.
        later_parts = Labels.of(document.given[DEPREL]).among(["goeswith"]) == 0
        misspelled |= later_parts | np.append(later_parts[1:], False)
    names = [*(name or UNLABELLED for name in names), UNLABELLED]
    return Labels(names, np.where(misspelled, len(names) - 1, numbers))


def _lemma_entries(
    words: Labels, joined: Labels, lemmas: Labels, weights: Array | None
) -> dict[LemmaEntry, float]:
    each = repeat(1.0) if weights is None else weights.tolist()
    rows = defaultdict[tuple[str, str, str], float](float)
    for word, tag, lemma, weight in zip(
        words.each(), joined.each(), lemmas.each(), each, strict=False
    ):
        rows[word, tag, lemma] += weight
    return {
        LemmaEntry._make((word, *tag.split(JOINT), lemma)): count
        for (word, tag, lemma), count in rows.items()
        if lemma != UNLABELLED
    }


def _sample(document: Document, joined: Labels, lemmas: Labels) -> Sample:
    offsets, surface = document.batch.offsets, document.surface
    tokens = Labels.of(document.written)
    is_first = np.diff(document.written.starts, prepend=-1) != 0
    tokens = Labels([*tokens.names, ""], np.where(is_first, tokens.numbers, len(tokens.names)))
    columns = (
        map(tuple, ragged.each_row(column.strings(), offsets))
        for column in (Labels.of(document.batch.words), tokens, joined, lemmas)
    )
    names, texts = (one.strings() if one else repeat("") for one in (surface.names, surface.texts))
    paragraphs = repeat(False) if surface.paragraphs is None else surface.paragraphs.tolist()
    sentences = Counter(
        map(SampledSentence._make, zip(names, texts, paragraphs, *columns, strict=False))
    )
    return bounded({one: float(count) for one, count in sorted(sentences.items()) if one.words})


def _with_tokens(counts: Counts, document: Document, words: Labels, main: Labels) -> Counts:
    """Adds the tokens as the text has them. One that has several words has all of their tags."""
    firsts = np.flatnonzero(np.diff(document.written.starts, prepend=-1))
    sizes = np.diff(firsts, append=len(main.numbers))
    batch = Batch(document.written.take(firsts), np.searchsorted(firsts, document.batch.offsets))
    coarse = Labels.of(document.given[UPOS]) if UPOS in document.given else main
    tags, seen = Labels(list(coarse.names), coarse.numbers[firsts]), Counter[Multiword]()
    forms = Labels(*word_types(batch))
    for token in np.flatnonzero(sizes > 1).tolist():
        inside = range(firsts[token], firsts[token] + sizes[token])
        name = PLUS.join(coarse.names[coarse.numbers[word]] for word in inside)
        tags.numbers[token] = len(tags.names)
        tags.names.append(name)
        parts = tuple(words.names[words.numbers[word]].lower() for word in inside)
        seen[Multiword(forms.names[forms.numbers[token]].lower(), name, parts)] += 1
    multiwords = {one: float(count) for one, count in seen.items()}
    return replace(counts, tokens=_bare(count_tagged(batch, tags)), multiwords=multiwords)
