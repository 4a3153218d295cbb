"""Ratios against the peers. Times are medians, and our model is freshly loaded for each."""

import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import peers
from benchmarks.common import (
    TAGGER,
    Data,
    as_split,
    clock,
    medians,
    prose,
    row,
    seconds,
    table,
    untag,
)
from tagger import HMM, Tagger, read_corpus
from tagger.hmm.model import random_tables

_ROUNDS = 10
Words = list[list[str]]


def _row(work: str, peer: str, ours: float, theirs: float) -> None:
    row(work, f"{ours:.3g}", peer, f"{theirs:.3g}", f"{theirs / ours:.2f}")


def _timed(work: Callable[[Any], object], argument: object) -> Callable[[], float]:
    return partial(seconds, partial(work, argument))


def _ours(model: Path, method: str, argument: object) -> Callable[[], float]:
    return lambda: seconds(partial(getattr(Tagger.load(model), method), argument))


def run(data: Data) -> None:
    table("Work", "Our seconds", "Against", "Its seconds", "Times as fast")
    model, train = data.model("ewt-upos"), data.tagged("ewt-upos.train")
    small, large = as_split(data.words("ewt-upos.test")), as_split(data.words("brown.train"))
    # Before more is loaded, since a large heap puts off the garbage collector's full scans.
    rustling = peers.rustling(train)
    for name, words in (("25k", small), ("930k", large)):
        times = medians(_ours(model, "predict", words), _timed(rustling, words), runs=21)
        _row(f"`predict`, {name} tokens", "rustling", *times)
    others = {"NLTK TnT": peers.trained_tnt(train).tag_sents, "CRFsuite": peers.crfsuite(train)}
    for peer, tag in others.items():
        times = medians(_ours(model, "tag_sents", small), _timed(tag, small))
        _row("`tag_sents`, 25k tokens", peer, *times)
    _raw_text(data)

    for name in ("ewt-upos", "brown"):
        corpus = data.tagged(f"{name}.train")
        times = medians(_timed(Tagger.train, corpus), _timed(peers.trained_tnt, corpus))
        _row(f"`Tagger.train`, {name}", "NLTK TnT", *times)
    command = clock(*TAGGER, "train", data.treebank("en_ewt-ud-train"), "-o", data.scratch / "m")
    times = medians(command, _timed(peers.trained_tnt, train), runs=3)
    _row("`tagger train`, all of EWT's CoNLL-U", "NLTK TnT on its UPOS", *times)
    for states in (17, 49):
        _row(f"Baum-Welch round, {states} states", "hmmlearn", *_baum_welch(untag(train), states))


def _raw_text(data: Data) -> None:
    brown = data.tagged("brown.train")
    sample = "\n".join(map(prose, brown[:1000]))
    udpipe, spacy = peers.udpipe(data.treebank("en_ewt-ud-dev")), peers.spacy_small()
    for name, file, peer, annotate in (
        ("Brown ten times", data.written(brown, "txt", 10), "UDPipe", udpipe),
        ("varied text", data.varied(), "UDPipe", udpipe),
        ("varied text", data.varied(), "spaCy", spacy),
    ):
        if annotate:
            command, scale = clock(*TAGGER, "tag", file, "--to", "conllu"), file.stat().st_size
            ours, theirs = medians(command, _timed(annotate, sample), runs=3)
            _row(f"`tagger tag --to conllu`, {name}", peer, ours, theirs * scale / len(sample))

    chinese = data.scratch / "chinese.model"
    Tagger.train(data.treebank("zh_gsd14-ud-train")).save(chinese)
    text = "\n\n".join(
        "".join(word for word, _ in sentence)
        for part in ("dev", "test", "train")
        for sentence in read_corpus(data.treebank(f"zh_gsd14-ud-{part}"))
    )
    for peer, tag in peers.chinese().items():
        times = medians(_ours(chinese, "tag_text", text), _timed(tag, text))
        _row(f"`tag_text`, {len(text):,} Chinese characters", peer, *times)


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
