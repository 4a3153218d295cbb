"""How hot loops are compiled.

A `kernel` is called from Python and a `step` from other compiled code. Neither allocates or
returns an array: callers bring the memory. That lets us turn off numba's reference counting,
which would otherwise cost an atomic operation per array at every call of a step.
"""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.extending import register_jitable
from numpy.typing import NDArray

Array = NDArray[Any]
# One element of a structured array, whose fields compiled code reads as attributes.
Record = Any
Function = TypeVar("Function", bound=Callable[..., Any])
# Casts for compiled code, typed as the Python numbers that they stand in for.
int64 = cast(Callable[[Any], int], np.int64)
float32 = cast(Callable[[Any], float], np.float32)

_OPTIONS = {
    "_nrt": False,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    # Sums may be reordered, so that they vectorise. Infinities keep their meaning.
    "fastmath": {"reassoc", "contract", "nsz"},
}
_MARKS = (b"@kernel", b"@brief_kernel", b"@step", b"@stage", b"@lower_builtin")


def _fingerprint_of_compiled_sources() -> str:
    sources = (path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    compiled = (source for source in sources if any(mark in source for mark in _MARKS))
    return f"{zlib.crc32(b''.join(compiled)):08x}"


# numba's cache misses edits to a step in another file, so kernels carry this in their names.
# It covers every file that has a @kernel or a @step: keep their constants in such files.
_FINGERPRINT = _fingerprint_of_compiled_sources()


def kernel(function: Function, nogil: bool = True) -> Function:
    function.__qualname__ += f"_{_FINGERPRINT}"
    try:
        return cast(Function, numba.njit(nogil=nogil, cache=True, **_OPTIONS)(function))
    except RuntimeError:  # Neither the install nor the user's cache folder can be written.
        return cast(Function, numba.njit(nogil=nogil, **_OPTIONS)(function))


def brief_kernel(function: Function) -> Function:
    """It keeps the GIL. Winning that back from another thread would take longer than the work."""
    return kernel(function, nogil=False)


def step(function: Function) -> Function:
    return cast(Function, register_jitable(forceinline=True, **_OPTIONS)(function))


def stage(function: Function) -> Function:
    """A long step. It is pasted into its caller, which saves compiling it alone as well."""
    return cast(Function, numba.njit(inline="always", **_OPTIONS)(function))


def on_first_compile(notify: Callable[[], object]) -> None:
    """Call `notify` when a kernel turns out not to be in the cache."""
    _FIRST_COMPILE.callback = notify


class _FirstCompile(event.Listener):  # type: ignore[misc]
    callback: Callable[[], object] | None = None
    _seen = False

    def on_start(self, _: object) -> None:
        if self.callback and not self._seen:
            self._seen = True
            self.callback()

    def on_end(self, _: object) -> None:
        pass


_FIRST_COMPILE = _FirstCompile()
event.register("numba:compile", _FIRST_COMPILE)
