"""The best paths through a searched lattice, by A* from the end with Viterbi's deltas as guide."""

import heapq
from collections.abc import Iterator
from itertools import count, islice
from typing import Any, NamedTuple

from tagger.compiled import Array
from tagger.lattice.decoder import Decoder
from tagger.lattice.layout import Lattice
from tagger.model.trie import UNITS_PER_NAT
from tagger.text.batch import Batch


class Path(NamedTuple):
    tags: list[str]
    score: float  # The sum of its log transition and emission scores.


def ranked_states(lattice: Lattice, length: int) -> Iterator[tuple[list[int], float]]:
    """Each path, best first, as its states from the first word to the end."""
    states, edges = lattice.states, lattice.edges
    delta, edges_end = states["delta"], states["edges_end"]
    # Of equal scores, the partial path found last is taken up first, so that ties cost no search.
    order = count(0, -1)
    finals = reversed(range(*lattice.columns[["begin", "end"]][length + 1].item()))
    heap: list[tuple[int, int, int, Any]] = [
        (-int(delta[state]), next(order), state, None) for state in finals
    ]
    heapq.heapify(heap)
    while heap:
        cost, _, state, later = heapq.heappop(heap)
        if state == 0:
            path = []
            while later:
                state, later = later
                path.append(state)
            yield path, -cost / UNITS_PER_NAT
            continue
        rest = cost + int(delta[state])
        for source, score in reversed(edges[edges_end[state - 1] : edges_end[state]].tolist()):
            entry = rest - score - int(delta[source]), next(order), source, (state, later)
            heapq.heappush(heap, entry)


def best_paths(
    decoder: Decoder, batch: Batch, n: int, given: Array | None = None
) -> list[list[Path]]:
    """Up to `n` for each sentence."""
    names, ranked = decoder.model.tags, []
    with decoder.workspace() as space:
        for first, last in zip(batch.offsets[:-1], batch.offsets[1:], strict=True):
            paths = [Path([], 0.0)]
            for piece, own in batch.each_piece(first, last):
                decoder.inspect(space, piece, None if given is None else given[own])
                tags = space.lattice.states["tag"]
                options = [
                    Path([names[tag] for tag in tags[states[:-1]].tolist()], score)
                    for states, score in islice(ranked_states(space.lattice, piece.offsets[-1]), n)
                ]
                paths = _joined(paths, options, n)
            ranked.append(paths)
    return ranked


def _joined(heads: list[Path], tails: list[Path], n: int) -> list[Path]:
    pairs = ((head, tail) for rank, head in enumerate(heads, 1) for tail in tails[: n // rank])
    best = heapq.nlargest(n, pairs, key=lambda pair: pair[0].score + pair[1].score)
    return [Path(head.tags + tail.tags, head.score + tail.score) for head, tail in best]
