import random

import numpy as np
import pytest

from tagger.data.batch import Batch, Spans
from tagger.runtime import hashing
from tagger.text.identity import identify


@pytest.mark.parametrize("size", [0, 1, 7, 60, 5000])
def test_a_table_behaves_as_a_dict(size):
    rng = random.Random(size)
    pool = [0, 2**64 - 1, *(rng.getrandbits(rng.choice([12, 64])) for _ in range(size))]
    keys, expected = rng.choices(pool, k=2 * size), {}
    for key in keys:
        expected.setdefault(key, len(expected))

    numbers, firsts = hashing.number(np.array(keys, np.uint64))
    assert numbers.tolist() == [expected[key] for key in keys]
    assert firsts.tolist() == [keys.index(key) for key in expected]
    table = hashing.index(np.array(list(expected), np.uint64), 3 * np.arange(len(expected)))
    with np.errstate(over="ignore"):
        found = [hashing.find(table, key) for key in np.array(pool, np.uint64)]
    assert found == [3 * expected[key] if key in expected else -1 for key in pool]


def test_a_word_has_one_key_wherever_it_stands():
    words = ["abcdefghijkl"[:length] for length in range(13)]
    keys = identify(Batch.of([[*words, "and so on"]])).keys[:-1].tolist()
    assert keys == [identify(Batch.of([[word]])).keys[0] for word in words]
    assert len(set(keys)) == len(words)


def test_spans_and_their_keys_are_the_same_before_any_kernel_is_compiled(monkeypatch):
    strings = ["", "a", "a\0b", "北京", "abc", "", "longer"] * 3
    found = []
    for compiling in (False, True):
        monkeypatch.setattr("tagger.data.batch.is_compiling", lambda state=compiling: state)
        found.append(
            [(own.strings(), own.keys().tolist()) for own in map(Spans.of, (strings, strings[3:7]))]
        )
    assert found[0] == found[1]
    assert found[0][0][0] == strings
