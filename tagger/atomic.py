"""The one atomic operation that kernels need, and that numba offers only on GPUs."""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.extending import lower_builtin, type_callable

from tagger.compiled import Array


def claim(counters: Array, position: Any, amount: Any) -> Any:
    """Add to a counter that threads share, and return what it was.

    A thread that sees a write made after this also sees the writes made before it.
    """
    raise NotImplementedError("only compiled code can claim")


@type_callable(claim)
def _type_claim(_: Any) -> Callable[..., Any]:
    return lambda counters, position, amount: counters.dtype(counters, types.int64, counters.dtype)


@lower_builtin(claim, types.Array, types.int64, types.Integer)
def _claim(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.atomic_rmw("add", builder.gep(data, [arguments[1]]), arguments[2], "acq_rel")
