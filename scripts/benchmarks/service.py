"""Many short texts, other processes, and the start of a service."""

import gzip
import multiprocessing
import os
import pickle
import statistics
import sys
import time
from collections import deque
from functools import partial
from pathlib import Path

from benchmarks.common import TAGGER, Data, medians, process, prose, row, seconds, table
from tagger import Tagger

_TEXTS = 100_000
_ANNOTATE = """
import gzip, sys
from tagger import Tagger
Tagger.load().annotate(gzip.open(sys.argv[1], "rt", encoding="utf-8").read())
"""
_PIPE = """
import sys
from tagger import Tagger
for _ in Tagger.load().pipe(f"Order {n} came late." for n in range(int(sys.argv[1]))):
    pass
"""


def run(data: Data) -> None:
    table("Work", "Seconds", "Against", "Its seconds", "Times as long")
    texts = ([prose(one) for one in data.tagged("brown.train")] * 3)[:_TEXTS]
    _many_texts(texts)
    _latency(data)
    table("Start", "Seconds", "Peak MB")
    _starts(data)


def _row(work: str, against: str, ours: float, other: float) -> None:
    row(work, f"{ours:.3g}", against, f"{other:.3g}", f"{ours / other:.2f}")


def _many_texts(texts: list[str]) -> None:
    import pandas

    tagger = Tagger.load()
    tagger.warm_up()
    joined = partial(seconds, partial(tagger.annotate, "\n\n".join(texts)))
    joined()
    piped = partial(seconds, lambda: deque(tagger.pipe(texts), maxlen=0))
    kept = partial(seconds, lambda: list(tagger.pipe(texts)))
    tabled = partial(seconds, lambda: pandas.DataFrame(tagger.table(texts)))
    *times, yardstick = medians(piped, kept, tabled, joined, runs=3)
    names = "`pipe`, 100,000 texts", "the same, into a list", "`table`, into a DataFrame"
    for name, taken in zip(names, times, strict=True):
        _row(name, "`annotate` on them joined", taken, yardstick)

    def pooled() -> object:
        with multiprocessing.Pool(2) as pool:
            return pool.map(tagger.annotate, texts[:10_000])

    looped = partial(seconds, lambda: list(map(tagger.annotate, texts[:10_000])))
    name = (
        f"`Pool(2).map` of `annotate`, 10,000 texts; the pickle has {len(pickle.dumps(tagger))} B"
    )
    _row(name, "a loop", *medians(partial(seconds, pooled), looped, runs=1))


def _latency(data: Data) -> None:
    tagger, times = Tagger.load(), []
    tagger.warm_up()
    for paragraph in _novel(data).split("\n\n"):
        start = time.perf_counter()
        tagger.annotate(paragraph)
        times.append(time.perf_counter() - start)
    _row(
        "the slowest paragraph after `warm_up`", "the median", max(times), statistics.median(times)
    )


def _novel_path(data: Data) -> Path:
    return data.folder / "prose" / "moby-dick.en.txt.gz"


def _novel(data: Data) -> str:
    with gzip.open(_novel_path(data), "rt", encoding="utf-8") as stream:
        return stream.read()


def _starts(data: Data) -> None:
    def report(name: str, *command: object, cache: str) -> None:
        folders = {"NUMBA_CACHE_DIR": str(data.scratch / cache)}
        taken, peak = process(*command, env=os.environ | folders)
        row(name, f"{taken:.1f}", f"{peak:.0f}")

    novel = *TAGGER, "tag", _novel_path(data), "--to", "conllu"
    warm_up = sys.executable, "-c", "import tagger; tagger.Tagger.load().warm_up()"
    report(
        "`annotate` on a novel, with an empty cache",
        sys.executable,
        "-c",
        _ANNOTATE,
        _novel_path(data),
        cache="first",
    )
    report("`tagger compile`, with an empty cache", *TAGGER, "compile", cache="compiled")
    report("a novel to CoNLL-U, with an empty cache", *novel, cache="empty")
    report("the same, after `tagger compile`", *novel, cache="compiled")
    report("Python, `load` and `warm_up`, after it", *warm_up, cache="compiled")
    for count in (100_000, 1_000_000):
        report(
            f"`pipe`, {count:,} short texts", sys.executable, "-c", _PIPE, count, cache="compiled"
        )
