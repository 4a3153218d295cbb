"""What compiled.py collects and jit.py compiles."""

from collections.abc import Callable
from typing import Any

STEPS: set[Callable[..., Any]] = set()


def prefetch(array: Any, position: Any) -> None:
    """This element will be read soon, so that waits for memory can overlap.

    Our tables outgrow the processor's cache: without this, tagging takes a third longer.
    """


def untrack(items: int, position: int) -> None:
    """The garbage collector may pass over this tuple of the list whose `id` is `items`.

    Only a `brief` kernel, which holds the GIL, may say so.
    """
