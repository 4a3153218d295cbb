"""The model as a distribution over sentences, for scoring and sampling them.

A classroom model keeps its own order and smoothing. The default model's scores are not normalised,
so a first-order HMM of its counts stands in for it.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from tagger import limits
from tagger.data.batch import Batch
from tagger.errors import TaggerError
from tagger.hmm import HMM
from tagger.model.counts import FORGOTTEN, Counts
from tagger.model.scores.smoothing import bigram_counts, lidstone_rows, witten_bell_rows
from tagger.model.settings import Settings
from tagger.runtime import ragged
from tagger.runtime.compiled import Array, kernel, step
from tagger.runtime.forking import lazy
from tagger.text.spelling import word_types


class _Chain(NamedTuple):
    """A state is a tag and what is remembered before it. The last is the sentence boundary."""

    moves: Array  # (states, tags + 1): the probability of each next tag,
    successors: Array  # and the state that it leads to.


class _Words(NamedTuple):
    """P(w | t) is `floor[t]`, plus what the word's row has. The last row is the unknown word's."""

    offsets: Array
    tags: Array
    probabilities: Array
    floor: Array


class LanguageModel:
    def __init__(self, counts: Counts, settings: Settings) -> None:
        self._counts, self._gamma = counts, settings.added_count
        self._is_classroom = settings.smoothing != "contextual"
        self._histories = np.zeros((0, 2), np.int64)  # The pairs of tags that have a state.
        table, width = bigram_counts(counts), len(counts.tags) + 1
        if not self._is_classroom:
            moves = witten_bell_rows(table)
            moves[-1, -1] = 0  # No sentence is empty.
            moves[-1] /= moves[-1].sum()
        elif settings.order == 1:
            moves = self._added(table)
        else:
            self._histories = np.argwhere(table[:, :-1])
            moves = self._added(self._trigrams(width))
        self._chain = _Chain(moves, self._successors(width))
        self._words = self._emissions()

    def _added(self, table: Array) -> Array:
        """After a history never seen, every tag is equally likely."""
        return np.where(
            table.any(1, keepdims=True), lidstone_rows(table, self._gamma), 1 / table.shape[1]
        )

    def _state_tags(self) -> Array:
        return np.append(self._histories[:, 1], np.arange(len(self._counts.tags) + 1))

    def _states_of_pairs(self, width: int) -> Array:
        states = np.tile(len(self._histories) + np.arange(width), (width, 1))
        states[tuple(self._histories.T)] = np.arange(len(self._histories))
        return states

    def _successors(self, width: int) -> Array:
        return np.asarray(self._states_of_pairs(width)[self._state_tags()])

    def _trigrams(self, width: int) -> Array:
        events, table = self._counts.events, np.zeros((len(self._histories) + width, width))
        states = self._states_of_pairs(width)[events.tag2, events.tag1]
        np.add.at(table, (states, events.tag), self._counts.weights * (events.tag2 != FORGOTTEN))
        return table

    def _emissions(self) -> _Words:
        counts, (word, tag, weight) = self._counts, self._counts.word_tags()
        tags, gamma = len(counts.tags), self._gamma
        unknown: Array = np.zeros(tags)
        if not self._is_classroom:
            # By Good-Turing, a tag emits a new word about as often as it emitted words seen once.
            once = counts.word_totals()[word] < 1.5
            unknown = np.bincount(tag[once], weight[once], tags) + 0.5
        totals = np.bincount(tag, weight, tags) + unknown + gamma * (len(counts.words) + 1) + 1e-300
        offsets = ragged.offsets_of(
            [*np.bincount(word, minlength=len(counts.words)).tolist(), tags]
        )
        tag = np.append(tag, np.arange(tags))
        return _Words(offsets, tag, np.append(weight, unknown) / totals[tag], gamma / totals)

    @lazy
    def _numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self._counts.words)}

    def scores(self, batch: Batch) -> list[float]:
        """The log-probability of each sentence with its end. An empty one scores 0."""
        types, word = word_types(batch)
        rows = np.array([self._numbers.get(one, len(self._numbers)) for one in types], np.int64)
        result, states = np.zeros(len(batch.offsets) - 1), len(self._chain.moves)
        room = (
            np.zeros((2, states)),
            np.zeros((2, states), np.int64),
            np.zeros(len(self._words.floor)),
        )
        _forward(self._chain, self._words, rows[word], batch.offsets, room, result)
        scores: list[float] = result.tolist()
        return scores

    def _hmm(self, emission: Array, symbols: list[Any], unknown: str | None = None) -> HMM:
        """`emission` has a row for each tag, and then for the sentence's end, the last state."""
        moves, successors = self._chain
        transition = np.zeros((len(moves), len(moves)))
        np.put_along_axis(transition, successors, moves, 1)
        names = [*self._counts.tags, _unused("</s>", self._counts.tags)]
        states = [(names[tag1], names[tag]) for tag1, tag in self._histories] + names
        emission = emission[self._state_tags()]
        return HMM(transition[-1], transition, emission, states, symbols, unknown)

    def _check_size(self, symbols: int) -> None:
        if 8 * (states := len(self._chain.moves)) * (states + symbols) > limits.MODEL_BYTES:
            raise TaggerError(f"as a dense HMM this model has {states:,} states, too many to hold")

    def to_hmm(self) -> HMM:
        """The last state is the sentence's end. It alone emits the last symbol."""
        counts, words = self._counts, self._words
        self._check_size(len(counts.words))
        emission = np.zeros((len(counts.words) + 2, len(counts.tags) + 1))
        emission[:-1, :-1], emission[-1, -1] = words.floor, 1
        emission[ragged.owners(words.offsets), words.tags] += words.probabilities
        emission[-2, :-1] += 1e-300 * ~emission[:-2, :-1].any(0)
        emission /= emission.sum(0)
        unknown = _unused("<unk>", counts.words)
        symbols = [*counts.words, unknown, _unused("</s>", counts.words)]
        return self._hmm(emission.T, symbols, unknown)

    def sentences(self, seed: int | None) -> Iterator[list[tuple[str, str]]]:
        """Tagged sentences without end, of known words only."""
        names, generator, steps = self._counts.tags, np.random.default_rng(seed), 4096
        self._check_size(len(names))
        # With its words, an HMM of hundreds of tags would take as many megabytes.
        hmm = self._hmm(np.eye(len(names) + 1), list(range(len(names) + 1)))
        while True:
            tags = hmm.sample(steps, int(generator.integers(2**63)))[1]
            sentence: list[tuple[str, str]] = []
            for word, tag in zip(self._drawn(np.array(tags), generator), tags, strict=True):
                if tag < len(names):
                    sentence.append((self._counts.words[word], names[tag]))
                elif sentence:
                    yield sentence
                    sentence = []
            steps = min(2 * steps, 2**20)

    def _drawn(self, tags: Array, generator: np.random.Generator) -> list[int]:
        """A known word for each of these tags. The floor's share goes to any word alike."""
        offsets, emitters, probabilities, floor = self._words
        drawn = generator.integers(len(self._counts.words), size=len(tags))
        for tag in np.unique(tags[tags < len(floor)]):
            seen_with = np.flatnonzero(emitters[: offsets[-2]] == tag)
            places = np.flatnonzero(tags == tag)
            shares = np.append(
                probabilities[seen_with], floor[tag] * len(self._counts.words) + 1e-300
            )
            picks = generator.choice(len(shares), len(places), p=shares / shares.sum())
            seen = picks < len(seen_with)
            drawn[places[seen]] = offsets.searchsorted(seen_with[picks[seen]], "right") - 1
        numbers: list[int] = drawn.tolist()
        return numbers


def _unused(name: str, names: list[str]) -> str:
    while name in names:
        name = f"<{name}>"
    return name


@kernel(seconds=lambda chain, _, rows, *__: 2e-6 * chain.moves.size * len(rows))
def _forward(
    chain: _Chain,
    words: _Words,
    rows: Array,
    offsets: Array,
    room: tuple[Array, Array, Array],
    result: Array,
) -> None:
    """The forward recurrence, over only the states that can be reached."""
    alpha, live, probabilities = room
    every_tag = words.tags[words.offsets[-2] :]
    for sentence in range(len(result)):
        alpha[0, -1], live[0, 0], count, now = 1.0, len(chain.moves) - 1, 1, 0
        for row in rows[offsets[sentence] : offsets[sentence + 1]]:
            seen_with = words.tags[words.offsets[row] : words.offsets[row + 1]]
            tags = every_tag if words.floor[0] else seen_with
            for tag in tags:
                probabilities[tag] = words.floor[tag]
            for place in range(len(seen_with)):
                probabilities[seen_with[place]] += words.probabilities[words.offsets[row] + place]
            count = _advance(
                chain,
                tags,
                probabilities,
                alpha[now],
                live[now, :count],
                alpha[1 - now],
                live[1 - now],
            )
            now, total = 1 - now, 0.0
            for state in live[now, :count]:
                total += alpha[now, state]
            for state in live[now, :count]:
                alpha[now, state] /= total
            result[sentence] += math.log(total) if total else 0.0
        ending = 0.0
        for state in live[now, :count]:
            ending, alpha[now, state] = ending + alpha[now, state] * chain.moves[state, -1], 0.0
        if offsets[sentence + 1] > offsets[sentence]:
            result[sentence] += math.log(ending) if ending else -np.inf


@step
def _advance(
    chain: _Chain,
    tags: Array,
    probabilities: Array,
    alpha: Array,
    live: Array,
    onward: Array,
    reached: Array,
) -> int:
    """Empty `alpha` into `onward`, and return how many states that reaches."""
    count = 0
    if len(tags) + 1 == len(chain.moves):  # Each state is a tag, and all are possible.
        for state in live:
            flow, alpha[state] = alpha[state], 0.0
            for tag in range(len(tags)):  # Compiled, it takes several at once.
                onward[tag] += flow * chain.moves[state, tag] * probabilities[tag]
        for tag in range(len(tags)):
            reached[count], count = tag, count + (onward[tag] > 0)
        return count
    for state in live:
        for tag in tags:
            flow, target = (
                alpha[state] * chain.moves[state, tag] * probabilities[tag],
                chain.successors[state, tag],
            )
            if onward[target] == 0 and flow > 0:
                reached[count], count = target, count + 1
            onward[target] += flow
        alpha[state] = 0.0
    return count
