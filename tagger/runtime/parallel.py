"""Threads over chunks of work, with results in order. Kernels release the GIL."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain, islice
from operator import call
from typing import Any, TypeVar

Chunk = TypeVar("Chunk")
Result = TypeVar("Result")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def _threads(count: int) -> Iterator[ThreadPoolExecutor]:
    """An interruption does not wait for the work under way."""
    pool, wait = ThreadPoolExecutor(count), True
    try:
        yield pool
    except KeyboardInterrupt:
        wait = False
        raise
    finally:
        pool.shutdown(wait, cancel_futures=True)


def ordered_map(
    work: Callable[[Chunk], Result],
    chunks: Iterable[Chunk],
    jobs: int | None = None,
    ahead: int = 2,
) -> Iterator[Result]:
    """`map`, with up to `ahead` chunks under way for each job. The calling thread reads `chunks`.

    It is also one of the `jobs`: rather than wait for a result, it takes on a chunk itself.
    """
    jobs = jobs or cores()
    chunks = iter(chunks)
    head = list(islice(chunks, 2))
    if jobs == 1 or len(head) < 2:
        yield from map(work, chain(head, chunks))
        return
    under_way: deque[tuple[Chunk, Future[Result]]] = deque()

    def oldest_result() -> Result:
        for place, (chunk, future) in enumerate(list(under_way)):
            if under_way[0][1].done():
                break
            if future.cancel():  # No helper has started on it.
                under_way[place] = chunk, _settled(work, chunk)
        return under_way.popleft()[1].result()

    with _threads(jobs - 1) as helpers:
        for chunk in chain(head, chunks):
            under_way.append((chunk, helpers.submit(work, chunk)))
            while under_way and (len(under_way) > ahead * jobs or under_way[0][1].done()):
                yield oldest_result()
        while under_way:
            yield oldest_result()


def _settled(work: Callable[[Chunk], Result], chunk: Chunk) -> Future[Result]:
    """Works now, but holds back an error, so that the first chunk's is the first raised."""
    future: Future[Result] = Future()
    try:
        future.set_result(work(chunk))
    except Exception as error:
        future.set_exception(error)
    return future


def deliver_in_order(
    chunks: Iterable[Chunk],
    work: Callable[[Chunk], Result],
    deliver: Callable[[Result], object],
    jobs: int | None = None,
) -> None:
    """`map` with results in order, each delivered even while the next chunk is awaited."""
    jobs = jobs or cores()

    def deliver_after(earlier: Future[None] | None, result: Future[Result]) -> None:
        if earlier:
            earlier.result()  # Nothing is delivered after a failure.
        deliver(result.result())

    with _threads(jobs) as workers, _threads(1) as courier:
        deliveries: deque[Future[None]] = deque()
        for chunk in chunks:
            earlier = deliveries[-1] if deliveries else None
            deliveries.append(courier.submit(deliver_after, earlier, workers.submit(work, chunk)))
            while deliveries and (len(deliveries) > jobs + 1 or deliveries[0].done()):
                deliveries.popleft().result()
        for delivery in deliveries:
            delivery.result()


def together(*tasks: Callable[[], Any]) -> list[Any]:
    return list(ordered_map(call, tasks, ahead=len(tasks)))
