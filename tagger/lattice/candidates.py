"""The tags that each word may take, with their emission scores."""

from math import exp, log2
from typing import NamedTuple, Self

import numpy as np

from tagger import hashing
from tagger.compiled import Array, Record, step
from tagger.hints import short_loops
from tagger.model.emissions import Emissions
from tagger.model.trie import UNITS_PER_NAT, child
from tagger.model.vocabulary import WordRows

FREE = -1  # In place of a token's given tag.
# What the decoder knows of a word in a case class.
ENTRY = np.dtype(
    [
        ("context", np.uint64),  # The key by which the word is another word's context.
        ("first", np.uint32),  # Its candidates,
        ("count", np.uint8),  # and how many they are.
        ("known", np.bool_),
        ("neighbours", np.uint16),  # Its row of `Neighbours`.
    ],
    align=True,
)
# A tag with its emission score, and its nodes in the word's three tries.
CANDIDATE = np.dtype(
    [
        ("tag", np.uint16),
        ("after_score", np.int16),
        ("score", np.int16),
        ("share", np.int16),  # The part of the score that is from P(t | w).
        ("before", np.uint32),
        ("after", np.uint32),
        ("history", np.uint32),
    ]
)
# The least share of a tag that a lexicon allows: the user knows what the corpus did not show.
_LISTED_SHARE = np.float32(0.02)
_SMALL_TAGSET, _NATS_PER_DOUBLING = 16, 0.25


class Pruning(NamedTuple):
    ratio: float  # Keep tags whose P(t | w) is at least this share of the word's best,
    most: int  # but no more than this many,
    beam: float  # and edges within this many nats of the best into their token.
    settled: float = np.inf  # A word seen this often with one tag needs no guess.
    margin: float = np.inf  # Shortlist tags within this many nats of the best by their neighbours.

    def for_tagset(self, size: int) -> Self:
        """More tags share the same evidence, so each doubling widens every bound a little."""
        nats = _NATS_PER_DOUBLING * log2(max(size / _SMALL_TAGSET, 1))
        ratio, beam, margin = self.ratio / exp(nats), self.beam + nats, self.margin + nats
        return self._replace(ratio=ratio, beam=beam, margin=margin)


@step
def add_counts(vocabulary: WordRows, number: int, guess_weight: float, shares: Array) -> None:
    """Turn the guess into P(t | w)."""
    if number == hashing.MISSING:
        return
    start, end = vocabulary.offsets[number], vocabulary.offsets[number + 1]
    total = guess_weight
    for position in range(start, end):
        total += vocabulary.weights[position]
    scale = np.float32(guess_weight / total)
    for tag in range(len(shares)):
        shares[tag] *= scale
    for position in range(start, end):
        shares[vocabulary.labels[position]] += vocabulary.weights[position] / total


@step
def restrict(lexicon: WordRows, number: int, given: int, shares: Array) -> None:
    """Leave only the given tag, or else only those that the lexicon lists."""
    short_loops()
    if given != FREE:
        for tag in range(len(shares)):
            shares[tag] = tag == given
    elif number != hashing.MISSING:
        total = np.float32(0)
        for position in range(lexicon.offsets[number], lexicon.offsets[number + 1]):
            tag = lexicon.labels[position]
            shares[tag] = -max(shares[tag], _LISTED_SHARE)  # The sign marks it.
            total += shares[tag]
        for tag in range(len(shares)):
            shares[tag] = max(shares[tag] / total, np.float32(0))


@step
def keep_likeliest(
    pruning: Pruning, emissions: Emissions, shares: Array, entry: Record, candidates: Array
) -> None:
    """Make candidates of the likeliest tags, best first. Of equals, the commoner tag wins."""
    short_loops()
    best, tag_scores = np.float32(0), emissions.tag_scores
    for share in shares:
        best = max(best, share)
    floor = best * pruning.ratio
    chosen = candidates[entry.first : entry.first + pruning.most + 1]
    count = 0
    for tag in range(len(shares)):
        if shares[tag] <= floor:
            continue
        place = count
        while place:
            rival = chosen[place - 1].tag
            if (shares[rival], tag_scores[tag]) >= (shares[tag], tag_scores[rival]):
                break
            chosen[place].tag = rival
            place -= 1
        chosen[place].tag = tag
        count = min(count + 1, pruning.most)
    for place in range(count):
        candidate = chosen[place]
        share = emissions.word_weight * np.log(shares[candidate.tag])
        candidate.share = np.rint(share * UNITS_PER_NAT)
        candidate.score = np.rint((share + tag_scores[candidate.tag]) * UNITS_PER_NAT)
    entry.count = count


@step
def attach_contexts(cells: Array, roots: Record, candidates: Array) -> None:
    """`roots` has the bases of the word's three tries."""
    for candidate in candidates:
        before = child(cells, roots.before, candidate.tag)
        after = child(cells, roots.after, candidate.tag)
        candidate.score += before.score
        candidate.before, candidate.after = before.base, after.base
        candidate.after_score = after.score
        candidate.history = child(cells, roots.history, candidate.tag).base
