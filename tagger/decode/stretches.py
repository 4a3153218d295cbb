"""The stretches of a lattice to search, each from a column that is beyond doubt."""

from tagger.decode.lattice import BOUNDARY_TOKEN, Graph
from tagger.decode.trellis import STRETCH_COLUMNS, Trellis
from tagger.model.scores.trie import child
from tagger.runtime.compiled import Array, Record, int64, prefetch, step, unsigned
from tagger.runtime.hashing import Key, find, mix, prefetch_bucket


@step
def next_contested(graph: Graph, start: int, width: int, trellis: Trellis) -> int:
    """Finds the next few stretches in which paths can differ, and returns how many they are.

    The first and last column of each go into the trellis's `bounds`.
    Two words in a row with one candidate each leave one state, which all paths share. Passing over
    what lies between the stretches saves a sixth of the time of tagging.
    """
    bounds, count, certain, was_open = trellis.bounds, 0, 2, False
    for t in range(start + 1, width):
        column = graph.columns[unsigned(t)]
        certain = max((certain + 1) * (column.count == 1), 2 * (column.token == BOUNDARY_TOKEN))
        is_open = certain < 2
        bounds[unsigned(count)] = t - is_open
        count, was_open = count + (is_open != was_open), is_open
        if (t - start > STRETCH_COLUMNS) & (not is_open) & (count > 0):
            break
    _find_pairs(graph, bounds[:count], trellis.listed)
    return count // 2


@step
def next_sentence(graph: Graph, first: int, trellis: Trellis) -> int:
    """The last column of the sentence that starts after the column `first`."""
    last = first + 1
    while graph.columns[last].token != BOUNDARY_TOKEN:
        last += 1
    trellis.bounds[0], trellis.bounds[1] = first, last
    _find_pairs(graph, trellis.bounds[:2], trellis.listed)
    return last


@step
def _find_pairs(graph: Graph, bounds: Array, listed: Array) -> None:
    """Find the pair of words that leads into each column, and prefetch what its scores need."""
    cells, roots, count = graph.trie.cells, graph.trie.roots, 0
    for place in range(0, len(bounds), 2):
        for t in range(bounds[place] + 1, bounds[place + 1] + 1):
            prefetch_bucket(roots, _pair_key(graph, t))
            listed[unsigned(count)], count = t, count + 1
    for t in listed[:count]:
        before, column = graph.columns[unsigned(t - 1)], graph.columns[unsigned(t)]
        column.pair = max(find(roots, _pair_key(graph, t)), 0)
        for previous in _leading(graph, before):
            for candidate in _leading(graph, column):
                prefetch(cells, int64(column.pair) + candidate.tag)
                prefetch(cells, int64(candidate.before) + previous.tag)
                prefetch(cells, int64(candidate.history) + previous.tag)
                prefetch(cells, int64(previous.after) + candidate.tag)
    for t in listed[:count]:
        column = graph.columns[unsigned(t)]
        previous = graph.candidates[graph.columns[unsigned(t - 1)].first]
        tag2 = graph.candidates[graph.columns[unsigned(max(t - 2, 0))].first].tag
        for candidate in _leading(graph, column):
            prefetch(cells, child(cells, column.pair, candidate.tag).children + previous.tag)
            prefetch(cells, child(cells, previous.history, tag2).children + candidate.tag)


@step
def _leading(graph: Graph, column: Record) -> tuple[Record, Record]:
    """The first two candidates, or the only one twice."""
    second = unsigned(column.first + (column.count > 1))
    return graph.candidates[column.first], graph.candidates[second]


@step
def _pair_key(graph: Graph, t: int) -> Key:
    return mix(graph.columns[unsigned(t - 1)].context, graph.columns[unsigned(t)].context)
