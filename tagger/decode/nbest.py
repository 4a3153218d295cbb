"""The best paths, by A* from each sentence's end with Viterbi's delta as guide."""

import heapq
from typing import NamedTuple

from tagger.decode.lattice import Graph, Lattice
from tagger.decode.stretches import next_sentence
from tagger.decode.trellis import Trellis
from tagger.decode.viterbi import search, uncompiled_seconds, viterbi
from tagger.model.transitions import Transitions
from tagger.runtime.compiled import Array, Handle, int64, kernel, step
from tagger.runtime.hashing import SEED, mix


class Ranking(NamedTuple):
    """The paths of each sentence in turn, best first."""

    counts: list[int]  # For each sentence.
    scores: list[int]  # For each path, in the trie's units.
    tags: list[int]  # The paths, end to end.


@step
def _rank(trellis: Trellis, length: int, n: int, coarse: Array, ranking: Ranking) -> None:
    """Paths that differ only in what refines their main tags count as one."""
    states, edges, ends = trellis.states, trellis.edges, trellis.ends
    # A tail is a path from some state to the end: its state, the tail after that, and a key for
    # its main tags. Of equal scores the newest is taken up first, so that ties cost no search.
    tails = [(j, -1, SEED) for j in range(ends[length] - 1, ends[length - 1] - 1, -1)]
    heap = [(-int64(states[tails[k][0]].delta), -k) for k in range(len(tails))]
    heapq.heapify(heap)
    taken, found = {SEED}, 0
    while heap and found < n:
        cost, newness = heapq.heappop(heap)
        j, later, key = tails[-newness]
        if mix(key, j) in taken:
            continue
        taken.add(mix(key, j))
        if j == 0:
            found += 1
            ranking.scores.append(-cost)
            while tails[later][1] >= 0:
                ranking.tags.append(int64(states[tails[later][0]].tag))
                later = tails[later][1]
            continue
        key = mix(key, coarse[states[j].tag] if later >= 0 else 0)
        for edge in edges[states[j - 1].edges_end : states[j].edges_end][::-1]:
            loss = int64(states[j].delta) - states[edge.source].delta - edge.score
            heapq.heappush(heap, (cost + loss, -len(tails)))
            tails.append((int64(edge.source), -newness, key))
    ranking.counts.append(found)


@kernel(uncompiled_seconds)
def _n_best(
    graph: Graph, transitions: Transitions, trellis: Trellis, width: int, n: int, coarse: Array
) -> tuple[list[int], list[int], list[int]]:
    ranking, first = Ranking([0][:0], [0][:0], [0][:0]), 0  # numba needs to see their type.
    while first < width - 1:
        last = next_sentence(graph, first, trellis)
        viterbi(graph, transitions, first, last, trellis)
        _rank(trellis, last - first, n, coarse, ranking)
        first = last
    return ranking.counts, ranking.scores, ranking.tags


def n_best(lattice: Lattice, transitions: Handle[Transitions], n: int) -> Ranking:
    """Up to `n` paths for each sentence: as many as survive pruning."""
    space = lattice.space
    return Ranking(*search(_n_best, space, transitions, lattice.width, n, space.model.coarse))
