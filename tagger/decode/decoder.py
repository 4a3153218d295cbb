"""A model made ready to decode: its lexicon, its pruning, and memory to lend to each thread."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np

from tagger.data.batch import Batch, Spans
from tagger.data.characters import CHARACTERS
from tagger.decode.candidates import Pruning, WordModel
from tagger.decode.groups import best_path_by_groups, build_lattice
from tagger.decode.lattice import NONE_GIVEN, Workspace
from tagger.decode.memo import Memo
from tagger.decode.viterbi import best_path
from tagger.model.layer import Layer
from tagger.model.vocabulary import listed
from tagger.runtime.compiled import Array, Handle, is_compiling

# For the best path. Far wider settings gained under 0.1 points on the dev splits.
NARROW = Pruning(ratio=0.004, most=8, beam=5.5, frequency_cutoff=20.0, margin=3.5)
# For posteriors, where unlikely tags are the whole point.
BROAD = Pruning(ratio=0.0003, most=12, beam=10.0, margin=8.0)
# For runners-up, and for the classroom models, whose flat smoothing gives pruning little to go on.
WIDE = Pruning(ratio=1e-5, most=64, beam=14.0)


class Decoder:
    """It lends each thread a `workspace`, in which to `build_lattice`.

    `coarse` gives, for each of the layer's tags, the one that it refines. A lexicon lists those.
    """

    def __init__(
        self,
        layer: Layer,
        pruning: Pruning = NARROW,
        coarse: Array | None = None,
        lexicon: Mapping[str, Sequence[int]] | None = None,
    ) -> None:
        tags = len(layer.tags)
        if not layer.emissions.folds_case and pruning in (NARROW, BROAD):  # A classroom model.
            pruning = WIDE
        elif pruning == NARROW:
            pruning = NARROW.for_tagset(tags)
        self.layer, self._transitions = layer, Handle(layer.transitions)
        self._model = WordModel(
            layer.emissions,
            layer.contexts.trie,
            layer.neighbours,
            listed(lexicon or {}),
            np.arange(tags, dtype=np.int32) if coarse is None else coarse,
            pruning._replace(most=min(pruning.most, tags)),
            CHARACTERS,
        )
        self._idle: list[Workspace] = []
        self._prepared: Memo | None = None

    def prepare(self, words: list[str]) -> None:
        """Score these words ahead of any text, once for all threads."""
        space, spans = Workspace(self._model, self._transitions, Memo.empty()), Spans.of(words)
        # Inside a sentence, and then each alone: opening one if it has a capital, or else caseless.
        for offsets in (np.array([0, len(words)]), np.arange(len(words) + 1)):
            build_lattice(space, Batch(spans, offsets))
        self._prepared = space.memo
        self._idle += (self._borrow(), self._borrow())  # The first thread to help need not wait.

    def best_path(self, batch: Batch, given: Array = NONE_GIVEN) -> Array:
        space = self._borrow()
        if is_compiling():
            tags = best_path_by_groups(space, batch, given)
        else:  # The lattice tells whether the search is worth compiling for.
            tags = best_path(build_lattice(space, batch, given))
        self._idle.append(space)
        return tags

    @contextmanager
    def workspace(self) -> Iterator[Workspace]:
        yield (space := self._borrow())
        self._idle.append(space)

    def _borrow(self) -> Workspace:
        """It is not given back after an error, which may have left it half written."""
        try:
            return self._idle.pop()
        except IndexError:
            memo = self._prepared.copy() if self._prepared else Memo.empty()
            return Workspace(self._model, self._transitions, memo)
