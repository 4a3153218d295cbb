"""Taggers from untagged text, by default and by plain Baum-Welch."""

import time
from typing import Any

from benchmarks import peers
from benchmarks.common import Data, Tagged, percent, row, seconds, table, untag
from tagger import Tagger
from tagger.model.counts import merge_lexicons


def _compare(mode: str, split: str, gold: Tagged, tagged: Tagged, **material: Any) -> None:
    start = time.perf_counter()
    tagger = Tagger.train(tagged, **material)
    elapsed = time.perf_counter() - start
    plain = Tagger.train(tagged, plain=True, **material)
    without = Tagger.train(tagged).accuracy(gold) if tagged else None
    accuracies = without, plain.accuracy(gold), tagger.accuracy(gold)
    row(mode, split, *map(percent, accuracies), f"{elapsed:.1f}")


def run(data: Data) -> None:
    warm_up = data.tagged("ewt-upos.few")
    Tagger.train(warm_up, untagged=untag(warm_up))
    Tagger.train(untagged=untag(warm_up), lexicon={"the": ["A", "B"]})

    table("Given", "Split", "Without the text", "Plain", "Default", "Seconds")
    for split, every in (("ewt-upos", 120), ("hu-upos", 10)):
        train, test = data.tagged(f"{split}.train"), data.tagged(f"{split}.test")
        _compare(f"1 sentence in {every}", split, test, train[::every], untagged=untag(train))
    for split in ("treebank", "ewt-upos", "hu-upos"):
        train = data.tagged(f"{split}.train")
        lexicon = merge_lexicons(*({word: [tag]} for one in train for word, tag in one))
        _compare("a dictionary", split, train, [], untagged=untag(train), lexicon=lexicon)
    for split, states in (("ewt-xpos", 49), ("ewt-upos", 17), ("hu-upos", 16)):
        train = data.tagged(f"{split}.train")
        _compare(f"{states} states", split, train, [], untagged=untag(train), states=states)
    for split, text in (
        ("ewt-upos", "treebank"),
        ("treebank", "ewt-upos"),
        ("ewt-upos", "ewt-upos"),
    ):
        train, test = data.tagged(f"{split}.train"), data.tagged(f"{split}.test")
        _compare(f"all tags, {text} text", split, test, train, untagged=data.words(f"{text}.train"))

    train = data.tagged("ewt-upos.train")
    print(f"\nCRFsuite trains on ewt-upos in {seconds(lambda: peers.crfsuite(train)):.1f} s.")
