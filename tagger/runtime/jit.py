"""Handing kernels to numba. It takes most of a second to import, so this is imported late."""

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
from numba.extending import lower_builtin, overload, register_jitable, type_callable

from tagger.runtime.compilers import KernelCompiler, StepCompiler
from tagger.runtime.forking import unforked
from tagger.runtime.kernel_cache import cache_for
from tagger.runtime.references import Reference
from tagger.runtime.steps import STEPS, prefetch, untrack

_AS_STEP = {"forceinline": True, "no_cfunc_wrapper": True, "pipeline_class": StepCompiler}
_registered: set[Callable[..., Any]] = set()
_registering = threading.Lock()


def compiled(function: Callable[..., Any], options: dict[str, Any]) -> Any:
    """The kernel, to be compiled or read from the cache when it is first called."""
    if numba.config.DISABLE_JIT:
        return np.errstate(over="ignore")(function)
    with _registering:
        for step in (STEPS | {function}) - _registered:
            register_jitable(**_AS_STEP, error_model="numpy")(step)
            _registered.add(step)
    entry = _entry(function)
    dispatcher = numba.njit(
        error_model="numpy", no_cfunc_wrapper=True, pipeline_class=KernelCompiler, **options
    )(entry)
    dispatcher._cache = cache_for(entry)
    dispatcher.compile = unforked()(dispatcher.compile)
    return dispatcher


def reference(value: Any) -> Any:
    return value if numba.config.DISABLE_JIT else Reference(value)


def _entry(function: Any) -> Any:
    """Returns a function that calls this one. With `*arguments`, numba would type them slowly."""
    code = function.__code__
    arguments = ", ".join(code.co_varnames[: code.co_argcount])
    # numba's cache notices edits to the kernel's own file only, so its name covers the rest.
    name = f"{function.__name__}_{zlib.crc32(b''.join(_definition(function, set()))):08x}"
    source = f"def {name}({arguments}): return _body({arguments})"
    scope = {"__name__": function.__module__, "_body": function}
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


@type_callable(prefetch)
def _type_of_prefetch(_: Any) -> Any:
    return lambda array, position: types.void


@lower_builtin(prefetch, types.Array, types.Integer)
def _prefetch(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.data_model_manager[signature.args[0]].get(builder, values[0], "data")
    position = context.cast(builder, values[1], signature.args[1], types.intp)
    address = builder.bitcast(builder.gep(data, [position]), cgutils.voidptr_t)
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    for_reading, keep_close, is_data = map(cgutils.int32_t, (0, 3, 1))
    builder.call(function, [address, for_reading, keep_close, is_data])
    return context.get_dummy_value()


# From Python's stable C interface.
_item = types.ExternalFunction("PyList_GetItem", types.intp(types.intp, types.intp))
_untrack = types.ExternalFunction("PyObject_GC_UnTrack", types.void(types.intp))


@overload(untrack)
def _compiled_untrack(items, position):  # type: ignore[no-untyped-def]
    return lambda items, position: _untrack(_item(items, position))
