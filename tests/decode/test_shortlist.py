"""Shortlists against ones that are worked out here, from the sentences."""

import math
import random
from collections import Counter

import numpy as np
import pytest

from tagger import Tagger
from tagger.data.batch import Batch
from tagger.decode.candidates import FREE, Pruning
from tagger.decode.groups import build_lattice
from tagger.decode.lattice import NONE_GIVEN
from tagger.model.scores import neighbours
from tagger.model.scores.trie import UNITS_PER_NAT

WORDS, TAGS = ["the", "a", "b", "c", "d", "e"], "UVWXYZ"
MARGIN, ROUNDING = 1.0, 0.13
PRUNING = Pruning(ratio=0.0, most=99, beam=math.inf, margin=MARGIN)


def random_corpus(seed):
    """Each word leans to some tags for itself, and to others for the word after it."""
    rng = random.Random(seed)
    own, onward = ({w: rng.choices([1, 4, 20], k=6) for w in ["", *WORDS]} for _ in range(2))
    corpus = []
    for _ in range(100):
        words = rng.choices(WORDS, [9, 7, 5, 3, 2, 1], k=rng.randint(1, 8))
        pairs = zip(["", *words], words, strict=False)
        corpus.append([(w, rng.choices(TAGS, np.multiply(onward[v], own[w]))[0]) for v, w in pairs])
    return corpus


def lifts(corpus, word, step):
    """For each tag, the log of how much likelier it is at this distance from the word."""
    tokens = [token for sentence in corpus for token in [*sentence, ("", "$")]]
    totals = Counter(tag for _, tag in tokens)
    places = [place for place, token in enumerate(tokens) if token[0] == word]
    seen = Counter(tokens[(place + step) % len(tokens)][1] for place in places)
    backoff_mass = neighbours.K_NEIGHBOUR * len(seen)
    return np.log([seen[tag] * len(tokens) / totals[tag] + backoff_mass for tag in TAGS])


def shortlisted(tagger, words, given=NONE_GIVEN):
    """How many candidates each word keeps, and all that it had."""
    lists = []
    for pruning in (PRUNING, PRUNING._replace(margin=math.inf)):
        with tagger.pipeline.decoder(pruning).workspace() as space:
            columns = build_lattice(space, Batch.of([words]), given).words()
            lists.append(
                [space.graph.value.candidates[one.first :][: one.count] for one in columns]
            )
    return list(map(len, lists[0])), lists[1]


@pytest.mark.parametrize("seed", range(5))
def test_a_list_ends_with_the_last_tag_within_the_margin(seed):
    corpus, words = random_corpus(seed), random.Random(seed).choices(WORDS, k=40)
    kept, offered = shortlisted(Tagger.train(corpus), words)
    assert len(set(kept)) > 2
    padded = ["", *words, ""]
    for place, candidates in enumerate(offered):
        around = lifts(corpus, padded[place], 1) + lifts(corpus, padded[place + 2], -1)
        fits = candidates["share"] / UNITS_PER_NAT + around[candidates["tag"]]
        behind = np.maximum.accumulate(fits) - fits
        fewest, most = (np.flatnonzero(behind <= MARGIN + e)[-1] + 1 for e in (-ROUNDING, ROUNDING))
        assert fewest <= kept[place] <= most


def test_a_word_that_is_held_to_a_tag_leaves_its_neighbours_whole():
    model, words = Tagger.train(random_corpus(0)).model, ["a", "b", "c"]
    free, listed = Tagger(model), Tagger(model, {"b": ["U"]})
    assert max(shortlisted(free, words)[0][::2]) < len(TAGS)
    given = np.array([FREE, 0, FREE], np.int32)
    assert shortlisted(free, words, given)[0] == shortlisted(listed, words)[0] == [6, 1, 6]


def test_without_room_for_every_word_only_the_commonest_shortlist(monkeypatch):
    corpus, words = random_corpus(0), ["the", "b", "the", "b", "e"]
    roomy = shortlisted(Tagger.train(corpus), words)[0]
    monkeypatch.setattr(neighbours, "MOST_ROWS", 1)
    cramped = shortlisted(Tagger.train(corpus), words)[0]
    assert cramped == [6, roomy[1], 6, 6, 6]
    assert max(roomy[1], roomy[3]) < 6
