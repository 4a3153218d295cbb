"""Textbook Baum-Welch on a first-order HMM, for comparison. It raises likelihood, and no more."""

from collections.abc import Callable, Sequence

import numpy as np

from tagger.data.document import TaggedSentence
from tagger.data.tagset import labels_of
from tagger.hmm.expectations import Tables, normalised
from tagger.hmm.model import baum_welch, random_tables
from tagger.learn.progress import Progress, round_line
from tagger.learn.text import Text
from tagger.model.counts import Counts
from tagger.model.scores.smoothing import bigram_counts
from tagger.runtime.compiled import Array

ROUNDS = 100
_TOLERANCE = 1e-5  # Per token.
_ADDED_COUNT, _TRACE = 0.1, 1e-12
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


def learn(
    text: Text,
    tags: list[str],
    start: Tables,
    rounds: int,
    progress: Progress,
    accuracy: Callable[[Tables], str] | None = None,
) -> Counts:
    """Returns the counts of the text's best paths under the learned HMM."""

    def report(number: int, log_likelihood: float, tables: Tables) -> None:
        line = round_line(number, log_likelihood, len(text))
        progress(f"{line}; {accuracy(tables)}" if accuracy else line)

    tolerance = _TOLERANCE * len(text)
    tables, _, _ = baum_welch(start, text.sequences(), rounds, tolerance, on_round=report)
    return text.counted(tags, text.best_paths(tables))


def dev_accuracy(
    text: Text, tags: list[str], dev: Sequence[TaggedSentence], is_induced: bool
) -> Callable[[Tables], str]:
    """Returns a function that scores an HMM of this text. It only shows, and chooses nothing."""
    gold = Text.partly_tagged(dev)
    numbers = {word: number for number, word in enumerate(text.words)}
    symbols = np.array([numbers.get(word, -1) for word in gold.words], np.int64)
    names, answers = labels_of([tag or "" for sentence in dev for _, tag in sentence])
    is_scored = np.array(list(map(bool, names)))[answers]

    def accuracy(tables: Tables) -> str:
        # A word that the text lacks tells nothing. A trace keeps each sentence possible.
        emission = np.where(symbols[:, None] < 0, 1.0, tables.emission[symbols])
        smoothed = (one + _TRACE for one in (tables.start, tables.transition, emission))
        table = np.zeros((len(tags), len(names)))
        np.add.at(table, (gold.best_paths(Tables(*smoothed)), answers), is_scored)
        right = table.max(1) if is_induced else table[np.equal.outer(tags, names)]
        return f"{'many-to-one ' * is_induced}dev accuracy {right.sum() / max(table.sum(), 1):.2%}"

    return accuracy
