import itertools
import random

import pytest

from tagger import Tagger
from tagger.model.guesser import examples
from tests.model.reference import Reference

COMMON, RARE = ["the", "The", "a", "cat", "ran", "Bo"], ["owl", "fowl", "yak", "Ann", "Eve", "hops"]
ROUNDING = 0.015  # For each token: a dozen terms, each a multiple of 1/256.


def sentence(rng, words):
    """It opens with a known word, has both letter cases, and is not in Title Case."""
    found = ["The", *rng.choices(words, k=rng.randint(0, 4))]
    return found if sum(map(str.istitle, found)) < 4 else sentence(rng, words)


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("seed", range(25))
def test_scores_and_best_paths_equal_the_reference(seed, order, monkeypatch):
    monkeypatch.setattr(examples, "RARE_WORD", 0)  # The guesser gets no examples.
    rng = random.Random(seed)
    leanings = {word: rng.choices([1, 3, 9], k=4) for word in COMMON + RARE}
    corpus = [
        [(w, rng.choices("WXYZ", leanings[w])[0]) for w in sentence(rng, COMMON * 6 + RARE)]
        for _ in range(rng.randint(15, 80))
    ]
    tagger, reference = Tagger.train(corpus, order=order), Reference(corpus, order)
    for words in (sentence(rng, [*COMMON, *RARE, "howl", "Zed", "new"]) for _ in range(4)):
        paths = itertools.product(reference.tags, repeat=len(words))
        scores = {path: reference.score(words, path) for path in paths}
        slack, ranked = ROUNDING * (len(words) + 1), tagger.nbest(words, 4)
        best = sorted(scores.values(), reverse=True)[:4]
        assert [path.score for path in ranked] == pytest.approx(best, abs=slack)
        assert [scores[tuple(path.tags)] for path in ranked] == pytest.approx(best, abs=slack)
        assert scores[tuple(tagger.predict([words])[0])] == pytest.approx(best[0], abs=slack)
