"""Going through a batch a group of sentences at a time, to keep its lattice or to search it."""

import numpy as np

from tagger.data.batch import Batch
from tagger.decode.lattice import (
    BOUNDARY_TOKEN,
    NONE_GIVEN,
    Builder,
    Graph,
    Lattice,
    Workspace,
    build_group,
    copy_candidates,
)
from tagger.decode.trellis import Trellis
from tagger.decode.viterbi import fill_best_path, search
from tagger.model.scores.transitions import Transitions
from tagger.runtime.compiled import Array, kernel
from tagger.text.pieces import cut_pieces, piece_room

_NO_TAGS = np.empty(0, np.int32)
_SECONDS_PER_WORD = 2e-3  # Uncompiled.


def build_lattice(space: Workspace, batch: Batch, given: Array = NONE_GIVEN) -> Lattice:
    """`given` has the number of a tag, or FREE, for each token."""
    tokens, pieces = len(batch.words.starts), piece_room(batch)
    if (room := tokens + len(pieces)) > len(space.graph.value.columns):
        space.make_room(room + room // 4)
    width = search(_by_groups, space, space.graph, space.builder, batch, given, pieces, _NO_TAGS)
    return Lattice(space, width, tokens)


def best_path_by_groups(space: Workspace, batch: Batch, given: Array) -> Array:
    """Each group is searched while it is in the cache, and its candidates need no copying.

    Building the whole lattice first makes tagging a tenth slower, and a single sentence by half.
    """
    tags = np.empty(len(batch.words.starts), np.int32)
    search(_by_groups, space, space.group, space.builder, batch, given, piece_room(batch), tags)
    return tags


@kernel(seconds=lambda *arguments: _SECONDS_PER_WORD * arguments[4].offsets[-1])
def _by_groups(
    graph: Graph,
    transitions: Transitions,
    trellis: Trellis,
    builder: Builder,
    batch: Batch,
    given: Array,
    pieces: Array,
    tags: Array,
) -> int:
    """Fills `tags` or, if that is empty, the whole lattice. Returns how many columns that has.

    One kernel does both, because `build_group` is the longest step to compile.
    """
    model, first, used = builder.model, 0, 0
    knows_list_markers = model.emissions.folds_case  # A classroom model does not.
    count = cut_pieces(batch, model.characters, knows_list_markers, pieces)
    graph.columns[0].token, graph.columns[0].first = BOUNDARY_TOKEN, 0  # Even with no words.
    graph.columns[0].count = 0
    while first < count:
        columns = graph.columns[0 if len(tags) else pieces[first] + first :]
        first, width = build_group(
            builder, Batch(batch.words, pieces[: count + 1]), given, first, columns
        )
        if len(tags):
            fill_best_path(graph, transitions, trellis, width, tags)
        else:
            used = copy_candidates(builder.memo, columns[:width], graph.candidates, used)
    return len(batch.words.starts) + count + 1
