"""How compiled code reads a `Handle`: through one pointer, and a field at a time.

numba passes a tuple as all of its numbers, which for a model are hundreds. Writing and optimising
such calls, and counting references in them, takes a third of the time of compiling.
"""

import zlib
from collections.abc import Iterator
from functools import cache
from typing import Any, cast

import numba
import numpy as np
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_getattr_generic,
    models,
    register_model,
    unbox,
)
from numba.np.arrayobj import populate_array


class _ReferenceType(types.Type):
    """The address of a named tuple's fields, which lie end to end in words of 64 bits."""

    def __init__(self, name: str, members: tuple[tuple[str, Any], ...]) -> None:
        self.fields: dict[str, tuple[int, Any]] = {}  # The first word and the type of each.
        self.words = 0
        for field, member in members:
            self.fields[field] = self.words, member
            is_array = isinstance(member, types.Array)
            self.words += 1 + member.ndim if is_array else getattr(member, "words", 1)
        # numba tells types apart by their names, which it also writes into every symbol.
        super().__init__(f"{name}_{zlib.crc32(repr(members).encode()):08x}")


class Reference:
    """It stands for a named tuple of numbers, contiguous arrays and other such tuples."""

    def __init__(self, value: Any) -> None:
        self._value, self._words = value, np.array(list(_words_of(value)), np.int64)
        self._numba_type_, self.address = _type_of(value), self._words.ctypes.data


def _type_of(value: Any) -> Any:
    if isinstance(value, tuple):
        members = zip(cast(Any, value)._fields, map(_type_of, value), strict=True)
        return _tuple_type(type(value).__name__, tuple(members))
    if isinstance(value, np.ndarray):
        return _array_type(value.dtype, value.ndim)
    return numba.typeof(value)


_tuple_type = cache(_ReferenceType)


@cache
def _array_type(element: np.dtype[Any], axes: int) -> Any:
    return types.Array(numba.from_dtype(element), axes, "C")


def _words_of(value: Any) -> Iterator[int]:
    if isinstance(value, tuple):
        for member in value:
            yield from _words_of(member)
    elif isinstance(value, np.ndarray):
        if not value.flags.c_contiguous:
            raise ValueError("a handle takes only contiguous arrays")
        yield from (value.ctypes.data, *value.shape)
    else:
        yield np.frombuffer(np.array(value).tobytes().ljust(8, b"\0"), np.int64)[0]


@register_model(_ReferenceType)
class _Pointer(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, cgutils.intp_t.as_pointer())


@unbox(_ReferenceType)
def _unbox(kind: Any, reference: Any, c: Any) -> Any:
    address = c.pyapi.object_getattr_string(reference, "address")
    pointer = c.builder.bitcast(c.pyapi.long_as_voidptr(address), c.context.get_value_type(kind))
    c.pyapi.decref(address)
    return NativeValue(pointer)


@infer_getattr
class _Fields(AttributeTemplate):
    key = _ReferenceType

    def generic_resolve(self, kind: Any, name: str) -> Any:
        return kind.fields[name][1] if name in kind.fields else None


@lower_getattr_generic(_ReferenceType)
def _read_field(context: Any, builder: Any, kind: Any, pointer: Any, name: str) -> Any:
    first, member = kind.fields[name]

    def load(word: int, as_type: Any) -> Any:
        place = cgutils.gep_inbounds(builder, pointer, first + word)
        value = builder.load(builder.bitcast(place, as_type.as_pointer()))
        # It never changes, so a write to an array is no reason to read it again.
        value.set_metadata("invariant.load", builder.module.add_metadata([]))
        return value

    if isinstance(member, _ReferenceType):
        return cgutils.gep_inbounds(builder, pointer, first)
    model = context.data_model_manager[member]
    if not isinstance(member, types.Array):
        return model.from_data(builder, load(0, model.get_data_type()))
    array = context.make_array(member)(context, builder)
    shape = [load(1 + axis, cgutils.intp_t) for axis in range(member.ndim)]
    strides = [cgutils.intp_t(context.get_abi_sizeof(context.get_data_type(member.dtype)))]
    for length in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], length))
    populate_array(array, load(0, array.data.type), shape, strides, strides[-1], None)
    return array._getvalue()
