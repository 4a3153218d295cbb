"""Ratios against the peers. Times are medians, and our model is freshly loaded for each."""

import logging
import os
import sys
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks import peers
from benchmarks.common import (
    TAGGER,
    Data,
    Tagged,
    medians,
    process,
    row,
    seconds,
    size,
    table,
    untag,
)
from tagger import HMM, Tagger
from tagger.hmm.model import random_tables

_ONE_KERNEL = "import numba\n@numba.njit(cache=True)\ndef f(x):\n    return x + 1\nf(1)\n"
_ROUNDS = 10
_SENTENCES_PER_CALL = 1_250
Words = list[list[str]]


def _row(work: str, peer: str, ours: float, theirs: float) -> None:
    row(work, f"{ours:.3g}", peer, f"{theirs:.3g}", f"{theirs / ours:.2f}")


def _fresh(method: str, words: Words) -> float:
    return seconds(partial(getattr(Tagger.load(), method), words))


def _as_split(sentences: Words) -> Words:
    """Each token a string of its own, as when a program splits the lines of a file."""
    return [" ".join(words).split(" ") for words in sentences]


def _in_calls(predict: peers.Predict, words: Words) -> None:
    for start in range(0, len(words), _SENTENCES_PER_CALL):
        predict(words[start : start + _SENTENCES_PER_CALL])


def _predict(data: Data, small: Words, large: Words) -> float:
    """Returns rustling's seconds for `large`."""
    rustling = peers.rustling(data.tagged("ewt-upos.train"))
    for name, words in (("25k", small), ("930k", large)):
        theirs = partial(seconds, partial(rustling, words))
        times = medians(partial(_fresh, "predict", words), theirs, runs=41)
        _row(f"`predict`, {name} tokens", "rustling", *times)
    in_calls = medians(
        lambda: seconds(partial(_in_calls, Tagger.load().predict, large)),
        lambda: seconds(partial(_in_calls, rustling, large)),
        runs=21,
    )
    _row(f"the same, {_SENTENCES_PER_CALL:,} sentences a call", "rustling", *in_calls)
    return times[1]


def run(data: Data) -> None:
    table("Work", "Our seconds", "Against", "Its seconds", "Times as fast")
    small, large = _as_split(data.words("ewt-upos.test")), _as_split(data.words("brown.train"))
    # Before more is loaded, since a large heap puts off the garbage collector's full scans.
    per_token = _predict(data, small, large) / size(large)
    train, brown = data.tagged("ewt-upos.train"), data.tagged("brown.train")
    tnt = peers.trained_tnt(train)
    for name, words, runs in (("25k", small, 7), ("930k", large, 3)):
        theirs = partial(seconds, partial(tnt.tag_sents, words))
        times = medians(partial(_fresh, "tag_sents", words), theirs, runs=runs)
        _row(f"`tag_sents`, {name} tokens", "NLTK TnT", *times)
    Tagger.train(train[:100])
    for name, corpus in (("ewt-upos", train), ("brown", brown)):
        trainers = (partial(seconds, partial(f, corpus)) for f in (Tagger.train, peers.trained_tnt))
        _row(f"`Tagger.train`, {name}", "NLTK TnT", *medians(*trainers, runs=3))
    for states in (17, 49):
        _row(f"Baum-Welch round, {states} states", "hmmlearn", *_baum_welch(untag(train), states))
    _whole_processes(data, brown, per_token)


def _baum_welch(sentences: Words, states: int) -> list[float]:
    from hmmlearn.hmm import CategoricalHMM

    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    symbols = {word: n for n, word in enumerate(sorted({w for words in sentences for w in words}))}
    sequences = [[symbols[word] for word in words] for words in sentences]
    start = random_tables(states, len(symbols), np.random.default_rng(0))
    ours = HMM(start.start, start.transition, start.emission.T)
    ours.baum_welch(sequences, 1)

    def theirs() -> float:
        model = CategoricalHMM(
            states, n_iter=_ROUNDS, tol=-1, init_params="", implementation="scaling"
        )
        model.startprob_, model.transmat_ = ours.start.copy(), ours.transition.copy()
        model.emissionprob_ = ours.emission.copy()
        return seconds(
            partial(model.fit, np.concatenate(sequences)[:, None], list(map(len, sequences)))
        )

    times = medians(
        partial(seconds, partial(ours.baum_welch, sequences, _ROUNDS, -1)), theirs, runs=3
    )
    return [time / _ROUNDS for time in times]


def _whole_processes(data: Data, brown: Tagged, rustling_per_token: float) -> None:
    def clock(*command: object) -> partial[float]:
        return partial(lambda: process(*command)[0])

    def tagging(format: str, *options: str) -> partial[float]:
        process(*TAGGER, "tag", data.written(brown[:1], format), *options)
        return clock(*TAGGER, "tag", data.written(brown, format, 20), *options)

    others = {
        "raw text": tagging("txt"),
        "tsv": tagging("tsv"),
        "CoNLL-U": tagging("conllu"),
        "`--confidence`": tagging("tokens", "--confidence"),
        "`--confidence --to jsonl`": tagging("tokens", "--confidence", "--to", "jsonl"),
    }
    tokens, *times = medians(tagging("tokens"), *others.values(), runs=3)
    _row(
        "`tagger tag`, 18.6M tokens",
        "rustling in memory",
        tokens,
        rustling_per_token * 20 * size(brown),
    )
    for name, time in zip(others, times, strict=True):
        _row(f"the same, {name}", "our `tokens`", time, tokens)

    script = Path(data.scratch, "one_kernel.py")
    script.write_text(_ONE_KERNEL)
    sentence = [*TAGGER, "tag", data.written(brown[:1], "txt")]
    times = medians(clock(*sentence), clock(sys.executable, script), runs=15)
    _row("`tagger tag`, one sentence", "one cached numba call", *times)
    times = medians(
        clock(*TAGGER, "--help"), clock(sys.executable, "-c", "import numpy, click"), runs=9
    )
    _row("`tagger --help`", "importing numpy and click", *times)
    cold = os.environ | {"NUMBA_CACHE_DIR": str(data.scratch / "cache")}
    row("the first run, which compiles", f"{process(*sentence, env=cold)[0]:.3g}", "-", "-", "-")
