"""Forward-backward over the lattice that Viterbi searched."""

from typing import NamedTuple

import numpy as np

from tagger.compiled import Array, Record, int64, step
from tagger.lattice.layout import Lattice
from tagger.model.trie import UNITS_PER_NAT

# An edge's expected count. `previous` and `token` are positions in the batch, -1 the boundary.
EVENT = np.dtype(
    [(name, np.int32) for name in ("tag2", "previous", "tag1", "token", "tag")]
    + [("weight", np.float32)]
)
# Dropping less likely edges keeps expected counts sparse.
SMALLEST_EVENT = 0.01


class Sums(NamedTuple):
    forward: Array  # For each state.
    posteriors: Array  # For each state.
    flows: Array  # The posterior of each edge.


@step
def forward_backward(lattice: Lattice, columns: Array, temperature: float, sums: Sums) -> float:
    """Fill in the posterior of each state and edge of one piece's columns.

    Returns the log of all paths' scores.
    """
    states, edges = lattice.states, lattice.edges
    forward, posteriors, flows = sums
    to_nats = 1 / (UNITS_PER_NAT * temperature)
    # Forward values are kept as multiples of each state's best path, rescaled column by column,
    # so that no exponent is positive and the best edge needs none.
    forward[columns[0].begin], posteriors[columns[0].begin] = 1.0, 0.0
    scale, log_scale = 1.0, 0.0
    for column in columns[1:]:
        largest, log_scale = 0.0, log_scale - (np.log(scale) if scale < 1 else 0.0)
        for number in range(column.begin, column.end):
            total = 0.0
            for edge in range(states[number - 1].edges_end, states[number].edges_end):
                source = edges[edge].source
                loss = states[source].delta + edges[edge].score - states[number].delta
                flows[edge] = forward[source] * scale
                if loss:
                    flows[edge] *= np.exp(np.float32(loss * to_nats))
                total += flows[edge]
            forward[number], posteriors[number] = total, 0.0
            largest = max(largest, total)
        scale = 1 / largest if largest > 1e100 else 1.0

    first, last = columns[-1].begin, columns[-1].end
    best, total = states[first].delta, 0.0
    for number in range(first, last):
        best = max(best, states[number].delta)
    for number in range(first, last):
        posteriors[number] = forward[number] * np.exp((states[number].delta - best) * to_nats)
        total += posteriors[number]
    for number in range(first, last):
        posteriors[number] /= total
    # Backward: each state hands its posterior to its edges, in proportion to what they brought.
    for place in range(len(columns) - 1, 0, -1):
        for number in range(columns[place].begin, columns[place].end):
            share = posteriors[number] / forward[number] if posteriors[number] else 0.0
            for edge in range(states[number - 1].edges_end, states[number].edges_end):
                flows[edge] *= share
                posteriors[edges[edge].source] += flows[edge]
    return float(best * to_nats + log_scale + np.log(total))


@step
def marginals(
    lattice: Lattice, posteriors: Array, column: Record, tag: int
) -> tuple[float, int, float]:
    """The posterior of `tag` in a column, then the likeliest tag there and its posterior."""
    current, mass = -1, 0.0
    own, best, best_mass = 0.0, tag, 0.0
    for number in range(column.begin, column.end):
        here = int64(lattice.states[number].tag)
        mass = posteriors[number] + (mass if here == current else 0.0)
        current = here
        own = mass if here == tag else own
        if mass > best_mass:
            best, best_mass = here, mass
    return own, best, best_mass


@step
def collect_events(
    lattice: Lattice, flows: Array, columns: Array, first: int, events: Array, count: int
) -> int:
    """Append the likely edges to `events`, and return their new count, or -1 if they overflow."""
    states, length = lattice.states, len(columns) - 2
    for column in range(1, length + 2):
        for number in range(columns[column].begin, columns[column].end):
            for edge in range(states[number - 1].edges_end, states[number].edges_end):
                if flows[edge] >= SMALLEST_EVENT:
                    if count == len(events):
                        return -1
                    event, source = events[count], states[lattice.edges[edge].source]
                    event.previous = first + column - 2 if column > 1 else -1
                    event.token = first + column - 1 if column <= length else -1
                    event.tag2, event.tag1, event.tag = source.tag1, source.tag, states[number].tag
                    event.weight = flows[edge]
                    count += 1
    return count
