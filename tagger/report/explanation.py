"""Why a sentence got its tags: the trellis, the two best paths and the guesser's reasons."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from tagger import hashing, limits
from tagger.compiled import Array, Record
from tagger.errors import TaggerError
from tagger.lattice.decoder import Decoder, Workspace
from tagger.lattice.ranking import Path, ranked_states
from tagger.model import features
from tagger.model.contexts import BOUNDARY
from tagger.model.model import Model
from tagger.model.trie import UNITS_PER_NAT, child
from tagger.text.batch import Batch
from tagger.text.identity import Tokens
from tagger.text.spelling import spell

_CANDIDATES, _REASONS = 4, 5


@dataclass(frozen=True)
class Candidate:
    """Scores are natural logs, along the best path that gives the word this tag."""

    tag: str
    previous: str
    transition: float
    emission: float
    total: float  # Of that path up to here.
    posterior: float
    rank: int  # 1 on the winning path, else 2 on the runner-up, else 0.


@dataclass(frozen=True)
class Reason:
    feature: str
    weight: float  # For the chosen tag, less that for its nearest rival.


@dataclass(frozen=True)
class Column:
    word: str
    known: bool
    candidates: list[Candidate]
    reasons: list[Reason]  # For an unknown word.


@dataclass(frozen=True)
class Explanation:
    columns: list[Column]
    best: Path
    runner_up: Path | None
    ending: float  # The score of ending the sentence after the best path.

    def __str__(self) -> str:
        from tagger.report.terminal import as_text, explanation_view

        return as_text(explanation_view(self))

    def to_html(self) -> str:
        from tagger.report.html import explanation_page

        return explanation_page([self])


def explain(decoder: Decoder, batch: Batch) -> Explanation:
    length, names = int(batch.offsets[-1]), decoder.model.tags
    if not 0 < length <= limits.PIECE_TOKENS:
        raise TaggerError(f"a sentence to explain must have 1 to {limits.PIECE_TOKENS:,} tokens")
    with decoder.workspace() as space:
        entries, memo = decoder.inspect(space, batch, sums=True)
        known = entries["known"]
        ranked = list(islice(ranked_states(space.lattice, length), 2))
        best_two = [states for states, _ in ranked]
        trellis = _Trellis(decoder.model, space, batch, entries, memo.candidates, best_two)
        columns = []
        for place, word in enumerate(batch.words.strings()):
            candidates = trellis.candidates(place)
            reasons = [] if known[place] else trellis.reasons(place, word, candidates)
            columns.append(Column(word, bool(known[place]), candidates, reasons))
        states = space.lattice.states
        paths = [
            Path([names[t] for t in states["tag"][path[:-1]]], score) for path, score in ranked
        ]
        ending = paths[0].score - states["delta"][ranked[0][0][-2]] / UNITS_PER_NAT
    return Explanation(columns, paths[0], paths[1] if paths[1:] else None, float(ending))


class _Trellis:
    def __init__(
        self,
        model: Model,
        space: Workspace,
        batch: Batch,
        entries: Array,
        candidates: Array,
        paths: list[list[int]],
    ) -> None:
        self._model, self._space, self._paths = model, space, paths
        self._entries, self._candidates = entries, candidates
        self._tokens = Tokens(batch.words, batch.offsets, space.slips.keys, space.slips.cases)
        contexts = np.append(BOUNDARY, entries["context"])
        self._pairs = model.contexts.trie.bases(hashing.mixed(contexts[:-1], contexts[1:]))

    def candidates(self, place: int) -> list[Candidate]:
        """The two paths' tags, then the likeliest others."""
        lattice = self._space.lattice
        numbers = np.arange(lattice.columns["begin"][place + 1], lattice.columns["end"][place + 1])
        states = lattice.states[numbers]
        posteriors = np.bincount(states["tag"], self._space.sums.posteriors[numbers])
        chosen: dict[int, tuple[int, int, int]] = {}
        for rank, path in enumerate(self._paths, 1):
            source = path[place - 1] if place else 0
            chosen.setdefault(lattice.states["tag"][path[place]], (path[place], source, rank))
        for state in np.lexsort((-states["delta"], -posteriors[states["tag"]])):
            if len(chosen) < _CANDIDATES:
                chosen.setdefault(states["tag"][state], (numbers[state], states["back"][state], 0))
        return [self._candidate(place, *one, posteriors[tag]) for tag, one in chosen.items()]

    def _candidate(
        self, place: int, number: int, source: int, rank: int, posterior: float
    ) -> Candidate:
        lattice, cells = self._space.lattice, self._model.contexts.trie.cells
        state, before = lattice.states[number], lattice.states[source]
        edges = lattice.edges[lattice.states["edges_end"][number - 1] : state["edges_end"]]
        score = int(edges["score"][edges["source"] == source][0])
        candidate = self._candidate_of(place, state["tag"])
        pair = child(cells, self._pairs[place], state["tag"])["base"]
        emission = int(candidate["score"]) + sum(
            int(child(cells, base, before["tag"])["score"]) for base in (candidate["before"], pair)
        )
        names = [*self._model.tags, "start"]
        nats = (
            n / UNITS_PER_NAT for n in (score - emission, emission, int(before["delta"]) + score)
        )
        transition, emitted, total = nats
        return Candidate(
            names[state["tag"]],
            names[before["tag"]],
            transition,
            emitted,
            total,
            float(posterior),
            rank,
        )

    def _candidate_of(self, place: int, tag: int) -> Record:
        entry = self._entries[place]
        own = self._candidates[entry["first"] :][: entry["count"]]
        return own[own["tag"] == tag][0]

    def reasons(self, place: int, word: str, candidates: list[Candidate]) -> list[Reason]:
        emissions, tags, which = self._model.emissions, self._model.tags, np.array([place])
        spelled = spell(self._tokens, which)
        keys, _ = features.extract(
            spelled, np.zeros(1), self._tokens.cases[which], emissions.knowledge
        )
        rows, signs = emissions.guesser.rows, np.zeros(len(tags))
        for sign, candidate in zip((1, -1), candidates, strict=False):
            signs[tags.index(candidate.tag)] = sign
        reasons = []
        for key, row in zip(keys.tolist(), hashing.find_all(rows.lookup, keys), strict=True):
            own: Array = (
                np.arange(rows.offsets[row], rows.offsets[row + 1])
                if row >= 0
                else np.zeros(0, int)
            )
            if weight := float(signs[rows.labels[own]] @ rows.weights[own]):
                reasons.append(Reason(features.describe(key, word, tags), weight))
        return sorted(reasons, key=lambda reason: -abs(reason.weight))[:_REASONS]
