"""The best paths, by A* from each sentence's end with Viterbi's delta as guide."""

import heapq

from tagger.decode.lattice import Graph, Lattice
from tagger.decode.stretches import next_sentence
from tagger.decode.trellis import Trellis
from tagger.decode.viterbi import search, uncompiled_seconds, viterbi
from tagger.model.scores.transitions import Transitions
from tagger.model.scores.trie import UNITS_PER_NAT
from tagger.runtime.compiled import Array, int64, kernel, step
from tagger.runtime.hashing import SEED, mix

Ranking = list[tuple[list[int], float]]  # The tags and log score of a sentence's paths, best first.
_BOUNDLESS = 2**50


@step
def _rank(trellis: Trellis, length: int, n: int, reach: int, coarse: Array) -> Ranking:
    """Of the paths within `reach` of the best. Those with the same main tags count as one."""
    states, edges, ends = trellis.states, trellis.edges, trellis.ends
    # A tail is a path from some state to the end: its state, the tail after that, and a key for
    # its main tags. Of equal scores the newest is taken up first, so that ties cost no search.
    tails = [(j, -1, SEED) for j in range(ends[length] - 1, ends[length - 1] - 1, -1)]
    heap = [(-int64(states[tails[k][0]].delta), -k) for k in range(len(tails))]
    heapq.heapify(heap)
    taken, dearest = {SEED}, heap[0][0] + reach
    ranking: Ranking = []
    while heap and heap[0][0] <= dearest and len(ranking) < n:
        cost, newness = heapq.heappop(heap)
        j, later, key = tails[-newness]
        if mix(key, j) in taken:
            continue
        taken.add(mix(key, j))
        if j == 0:
            tags = [0] * (length - 1)
            for t in range(length - 1):
                tags[t], later = int64(states[tails[later][0]].tag), tails[later][1]
            ranking.append((tags, -cost / UNITS_PER_NAT))
            continue
        key = mix(key, coarse[states[j].tag] if later >= 0 else 0)
        for edge in edges[states[j - 1].edges_end : states[j].edges_end][::-1]:
            loss = int64(states[j].delta) - states[edge.source].delta - edge.score
            if cost + loss <= dearest:
                heapq.heappush(heap, (cost + loss, -len(tails)))
                tails.append((int64(edge.source), -newness, key))
    return ranking


@kernel(uncompiled_seconds, allocates=True)
def _n_best(
    graph: Graph,
    transitions: Transitions,
    trellis: Trellis,
    width: int,
    n: int,
    leeway: int,
    coarse: Array,
) -> list[Ranking]:
    tries = (graph.beam - leeway, graph.beam - 2 * leeway), (graph.beam + leeway, _BOUNDLESS)
    rankings, first = [], 0
    while first < width - 1:
        last = next_sentence(graph, first, trellis)
        for beam, reach in tries:
            beamed = Graph(graph.columns, graph.candidates, graph.trie, beam)
            viterbi(beamed, transitions, first, last, trellis)
            ranking = _rank(trellis, last - first, n, reach, coarse)
            if len(ranking) == n:
                break
        rankings.append(ranking)
        first = last
    return rankings


def n_best(lattice: Lattice, n: int, leeway: float = 0) -> list[Ranking]:
    """Up to `n` paths for each sentence: as many as survive pruning.

    The beam is at first `leeway` nats narrower than the lattice's, which serves if it finds enough
    paths that are as much again inside it. If not, the sentence gets one as much wider.
    """
    space, units = lattice.space, int(leeway * UNITS_PER_NAT)
    return search(_n_best, space, space.graph, lattice.width, n, units, space.model.coarse)
