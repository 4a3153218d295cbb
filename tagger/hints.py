"""Things that compiled code cannot otherwise tell the compiler. None changes a result."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from tagger.compiled import Array


def at(array: Array, position: Any) -> Any:
    """The position is not negative, so it needs no test for that."""
    return array[position]


def choose(condition: Any, first: Any, second: Any) -> Any:
    """The condition follows no pattern, so a branch on it would often be mispredicted."""
    return np.where(condition, first, second)


def prefetch(array: Array, position: Any) -> None:
    """This element will be read soon. Waits for memory overlap when loops ask ahead."""


def short_loops() -> None:
    """This function's loops make few turns, so unrolling them would only slow the compiler."""


@type_callable(at)
def _type_at(_: Any) -> Callable[..., Any]:
    return lambda array, position: array.dtype(array, types.uint64)


@lower_builtin(at, types.Array, types.uint64)
def _at(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return context.get_function(operator.getitem, signature)(builder, arguments)


@type_callable(choose)
def _type_choose(context: Any) -> Callable[..., Any]:
    def typer(condition: Any, first: Any, second: Any) -> Any:
        kind = context.unify_types(first, second)
        return kind(types.boolean, kind, kind)

    return typer


@lower_builtin(choose, types.boolean, types.Any, types.Any)
def _choose(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    chosen = builder.select(*arguments)
    chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
    return chosen


@type_callable(prefetch)
def _type_prefetch(_: Any) -> Callable[..., Any]:
    return lambda array, position: types.void(array, types.int64)


@lower_builtin(prefetch, types.Array, types.int64)
def _prefetch(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    for_reading, keep_close, is_data = map(cgutils.int32_t, (0, 3, 1))
    builder.call(function, [address, for_reading, keep_close, is_data])
    return context.get_dummy_value()


@type_callable(short_loops)
def _type_short_loops(_: Any) -> Callable[..., Any]:
    return lambda: types.void


@lower_builtin(short_loops)
def _short_loops(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    builder.function.attributes.add("optsize")
    return context.get_dummy_value()
