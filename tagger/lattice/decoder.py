"""Runs the lattice over batches, in memory that it lends to one thread at a time."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from tagger.compiled import Array
from tagger.errors import TaggerError, quoted
from tagger.lattice.candidates import FREE, Pruning
from tagger.lattice.entries import Desk, Sources
from tagger.lattice.layout import Lattice
from tagger.lattice.memo import Memo, Slips
from tagger.lattice.posteriors import EVENT, Sums
from tagger.lattice.viterbi import Transitions
from tagger.lattice.walk import DONE, LATTICE_FULL, MEMO_FULL, Decoded, Inference, walk
from tagger.model.counts import Lexicon, spelled_lexicon
from tagger.model.model import Model
from tagger.model.vocabulary import listed
from tagger.text.batch import Batch, Spans

# For the best path. Far wider settings gained under 0.1 points on the dev splits.
NARROW = Pruning(ratio=0.004, most=8, beam=5.5, settled=20.0, margin=3.5)
# For posteriors, where unlikely tags are the whole point.
BROAD = Pruning(ratio=0.0003, most=12, beam=10.0, margin=8.0)
# For runners-up, and for the classroom models, whose flat smoothing gives pruning little to go on.
WIDE = Pruning(ratio=1e-5, most=64, beam=14.0)

_PREPARED_WORDS = 30_000


class UnknownTagError(TaggerError):
    def __init__(self, word: str, tag: str, token: int = 0) -> None:
        super().__init__(word, tag, token)  # So that it can be pickled.
        self.word, self.tag, self.token = word, tag, token

    def __str__(self) -> str:
        word, tag = quoted(self.word), quoted(str(self.tag))
        return f"{word} is given the tag {tag}, which the model lacks"


class Workspace:
    """One thread's memory. It holds the last piece that was decoded in it."""

    def __init__(self, sources: Sources) -> None:
        self.slips, self.desk = Slips.empty(), Desk.empty(sources, 0)
        self.longest_word = 0  # That the desk has room for.
        self.make_room(2**14)

    def make_room(self, edges: int) -> None:
        self.lattice = Lattice.empty(edges)
        self.sums = Sums(*np.empty((3, len(self.lattice.states))))


class Decoder:
    def __init__(
        self, model: Model, lexicon: Lexicon | None = None, pruning: Pruning = NARROW
    ) -> None:
        if model.settings.smoothing != "contextual" and pruning in (NARROW, BROAD):
            pruning = WIDE
        elif pruning == NARROW:
            pruning = NARROW.for_tagset(len(model.tags))
        self.model = model
        self._numbers: dict[str | None, int] = {None: FREE}
        self._numbers.update((tag, number) for number, tag in enumerate(model.tags))
        allowed = model.counts.lexicon | spelled_lexicon(lexicon or {})
        for word, tags in allowed.items():
            if lacking := [tag for tag in tags if tag not in self._numbers]:
                raise UnknownTagError(word, lacking[0])
        rows = listed({word: [self._numbers[tag] for tag in allowed[word]] for word in allowed})
        pruning = pruning._replace(most=min(pruning.most, len(model.tags)))
        self._sources = Sources(
            model.emissions, model.contexts.trie, model.neighbours, rows, pruning
        )
        self._memo = Memo.empty(self._sources)
        self._transitions = Transitions.of(model.contexts, model.settings.order, pruning)
        self._idle: list[Workspace] = []

    def prepare(self) -> None:
        """Work out the commonest words of the vocabulary ahead of any text."""
        counts = self.model.counts
        common = np.argsort(-counts.word_totals(), kind="stable")[:_PREPARED_WORDS]
        words = Spans.of([counts.words[number] for number in common.tolist()])
        # Inside a sentence, and then each alone: opening one if it has a capital, or else caseless.
        for offsets in (np.array([0, len(common)]), np.arange(len(common) + 1)):
            self.decode(Batch(words, offsets))

    def numbers(self, tags: Sequence[str | None], words: Spans) -> Array:
        """The numbers of the tags that the user gave to these words."""
        try:
            return np.fromiter(map(self._numbers.__getitem__, tags), np.int32, len(tags))
        except KeyError as error:
            token = tags.index(error.args[0])
            raise UnknownTagError(words.string(token), error.args[0], token) from None

    def decode(self, batch: Batch, given: Array | None = None) -> Decoded:
        """The best path. `given` has the number of a tag, or FREE, for each token."""
        with self.workspace() as space:
            return self._run(space, batch, given, _blank(batch), only_tags=True)[0]

    def weigh(self, batch: Batch, given: Array | None, tags: Array | None) -> Decoded:
        """The posteriors of these tags or, without any, of each token's likeliest."""
        decoded = _blank(batch)._replace(confidence=np.empty(batch.offsets[-1], np.float32))
        decoded.tags[:] = 0 if tags is None else tags
        with self.workspace() as space:
            return self._run(space, batch, given, decoded, self.model.temperature, tags is None)[0]

    def expect(self, batch: Batch, given: Array | None, temperature: float) -> Decoded:
        """Expected counts, as events."""
        pieces, events = np.empty(len(batch.pieces()) - 1), np.empty(4 * batch.offsets[-1], EVENT)
        decoded = _blank(batch)._replace(log_scores=pieces, events=events)
        with self.workspace() as space:
            return self._run(space, batch, given, decoded, temperature)[0]

    def inspect(
        self, space: Workspace, piece: Batch, given: Array | None = None, sums: bool = False
    ) -> tuple[Array, Memo]:
        """Leave one piece's lattice in `space`, and its posteriors if asked.

        Returns its tokens' entries, and the memo that has their candidates.
        """
        temperature = self.model.temperature if sums else None
        _, memo = self._run(space, piece, given, _blank(piece), temperature)
        return memo.entries.take(space.slips.numbers[: piece.offsets[-1]]), memo

    @contextmanager
    def workspace(self) -> Iterator[Workspace]:
        try:
            space = self._idle.pop()
        except IndexError:
            space = Workspace(self._sources)
        yield space
        self._idle.append(space)

    def _run(
        self,
        space: Workspace,
        batch: Batch,
        given: Array | None,
        decoded: Decoded,
        temperature: float | None = None,
        by_marginals: bool = False,
        only_tags: bool = False,
    ) -> tuple[Decoded, Memo]:
        """With a temperature, forward-backward takes the place of the best path."""
        if (longest := batch.words.longest()) > space.longest_word:
            space.desk, space.longest_word = Desk.empty(self._sources, longest), longest
        batch, given = Batch(batch.words, batch.pieces()), _NONE_GIVEN if given is None else given
        piece = events = 0
        while True:
            memo = self._memo
            inference = Inference(space.sums, temperature, by_marginals) if temperature else None
            status, piece, events = walk(
                self._transitions,
                self._sources,
                memo,
                batch,
                given,
                space.slips,
                space.desk,
                space.lattice,
                inference,
                only_tags,
                decoded,
                piece,
                events,
            )
            if status == DONE:
                return decoded._replace(events=decoded.events[:events]) if events else decoded, memo
            if status == MEMO_FULL:
                if self._memo is memo:  # Or else another thread has started afresh.
                    self._memo = Memo.empty(self._sources)
            elif status == LATTICE_FULL:
                space.make_room(4 * len(space.lattice.edges))
            else:
                decoded = decoded._replace(events=np.tile(decoded.events, 2))


_NONE_GIVEN = np.empty(0, np.int32)
_NOTHING = np.empty(0, np.float32), np.empty(0), np.empty(0, EVENT)


def _blank(batch: Batch) -> Decoded:
    count = len(batch.words.starts)
    return Decoded(np.empty(count, np.int32), np.empty(count, np.bool_), *_NOTHING)
