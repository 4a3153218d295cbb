"""Values remembered by key, and asked for many at a time."""

import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from tagger.runtime import hashing
from tagger.runtime.compiled import Array
from tagger.runtime.forking import unforked

_FIRST_CAPACITY = 1000  # A small job needs no more.


class Cache:
    """It can be shared between threads, and starts afresh when it is full."""

    def __init__(self, kind: Any, capacity: int) -> None:
        self._kind, self._capacity, self._lock = kind, capacity, threading.Lock()
        self._clear(_FIRST_CAPACITY)

    def _clear(self, capacity: int) -> None:
        self._table, self._values = hashing.empty_table(capacity), np.empty(capacity, self._kind)
        self.size = 0

    def get(self, keys: Array, compute: Callable[[Array], Any]) -> Array:
        """`compute` is given the positions of the keys that are new, and returns their values."""
        with unforked(), self._lock:
            if self.size + len(keys) > len(self._values):
                self._clear(max(self._capacity, len(keys)))
            numbers, firsts = np.empty((2, len(keys)), np.int32)
            size, self.size = self.size, len(self._values)  # A failure leaves it to be cleared.
            added = hashing.enter_all(self._table, size, keys, numbers, firsts)
            if added:
                self._values[size : size + added] = compute(firsts[:added])
            self.size = size + added
            return self._values.take(numbers)
