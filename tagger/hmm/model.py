"""`HMM`: names for states and symbols, checked parameters, and the three classic problems."""

from collections.abc import Callable, Hashable, Iterable
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from tagger.errors import TaggerError
from tagger.hmm import given, recurrences
from tagger.hmm.display import Decoding, tables_html
from tagger.hmm.expectations import Sequences, Tables, maximise, normalised
from tagger.hmm.recurrences import DenseTrellis, Parameters
from tagger.runtime import ragged
from tagger.runtime.compiled import Array, kernel
from tagger.runtime.files import PathLike

Observations = Iterable[Any]
_IMPOSSIBLE = "the observations are impossible under this model"


class Fit(NamedTuple):
    """What Baum-Welch returns: the model that it reached, and how it got there."""

    model: "HMM"
    history: list[float]  # The log-likelihood at the start of each round.
    converged: bool


class HMM:
    """A first-order hidden Markov model with discrete symbols.

    `start` is (states,), `transition` is (states, states) and `emission` is (states, symbols), with
    a distribution in every row. States and symbols are numbered unless they are given names,
    or the tables are nested dicts, in which what is left out is 0.
    If `unknown` is one of the symbols, it stands for every observation that is not.
    """

    def __init__(
        self,
        start: given.GivenTable,
        transition: given.GivenTable,
        emission: given.GivenTable,
        states: Iterable[Hashable] | None = None,
        symbols: Iterable[Hashable] | None = None,
        unknown: Hashable | None = None,
    ) -> None:
        states = given.keys_of(start, transition, emission) if states is None else list(states)
        symbols = given.keys_of(*given.rows_of(emission)) if symbols is None else list(symbols)
        start = given.distributions("start", start, states)
        transition = given.distributions("transition", transition, states, states)
        emission = given.distributions("emission", emission, states, symbols)
        if transition.shape != (len(start), len(start)) or len(emission) != len(start):
            raise TaggerError(
                f"with {len(start)} start probabilities, transition must be {len(start)} by "
                f"{len(start)} and emission must have {len(start)} rows"
            )
        self.tables = Tables(start.copy(), transition.copy(), emission.T.copy())
        self.states = given.names_of("states", states, len(start))
        self.symbols = given.names_of("symbols", symbols, emission.shape[1])
        self._numbers = {symbol: number for number, symbol in enumerate(self.symbols)}
        if unknown is not None and unknown not in self._numbers:
            raise TaggerError(f"unknown must be one of the symbols, and {unknown!r} is not")
        self.unknown = unknown

    @property
    def start(self) -> Array:
        """This is P(state) at the first step, read-only."""
        return _read_only(self.tables.start)

    @property
    def transition(self) -> Array:
        """This is P(next state | state), with a row for each state, read-only."""
        return _read_only(self.tables.transition)

    @property
    def emission(self) -> Array:
        """This is P(symbol | state), with a row for each state, read-only."""
        return _read_only(self.tables.emission.T)

    def __repr__(self) -> str:
        return f"<HMM with {len(self.states)} states and {len(self.symbols)} symbols>"

    def _repr_html_(self) -> str:
        return tables_html((self.start, self.transition, self.emission), self.states, self.symbols)

    def save(self, path: PathLike) -> None:
        """Writes the model as JSON, which `HMM.load` reads."""
        names = ("start", "transition", "emission", "states", "symbols", "unknown")
        given.write(path, {name: getattr(self, name) for name in names})

    @staticmethod
    def load(path: PathLike) -> "HMM":
        """Returns the model in a file that `save` wrote."""
        return HMM(**given.read(path))

    def _encode(self, observations: Observations) -> Array:
        numbers = self._numbers
        if self.unknown is not None:
            other = numbers[self.unknown]
            return np.array([numbers.get(symbol, other) for symbol in observations], np.int64)
        try:
            return np.fromiter(map(numbers.__getitem__, observations), np.int64)
        except KeyError as error:
            raise TaggerError(f"{error.args[0]!r} is not one of the model's symbols") from None

    def _named(self, path: Array) -> list[Any]:
        return [self.states[state] for state in path.tolist()]

    # Evaluation.

    def _forward(self, symbols: Array) -> tuple[Parameters, DenseTrellis, float]:
        trellis = DenseTrellis.empty(len(symbols), len(self.states))
        model = self.tables.linear
        if np.isnan(log_likelihood := recurrences.run_forward(model, symbols, trellis)):
            model = self.tables.logarithms
            log_likelihood = recurrences.run_forward(model, symbols, trellis)
        return model, trellis, log_likelihood

    def _both_ways(self, observations: Observations) -> tuple[Parameters, DenseTrellis]:
        symbols = self._encode(observations)
        model, trellis, log_likelihood = self._forward(symbols)
        if log_likelihood == -np.inf:
            raise TaggerError(_IMPOSSIBLE)
        recurrences.run_backward(model, symbols, trellis)
        return model, trellis

    def log_likelihood(self, observations: Observations) -> float:
        """Returns log P(observations), which is minus infinity if they are impossible."""
        return self._forward(self._encode(observations))[2]

    def log_forward(self, observations: Observations) -> Array:
        """Returns log alpha, (steps, states): P(the observations up to t, and this state at t)."""
        symbols = self._encode(observations)
        trellis = DenseTrellis.empty(len(symbols), len(self.states))
        trellis.alpha[:] = trellis.scales[:] = -np.inf  # What an impossible step leaves unfilled.
        recurrences.run_forward(self.tables.logarithms, symbols, trellis)
        return np.asarray(trellis.alpha + np.cumsum(trellis.scales)[:, None])

    def log_backward(self, observations: Observations) -> Array:
        """Returns log beta, (steps, states): P(the observations after t | this state at t)."""
        symbols = self._encode(observations)
        trellis = DenseTrellis.empty(len(symbols), len(self.states))
        trellis.scales[:] = 0  # Logarithms need no rescaling.
        recurrences.run_backward(self.tables.logarithms, symbols, trellis)
        return trellis.beta.copy()

    def posteriors(self, observations: Observations) -> Array:
        """Returns gamma, (steps, states): P(this state at t | observations)."""
        model, trellis = self._both_ways(observations)
        alpha, beta = trellis.alpha, trellis.beta
        return np.asarray(np.exp(alpha + beta) if model.logs else alpha * beta)

    def pair_posteriors(self, observations: Observations) -> Array:
        """Returns xi, (steps - 1, states, states): P(i at t and j at t + 1 | observations)."""
        model, trellis = self._both_ways(observations)
        alpha, onward = trellis.alpha[:-1, :, None], trellis.onward[1:, None, :]
        if model.logs:
            return np.asarray(np.exp(alpha + model.transition + onward))
        return np.asarray(alpha * model.transition * onward)

    # Decoding.

    def viterbi(self, observations: Observations) -> Decoding:
        """Returns the likeliest path, and its joint log-probability with the observations."""
        observations = list(observations)
        path, delta, psi = best_path(self.tables, self._encode(observations))
        log_probability = float(delta[-1].max()) if observations else 0.0
        if log_probability == -np.inf:
            raise TaggerError(_IMPOSSIBLE)
        return Decoding(self._named(path), log_probability, delta, psi, self.states, observations)

    def posterior_decode(self, observations: Observations) -> list[Any]:
        """Returns the likeliest state at each step. Together they may not be a possible path."""
        return self._named(self.posteriors(observations).argmax(1))

    def greedy_decode(self, observations: Observations) -> list[Any]:
        """Returns the best next state at each step, which is never reconsidered."""
        model, path = self.tables.logarithms, list[int]()
        for symbol in self._encode(observations):
            scores = (model.transition[path[-1]] if path else model.start) + model.emission[symbol]
            if scores.max() == -np.inf:
                raise TaggerError(f"greedy decoding has no possible state at step {len(path)}")
            path.append(scores.argmax())
        return self._named(np.array(path, np.int64))

    # Learning.

    @staticmethod
    def from_labelled(
        sequences: Iterable[Iterable[tuple[Hashable, Hashable]]],
        smoothing: float = 0.0,
        unknown: Hashable | None = None,
    ) -> "HMM":
        """Counts sequences of (symbol, state), with `smoothing` added to every count.

        If `unknown` is given, it becomes the symbol that stands for any new one. A state emits it
        as often as it emitted symbols that occur only once, plus one.
        """
        if not 0 <= smoothing < np.inf:
            raise TaggerError("smoothing must be 0 or more")
        listed = [pairs for pairs in map(list, sequences) if pairs]
        if not listed:
            raise TaggerError("there is nothing to count")
        symbols: dict[Hashable, int] = {}
        states: dict[Hashable, int] = {}
        symbol = [symbols.setdefault(one, len(symbols)) for one, _ in chain(*listed)]
        state = [states.setdefault(one, len(states)) for _, one in chain(*listed)]
        is_new = unknown is not None and unknown not in symbols
        if is_new:
            symbols[unknown] = len(symbols)
        offsets = ragged.offsets_of(list(map(len, listed)))
        previous = np.roll(state, 1)
        previous[offsets[:-1]] = len(states)  # The last row counts starts.
        transition = np.full((len(states) + 1, len(states)), float(smoothing))
        emission = np.full((len(states), len(symbols)), float(smoothing))
        np.add.at(transition, (previous.tolist(), state), 1)
        np.add.at(emission, (state, symbol), 1)
        if is_new:
            is_single = np.bincount(symbol)[symbol] == 1
            emission[:, -1] += 1 + np.bincount(state, is_single)
        transition = normalised(transition, 1 / len(states))
        return HMM(
            transition[-1], transition[:-1], normalised(emission, 0), states, symbols, unknown
        )

    def baum_welch(
        self,
        sequences: Iterable[Observations],
        rounds: int = 100,
        tolerance: float = 1e-4,
        jobs: int | None = None,
    ) -> Fit:
        """Re-estimates this model until a round gains less log-likelihood than `tolerance`."""
        listed = list(map(list, sequences))
        offsets = ragged.offsets_of(list(map(len, listed)))
        if not offsets[-1]:
            raise TaggerError("there are no observations to learn from")
        data = Sequences(self._encode(chain.from_iterable(listed)), offsets)
        tables, history, converged = baum_welch(self.tables, data, rounds, tolerance, jobs)
        start, transition, emission = tables.start, tables.transition, tables.emission.T
        model = HMM(start, transition, emission, self.states, self.symbols, self.unknown)
        return Fit(model, history, converged)

    @staticmethod
    def from_unlabelled(
        sequences: Iterable[Observations],
        states: int,
        *,
        seed: int = 0,
        restarts: int = 1,
        rounds: int = 100,
        tolerance: float = 1e-4,
        jobs: int | None = None,
    ) -> Fit:
        """Runs Baum-Welch from `restarts` random models, and returns the likeliest `Fit`."""
        listed = list(map(list, sequences))
        symbols = list(dict.fromkeys(chain.from_iterable(listed)))
        if states < 1 or restarts < 1 or not symbols:
            raise TaggerError("learning needs at least one state, one start and one observation")
        generator = np.random.default_rng(seed)

        def fit() -> Fit:
            tables = random_tables(states, len(symbols), generator)
            model = HMM(tables.start, tables.transition, tables.emission.T, symbols=symbols)
            return model.baum_welch(listed, rounds, tolerance, jobs)

        if restarts == 1:
            return fit()
        fits = (fit() for _ in range(restarts))
        return max(fits, key=lambda one: sum(map(one.model.log_likelihood, listed)))

    # Sampling.

    def sample(self, length: int, seed: int | None = None) -> tuple[list[Any], list[Any]]:
        """Returns a path of states, and the observations that it emitted."""
        for_states, for_symbols = np.random.default_rng(seed).random((length, 2)).T.copy()
        path, symbols = np.empty((2, length), np.int64)
        _walk(_cumulative(np.vstack([self.transition, self.start])), for_states, path)
        for state in np.unique(path):
            here = path == state
            symbols[here] = _cumulative(self.emission[state]).searchsorted(
                for_symbols[here], "right"
            )
        return self._named(path), [self.symbols[symbol] for symbol in symbols.tolist()]


def baum_welch(
    tables: Tables,
    data: Sequences,
    rounds: int,
    tolerance: float,
    jobs: int | None = None,
    on_round: Callable[[int, float, Tables], object] = lambda *_: None,
) -> tuple[Tables, list[float], bool]:
    history: list[float] = []
    for number in range(1, rounds + 1):
        counts, log_likelihood = data.expected_counts(tables, jobs)
        on_round(number, log_likelihood, tables)
        tables = maximise(counts, tables)
        history.append(log_likelihood)
        if len(history) > 1 and history[-1] - history[-2] < tolerance:
            return tables, history, True
    return tables, history, False


def best_path(tables: Tables, symbols: Array) -> tuple[Array, Array, Array]:
    """Returns the path, log delta and psi."""
    shape = len(symbols), len(tables.start)
    path, delta, psi = np.empty(len(symbols), np.int64), np.empty(shape), np.empty(shape, np.int32)
    if len(symbols):
        recurrences.viterbi(tables.logarithms, symbols, delta, psi, path)
    return path, delta, psi


def random_tables(states: int, symbols: int, generator: np.random.Generator) -> Tables:
    return Tables(
        generator.dirichlet(np.ones(states)),
        generator.dirichlet(np.ones(states), states),
        generator.dirichlet(np.ones(symbols), states).T.copy(),
    )


@kernel(fastmath=True)
def _walk(cumulative: Array, draws: Array, path: Array) -> None:
    """The last row of `cumulative` is the start."""
    state = len(cumulative) - 1
    for t in range(len(path)):
        following = 0
        while cumulative[state, following] <= draws[t]:
            following += 1
        path[t] = state = following


def _cumulative(rows: Array) -> Array:
    sums = np.cumsum(rows, -1)
    return np.asarray(sums / sums[..., -1:])  # Exactly one at the end, so every draw lands.


def _read_only(array: Array) -> Array:
    view = array.view()
    view.flags.writeable = False
    return view
