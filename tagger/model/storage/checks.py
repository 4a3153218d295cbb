"""What must hold in a model file before a kernel sees it, since kernels check no index."""

import sys
from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np

from tagger import limits
from tagger.classify.loglinear import Classifier
from tagger.classify.rows import SparseRows
from tagger.data.tagset import JOINT, is_tag
from tagger.errors import TaggerError
from tagger.model.counts import FORGOTTEN, Counts
from tagger.model.layer import Layer
from tagger.model.lemmas.lemmatiser import Lemmatiser
from tagger.model.lemmas.tables import StringRows
from tagger.model.model import Model
from tagger.model.scores.neighbours import MOST_ROWS
from tagger.model.units import PLACES
from tagger.runtime.compiled import Array
from tagger.tokenize.boundaries import LABELS, SPACE_KINDS

_Checks = Iterator[tuple[str, Any]]


def check(model: Model) -> None:
    """Each check may rely on those before it."""
    for part, holds in _model(model):
        if not holds:
            raise TaggerError(f"bad {part}")


def _within(values: Array, low: float, high: float) -> bool:
    return values.ndim == 1 and (not len(values) or low <= values.min() <= values.max() <= high)


def _model(model: Model) -> _Checks:
    counts = model.counts
    for part in filter(None, (counts, counts.joined, counts.tokens)):
        yield from _counts(part)
    for layer in filter(None, (model.main, model.joined, model.units)):
        yield from _layer(layer)
    yield "tags", model.main.tags == counts.tags and model.columns
    yield "tags", not model.joined or {*model.refined.tolist()} >= {*range(len(counts.tags))}
    yield "tags", not model.units or all(tag[0] in PLACES for tag in model.units.tags)
    yield "multiwords", all(len(entry.words) > 1 for entry in counts.multiwords)
    if model.boundaries:
        yield from _classifier(model.boundaries.classifier, len(LABELS))
        yield "boundaries", model.boundaries.space_judges.shape == SPACE_KINDS
    if model.morphology:
        yield from _classifier(model.morphology.classifier, len(model.morphology.parts))
    if model.lemmatiser:
        yield from _lemmatiser(model.lemmatiser)
    for allowed in model.counts.lexicon.values():
        yield "lexicon", allowed and all(tag in model.tagset.numbers for tag in allowed)


def _counts(counts: Counts) -> _Checks:
    words, tags, events, weights = (
        len(counts.words),
        len(counts.tags),
        counts.events,
        counts.weights,
    )
    yield "counts", words and len(weights) and _within(weights, 1e-12, 1e15)
    bounds = (FORGOTTEN, tags), (FORGOTTEN, words), (0, tags), (FORGOTTEN, words), (0, tags)
    for column, (least, boundary) in zip(events, bounds, strict=True):
        yield "counts", len(column) == len(weights) and _within(column, least, boundary)
    yield "counts", np.all(((events.word == words) == (events.tag == tags)) | (events.word < 0))
    labels = list(chain.from_iterable(counts.classes.values()))
    yield "classes", _within(np.array(labels), 0, limits.TAGS - 1)


def _layer(layer: Layer) -> _Checks:
    tags, (bigrams, (cells, roots)), emissions = len(layer.tags), layer.contexts, layer.emissions
    yield "tags", 0 < len(set(layer.tags)) == tags <= limits.TAGS
    yield "tags", all(is_tag(tag.replace(JOINT, " ")) for tag in layer.tags)
    yield "order", layer.order in (1, 2)

    last_base = len(cells) - tags - 1
    yield "transitions", bigrams.shape == (tags + 1, tags + 1)
    yield "transitions", last_base >= 0 and _within(cells["children"], 0, last_base)
    yield "transitions", _within(roots["values"].ravel(), 0, last_base + 1)
    rows, lifts = layer.neighbours
    yield "neighbours", lifts.shape[1:] == (2, tags + 1) and 0 < len(lifts) <= MOST_ROWS + 1
    yield "neighbours", _within(rows["values"].ravel(), 0, len(lifts) - 1)

    for scores, bound in ((emissions.guesser.bias, 200), (emissions.tag_scores, 80)):
        yield "emissions", len(scores) == tags and _within(scores, -bound, bound)  # For 16 bits.
    yield "guess weight", 1e-21 <= emissions.guess_weight <= 1e15
    yield "word weight", 0 < emissions.word_weight <= 2 and 0 <= emissions.opener_weight <= 2
    yield "vocabulary", _are_rows(emissions.vocabulary, tags, 1e-13, 1e18)
    yield "guesser", _are_rows(emissions.guesser.rows, tags, -1e4, 1e4)
    yield "token classes", _are_rows(emissions.token_classes, tags, 1e-13, 1e18)
    yield "classes", _are_rows(emissions.classes, limits.TAGS, 0, np.inf)


def _lemmatiser(lemmatiser: Lemmatiser) -> _Checks:
    table, dictionaries = (
        lemmatiser.table,
        filter(None, (lemmatiser.dictionary, lemmatiser.overrides)),
    )
    for classifier in filter(None, (lemmatiser.ranker, lemmatiser.homographs)):
        yield from _classifier(classifier, 1)
    yield "edits", table.edits[:1] == [[""] * 4] and all(len(one) == 4 for one in table.edits)
    yield "edits", lemmatiser.table.regular > 0
    yield "lemmas", all(map(_is_sorted, (table.endings, table.lemmas, table.words)))
    yield (
        "edits",
        len(table.endings) == len(table.numbers) == len(table.uses)
        and _within(table.uses, 1, 1e18)
        and _within(table.numbers, 0, len(table.edits) - 1),
    )
    yield (
        "lemmas",
        _are_strings(lemmatiser.known) and _within(lemmatiser.known.weights, 1e-13, 1e18),
    )
    for dictionary in dictionaries:
        yield (
            "dictionary",
            _are_strings(dictionary.forms)
            and len(dictionary.classes) == len(dictionary.forms.keys),
        )


def _is_sorted(keys: Array) -> bool:
    return bool(np.all(keys[1:] >= keys[:-1]))


def _are_strings(rows: StringRows) -> bool:
    return (
        len(rows.keys) == len(rows.numbers) == len(rows.weights)
        and _is_sorted(rows.keys)
        and _within(rows.weights, 0, 1e18)
        and _within(rows.numbers, 0, len(rows.bounds) - 2)
        and _within(rows.bounds, 0, len(rows.letters))
        and _within(np.diff(rows.bounds), 0, np.inf)
        and _within(rows.letters, 0, sys.maxunicode)
    )


def _classifier(classifier: Classifier, labels: int) -> _Checks:
    yield "classifier", len(classifier.bias) == labels and _within(classifier.bias, -200, 200)
    yield "classifier", _are_rows(classifier.rows, labels, -1e4, 1e4)


def _are_rows(rows: SparseRows, labels: int, lightest: float, heaviest: float) -> bool:
    return (
        _within(rows.offsets, 0, len(rows.labels))
        and _within(np.diff(rows.offsets), 1, labels)
        and _within(rows.lookup["values"].ravel(), 0, len(rows.offsets) - 1)
        and _within(rows.labels, 0, labels - 1)
        and len(rows.labels) == len(rows.weights)
        and _within(rows.weights, lightest, heaviest)
    )
