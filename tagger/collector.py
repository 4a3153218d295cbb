"""Building millions of lists and tuples, which the garbage collector would scan again and again."""

import gc
from typing import Self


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

    def __exit__(self, *_: object) -> None:
        if self._was_enabled:
            gc.enable()
        if self._caught_up:
            # Old garbage is only seen to when new objects set the collector off, so make some.
            _ = tuple([] for _ in range(2 * gc.get_threshold()[0]))
