"""The tables and names that a caller gives: as arrays, as nested dicts, or in a file."""

import json
from collections.abc import Hashable, Iterable, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tagger.errors import TaggerError
from tagger.runtime.compiled import Array
from tagger.runtime.files import PathLike, replacing

GivenTable = ArrayLike | Mapping[Any, Any]
_FORMAT = "hmm-tagger HMM 1"


def keys_of(*tables: object) -> list[Any] | None:
    """Those of the tables that are dicts, in the order that they first come."""
    keys = chain.from_iterable(table for table in tables if isinstance(table, Mapping))
    return list(dict.fromkeys(keys)) or None


def rows_of(table: Any) -> Iterable[Any]:
    return table.values() if isinstance(table, Mapping) else table if type(table) is list else ()


def _listed(name: str, table: Any, keys: list[Any] | None, *inner: list[Any] | None) -> Any:
    """With lists in place of dicts. `keys` orders the outermost. What is left out is 0."""
    if isinstance(table, Mapping) and keys:
        known = set(keys)
        if stray := [key for key in table if key not in known]:
            raise TaggerError(f"{name} has {stray[0]!r}, which is not among the model's names")
        if inner and (lacking := [key for key in keys if key not in table]):
            raise TaggerError(f"{name} has no row for {lacking[0]!r}")
        table = [table.get(key, 0) for key in keys]
    return [_listed(name, row, *inner) for row in table] if inner and type(table) is list else table


def distributions(name: str, values: GivenTable, *axes: list[Any] | None) -> Array:
    """`axes` has the names along each dimension, if there are any."""
    values, dimensions, rows = _listed(name, values, *axes), len(axes), axes[0]
    try:
        array = np.asarray(values, np.float64)
    except (TypeError, ValueError):
        raise TaggerError(f"{name} must be numbers, in rows of one length") from None
    if array.ndim != dimensions or not array.size:
        raise TaggerError(f"{name} must be a {'table' if dimensions == 2 else 'list'} of numbers")
    if not array.min() >= 0:  # NaN fails this too.
        raise TaggerError(f"{name} must hold probabilities, not {array.min()}")
    totals = np.atleast_1d(array.sum(-1))
    row = int(np.abs(totals - 1).argmax())
    if abs(totals[row] - 1) > 1e-6:
        label = rows[row] if rows and row < len(rows) else row
        where = f"row {label!r} of {name}" if dimensions == 2 else name
        raise TaggerError(f"{where} sums to {totals[row]:.7g}, not 1")
    return array


def names_of(kind: str, names: Iterable[Hashable] | None, count: int) -> list[Any]:
    listed = list(range(count) if names is None else names)
    if not len(listed) == len(set(listed)) == count:
        raise TaggerError(f"{kind} must be {count} different names")
    return listed


def write(path: PathLike, arguments: dict[str, Any]) -> None:
    """Those that make an `HMM`, as JSON, which keeps every digit."""

    def plain(value: object) -> object:
        if isinstance(value, np.ndarray | np.generic):
            return value.tolist()
        raise TaggerError(f"{value!r} cannot be saved; use strings, numbers or tuples as names")

    text = json.dumps({"format": _FORMAT} | arguments, default=plain)
    with replacing(path) as stream:
        stream.write(text.encode())


def read(path: PathLike) -> dict[str, Any]:
    def name(value: Any) -> Any:
        return tuple(map(name, value)) if isinstance(value, list) else value

    try:
        saved = json.loads(Path(path).read_bytes())
        if saved["format"] == _FORMAT:
            names = {key: name(saved[key]) for key in ("states", "symbols", "unknown")}
            hash(tuple(names.values()))
            return names | {key: saved[key] for key in ("start", "transition", "emission")}
    except (ValueError, LookupError, TypeError, RecursionError):
        pass
    raise TaggerError(f"{path}: not a saved HMM; a tagger's model opens with Tagger.load")
