"""Hot loops: plain Python functions, which numba compiles once there is enough work to repay it.

A `kernel` is called from Python, and a `step` from kernels and other steps. Both give the same
results uncompiled, so they must not rely on numba's widening of small integers. Neither checks
an index. Neither may make or return an array, unless the kernel `allocates`.
"""

import time
from collections.abc import Callable
from typing import Annotated, Any, Generic, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from tagger.runtime.forking import lazy, unforked
from tagger.runtime.steps import STEPS
from tagger.runtime.steps import prefetch as prefetch
from tagger.runtime.steps import untrack as untrack

Array = NDArray[Any]
# Arrays of a model, whose file needs to know their types.
U8 = Annotated[Array, "u1"]
U16 = Annotated[Array, "<u2"]
U32 = Annotated[Array, "<u4"]
U64 = Annotated[Array, "<u8"]
I16 = Annotated[Array, "<i2"]
I32 = Annotated[Array, "<i4"]
I64 = Annotated[Array, "<i8"]
F32 = Annotated[Array, "<f4"]
F64 = Annotated[Array, "<f8"]
Record = Any  # One element of an array of `records`.
Function = TypeVar("Function", bound=Callable[..., Any])
Value = TypeVar("Value")
# Casts for compiled code, typed as the Python numbers that they stand in for. An index that is
# unsigned needs no test for being negative.
int64 = cast(Callable[[Any], int], np.int64)
unsigned = cast(Callable[[Any], int], np.uint64)
float32 = cast(Callable[[Any], float], np.float32)
float64 = cast(Callable[[Any], float], np.float64)

# Kernels run uncompiled until they have taken about as long as it takes to import numba.
PATIENCE_SECONDS = 0.5


def records(**fields: Any) -> np.dtype[Any]:
    """A type of array element whose fields are attributes, compiled or not."""
    return np.dtype((np.record, np.dtype(list(fields.items()), align=True)))


class Handle(Generic[Value]):
    """Hands a named tuple to kernels by its address, where a call would unpack every array again.

    Compiled code can read its fields by name, but it cannot unpack or index it.
    """

    def __init__(self, value: Value) -> None:
        self.value = value

    def __reduce__(self) -> tuple[Any, ...]:
        return Handle, (self.value,)  # A copy's arrays have other addresses.

    @lazy
    def native(self) -> Any:
        from tagger.runtime import jit

        return jit.reference(self.value)


class Kernel:
    patience = PATIENCE_SECONDS  # What is left of it, in this process.

    def __init__(
        self, function: Callable[..., Any], seconds: Callable[..., float] | None, **options: Any
    ) -> None:
        self.function, self._seconds, self._options = function, seconds, options
        self._compiled: Any = None

    def __call__(self, *arguments: Any) -> Any:
        if self._compiled is None:
            if self._seconds and self._seconds(*arguments) < Kernel.patience:
                return self._interpret(arguments)
            with unforked():
                from tagger.runtime import jit

                Kernel.patience, self._compiled = 0, jit.compiled(self.function, self._options)
        return self._compiled(*[one.native if type(one) is Handle else one for one in arguments])

    def _interpret(self, arguments: tuple[Any, ...]) -> Any:
        start = time.perf_counter()
        try:
            with np.errstate(over="ignore"):  # Hashes wrap around.
                return self.function(*(a.value if type(a) is Handle else a for a in arguments))
        finally:
            Kernel.patience -= time.perf_counter() - start


def is_compiling() -> bool:
    """Whether this process has had enough work to run its kernels compiled."""
    return Kernel.patience <= 0


def expect(seconds: float) -> None:
    """Many small calls are coming, which would take about this long uncompiled."""
    if seconds >= Kernel.patience:
        Kernel.patience = 0


def step(function: Function) -> Function:
    STEPS.add(function)
    return function


def kernel(
    seconds: Callable[..., float] | None = None,
    fastmath: bool = False,
    brief: bool = False,
    allocates: bool = False,
) -> Callable[[Callable[..., Value]], Callable[..., Value]]:
    """`seconds` estimates a call's time uncompiled, from its arguments; without it, none runs so.

    `fastmath` lets sums be reordered, so that they vectorise. A `brief` kernel keeps the GIL,
    since winning that back from another thread would take longer than the work. Only one that
    `allocates` can make an array or a list, or return one. It pays by counting references.
    """
    reordering = fastmath and {"reassoc", "contract", "nsz"}  # Infinities keep their meaning.
    return lambda function: Kernel(
        function, seconds, fastmath=reordering, nogil=not brief, _nrt=allocates
    )
