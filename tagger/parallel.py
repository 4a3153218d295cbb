"""Threads over chunks of work, with results in order. Kernels release the GIL."""

import gc
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

Chunk = TypeVar("Chunk")
Result = TypeVar("Result")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def ordered_map(
    work: Callable[[Chunk], Result], chunks: Iterable[Chunk], jobs: int | None = None
) -> Iterator[Result]:
    """`map`, with only a few chunks under way at once."""
    jobs = jobs or cores()
    chunks = iter(chunks)
    head = list(islice(chunks, 2))
    if jobs == 1 or len(head) < 2:
        yield from map(work, chain(head, chunks))
        return
    with ThreadPoolExecutor(jobs) as pool:
        under_way: deque[Future[Result]] = deque()
        for chunk in chain(head, chunks):
            under_way.append(pool.submit(work, chunk))
            if len(under_way) > 2 * jobs:
                yield under_way.popleft().result()
        while under_way:
            yield under_way.popleft().result()


def pipeline(
    chunks: Iterable[Chunk],
    work: Callable[[Chunk], Result],
    deliver: Callable[[Result], object],
    jobs: int | None = None,
) -> None:
    """Like `ordered_map`, but a result is delivered even while the next chunk is awaited."""
    jobs = jobs or cores()

    def deliver_after(earlier: Future[None] | None, result: Future[Result]) -> None:
        if earlier:
            earlier.result()  # Nothing is delivered after a failure.
        deliver(result.result())

    with ThreadPoolExecutor(jobs) as workers, ThreadPoolExecutor(1) as courier:
        deliveries: deque[Future[None]] = deque()
        for chunk in chunks:
            earlier = deliveries[-1] if deliveries else None
            deliveries.append(courier.submit(deliver_after, earlier, workers.submit(work, chunk)))
            while deliveries and (len(deliveries) > jobs + 1 or deliveries[0].done()):
                deliveries.popleft().result()
        for delivery in deliveries:
            delivery.result()


class collector_paused:
    """For building millions of lists and tuples, which the collector would scan again and again."""

    def __enter__(self) -> None:
        self._was_enabled = gc.isenabled()
        gc.disable()

    def __exit__(self, *_: object) -> None:
        if self._was_enabled:
            gc.enable()


def together(*tasks: Callable[[], Result]) -> list[Result]:
    return list(ordered_map(lambda task: task(), tasks))
