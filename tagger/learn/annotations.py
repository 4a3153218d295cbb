"""Counting what a treebank has besides the main tag: other tags, lemmas, tokens and its text."""

from collections import Counter
from dataclasses import replace

import numpy as np

from tagger.data.batch import Batch
from tagger.data.document import Document
from tagger.data.tagset import JOINT, TAG, TAG_COLUMNS, UNLABELLED, Labels, is_tag
from tagger.model.counts import LEMMAS, MULTIWORDS, Counts, count_tagged
from tagger.model.edits import is_typo
from tagger.model.gaps import count_gaps
from tagger.model.multiwords import PLUS
from tagger.runtime.compiled import Array
from tagger.text.spelling import word_types


def count_annotations(document: Document, column: str) -> Counts:
    """Of all its text, and of the sentences whose main tags are complete, but not of those tags."""
    main = document.given_tags(column)
    gaps = {} if document.texts is None else count_gaps(document.texts, document.paragraphs)
    if "" in main.names:
        lacking = np.append(0, np.cumsum(main.among([""]) == 0))[document.batch.offsets]
        document = document.select(np.diff(lacking) == 0)
        main = document.given_tags(column)
    if not len(main.numbers) or not ({*document.given} - {TAG}):
        return Counts()
    words, joined = Labels(*word_types(document.batch)), _joined(document, main, column)
    counts = Counts(joined=_bare(count_tagged(document.batch, joined)), notes=gaps)
    if "lemma" in document.given:
        lemmas = Labels.of(document.given["lemma"])
        given = (lemmas.among(["", UNLABELLED]) < 0) & ~_misspelled(document)
        if given.any():
            rows = Labels.joined([one.take(given) for one in (words, joined, lemmas)], JOINT)
            counts.notes[LEMMAS] = rows.counted()
    return counts if document.tokens is None else _with_tokens(counts, document, words, main)


def _misspelled(document: Document) -> Array:
    """Whether each word is a typo, or a part of a word that was wrongly split."""
    found = np.zeros(len(document.batch.words.starts), np.bool_)
    if "feats" in document.given:
        names, numbers = Labels.of(document.given["feats"])
        found |= np.array(list(map(is_typo, names)))[numbers]
    if "deprel" in document.given:
        later_parts = Labels.of(document.given["deprel"]).among(["goeswith"]) == 0
        found |= later_parts | np.append(later_parts[1:], False)  # The first has the whole's lemma.
    return found


def _bare(counts: Counts) -> Counts:
    return replace(counts, fingerprints=Counts().fingerprints, notes={})


def _joined(document: Document, main: Labels, column: str) -> Labels:
    columns = []
    for name in TAG_COLUMNS:
        names, numbers = (
            main if name == column else Labels([UNLABELLED], np.zeros_like(main.numbers))
        )
        if name in document.given:
            names, numbers = Labels.of(document.given[name])
        columns.append(Labels([one if is_tag(one) else UNLABELLED for one in names], numbers))
    return Labels.joined(columns, JOINT)


def _with_tokens(counts: Counts, document: Document, words: Labels, main: Labels) -> Counts:
    """Tokens as the text has them. One that has several words has all of their tags."""
    firsts = np.flatnonzero(np.diff(document.written.starts, prepend=-1))
    sizes = np.diff(firsts, append=len(main.numbers))
    batch = Batch(document.written.take(firsts), np.searchsorted(firsts, document.batch.offsets))
    coarse = Labels.of(document.given["upos"]) if "upos" in document.given else main
    tags, seen = Labels(list(coarse.names), coarse.numbers[firsts]), Counter[str]()
    forms = Labels(*word_types(batch))
    for token in np.flatnonzero(sizes > 1).tolist():
        own = range(firsts[token], firsts[token] + sizes[token])
        name = PLUS.join(coarse.names[coarse.numbers[word]] for word in own)
        tags.numbers[token] = len(tags.names)
        tags.names.append(name)
        parts = (words.names[words.numbers[word]].lower() for word in own)
        seen[JOINT.join([forms.names[forms.numbers[token]].lower(), name, *parts])] += 1
    notes = counts.notes | ({MULTIWORDS: {k: float(n) for k, n in seen.items()}} if seen else {})
    return replace(counts, tokens=_bare(count_tagged(batch, tags)), notes=notes)
