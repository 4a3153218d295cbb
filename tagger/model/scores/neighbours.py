"""What a word says about the tags on either side of it, whatever its own tag is.

That takes no search to look up, so it can shortlist tags. It is no part of a path's score.
"""

from typing import NamedTuple, Self

import numpy as np

from tagger.model.counts import Counts
from tagger.model.scores.trie import UNITS_PER_NAT
from tagger.runtime import hashing
from tagger.runtime.compiled import U8, Array
from tagger.runtime.hashing import HashTable

LEFT, RIGHT = range(2)
SILENT = 0  # The row of every word that has none of its own.
UNITS_PER_STEP = UNITS_PER_NAT // 16
K_NEIGHBOUR = 5  # Witten-Bell's k.
MOST_ROWS = 2**16 - 1
_MOST_BYTES = 2**22  # Only the commonest words get a row, where the tagset is large.


class Neighbours(NamedTuple):
    rows: HashTable  # From a word's key as context to its row less one.
    # By row, side and tag: log(P(tag | word) / P(tag)) in steps, less that of a tag not seen there.
    lifts: U8

    @classmethod
    def of(cls, keys: Array, lifts: Array, tags: int) -> Self:
        silent = np.zeros(2 * (tags + 1), np.uint8)
        return cls(hashing.index(keys), np.append(silent, lifts).reshape(-1, 2, tags + 1))

    @classmethod
    def none(cls, tags: int) -> Self:
        return cls.of(np.zeros(0, np.uint64), np.zeros(0, np.uint8), tags)


def estimate(counts: Counts, context_keys: Array) -> Neighbours:
    """`context_keys` has one for each word, and then the sentence boundary's."""
    events, totals = counts.events, counts.tag_totals()
    contexts, firsts = hashing.number(context_keys)
    uses = np.bincount(contexts[events.word], counts.token_weights, len(firsts))
    kept = np.argsort(-uses, kind="stable")[: min(MOST_ROWS, _MOST_BYTES // (2 * len(totals)))]
    row_of = np.full(len(firsts), len(kept))
    row_of[kept] = np.arange(len(kept))

    lifts = np.zeros((len(kept), 2, len(totals)), np.uint8)
    for side, word, tag in ((LEFT, events.word, events.tag1), (RIGHT, events.word1, events.tag)):
        known = counts.unpruned_rows(word)
        seen = np.bincount(
            row_of[contexts][word[known]] * len(totals) + tag[known], counts.weights[known]
        )
        cells = np.flatnonzero(seen[: len(kept) * len(totals)])
        (rows, tags), seen = np.divmod(cells, len(totals)), seen[cells]
        backoff_mass = K_NEIGHBOUR * np.bincount(rows, np.minimum(seen, 1))[rows]
        nats = np.log1p(seen * totals.sum() / (backoff_mass * np.maximum(totals[tags], seen)))
        lifts[rows, side, tags] = np.minimum(np.rint(nats * UNITS_PER_NAT / UNITS_PER_STEP), 255)
    return Neighbours.of(context_keys[firsts[kept]], lifts, len(counts.tags))
