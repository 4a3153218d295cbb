import numpy as np
import pytest

from tagger.runtime.cache import Cache


def test_values_are_right_and_seldom_computed_though_it_keeps_filling_up():
    rng, cache, computed = np.random.default_rng(0), Cache(np.uint64, 3000), []
    for size in (0, 5, 900, 4000, *[500] * 40):
        keys = rng.zipf(1.2, size).astype(np.uint64)
        squares = cache.get(
            keys, lambda new, keys=keys: computed.append(len(new)) or keys[new] ** 2
        )
        assert squares.tolist() == (keys**2).tolist()
    assert 4000 < sum(computed) < 12_000


def test_a_failure_leaves_no_key_without_its_value():
    cache, keys = Cache(object, 10), np.arange(3, dtype=np.uint64)
    with pytest.raises(ZeroDivisionError):
        cache.get(keys, lambda _: 1 / 0)
    assert cache.get(keys, lambda new: list(map(str, new))).tolist() == ["0", "1", "2"]
