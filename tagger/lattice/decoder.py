"""Runs the lattice over batches, in memory that it lends to one thread at a time."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tagger import hashing
from tagger.compiled import Array, int64, kernel, step
from tagger.errors import TaggerError, quoted
from tagger.lattice.candidates import FREE, Pruning
from tagger.lattice.memo import Memo
from tagger.lattice.posteriors import EVENT, Sums, collect_events, forward_backward, marginals
from tagger.lattice.viterbi import Columns, Lattice, Transitions, search
from tagger.model.contexts import BOUNDARY, TRIGRAM
from tagger.model.counts import Lexicon, spelled_lexicon
from tagger.model.model import Model
from tagger.model.trie import UNITS_PER_NAT
from tagger.model.vocabulary import listed
from tagger.text.batch import Batch, Spans
from tagger.text.identity import identify

NARROW = Pruning(ratio=0.005, most=8, beam=6.0, settled=10.0)
# For runners-up, and for the classroom models, whose flat smoothing gives pruning little to go on.
WIDE = Pruning(ratio=1e-5, most=64, beam=14.0)
# The terms of the model overlap, so raw posteriors are too sure. Fitted on the dev splits.
TEMPERATURE = 1.3

_DONE, _LATTICE_FULL, _EVENTS_FULL = range(3)


class UnknownTagError(TaggerError):
    def __init__(self, word: str, tag: str, token: int = 0) -> None:
        super().__init__(word, tag, token)  # So that it can be pickled.
        self.word, self.tag, self.token = word, tag, token

    def __str__(self) -> str:
        return (
            f"{quoted(self.word)} is given the tag {quoted(str(self.tag))}, which the model lacks"
        )


class Decoded(NamedTuple):
    """For each token. `confidence` is empty unless it was asked for."""

    tags: Array
    known: Array
    confidence: Array
    log_scores: Array  # Of all paths through each piece; these two are filled for `events`.
    events: Array


class _Inference(NamedTuple):
    sums: Sums
    temperature: float
    by_marginals: bool


@dataclass
class Workspace:
    memo: Memo
    lattice: Lattice  # Holds the last piece that was decoded.
    sums: Sums


class Decoder:
    def __init__(
        self, model: Model, lexicon: Lexicon | None = None, pruning: Pruning | None = None
    ) -> None:
        contextual = model.settings.smoothing == "contextual"
        ratio, most, beam, settled = pruning or (NARROW if contextual else WIDE)
        self.model = model
        self.temperature = TEMPERATURE if contextual else 1.0
        self._pruning = Pruning(float(ratio), min(most, len(model.tags)), 0.0, float(settled))
        self._numbers: dict[str | None, int] = {None: FREE}
        self._numbers.update((tag, number) for number, tag in enumerate(model.tags))
        allowed = model.counts.lexicon | spelled_lexicon(lexicon or {})
        for word, tags in allowed.items():
            if lacking := [tag for tag in tags if tag not in self._numbers]:
                raise UnknownTagError(word, lacking[0])
        self._lexicon = listed(
            {word: [self._numbers[tag] for tag in allowed[word]] for word in allowed}
        )
        trie = model.contexts.trie
        self._transitions = Transitions(
            model.contexts.bigrams,
            trie.cells,
            int(trie.bases(hashing.mixed(TRIGRAM, BOUNDARY))[0]),
            model.settings.order,
            int(min(beam * UNITS_PER_NAT, 2**40)),
            scores_all=False,
        )
        self._idle: list[Workspace] = []

    def numbers(self, tags: Sequence[str | None], words: Spans) -> Array:
        """The numbers of the tags that the user gave to these words."""
        try:
            return np.fromiter(map(self._numbers.__getitem__, tags), np.int32, len(tags))
        except KeyError as error:
            token = tags.index(error.args[0])
            raise UnknownTagError(words.string(token), error.args[0], token) from None

    @contextmanager
    def workspace(self) -> Iterator[Workspace]:
        try:
            space = self._idle.pop()
        except IndexError:
            space = Workspace(Memo(self.model, self._lexicon, self._pruning), *self._room(2**13))
        yield space
        self._idle.append(space)  # Not after a failure, which may leave the memo half filled.

    def _room(self, edges: int) -> tuple[Lattice, Sums]:
        return Lattice.empty(edges, self._pruning.most), Sums(*np.empty((3, edges)))

    def decode(
        self,
        batch: Batch,
        given: Array | None = None,
        *,
        confidence: bool = False,
        by_marginals: bool = False,
    ) -> Decoded:
        with self.workspace() as space:
            return self.decode_in(space, batch, given, confidence, by_marginals)

    def decode_in(
        self,
        space: Workspace,
        batch: Batch,
        given: Array | None = None,
        confidence: bool = False,
        by_marginals: bool = False,
        scores: bool = False,
        events: bool = False,
    ) -> Decoded:
        tokens, memo = identify(batch), space.memo
        entries = memo.look_up(tokens, given)
        count, pieces = len(entries), len(tokens.pieces) - 1
        words, pairs = np.empty(count + pieces, np.int32), np.empty(count + pieces, np.uint64)
        _lay_out(entries, tokens.pieces, memo.entries, words, pairs)
        columns = Columns(
            words, self.model.contexts.trie.bases(pairs), memo.entries, memo.candidates
        )
        infers = confidence or by_marginals or events
        decoded = Decoded(
            np.empty(count, np.int32),
            np.empty(count, np.bool_),
            np.empty(count if infers else 0, np.float32),
            np.empty(pieces if events else 0),
            np.empty(4 * count if events else 0, EVENT),
        )
        model = (
            self._transitions._replace(scores_all=True) if scores or events else self._transitions
        )
        piece = event_count = 0
        while True:
            inference = _Inference(space.sums, self.temperature, by_marginals) if infers else None
            status, piece, event_count = _decode(
                model, columns, tokens.pieces, space.lattice, inference, decoded, piece, event_count
            )
            if status == _DONE:
                return decoded._replace(events=decoded.events[:event_count]) if events else decoded
            if status == _LATTICE_FULL:
                space.lattice, space.sums = self._room(4 * len(space.lattice.edges))
            else:
                decoded = decoded._replace(events=np.tile(decoded.events, 2))


@kernel
def _lay_out(numbers: Array, pieces: Array, entries: Array, words: Array, pairs: Array) -> None:
    for piece in range(len(pieces) - 1):
        previous = BOUNDARY
        for token in range(pieces[piece], pieces[piece + 1] + 1):
            word = numbers[token] if token < pieces[piece + 1] else 0
            words[token + piece] = word
            pairs[token + piece] = hashing.mix(previous, entries[word].context)
            previous = entries[word].context


@kernel
def _decode(
    model: Transitions,
    columns: Columns,
    pieces: Array,
    lattice: Lattice,
    inference: _Inference | None,
    decoded: Decoded,
    first_piece: int,
    event_count: int,
) -> tuple[int, int, int]:
    """Decode until done or out of room. Returns which, the next piece and the count of events."""
    for piece in range(first_piece, len(pieces) - 1):
        first, length = pieces[piece], pieces[piece + 1] - pieces[piece]
        state = search(model, columns, first + piece, length, lattice)
        if state < 0:
            return _LATTICE_FULL, piece, event_count
        for token in range(first + length - 1, first - 1, -1):
            state = lattice.states[state].back
            decoded.tags[token] = lattice.states[state].tag
            decoded.known[token] = columns.entries[columns.words[token + piece]].known
        if inference is None:  # Settled at compile time, so plain tagging compiles no more.
            continue
        sums = inference.sums
        log_score = forward_backward(lattice, length, inference.temperature, sums)
        for token in range(first, first + length):
            # Pruned tags keep their share, or a lone candidate would look certain.
            coverage = columns.entries[columns.words[token + piece]].coverage / 255
            posterior = _posterior(lattice, inference, token - first + 1, decoded.tags, token)
            decoded.confidence[token] = min(posterior * coverage, 1.0)
        if len(decoded.events):
            decoded.log_scores[piece] = log_score
            count = collect_events(lattice, sums.flows, length, first, decoded.events, event_count)
            if count < 0:
                return _EVENTS_FULL, piece, event_count
            event_count = count
    return _DONE, len(pieces), event_count


@step
def _posterior(
    lattice: Lattice, inference: _Inference, column: int, tags: Array, token: int
) -> float:
    """That of the token's tag, which becomes the likeliest one when decoding by marginals."""
    own, best, most = marginals(lattice, inference.sums.posteriors, column, int64(tags[token]))
    if inference.by_marginals:
        tags[token] = best
    return most if inference.by_marginals else own
