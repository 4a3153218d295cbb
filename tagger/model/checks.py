"""What must hold in a model file before a kernel sees it, since kernels check no index."""

from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any

import numpy as np

from tagger import limits
from tagger.compiled import Array
from tagger.errors import TaggerError
from tagger.model.counts import Events, is_tag
from tagger.model.neighbours import MOST_ROWS

_Checks = Iterator[tuple[str, Any]]


def check(header: Mapping[str, Any], arrays: Mapping[str, Array]) -> None:
    """Each check may rely on those before it."""
    tags, words = len(header["tags"]), len(header["words"])
    for part, holds in chain(
        _names(header),
        _events(arrays, words, tags),
        _contexts(arrays, tags + 1),
        _emissions(header, arrays, tags),
    ):
        if not holds:
            raise TaggerError(f"bad {part}")


def _within(values: Array, low: float, high: float) -> bool:
    return not len(values) or bool(low <= values.min() and values.max() <= high)


def _names(header: Mapping[str, Any]) -> _Checks:
    tags, words = header["tags"], header["words"]
    yield "version", header["version"] == 2
    yield "tags", isinstance(tags, list) and 0 < len(set(tags)) == len(tags) <= limits.TAGS
    yield "tags", all(map(is_tag, tags))
    yield "words", isinstance(words, list) and set(map(type, words)) == {str}
    known = set(tags)
    for allowed in header["lexicon"].values():
        yield "lexicon", isinstance(allowed, list) and allowed and known.issuperset(allowed)
    labels = list(chain.from_iterable(header["classes"].values()))
    yield "classes", set(map(type, labels)) <= {int}
    yield "classes", _within(np.array(labels), 0, limits.TAGS - 1)


def _events(arrays: Mapping[str, Array], words: int, tags: int) -> _Checks:
    events, weights = (
        Events(*(arrays[f"events.{name}"] for name in Events._fields)),
        arrays["weights"],
    )
    yield "counts", len(weights) and _within(weights, 1e-12, 1e15)
    for column, boundary in zip(events, (tags, words, tags, words, tags), strict=True):
        yield "counts", len(column) == len(weights) and _within(column, 0, boundary)
    yield "counts", np.array_equal(events.word == words, events.tag == tags)


def _contexts(arrays: Mapping[str, Array], width: int) -> _Checks:
    last_base = len(arrays["cells"]) - width
    yield "transitions", len(arrays["bigrams"]) == width * width
    yield "transitions", last_base >= 0 and _within(arrays["cells"]["base"], 0, last_base)
    yield "transitions", len(arrays["root_keys"]) == len(arrays["root_bases"])
    yield "transitions", _within(arrays["root_bases"], 0, last_base)
    rows = len(arrays["neighbours.keys"])
    yield "neighbours", rows <= MOST_ROWS and len(arrays["neighbours.lifts"]) == rows * 2 * width


def _emissions(header: Mapping[str, Any], arrays: Mapping[str, Array], tags: int) -> _Checks:
    for name, bound in (("bias", 200), ("tag_scores", 80)):  # A candidate's score has 16 bits.
        yield name, len(arrays[name]) == tags and _within(arrays[name], -bound, bound)
    yield "guess weight", 1e-21 <= header["guess_weight"] <= 1e15
    yield "word weight", 0 < header["word_weight"] <= 2
    for rows, lightest, heaviest in (("vocabulary", 1e-13, 1e18), ("guesser", -1e4, 1e4)):
        keys, offsets, labels, weights = (
            arrays[f"{rows}.{name}"] for name in ("keys", "offsets", "labels", "weights")
        )
        yield rows, len(offsets) == len(keys) + 1 and offsets[0] == 0
        yield rows, offsets[-1] == len(labels) == len(weights)
        yield rows, _within(offsets, 0, len(labels)) and _within(np.diff(offsets), 1, tags)
        yield rows, _within(labels, 0, tags - 1) and _within(weights, lightest, heaviest)
    yield "vocabulary", len(arrays["vocabulary.keys"])
