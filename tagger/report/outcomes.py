"""What a tagger made of gold sentences, token by token: the raw material of every metric."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from operator import itemgetter
from typing import TYPE_CHECKING

import numpy as np

from tagger import ragged
from tagger.compiled import Array
from tagger.errors import TaggerError
from tagger.model.counts import Counts, TaggedSentence, fingerprints
from tagger.parallel import ordered_map
from tagger.text.batch import Batch
from tagger.text.spelling import word_types

if TYPE_CHECKING:
    from tagger.api import Tagger

_CHUNK_TOKENS = 2**16


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Tags are positions in `names`. A gold tag of -1 is not labelled, and is not scored."""

    names: list[str]
    words: list[str]
    offsets: Array
    gold: Array
    predicted: Array
    baseline: Array
    known: Array
    confidence: Array
    trained_on: Array  # For each sentence: whether the training data has the same words.

    @cached_property
    def scored(self) -> Array:
        return np.asarray(self.gold >= 0)

    @cached_property
    def right(self) -> Array:
        return np.asarray(self.gold == self.predicted)


def labelled(gold: Iterable[TaggedSentence]) -> list[TaggedSentence]:
    if isinstance(gold, str):
        raise TypeError("expected sentences of (word, tag) pairs; read a file with read_corpus")
    sentences = [sentence for sentence in gold if any(map(itemgetter(1), sentence))]
    if not sentences:
        raise TaggerError("there are no tagged sentences to evaluate on")
    return sentences


def tag_names(sentences: list[TaggedSentence], *others: Iterable[str]) -> list[str]:
    tags = set(map(itemgetter(1), chain.from_iterable(sentences))).union(*others)
    return sorted(tag for tag in tags if tag)


def observe(
    tagger: "Tagger", sentences: list[TaggedSentence], names: list[str], decoder: str
) -> Outcomes:
    """`names` must have both the gold tags and the tagger's."""
    pairs = list(chain.from_iterable(sentences))
    words = list(map(itemgetter(0), pairs))
    batch = Batch(Batch.of([words]).words, ragged.offsets_of(list(map(len, sentences))))
    numbers: dict[str | None, int] = {None: -1, **{name: n for n, name in enumerate(names)}}
    ours = np.array([numbers[tag] for tag in tagger.tags])
    decoded = list(
        ordered_map(
            lambda part: tagger.decode(part, None, decoder, confidence=True),
            batch.parts(_CHUNK_TOKENS),
            tagger.jobs,
        )
    )
    types, word = word_types(batch)
    return Outcomes(
        names,
        words,
        batch.offsets,
        np.fromiter(map(numbers.__getitem__, map(itemgetter(1), pairs)), np.int64, len(pairs)),
        ours[np.concatenate([part.tags for part in decoded])],
        ours[_most_frequent_tags(tagger.counts, types)][word],
        np.concatenate([part.known for part in decoded]),
        np.concatenate([part.confidence for part in decoded]),
        np.isin(fingerprints(types, word, batch.offsets), tagger.counts.fingerprints),
    )


def joined(parts: list[Outcomes]) -> Outcomes:
    def column(name: str) -> Array:
        return np.concatenate([getattr(part, name) for part in parts])

    return Outcomes(
        parts[0].names,
        [word for part in parts for word in part.words],
        ragged.offsets_of(np.concatenate([np.diff(part.offsets) for part in parts])),
        *map(column, ("gold", "predicted", "baseline", "known", "confidence", "trained_on")),
    )


def _most_frequent_tags(counts: Counts, words: list[str]) -> Array:
    """The baseline: each word's commonest tag, or the commonest of all for an unknown word."""
    word, tag, weight = counts.word_tags()
    order = np.lexsort((-weight, word))
    heads = order[np.flatnonzero(np.diff(word[order], prepend=-1))]
    best = dict(
        zip([counts.words[n] for n in word[heads].tolist()], tag[heads].tolist(), strict=True)
    )
    overall = int(counts.tag_totals()[:-1].argmax())
    return np.array([best.get(one, overall) for one in words], np.int64)
