"""Building millions of lists and tuples, which the garbage collector would scan again and again."""

import gc
from collections.abc import Iterable
from itertools import islice
from typing import Self, TypeVar

Item = TypeVar("Item")
_FIT_IN_CACHE = 2_500


class PausedCollector:
    def __enter__(self) -> Self:
        self._was_enabled, self._caught_up = gc.isenabled(), False
        gc.disable()
        return self

    def catch_up(self) -> None:
        """Scan the new objects once: while they are in the cache, and other threads have work."""
        if self._was_enabled and 0 < gc.get_threshold()[0] < gc.get_count()[0]:
            gc.collect(1)
            self._caught_up = True

    def listed(self, items: Iterable[Item]) -> list[Item]:
        """`list`, catching up as the items are made. Those of a list are made already."""
        if isinstance(items, list):
            return items
        made: list[Item] = []
        rest = iter(items)
        while some := list(islice(rest, _FIT_IN_CACHE)):
            self.catch_up()
            made += some
        return made

    def __exit__(self, *_: object) -> None:
        if self._was_enabled:
            gc.enable()
        if self._caught_up:
            # Old garbage is only seen to when new objects set the collector off, so make some.
            _ = tuple([] for _ in range(2 * gc.get_threshold()[0]))
