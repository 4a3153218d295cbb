"""Runs the lattice over batches, in memory that it lends to one thread at a time."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from tagger.compiled import Array
from tagger.errors import TaggerError, quoted
from tagger.lattice.candidates import FREE, Pruning
from tagger.lattice.layout import Lattice, Words
from tagger.lattice.memo import Memo
from tagger.lattice.posteriors import EVENT, Sums
from tagger.lattice.viterbi import Transitions
from tagger.lattice.walk import DONE, LATTICE_FULL, Decoded, Inference, walk
from tagger.model.counts import Lexicon, spelled_lexicon
from tagger.model.model import Model
from tagger.model.vocabulary import listed
from tagger.text.batch import Batch, Spans
from tagger.text.identity import identify, in_each_case

# For the best path. Wider settings gained about 0.1 points at most on the dev splits.
NARROW = Pruning(ratio=0.005, most=8, beam=4.5, settled=20.0)
# For posteriors, where unlikely tags are the whole point.
BROAD = Pruning(ratio=0.0003, most=12, beam=9.0)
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


@dataclass
class Workspace:
    """Holds the lattice of the last piece that was decoded in it."""

    lattice: Lattice
    sums: Sums


class Decoder:
    def __init__(
        self, model: Model, lexicon: Lexicon | None = None, pruning: Pruning = NARROW
    ) -> None:
        if model.settings.smoothing != "contextual" and pruning in (NARROW, BROAD):
            pruning = WIDE
        self.model = model
        self._numbers: dict[str | None, int] = {None: FREE}
        self._numbers.update((tag, number) for number, tag in enumerate(model.tags))
        allowed = model.counts.lexicon | spelled_lexicon(lexicon or {})
        for word, tags in allowed.items():
            if lacking := [tag for tag in tags if tag not in self._numbers]:
                raise UnknownTagError(word, lacking[0])
        rows = listed({word: [self._numbers[tag] for tag in allowed[word]] for word in allowed})
        self.memo = Memo(model, rows, pruning)
        self._transitions = Transitions.of(model.contexts, model.settings.order, pruning.beam)
        self._idle: list[Workspace] = []

    def prepare(self) -> None:
        """Work out the commonest words of the vocabulary ahead of any text."""
        counts = self.model.counts
        common = np.argsort(-counts.word_totals(), kind="stable")[:_PREPARED_WORDS]
        self.memo.look_up(in_each_case([counts.words[number] for number in common.tolist()]))

    def numbers(self, tags: Sequence[str | None], words: Spans) -> Array:
        """The numbers of the tags that the user gave to these words."""
        try:
            return np.fromiter(map(self._numbers.__getitem__, tags), np.int32, len(tags))
        except KeyError as error:
            token = tags.index(error.args[0])
            raise UnknownTagError(words.string(token), error.args[0], token) from None

    def look_up(self, batch: Batch, given: Array | None = None) -> Words:
        return self.memo.look_up(identify(batch), given)

    def decode(self, words: Words) -> Decoded:
        """The best path."""
        with self.workspace() as space:
            return self._run(space, words, _blank(words))

    def weigh(self, words: Words, tags: Array | None) -> Decoded:
        """The posteriors of these tags or, without any, of each token's likeliest."""
        decoded = _blank(words)._replace(confidence=np.empty(len(words.numbers), np.float32))
        decoded.tags[:] = 0 if tags is None else tags
        with self.workspace() as space:
            return self._run(space, words, decoded, self.model.temperature, tags is None)

    def expect(self, words: Words, temperature: float) -> Decoded:
        """Expected counts, as events."""
        pieces, events = np.empty(len(words.pieces) - 1), np.empty(4 * len(words.numbers), EVENT)
        decoded = _blank(words)._replace(log_scores=pieces, events=events)
        with self.workspace() as space:
            return self._run(space, words, decoded, temperature)

    def inspect(self, space: Workspace, piece: Words, sums: bool = False) -> None:
        """Leave one piece's lattice in `space`, and its posteriors if asked."""
        self._run(space, piece, _blank(piece), self.model.temperature if sums else None)

    @contextmanager
    def workspace(self) -> Iterator[Workspace]:
        try:
            space = self._idle.pop()
        except IndexError:
            space = Workspace(*_room(2**14))
        yield space
        self._idle.append(space)

    def _run(
        self,
        space: Workspace,
        words: Words,
        decoded: Decoded,
        temperature: float | None = None,
        by_marginals: bool = False,
    ) -> Decoded:
        """With a temperature, forward-backward takes the place of the best path."""
        piece = events = 0
        while True:
            inference = Inference(space.sums, temperature, by_marginals) if temperature else None
            status, piece, events = walk(
                self._transitions, words, space.lattice, inference, decoded, piece, events
            )
            if status == DONE:
                return decoded._replace(events=decoded.events[:events]) if events else decoded
            if status == LATTICE_FULL:
                space.lattice, space.sums = _room(4 * len(space.lattice.edges))
            else:
                decoded = decoded._replace(events=np.tile(decoded.events, 2))


def _room(edges: int) -> tuple[Lattice, Sums]:
    lattice = Lattice.empty(edges)
    return lattice, Sums(*np.empty((3, len(lattice.states))))


_NOTHING = np.empty(0, np.float32), np.empty(0), np.empty(0, EVENT)


def _blank(words: Words) -> Decoded:
    count = len(words.numbers)
    return Decoded(np.empty(count, np.int32), np.empty(count, np.bool_), *_NOTHING)
