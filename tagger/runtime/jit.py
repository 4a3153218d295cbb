"""All that touches numba, which takes most of a second to import."""

import threading
import zlib
from collections.abc import Callable, Iterator
from types import CodeType, ModuleType
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.experimental import structref
from numba.extending import intrinsic, overload, register_jitable

from tagger.runtime.forking import unforked
from tagger.runtime.kernel_cache import cache_for
from tagger.runtime.step_compiler import StepCompiler
from tagger.runtime.steps import STEPS, prefetch, untrack

_AS_STEP = {"forceinline": True, "no_cfunc_wrapper": True, "pipeline_class": StepCompiler}
_registered: set[Callable[..., Any]] = set()
_registering = threading.Lock()


def compiled(function: Callable[..., Any], options: dict[str, Any]) -> Any:
    """The kernel, to be compiled or read from the cache when it is first called."""
    if numba.config.DISABLE_JIT:
        return (
            (lambda value: value)
            if function is new_handle
            else np.errstate(over="ignore")(function)
        )
    with _registering:
        for step in STEPS - _registered:
            register_jitable(**_AS_STEP, error_model="numpy")(step)
            _registered.add(step)
    entry = function if function is new_handle else _entry(function)  # A handle owns its arrays.
    dispatcher = numba.njit(error_model="numpy", no_cfunc_wrapper=True, **options)(entry)
    dispatcher._cache = cache_for(entry)
    dispatcher.compile = unforked()(dispatcher.compile)
    return dispatcher


def _entry(function: Any) -> Any:
    """`function` of its arguments borrowed. With `*arguments`, numba would type them slowly."""
    code = function.__code__
    names = code.co_varnames[: code.co_argcount]
    # numba's cache notices edits to the kernel's own file only, so its name covers the rest.
    name = f"{function.__name__}_{zlib.crc32(b''.join(_definition(function, set()))):08x}"
    source = (
        f"def {name}({', '.join(names)}): return _body(_borrowed({'), _borrowed('.join(names)}))"
    )
    body = numba.njit(inline="always")(function)
    scope = {"__name__": function.__module__, "_body": body, "_borrowed": _borrowed}
    exec(compile(source, code.co_filename, "exec"), scope)
    return scope[name]


def _definition(function: Any, seen: set[Any]) -> Iterator[bytes]:
    """The function's code, with every step and constant that it reaches, in whatever file."""
    seen.add(function)
    names: list[str] = []
    for code in _nested(function.__code__):
        constants = [one for one in code.co_consts if not isinstance(one, CodeType)]
        yield code.co_code + repr((constants, code.co_names)).encode()
        names += code.co_names
    values = [function.__globals__.get(name) for name in names]
    for module in [one for one in values if isinstance(one, ModuleType)]:
        if module.__name__.startswith("tagger"):
            values += [getattr(module, name, None) for name in names]
    for value in values:
        if isinstance(value, np.ndarray):
            yield value.tobytes()
        elif isinstance(value, int | float | tuple | np.generic):
            yield repr(value).encode()
        elif callable(value) and value in STEPS and value not in seen:
            yield from _definition(value, seen)
        else:
            yield repr(getattr(value, "_fields", ())).encode()


def _nested(code: CodeType) -> Iterator[CodeType]:
    """It and its comprehensions, whose `repr` would differ from one process to the next."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


@structref.register
class _HandleType(types.StructRef):
    pass


class _Native(structref.StructRefProxy):
    pass


structref.define_proxy(_Native, _HandleType, ["value"])


def new_handle(value: Any) -> Any:
    return _Native(value)


@intrinsic
def _uncounted(_: Any, kind: Any) -> Any:
    """The same arrays, without an owner whose references numba would count.

    Counting costs an atomic operation for each array at each step: a third of the time of tagging.
    """

    def disown(context: Any, builder: Any, kind: Any, value: Any) -> Any:
        if isinstance(kind, types.Array):
            array = context.make_array(kind)(context, builder, value)
            array.meminfo = cgutils.get_null_value(array.meminfo.type)
            return array._getvalue()
        if isinstance(kind, types.BaseTuple):
            members = zip(kind, cgutils.unpack_tuple(builder, value), strict=True)
            return context.make_tuple(
                builder, kind, [disown(context, builder, *m) for m in members]
            )
        return value

    return kind(kind), lambda context, builder, _, values: disown(context, builder, kind, values[0])


def _borrowed(value: Any) -> Any:
    raise NotImplementedError("only compiled code borrows")


@overload(_borrowed, jit_options=_AS_STEP)
def _borrow(value):  # type: ignore[no-untyped-def]  # numba compares it with the lambdas.
    if isinstance(value, _HandleType):
        return lambda value: _uncounted(value.value)
    return lambda value: _uncounted(value)


@intrinsic
def _prefetch(_: Any, array: Any, position: Any) -> Any:
    def build(context: Any, builder: Any, _: Any, values: Any) -> None:
        data = context.make_array(array)(context, builder, values[0]).data
        address = builder.bitcast(builder.gep(data, [values[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for_reading, keep_close, is_data = map(cgutils.int32_t, (0, 3, 1))
        builder.call(function, [address, for_reading, keep_close, is_data])

    return types.void(array, types.int64), build


@overload(prefetch, jit_options=_AS_STEP)
def _compiled_prefetch(array, position):  # type: ignore[no-untyped-def]
    return lambda array, position: _prefetch(array, position)


# From Python's stable C interface.
_item = types.ExternalFunction("PyList_GetItem", types.intp(types.intp, types.intp))
_untrack = types.ExternalFunction("PyObject_GC_UnTrack", types.void(types.intp))


@overload(untrack)
def _compiled_untrack(items, position):  # type: ignore[no-untyped-def]
    return lambda items, position: _untrack(_item(items, position))
