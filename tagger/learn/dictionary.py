"""Learning from a tag dictionary and untagged text.

A dictionary lists rare tags beside common ones. Plain Baum-Welch gains likelihood by giving a
frequent word such a tag for its own, so what matters is to start with the right main tags.
"""

from dataclasses import replace

import numpy as np

from tagger.data.batch import Batch
from tagger.decode.candidates import Pruning
from tagger.decode.decoder import Decoder
from tagger.decode.groups import build_lattice
from tagger.hmm.expectations import Tables, normalised
from tagger.learn.progress import Progress, round_line
from tagger.learn.refinement import refine
from tagger.learn.text import Text
from tagger.model.counts import Counts
from tagger.model.layer import estimate_layer
from tagger.model.scores.trie import UNITS_PER_NAT
from tagger.model.settings import Settings
from tagger.runtime import hashing, ragged
from tagger.runtime.compiled import Array

ROUNDS = 30
# The first rounds learn only transitions, and the last ones are second-order.
_TRANSITION_ROUNDS, _SECOND_ORDER_ROUNDS = 3, 5
# How far ambiguous words are trusted to show a tag's neighbours, in each pass of `_resemblance`.
_TRUST = (0.01, 0.1, 1.0)
_GUESSES = Pruning(ratio=0.1, most=4, beam=0.0)
_TRACE = 1e-9  # Keeps every allowed tag possible.


def learn(
    text: Text, lexicon: dict[str, list[str]], settings: Settings, rounds: int, progress: Progress
) -> Counts:
    tags, allowed = allowed_tags(text, lexicon, settings.seed)
    data, uniform = text.sequences(), np.full(len(tags), 1 / len(tags))

    def emission(counts: Array) -> Array:
        return normalised(counts + _TRACE * allowed, 0.0, axis=0)

    start = emission(_resemblance(text, allowed) * text.totals[:, None])
    tables = Tables(uniform, np.tile(uniform, (len(tags), 1)), start)
    first_order = max(rounds - _SECOND_ORDER_ROUNDS, 1)
    for number in range(1, first_order + 1):
        expected, log_likelihood = data.expected_counts(tables)
        tables = Tables(
            normalised(expected.start + 0.01, 0.0),
            normalised(expected.transition + 0.01, 0.0),
            emission(expected.emission) if number > _TRANSITION_ROUNDS else start,
        )
        progress(round_line(number, log_likelihood, len(text)))
    counts = replace(text.counted(tags, text.best_paths(tables)), lexicon=lexicon)
    return refine(counts, text, settings, range(first_order + 1, rounds + 1), progress)


def allowed_tags(text: Text, lexicon: dict[str, list[str]], seed: int) -> tuple[list[str], Array]:
    """The tags, and (words, tags): 1 if listed or, for a word not listed, the guesser's belief."""
    tags = sorted({tag for listed in lexicon.values() for tag in listed})
    numbers = {tag: number for number, tag in enumerate(tags)}
    allowed = np.zeros((len(text.words), len(tags)))
    inside = text.totals_inside()
    for number, word in enumerate(text.words):
        lower = lexicon.get(word.lower(), []) if not inside[number] else []
        allowed[number, [numbers[tag] for tag in lexicon.get(word, lower)]] = 1
    missing = np.flatnonzero(~allowed.any(1))
    if len(missing):
        allowed[missing] = _guessed([text.words[number] for number in missing], lexicon, seed)
    return tags, allowed


def _guessed(words: list[str], lexicon: dict[str, list[str]], seed: int) -> Array:
    """P(t | w) over its best, from a guesser that was taught by the dictionary's entries."""
    entries = [(word, tag) for word, tags in lexicon.items() for tag in tags]
    layer = estimate_layer(
        Counts.from_sentences([entries]), Settings(seed=seed), word_contexts=False
    )
    # After a word in mixed case, their own case counts as it would inside a sentence.
    with Decoder(layer, _GUESSES).workspace() as space:
        columns = build_lattice(space, Batch.of([["Aa", word] for word in words])).words()[1::2]
        counts = columns["count"].astype(np.int64)
        found = space.graph.value.candidates[ragged.ranges(columns["first"], counts)]
    shares = np.zeros((len(words), len(layer.tags)))
    rows = np.repeat(np.arange(len(words)), counts)
    shares[rows, found["tag"]] = np.exp(found["share"] / UNITS_PER_NAT)
    return np.asarray(shares / shares.max(1, keepdims=True))


def _resemblance(text: Text, allowed: Array) -> Array:
    """P(t | w), from how much a word's neighbours resemble those of the tag's other words."""
    word, tag = np.nonzero(allowed)  # The entries.
    choices = np.bincount(word)
    # An option is one entry at one token.
    token = np.repeat(np.arange(len(text)), choices[text.word])
    entry = ragged.ranges(ragged.offsets_of(choices)[text.word], choices[text.word])
    sides = []
    for neighbour in text.neighbours():
        pair, _ = hashing.number(text.word.astype(np.int64) << 32 | neighbour)
        context, _ = hashing.number(neighbour[token].astype(np.int64) << 16 | tag[entry])
        sides.append((context, np.bincount(pair)[pair][token]))
    # A tag that many words may take is less likely to be any one word's main tag.
    exclusiveness = allowed[word, tag] / np.sqrt(np.bincount(tag) + 1)[tag]

    shares: Array = 1 / choices[word]
    for trust in _TRUST:
        # Frequent words are damped, so that no one word defines a tag.
        weight = np.where(choices[word] > 1, trust, 1) * shares / np.sqrt(text.totals[word])
        mass = weight * text.totals[word]
        others = np.maximum(np.bincount(tag, mass)[tag] - mass, 1e-3)
        prior = others / np.maximum(mass.sum() - np.bincount(word, mass)[word], 1e-3)
        fit = (prior * exclusiveness)[entry]
        for context, pair_counts in sides:
            seen = np.bincount(context, weight[entry])[context] - pair_counts * weight[entry]
            fit = fit * (1 + np.maximum(seen, 0) / prior[entry])
        shares = np.bincount(entry, fit / np.bincount(token, fit)[token]) ** 2  # Favours one tag.
        shares = shares / np.bincount(word, shares)[word]
    table = np.zeros_like(allowed)
    table[word, tag] = shares
    return table
