"""Viterbi's recurrence with a beam, in log space. It leaves the lattice that it searched.

A state is a tag at a token together with the tag before it. A token has only a few, so within one
sentence the processor would mostly wait for memory and mispredict short loops. The stretches of
a group therefore advance side by side, each in a lane, one word at a time. Every stage of that
step is one long loop without a branch: connect, score, prune, merge.
"""

from typing import NamedTuple, Self

import numpy as np

from tagger import hashing
from tagger.compiled import Array, Record, int64, stage, step
from tagger.hints import at, choose, prefetch
from tagger.lattice.candidates import Pruning
from tagger.lattice.layout import Lattice
from tagger.model.contexts import BOUNDARY, TRIGRAM, Contexts
from tagger.model.trie import UNITS_PER_NAT, child

DENSE_TAGS = 64  # Their table takes 1 MB.
_WORST = -(2**31)


class Transitions(NamedTuple):
    bigrams: Array
    cells: Array
    roots: Array
    trigrams: int  # The base of their root.
    # For a small tagset, bigrams and trigrams summed in one flat table by (t2, t1, t). Else empty.
    dense: Array
    order: int
    beam: int  # In the trie's units,
    margin: int  # like this.

    @classmethod
    def of(cls, contexts: Contexts, order: int, pruning: Pruning) -> Self:
        bigrams, trie = contexts
        root = int(trie.bases(hashing.mixed(TRIGRAM, BOUNDARY))[0])
        tags = np.arange(len(bigrams) if len(bigrams) <= DENSE_TAGS else 0)
        tag2, tag1, tag = np.ix_(tags, tags, tags)
        history = child(trie.cells, child(trie.cells, root, tag1)["base"], tag2)
        trigram = child(trie.cells, history["base"], tag)
        dense = bigrams[tag1, tag].astype(np.int32) + history["score"] + trigram["score"]
        units = (int(min(nats * UNITS_PER_NAT, 2**40)) for nats in (pruning.beam, pruning.margin))
        return cls(bigrams, trie.cells, trie.roots, root, dense.ravel(), order, *units)


@stage
def search(model: Transitions, candidates: Array, lattice: Lattice, width: int) -> bool:
    """Search `width` columns, and return whether the lattice had room."""
    lanes = end = _start(model, candidates, lattice, width)
    begin = int64(0)
    while lanes:
        lanes, trials = _move_on(lattice, lanes, begin)
        if lattice.states[end - 1].edges_end + trials > len(lattice.edges):
            return False
        _connect(model.cells, candidates, lattice, trials)
        _score(model, candidates, lattice, trials)
        kept = _prune(lattice, trials, model.beam)
        begin, end = end, _merge(model, candidates, lattice, kept, end)
    return True


@step
def best_state(lattice: Lattice, column: Record) -> int:
    best = int64(column.begin)
    for number in range(best, column.end):
        better = at(lattice.states, number).delta > at(lattice.states, best).delta
        best = choose(better, number, best)
    return best


@step
def _start(model: Transitions, candidates: Array, lattice: Lattice, width: int) -> int:
    """Give each stretch a lane and a first state, and return how many they are."""
    columns, count = lattice.columns, 0
    for number in range(width):
        at(lattice.lanes, count).column = number
        count += (columns[number].count == 0) & (columns[number + 1].count > 0)
    for number in range(count):
        state, lane = lattice.states[number], lattice.lanes[number]
        state.delta = state.back = state.edges_end = 0
        tag1 = candidates[at(columns, max(int64(lane.column) - 1, 0)).first].tag
        _settle(model, state, candidates[columns[lane.column].first], tag1)
        lane.end = number + 1
    return count


@step
def _move_on(lattice: Lattice, lanes: int, begin: int) -> tuple[int, int]:
    """Point the lanes at their next columns. Returns how many have one, and the trials to make."""
    going = trials = 0
    for number in range(lanes):
        left, end = lattice.lanes[number].column, lattice.lanes[number].end
        lattice.columns[left].begin, lattice.columns[left].end = begin, end
        column, lane = at(lattice.columns, left + 1), at(lattice.lanes, going)
        lane.column, lane.begin, lane.sources, lane.best = left + 1, begin, end - begin, _WORST
        lane.first, lane.count, lane.pair = column.first, column.count, column.pair
        trials += (end - begin) * column.count
        going += column.count > 0
        begin = int64(end)
    return going, trials


@step
def _connect(cells: Array, candidates: Array, lattice: Lattice, trials: int) -> None:
    """Try each lane's sources with each of its candidates, and start fetching their scores."""
    place = rank = origin = 0  # Of the lane, its candidate and its source: an odometer.
    for number in range(trials):
        trial, lane = lattice.trials[number], at(lattice.lanes, place)
        state, position, pair = lane.begin + origin, lane.first + rank, lane.pair
        source, candidate = at(lattice.states, state), at(candidates, position)
        tag1, tag = source.tag, candidate.tag
        prefetch(cells, pair + tag)
        prefetch(cells, source.after + tag)
        prefetch(cells, source.history + tag)
        prefetch(cells, candidate.before + tag1)
        prefetch(cells, candidate.history + tag1)

        last_source = origin + 1 == lane.sources
        origin, rank = choose(last_source, 0, origin + 1), rank + last_source
        done = rank == lane.count
        trial.lane, trial.source, trial.candidate = place, state, position
        trial.tag1, trial.pair = tag1, pair
        rank, place = choose(done, 0, rank), place + done


@step
def _score(model: Transitions, candidates: Array, lattice: Lattice, trials: int) -> None:
    cells = model.cells
    for number in range(trials):
        trial = lattice.trials[number]
        source, candidate = lattice.states[trial.source], candidates[trial.candidate]
        tag1, tag = source.tag, candidate.tag
        if len(model.dense):
            transition = model.dense[source.trigram + tag]
        else:
            transition = model.bigrams[tag1, tag] + child(cells, source.trigram, tag).score
        trial.delta = (
            source.onward
            + transition
            + child(cells, source.after, tag).score
            + child(cells, source.history, tag).score
            + candidate.score
            + child(cells, candidate.before, tag1).score
        )
        trial.pair = child(cells, trial.pair, tag).base
        prefetch(cells, trial.pair + tag1)
    # The pair's score lies one read deeper, which has had time to arrive by now.
    for number in range(trials):
        trial = lattice.trials[number]
        lane = lattice.lanes[trial.lane]
        trial.delta += child(cells, trial.pair, trial.tag1).score
        lane.best = max(lane.best, trial.delta)


@step
def _prune(lattice: Lattice, trials: int, beam: int) -> int:
    """List the trials within the beam of their lane's best, and return how many they are."""
    count = 0
    for number in range(trials):
        trial = lattice.trials[number]
        lattice.kept[np.uint64(count)] = number
        count += trial.delta + beam >= lattice.lanes[trial.lane].best
    return count


@step
def _merge(model: Transitions, candidates: Array, lattice: Lattice, kept: int, end: int) -> int:
    """Make edges of the kept trials, and add the states that they lead to from `end` on.

    A lane's sources are in the order of their tags, so trials into one state lie together.
    """
    states, edges = lattice.states, int64(lattice.states[end - 1].edges_end)
    previous, best, back = -1, _WORST, 0
    for place in range(kept):
        trial = lattice.trials[lattice.kept[place]]
        lane, source, position = trial.lane, trial.source, trial.candidate
        tag1, delta, edge = trial.tag1, trial.delta, at(lattice.edges, edges + place)
        edge.source, edge.score = source, delta - states[source].delta
        target = int64(position) << 32 | lane << 16 | tag1 * (model.order - 1)
        is_new, previous = target != previous, target
        wins = is_new | (delta > best)
        best, back = choose(wins, delta, best), choose(wins, source, back)
        end += is_new
        lattice.lanes[lane].end, state = end, at(states, end - 1)
        state.back, state.edges_end, state.delta = back, edges + place + 1, best
        _settle(model, state, candidates[position], tag1)
    return end


@step
def _settle(model: Transitions, state: Record, candidate: Record, tag1: int) -> None:
    """Note a state's tags, and what all the edges that leave it have in common."""
    cells, tag = model.cells, candidate.tag
    history = child(cells, candidate.history, tag1)
    state.tag, state.tag1, state.history, state.after = tag, tag1, history.base, candidate.after
    state.onward = state.delta + candidate.after_score + history.score
    if len(model.dense):
        state.trigram = (tag1 * len(model.bigrams) + tag) * len(model.bigrams)
    else:
        trigram = child(cells, child(cells, model.trigrams, tag).base, tag1)
        state.trigram, state.onward = trigram.base, state.onward + trigram.score
