"""Sparse tables of log scores, as tries over tags that all share one array.

The children of a node lie at `base + tag`, interleaved with those of other nodes. No two nodes
have the same base, so a cell that holds the tag asked for is the child. One step is therefore
one read, whatever the size of the tagset. A path scores the sum of its cells, as far as it exists.
"""

from dataclasses import dataclass, field
from typing import Annotated, NamedTuple

import numpy as np

from tagger.runtime import hashing, ragged
from tagger.runtime.compiled import Array, int64, kernel, records, step, unsigned
from tagger.runtime.hashing import HashTable, Key

CELL = records(children="<u4", tag="<u2", score="<i2")
Cells = Annotated[Array, CELL]
UNITS_PER_NAT = 256
_VACANT = 0xFFFF
# How far back packing looks for a gap. Further packs tighter and takes longer.
_LOOK_BACK = 8


class Trie(NamedTuple):
    cells: Cells  # Base 0 has no children.
    roots: HashTable  # From the key of each root to its base.


@step
def root(trie: Trie, first: Key, second: Key) -> int:
    return max(hashing.find(trie.roots, hashing.mix(first, second)), 0)


class Node(NamedTuple):
    children: int  # Their base.
    score: int


@step
def child(cells: Array, base: int, tag: int) -> Node:
    """A node that is missing scores nothing and has no children."""
    cell = cells[unsigned(base) + unsigned(tag)]
    # All ones if the tags are equal, else zero. A branch here makes tagging a tenth slower.
    found = ((int64(cell.tag) ^ int64(tag)) - 1) >> 16
    return Node(found & cell.children, found & cell.score)


def to_units(nats: Array) -> Array:
    return np.asarray(np.clip(np.rint(nats * UNITS_PER_NAT), -32767, 32767), np.int16)


@dataclass
class Level:
    """The nodes at one depth of a trie under construction: a grouping of the counted events."""

    of_event: Array  # The node that each event passes through.
    weights: Array  # Of each event.
    examples: Array  # One event for each node.
    labels: Array  # A tag for each node, or a key for each root.
    parents: Array
    scores: Array  # In nats.
    below: "Level | None" = field(default=None, repr=False)

    @staticmethod
    def roots(keys: Array, weights: Array) -> "Level":
        of_event, examples = hashing.number(keys)
        return Level(
            of_event, weights, examples, keys[examples], examples[:0], np.zeros(len(examples))
        )

    def branch(self, tags: Array) -> "Level":
        of_event, examples = hashing.number(self.of_event.astype(np.int64) << 16 | tags)
        parents, scores = self.of_event[examples], np.zeros(len(examples))
        self.below = Level(of_event, self.weights, examples, tags[examples], parents, scores)
        return self.below

    def totals(self) -> Array:
        return np.bincount(self.of_event, self.weights)

    def finished(self) -> "Forest":
        depths, level = [], self
        while level.below:
            level = level.below
            depths.append((level.parents, level.labels.astype(np.uint16), to_units(level.scores)))
        return Forest(self.labels, self.totals(), depths)


class Forest(NamedTuple):
    """Some roots and all below them, without the events, which take most of a Level's memory."""

    keys: Array
    uses: Array
    depths: list[tuple[Array, Array, Array]]  # The parent, tag and score of each node.


def pack(forests: list[Forest], width: int) -> Trie:
    """Lay them out, over tags below `width`."""
    keys = np.concatenate([np.zeros(0, np.uint64), *(forest.keys for forest in forests)])
    # Each root's nodes lie together, the most used roots first, so that few cache lines are read.
    uses = np.concatenate([np.zeros(0), *(forest.uses for forest in forests)])
    ranks = np.empty(len(keys), np.int32)
    ranks[np.argsort(-uses, kind="stable")] = np.arange(len(keys))
    parent, tag, score, rank = _nodes(forests, ranks)
    size, by_parent = len(rank), _sorted_by(parent, tag).astype(np.uint16)
    offsets = ragged.offsets_of(np.bincount(parent, minlength=size))
    inner = np.flatnonzero(np.diff(offsets))
    order = _sorted_by(rank[inner], inner)
    bases = np.zeros(size, np.uint32)
    room = 2 * size + 2 * width
    while not _place(order, offsets, by_parent, width, np.zeros((2, room), np.bool_), bases):
        room *= 2

    cells = np.zeros(int(bases.max(initial=0)) + width, CELL)
    cells["tag"] = _VACANT
    places = bases[parent] + tag
    cells["children"][places] = bases[len(keys) :]
    cells["tag"][places] = tag
    cells["score"][places] = score
    return Trie(cells, hashing.index(keys, bases[: len(keys)]))


def _nodes(forests: list[Forest], ranks: Array) -> list[Array]:
    """The parent, tag and score of all nodes after the roots, and the rank of every node's root."""
    parents, tags, scores = ([np.zeros(0, kind)] for kind in (np.int32, np.uint16, np.int16))
    all_ranks, size, first_root = [ranks], len(ranks), 0
    for forest in forests:
        first, first_root = first_root, first_root + len(forest.keys)
        rank = ranks[first:first_root]
        for parent, tag, score in forest.depths:
            parents.append(parent + first)
            tags.append(tag)
            scores.append(score)
            all_ranks.append(rank := rank[parent])
            first, size = size, size + len(tag)
    return list(map(np.concatenate, (parents, tags, scores, all_ranks)))


def _sorted_by(keys: Array, values: Array) -> Array:
    """The values, in the order of their keys and then in their own."""
    pairs = np.left_shift(keys, 32, dtype=np.int64)
    pairs |= values
    pairs.sort()
    return pairs.astype(np.uint32)


@kernel()
def _place(
    order: Array, offsets: Array, tags: Array, width: int, taken: Array, bases: Array
) -> bool:
    """Give each node the first recent base at which its children fit, if `taken` is long enough."""
    is_base, is_cell = taken[0], taken[1]
    frontier = width
    for node in order:
        start, end = offsets[node], offsets[node + 1]
        base = max(1, frontier - _LOOK_BACK - int64(tags[start]))
        while True:
            if base + width >= len(is_cell):
                return False
            position = start
            while position < end and not (is_base[base] | is_cell[base + tags[position]]):
                position += 1
            if position == end:
                break
            base += 1
        bases[node] = base
        is_base[base] = True
        for position in range(start, end):
            is_cell[base + tags[position]] = True
        frontier = max(frontier, base + tags[start] - _LOOK_BACK * (end - start > 1))
    return True
