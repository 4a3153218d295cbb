"""Why a sentence got its tags: the trellis, the two best paths and the guesser's reasons."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from tagger import limits
from tagger.classify.rows import row
from tagger.data.batch import Batch
from tagger.data.characters import CHARACTERS
from tagger.data.columns import TAG
from tagger.data.document import Path
from tagger.data.glosses import meanings
from tagger.decode.groups import build_lattice
from tagger.decode.lattice import Lattice
from tagger.decode.nbest import n_best
from tagger.decode.posteriors import posteriors
from tagger.errors import TaggerError
from tagger.metrics.analysis import Analysis, analyses
from tagger.metrics.fractions import Working, Worksheet
from tagger.model.guesser import features
from tagger.model.guesser.token_classes import is_of_a_class
from tagger.model.model import Model
from tagger.model.scores.emissions import emission_score
from tagger.model.scores.transitions import note_history, transition_score
from tagger.model.scores.trie import UNITS_PER_NAT
from tagger.pipeline.ranking import joined, named
from tagger.pipeline.stages import Pipeline
from tagger.runtime.compiled import Array
from tagger.text.identity import identify
from tagger.text.pieces import cut_pieces, piece_room
from tagger.text.spelling import spell

_CANDIDATES, _REASONS = 4, 4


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
    working: Working | None  # For a classroom model.


@dataclass(frozen=True)
class Reason:
    feature: str
    weight: float  # For the chosen tag, less that for its nearest rival.


@dataclass(frozen=True)
class ExplainedWord:
    word: str
    known: bool
    candidates: list[Candidate]
    reasons: list[Reason]  # For an unknown word.


@dataclass(frozen=True)
class Reasoning:
    columns: list[ExplainedWord]
    best: Path
    runner_up: Path | None
    ending: float  # The score of ending the sentence after the best path.
    workings: list[Working]  # For a classroom model: of the two paths, to their ends.
    meanings: dict[str, str]  # Of the tags that are shown.
    analyses: list[Analysis]  # Of each word, if the model has lemmas or features.


def explain(pipeline: Pipeline, batch: Batch) -> Reasoning:
    if not 0 < batch.offsets[-1] <= limits.PIECE_TOKENS:
        raise TaggerError(f"a sentence to explain must have 1 to {limits.PIECE_TOKENS:,} tokens")
    columns, paths, ending = list[ExplainedWord](), [Path([], 0.0)], 0.0
    pieces = piece_room(batch)
    count = cut_pieces(batch, CHARACTERS, pipeline.model.main.emissions.folds_case, pieces)
    for first, last in pairwise(pieces[: count + 1]):
        piece = Batch(batch.words.take(slice(first, last)), np.array([0, last - first]))
        words, piece_paths = _explain_piece(pipeline, piece)
        for place, column in enumerate(words):  # A list marker's score goes before them.
            column.candidates[:] = [
                replace(
                    one,
                    total=one.total + paths[0].score,
                    transition=one.transition + ending * (not place),
                )
                for one in column.candidates
            ]
        columns, paths = columns + words, joined(paths, piece_paths, 2)
        ending = paths[0].score - columns[-1].candidates[0].total
    shown = {one.tag for column in columns for one in column.candidates}
    glosses = {
        tag: one for tag, one in meanings(pipeline.model.tagset.names).items() if tag in shown
    }
    runner_up = paths[1] if paths[1:] else None
    sheet, numbers = _worksheet(pipeline.model, batch), pipeline.model.tagset.values[TAG].index
    workings = (
        [sheet.along(list(map(numbers, one.tags)), ends=True) for one in paths] if sheet else []
    )
    further = analyses(pipeline, batch, paths[0].tags)
    return Reasoning(columns, paths[0], runner_up, ending, workings, glosses, further)


def _worksheet(model: Model, batch: Batch) -> Worksheet | None:
    return None if model.settings.smoothing == "contextual" else Worksheet(model, batch)


def _explain_piece(pipeline: Pipeline, batch: Batch) -> tuple[list[ExplainedWord], list[Path]]:
    model, decoder = pipeline.model, pipeline.wide
    with decoder.workspace() as space:
        lattice = build_lattice(space, batch)
        probabilities = posteriors(lattice, model.temperature).candidates
        (ranking,) = n_best(lattice, 2)  # It leaves the sentence's trellis.
        paths = [tags for tags, _ in ranking]
        reader, columns = _Reader(model, batch, lattice, probabilities, paths), []
        for place, known in enumerate(lattice.known().tolist()):
            word = batch.words.string(place)
            candidates = reader.candidates(place)
            reasons = [] if known else _reasons(model, batch, place, list(candidates))
            columns.append(ExplainedWord(word, known, list(candidates.values()), reasons))
    return columns, named(ranking, model.tagset)


class _Reader:
    """Reads a sentence's trellis, and scores its steps by the functions that the decoder uses."""

    def __init__(
        self,
        model: Model,
        batch: Batch,
        lattice: Lattice,
        probabilities: Array,
        paths: list[list[int]],
    ) -> None:
        self._model, self._probabilities, self._sheet = (
            model,
            probabilities,
            _worksheet(model, batch),
        )
        self._graph, self._trellis = lattice.space.graph.value, lattice.space.trellis.value
        self._names = [*model.tagset.values[TAG], "start"]
        self._paths = [self._states_along(path) for path in paths]

    def _states(self, place: int) -> range:
        return range(self._trellis.ends[place], self._trellis.ends[place + 1])

    def _states_along(self, path: list[int]) -> list[tuple[Any, Any, int]]:
        """For each word: the state before, its span, and the path's score up to it."""
        states, steps, total = self._trellis.states, [], 0
        source = states[0]
        for place, tag in enumerate(path):
            state = next(states[j] for j in self._states(place) if states[j].tag == tag).copy()
            state.tag1, total = source.tag, total + sum(self._scores(place, source, state))
            steps.append((source, state, total))
            source = state
        return steps

    def _scores(self, place: int, source: Any, state: Any) -> tuple[int, int]:
        graph, transitions = self._graph, self._model.main.transitions
        previous, candidate = graph.candidates[source.candidate], graph.candidates[state.candidate]
        note_history(transitions, source.tag1, previous, past := self._trellis.sources[0])
        return (
            transition_score(transitions, past, state.tag),
            emission_score(graph.trie.cells, graph.columns[place + 1].pair, source.tag, candidate),
        )

    def candidates(self, place: int) -> dict[int, Candidate]:
        """By tag: those of the two paths, then the likeliest others."""
        states = self._trellis.states
        others = sorted(
            (states[j] for j in self._states(place)),
            key=lambda state: (-self._probabilities[state.candidate], -state.delta),
        )
        steps = [(rank, *path[place]) for rank, path in enumerate(self._paths, 1)]
        steps += [(0, states[state.psi], state, state.delta) for state in others]
        chosen: dict[int, Candidate] = {}
        for rank, source, state, total in steps:
            tag, shown = self._names[state.tag], [one.tag for one in chosen.values()]
            if tag not in shown and len(shown) < _CANDIDATES:
                nats = (
                    float(n / UNITS_PER_NAT) for n in (*self._scores(place, source, state), total)
                )
                transition, emission, so_far = nats
                probability = float(self._probabilities[state.candidate])
                chosen[int(state.tag)] = Candidate(
                    tag,
                    self._names[source.tag],
                    transition,
                    emission,
                    so_far,
                    probability,
                    rank,
                    self._working(place, rank, state),
                )
        return chosen

    def _working(self, place: int, rank: int, state: Any) -> Working | None:
        if not self._sheet:
            return None
        if rank:
            return self._sheet.along(
                [int(step.tag) for _, step, _ in self._paths[rank - 1][: place + 1]]
            )
        tags = []
        for _ in range(place + 1):
            tags.append(int(state.tag))
            state = self._trellis.states[state.psi]
        return self._sheet.along(tags[::-1])


def _reasons(model: Model, batch: Batch, place: int, tags: list[int]) -> list[Reason]:
    """The features that weigh most for the first of these tags over the second, then against."""
    emissions, tokens, which = model.main.emissions, identify(batch), np.array([place])
    spelled, rows = spell(tokens, which), emissions.guesser.rows
    if is_of_a_class(spelled, emissions.token_classes):
        return []  # It takes the tags of its class, whatever the guesser says.
    keys, _ = features.extract(
        spelled, np.zeros(1), tokens.cases[which], emissions.vocabulary, emissions.classes
    )
    signs, reasons = np.zeros(len(model.main.tags)), []
    signs[tags[:2]] = (1, -1)[: len(tags)]
    for key in keys:
        with np.errstate(over="ignore"):
            span = slice(*row(rows, key))
        if weight := float(signs[rows.labels[span]] @ rows.weights[span]):
            feature = features.describe(
                int(key), batch.words.string(place), model.tagset.values[TAG]
            )
            reasons.append(Reason(feature, weight))
    reasons.sort(key=lambda reason: -abs(reason.weight))
    pro, contra = ([one for one in reasons if one.weight * sign > 0] for sign in (1, -1))
    return pro[:_REASONS] + contra[:_REASONS]
