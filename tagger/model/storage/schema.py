"""A model as JSON and named arrays. The annotations of its classes are the only schema."""

from collections.abc import Callable
from dataclasses import is_dataclass
from functools import cache
from itertools import chain, repeat
from types import UnionType
from typing import Annotated, Any, get_args, get_origin, get_type_hints

import numpy as np

from tagger.runtime.compiled import Array


@cache
def _fields(kind: Any) -> dict[str, Any]:
    is_record = is_dataclass(kind) or hasattr(kind, "_fields")
    return get_type_hints(kind, include_extras=True) if is_record else {}


def serialise(value: Any, kind: Any, name: str, put: Callable[[str, Array], object]) -> Any:
    """Returns the JSON for a value of this type. Arrays go to `put`, and leave their shapes."""
    if get_origin(kind) is UnionType:
        return None if value is None else serialise(value, get_args(kind)[0], name, put)
    if get_origin(kind) is Annotated:
        put(name, np.ascontiguousarray(value, get_args(kind)[1]))
        return value.shape
    if get_origin(kind) is dict and _fields(get_args(kind)[0]):
        # JSON's keys are strings, so a tally of records is stored by column.
        return [*map(list, zip(*value, strict=True)), list(value.values())] if value else []
    if fields := _fields(kind):
        return {
            field: serialise(getattr(value, field), field_kind, f"{name}.{field}", put)
            for field, field_kind in fields.items()
        }
    return sorted(value) if isinstance(value, frozenset) else value


def deserialise(data: Any, kind: Any, name: str, get: Callable[[str, Any], Array]) -> Any:
    """Undoes `serialise`. `get` takes an array's name and type. A default may be absent."""
    if get_origin(kind) is UnionType:
        return None if data is None else deserialise(data, get_args(kind)[0], name, get)
    if get_origin(kind) is Annotated:
        return get(name, np.dtype(get_args(kind)[1])).reshape(data)
    if get_origin(kind) is dict and _fields(get_args(kind)[0]):
        return _tally(data, get_args(kind)[0], name)
    if fields := _fields(kind):
        return kind(**{f: deserialise(data[f], fields[f], f"{name}.{f}", get) for f in data})
    if not conform([data], kind):
        raise TypeError(f"{name} is not {kind}")
    return kind(data) if kind is float or get_origin(kind) is frozenset else data


def _tally(columns: list[list[Any]], record: Any, name: str) -> dict[Any, float]:
    if not columns:
        return {}
    kinds = [*_fields(record).values(), float]
    if not all(conform(*pair) for pair in zip(columns, kinds, strict=True)):
        raise TypeError(f"{name} is not a tally of {record}")
    shared: dict[str, str] = {}  # Most of the strings are a few tags, which need one copy each.
    keys = (
        map(tuple, column) if get_origin(kind) is tuple else map(shared.setdefault, column, column)
        for column, kind in zip(columns[:-1], kinds, strict=False)
    )
    entries = map(tuple.__new__, repeat(record), zip(*keys, strict=True))
    return dict(zip(entries, columns[-1], strict=True))


def conform(values: list[Any], kind: Any) -> bool:
    """Returns whether all of these JSON values are of this type."""
    found, inner = set(map(type, values)), get_args(kind)
    if get_origin(kind) is dict:
        return found <= {dict} and conform(list(chain(*map(dict.values, values))), inner[1])
    if inner:
        return found <= {list} and conform(list(chain.from_iterable(values)), inner[0])
    return found <= ({int, float} if kind is float else {kind})
