"""A model as JSON and named arrays. The annotations of its classes are the only schema."""

from collections.abc import Callable
from dataclasses import is_dataclass
from functools import cache
from itertools import chain
from types import UnionType
from typing import Annotated, Any, get_args, get_origin, get_type_hints

import numpy as np

from tagger.runtime.compiled import Array


@cache
def _fields(kind: Any) -> dict[str, Any]:
    is_record = is_dataclass(kind) or hasattr(kind, "_fields")
    return get_type_hints(kind, include_extras=True) if is_record else {}


def serialise(value: Any, kind: Any, name: str, put: Callable[[str, Array], object]) -> Any:
    """The JSON for a value of this type. Arrays go to `put`, and leave only their shapes."""
    if get_origin(kind) is UnionType:
        return None if value is None else serialise(value, get_args(kind)[0], name, put)
    if get_origin(kind) is Annotated:
        put(name, np.ascontiguousarray(value, get_args(kind)[1]))
        return value.shape
    if fields := _fields(kind):
        return {
            field: serialise(getattr(value, field), own, f"{name}.{field}", put)
            for field, own in fields.items()
        }
    return sorted(value) if isinstance(value, frozenset) else value


def deserialise(data: Any, kind: Any, name: str, get: Callable[[str, Any], Array]) -> Any:
    """The reverse. `get` takes an array's name and type. A field with a default may be absent."""
    if get_origin(kind) is UnionType:
        return None if data is None else deserialise(data, get_args(kind)[0], name, get)
    if get_origin(kind) is Annotated:
        return get(name, np.dtype(get_args(kind)[1])).reshape(data)
    if fields := _fields(kind):
        return kind(**{f: deserialise(data[f], fields[f], f"{name}.{f}", get) for f in data})
    if not conform([data], kind):
        raise TypeError(f"{name} is not {kind}")
    return kind(data) if kind is float or get_origin(kind) is frozenset else data


def conform(values: list[Any], kind: Any) -> bool:
    """Whether all of these JSON values are of this type."""
    found, inner = set(map(type, values)), get_args(kind)
    if get_origin(kind) is dict:
        return found <= {dict} and conform(list(chain(*map(dict.values, values))), inner[1])
    if inner:
        return found <= {list} and conform(list(chain.from_iterable(values)), inner[0])
    return found <= ({int, float} if kind is float else {kind})
