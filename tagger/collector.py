"""Building millions of lists and tuples, which the garbage collector would scan again and again.

Nothing here starts a collection. Each would age what it finds, and so bring on a full one.
"""

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def paused_collector() -> Iterator[None]:
    if not gc.isenabled():  # Whoever turned it off, perhaps in another thread, turns it on.
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@contextmanager
def rows_to_fill(sentences: Iterable[object]) -> Iterator[Iterator[list[Any]]]:
    """An empty list for each sentence."""
    if type(sentences) is list:
        rows: list[list[Any]] = [[] for _ in sentences]  # Their scans are over before they fill.
        with paused_collector():
            yield iter(rows)
    else:  # A stream may leave any amount of garbage behind it, so the collector stays on.
        yield iter(list, None)
