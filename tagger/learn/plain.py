"""Textbook Baum-Welch on a first-order HMM, for comparison. It raises likelihood, and no more."""

import numpy as np

from tagger.hmm.expectations import Tables, normalised
from tagger.hmm.model import baum_welch, random_tables
from tagger.learn.progress import Progress, round_line
from tagger.learn.text import Text
from tagger.model.counts import Counts
from tagger.model.scores.smoothing import bigram_counts
from tagger.runtime.compiled import Array

ROUNDS = 100
_TOLERANCE = 1e-5  # Per token.
_ADDED_COUNT = 0.1
# The learned HMM is kept as a classroom model, smoothed just enough to tag new text.
SETTINGS = {"order": 1, "smoothing": "lidstone", "gamma": 0.001}


def random_start(text: Text, states: int, seed: int) -> Tables:
    return random_tables(states, len(text.words), np.random.default_rng(seed))


def uniform_start(allowed: Array) -> Tables:
    """`allowed` is (words, tags)."""
    tags = allowed.shape[1]
    emission = normalised(allowed.astype(np.float64), 0.0, axis=0)
    return Tables(np.full(tags, 1 / tags), np.full((tags, tags), 1 / tags), emission)


def counted_start(gold: Counts, text: Text) -> Tables:
    transition = normalised(bigram_counts(gold)[:, :-1] + _ADDED_COUNT, 0.0)
    emission = np.full((len(text.words) + 1, len(gold.tags)), _ADDED_COUNT)
    places = {word: place for place, word in enumerate(text.words)}
    word, tag, weight = gold.word_tags()
    np.add.at(emission, (np.array([places.get(one, -1) for one in gold.words])[word], tag), weight)
    return Tables(transition[-1].copy(), transition[:-1], normalised(emission, 0.0, axis=0))


def learn(text: Text, tags: list[str], start: Tables, rounds: int, progress: Progress) -> Counts:
    """The counts of the text's best paths under the learned HMM."""
    tables, _, _ = baum_welch(
        start,
        text.sequences(),
        rounds,
        _TOLERANCE * len(text),
        on_round=lambda number, value: progress(round_line(number, value, len(text))),
    )
    return text.counted(tags, text.best_paths(tables))
