"""Keeping `fork` out of the work that holds a lock.

A child process has only the thread that forked. If another thread held a lock at that moment, be
it ours, numba's or that of an import, the child would wait for it for ever.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any

_changed = threading.Condition()
_busy_threads: list[int] = []


@contextmanager
def unforked() -> Iterator[None]:
    """Makes a `fork` in any other thread wait until this block has ended."""
    with _changed:
        _busy_threads.append(threading.get_ident())
    try:
        yield
    finally:
        with _changed:
            _busy_threads.remove(threading.get_ident())
            _changed.notify_all()


def _before_fork() -> None:
    _changed.acquire()
    _changed.wait_for(lambda: set(_busy_threads) <= {threading.get_ident()})


def _in_child() -> None:
    global _changed
    _changed = threading.Condition()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_before_fork, after_in_parent=lambda: _changed.release(), after_in_child=_in_child
    )

if TYPE_CHECKING:
    lazy = cached_property
else:

    class lazy(cached_property):
        """A `cached_property` that no fork interrupts."""

        def __get__(self, instance: Any, owner: Any = None) -> Any:
            with unforked():
                return super().__get__(instance, owner)
