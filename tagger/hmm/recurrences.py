"""The forward, backward and Viterbi recurrences, named as in Rabiner's tutorial (1989).

Forward and backward rescale each step, which is fast, and exact unless a state falls hundreds of
orders of magnitude behind and matters later. `forward` notices when that could have happened, and
the caller then runs the same recurrences on logarithms: `logs` selects the arithmetic.
"""

from typing import NamedTuple

import numpy as np

from tagger.runtime.compiled import Array, kernel, step

# If every state is predicted with at least this probability, whatever underflowed before is
# negligible, provided that rescaling has not magnified it by more than 1 / _MOST_MAGNIFIED since.
_AMPLE, _MOST_MAGNIFIED = 1e-50, 1e-200


class Parameters(NamedTuple):
    """Probabilities, or their logarithms."""

    start: Array  # (states,)
    transition: Array  # (from, to)
    reverse: Array  # (to, from)
    emission: Array  # (symbols, states)
    logs: bool


class DenseTrellis(NamedTuple):
    """Room for one sequence."""

    alpha: Array  # (steps, states), each step divided by its scale so that it sums to one.
    beta: Array  # (steps, states), divided by the scales of the later steps.
    scales: Array  # (steps,): P(symbol | the symbols before it).
    onward: Array  # (steps, states): emission * beta / scale, the part of xi after the transition.

    @staticmethod
    def empty(steps: int, states: int) -> "DenseTrellis":
        alpha, beta, onward = np.empty((3, steps, states))
        return DenseTrellis(alpha, beta, np.empty(steps), onward)


@step
def times(first: float, second: float, logs: bool) -> float:
    return first + second if logs else first * second


@step
def plus(first: float, second: float, logs: bool) -> float:
    return float(np.logaddexp(first, second)) if logs else first + second


@step
def zero(logs: bool) -> float:
    return -np.inf if logs else 0.0


@step
def inverse(value: float, logs: bool) -> float:
    return -value if logs else 1 / value


@step
def add_product(matrix: Array, vector: Array, result: Array, logs: bool) -> None:
    """result += matrix @ vector.

    Eight rows at once share each read of the vector. Without that, a round of Baum-Welch takes a
    fifth longer with 17 states, and half as long again with 49.
    """
    done = 0
    while not logs and done + 8 <= len(result):
        rows, sums = matrix[done : done + 8], result[done : done + 8]
        a = b = c = d = e = f = g = h = 0.0
        for k in range(len(vector)):
            x = vector[k]
            a, b, c, d = (
                a + x * rows[0, k],
                b + x * rows[1, k],
                c + x * rows[2, k],
                d + x * rows[3, k],
            )
            e, f, g, h = (
                e + x * rows[4, k],
                f + x * rows[5, k],
                g + x * rows[6, k],
                h + x * rows[7, k],
            )
        sums[0], sums[1], sums[2], sums[3] = sums[0] + a, sums[1] + b, sums[2] + c, sums[3] + d
        sums[4], sums[5], sums[6], sums[7] = sums[4] + e, sums[5] + f, sums[6] + g, sums[7] + h
        done += 8
    for row in range(done, len(result)):
        total, values = result[row], matrix[row]
        for k in range(len(vector)):
            total = plus(total, times(values[k], vector[k], logs), logs)
        result[row] = total


@step
def forward(model: Parameters, symbols: Array, trellis: DenseTrellis) -> float:
    """Fill alpha and the scales. Returns the log-likelihood, or NaN if only logs can tell it."""
    logs = model.logs
    log_likelihood, magnified = 0.0, 1.0
    for t in range(len(symbols)):
        alpha, emission = trellis.alpha[t], model.emission[symbols[t]]
        for j in range(len(alpha)):
            alpha[j] = zero(logs) if t else model.start[j]
        if t:
            add_product(model.reverse, trellis.alpha[t - 1], alpha, logs)
        scale, scarce = zero(logs), 0
        for j in range(len(alpha)):
            scarce += alpha[j] < _AMPLE
            alpha[j] = times(alpha[j], emission[j], logs)
            scale = plus(scale, alpha[j], logs)
        magnified = scale * (magnified if scarce else 1.0)
        if not logs and magnified < _MOST_MAGNIFIED:
            return np.nan
        if scale == -np.inf:
            return -np.inf
        factor = inverse(scale, logs)
        for j in range(len(alpha)):
            alpha[j] = times(alpha[j], factor, logs)
        trellis.scales[t] = scale
        log_likelihood += scale if logs else np.log(scale)
    return log_likelihood


@step
def backward(model: Parameters, symbols: Array, trellis: DenseTrellis) -> None:
    """Fill beta and `onward`, given the scales."""
    logs, last = model.logs, len(symbols) - 1
    for t in range(last, -1, -1):
        beta, onward, emission = trellis.beta[t], trellis.onward[t], model.emission[symbols[t]]
        for i in range(len(beta)):
            beta[i] = zero(logs) if t < last else (0.0 if logs else 1.0)
        if t < last:
            add_product(model.transition, trellis.onward[t + 1], beta, logs)
        factor = inverse(trellis.scales[t], logs)
        for j in range(len(beta)):
            onward[j] = times(times(emission[j], beta[j], logs), factor, logs)


run_forward, run_backward = kernel(fastmath=True)(forward), kernel(fastmath=True)(backward)


@kernel()
def viterbi(model: Parameters, symbols: Array, delta: Array, psi: Array, path: Array) -> None:
    """Fill the tables and the best path. `model` holds logarithms."""
    states = len(model.start)
    for j in range(states):
        delta[0, j], psi[0, j] = model.start[j] + model.emission[symbols[0], j], -1
    for t in range(1, len(symbols)):
        for j in range(states):
            best, best_score = 0, -np.inf
            for i in range(states):
                score = delta[t - 1, i] + model.reverse[j, i]
                if score > best_score:
                    best, best_score = i, score
            delta[t, j], psi[t, j] = best_score + model.emission[symbols[t], j], best
    path[-1] = 0
    for j in range(states):
        if delta[-1, j] > delta[-1, path[-1]]:
            path[-1] = j
    for t in range(len(symbols) - 1, 0, -1):
        path[t - 1] = psi[t, path[t]]
