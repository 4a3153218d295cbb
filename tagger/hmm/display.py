"""An HMM's tables and a best path's trellis, to print or to show in a notebook."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from tagger.runtime.compiled import Array

_MOST = 50  # Rows or columns in a notebook.


class ShownTable(NamedTuple):
    title: str
    rows: Sequence[Any]
    columns: Sequence[Any]
    cells: list[list[str]]
    marked: Collection[tuple[int, int]] = ()


@dataclass(frozen=True, eq=False)
class Decoding:
    """The best path. Printing it shows the delta and psi tables."""

    path: list[Any]
    log_probability: float
    log_delta: Array = field(repr=False)  # (steps, states): the best path to each state,
    psi: Array = field(repr=False)  # and the number of its previous state; -1 at first.
    states: Sequence[Any] = field(repr=False)
    observations: Sequence[Any] = field(repr=False)

    def _cells(self, most: int | None = None) -> list[list[str]]:
        def cell(delta: float, back: int) -> str:
            return probability(delta) + (f" <- {self.states[back]}" if back >= 0 else "")

        steps = zip(self.log_delta[:most, :most], self.psi[:most, :most], strict=True)
        return [list(map(cell, deltas, backs)) for deltas, backs in steps]

    def __str__(self) -> str:
        steps = zip(self.observations, self._cells(), strict=True)
        rows = [["", *map(str, self.states)], *([str(symbol), *cells] for symbol, cells in steps)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)

    def _repr_html_(self) -> str:
        path = set(enumerate(map(self.states.index, self.path[:_MOST])))
        grid = ShownTable(
            "Viterbi trellis",
            self.observations[:_MOST],
            self.states[:_MOST],
            self._cells(_MOST),
            path,
        )
        note = (
            "Each cell has the best path's probability up to that state, and the state before. "
            f"Green is the best path of all, with probability {probability(self.log_probability)}. "
        )
        return _html([grid], note, max(self.psi.shape))


def tables_html(tables: Sequence[Array], states: list[Any], symbols: list[Any]) -> str:
    """Of the start, transition and emission probabilities."""
    start, transition, emission = (
        [[f"{one:.4g}" for one in row] for row in np.atleast_2d(table)[:_MOST, :_MOST]]
        for table in tables
    )
    grids = [
        ShownTable("Start", [""], states[:_MOST], start),
        ShownTable("Transition, from the row's state", states[:_MOST], states[:_MOST], transition),
        ShownTable("Emission", states[:_MOST], symbols[:_MOST], emission),
    ]
    return _html(grids, "", max(len(states), len(symbols)))


def _html(grids: list[ShownTable], note: str, size: int) -> str:
    from tagger.runtime.pages import render

    cut = f"At most {_MOST} rows and columns are shown." if size > _MOST else ""
    return render("tables", None, grids=grids, note=note + cut)


def probability(logarithm: float) -> str:
    return f"exp({logarithm:.2f})" if -np.inf < logarithm < -700 else f"{np.exp(logarithm):.4g}"
