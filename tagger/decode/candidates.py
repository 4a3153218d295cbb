"""The tags that a word may take, wherever it stands."""

from math import exp, log2
from typing import NamedTuple, Self

import numpy as np

from tagger.classify.rows import SparseRows
from tagger.model.scores.emissions import Emissions, score_word
from tagger.model.scores.neighbours import Neighbours
from tagger.model.scores.smoothing import AFTER, BEFORE, BOUNDARY, HISTORY, TRIGRAM
from tagger.model.scores.trie import Trie, child, root
from tagger.runtime.compiled import Array, float32, int64, step
from tagger.runtime.hashing import Key

FREE = -1  # In place of a token's given tag.
# The least share of a tag that a lexicon allows: the user knows what the corpus did not show.
_LISTED_SHARE = np.float32(0.02)
_TRACE = np.float32(1e-12)  # Keeps a given tag possible.
_SMALL_TAGSET, _NATS_PER_DOUBLING = 16, 0.25


class Pruning(NamedTuple):
    ratio: float  # Keep tags whose P(t | w) is at least this share of the word's best,
    most: int  # but no more than this many,
    beam: float  # and states within this many nats of the best at their token.
    frequency_cutoff: float = np.inf  # A word seen this often with one tag needs no guess.
    margin: float = np.inf  # Shortlist tags within this many nats of the best by their neighbours.

    def for_tagset(self, size: int) -> Self:
        """More tags share the same evidence, so each doubling widens every bound a little."""
        nats = _NATS_PER_DOUBLING * log2(max(size / _SMALL_TAGSET, 1))
        ratio, beam, margin = self.ratio / exp(nats), self.beam + nats, self.margin + nats
        return self._replace(ratio=ratio, beam=beam, margin=margin)


class WordModel(NamedTuple):
    """All that decides a word's candidates."""

    emissions: Emissions
    trie: Trie
    neighbours: Neighbours
    lexicon: SparseRows
    coarse: Array  # For each tag, the one that it refines. Lexicons and given tags name those.
    pruning: Pruning
    characters: Array


@step
def hold_to_given(coarse: Array, given: int, probabilities: Array) -> None:
    for tag in range(len(probabilities)):
        probabilities[tag] = max(probabilities[tag], _TRACE) if coarse[tag] == given else float32(0)
    _normalise(probabilities)


@step
def hold_to_lexicon(model: WordModel, row: int, probabilities: Array) -> None:
    allowed = model.lexicon.labels[model.lexicon.offsets[row] : model.lexicon.offsets[row + 1]]
    for tag in range(len(probabilities)):
        listed = model.coarse[tag] in allowed
        probabilities[tag] = max(probabilities[tag], _LISTED_SHARE) if listed else float32(0)
    _normalise(probabilities)


@step
def _normalise(probabilities: Array) -> None:
    total = float32(0)
    for share in probabilities:
        total += share
    for tag in range(len(probabilities)):
        probabilities[tag] /= total


@step
def keep_likeliest(model: WordModel, probabilities: Array, chosen: Array) -> int:
    """Make candidates of the likeliest tags, best first, and return how many they are."""
    best, rarity = float32(0), model.emissions.tag_scores
    for share in probabilities:
        best = max(best, share)
    floor, count = best * float32(model.pruning.ratio), 0
    for tag in range(len(probabilities)):
        if probabilities[tag] <= floor:
            continue
        place = count
        while place:  # Of equals, the commoner tag wins.
            rival = chosen[place - 1].tag
            if (probabilities[rival], rarity[tag]) >= (probabilities[tag], rarity[rival]):
                break
            chosen[place].tag = rival
            place -= 1
        chosen[place].tag = tag
        count = min(count + 1, model.pruning.most)
    for candidate in chosen[:count]:
        score_word(model.emissions, probabilities, candidate)
    return count


@step
def attach_contexts(trie: Trie, context: Key, candidates: Array) -> None:
    """Take the first step down each term's trie, which depends on no other word."""
    cells, trigrams = trie.cells, root(trie, TRIGRAM, BOUNDARY)
    befores, afters = root(trie, BEFORE, context), root(trie, AFTER, context)
    histories = root(trie, HISTORY, context)
    for candidate in candidates:
        before, after = child(cells, befores, candidate.tag), child(cells, afters, candidate.tag)
        candidate.score = int64(candidate.score) + before.score
        candidate.before, candidate.after = before.children, after.children
        candidate.after_score = after.score
        candidate.trigram = child(cells, trigrams, candidate.tag).children
        candidate.history = child(cells, histories, candidate.tag).children
