"""The lattice against brute force over scores that are worked out here, from the counts."""

import itertools
import math
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tagger import Tagger, TaggerError
from tagger.data.batch import Batch
from tagger.decode import memo
from tagger.decode.candidates import Pruning
from tagger.decode.decoder import NARROW
from tagger.decode.groups import build_lattice
from tagger.decode.posteriors import confidence, expected_counts, posteriors
from tagger.decode.viterbi import best_path
from tagger.model.scores import smoothing
from tagger.model.scores.trie import UNITS_PER_NAT
from tagger.pipeline.ranking import best_paths
from tagger.runtime import hashing, ragged

NO_PRUNING = Pruning(ratio=0.0, most=99, beam=math.inf)
WORDS = ["a", "b", "c", "D", "ee", "Ff", "gg"]


def random_case(seed):
    rng = random.Random(seed)
    corpus = [
        [(rng.choice(WORDS), rng.choice("XYZ")) for _ in range(rng.randint(1, 6))]
        for _ in range(rng.randint(6, 25))
    ]
    return corpus, rng.choices([*WORDS, "new"], k=rng.randint(1, 5))


def run(decoder, algorithm, sentences, *arguments):
    with decoder.workspace() as space:
        return algorithm(build_lattice(space, Batch.of(sentences)), *arguments)


def chances(lattice, temperature, tags=None):
    found = posteriors(lattice, temperature)
    return confidence(lattice, found, found.likeliest if tags is None else tags)


def table_scores(decoder, words, paths=None):
    """The score of these paths, or of all, by walking the model's tries in the plainest way."""
    (bigrams, trie), end = decoder.layer.contexts, len(decoder.layer.tags)
    with decoder.workspace() as space:
        build_lattice(space, Batch.of([words]))
        entries, candidates = space.graph.value.columns, space.graph.value.candidates
    roots = dict(zip(*(column.tolist() for column in hashing.items(trie.roots)), strict=True))
    keys = entries["context"]

    def along(first, second, *tags):
        base, total = roots.get(int(hashing.mixed(first, second)[0]), 0), 0
        for tag in tags:
            if not base or trie.cells[base + tag]["tag"] != tag:
                break
            base, _, score = trie.cells[base + tag].tolist()
            total += score
        return total

    def emission(place, tag):  # It has the BEFORE term's first node in it.
        own = candidates[entries[place]["first"] :][: entries[place]["count"]]
        scores = own["score"][own["tag"] == tag].tolist() or [-math.inf]
        return scores[0] - along(smoothing.BEFORE, keys[place], tag)

    def score(path):
        tags, total = [end, end, *path, end], 0
        for place in range(1, len(words) + 2):
            t2, t1, t = tags[place - 1 : place + 2]
            total += int(bigrams[t1, t]) + emission(place, t)
            total += along(smoothing.TRIGRAM, smoothing.BOUNDARY, t1, t2, t)
            total += along(smoothing.AFTER, keys[place - 1], t1, t)
            total += along(smoothing.HISTORY, keys[place - 1], t1, t2, t)
            total += along(smoothing.BEFORE, keys[place], t, t1)
            total += along(keys[place - 1], keys[place], t, t1)
        return total / UNITS_PER_NAT

    paths = paths or itertools.product(range(end), repeat=len(words))
    return {path: score(path) for path in paths}


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("seed", range(15))
def test_viterbi_ranking_and_posteriors_equal_brute_force(seed, order):
    corpus, words = random_case(seed)
    tagger = Tagger.train(corpus, order=order)
    decoder, temperature = tagger.pipeline.decoder(NO_PRUNING), tagger.model.temperature
    scores = table_scores(decoder, words)

    tags = run(decoder, best_path, [words])
    assert scores[tuple(tags)] == max(scores.values())
    ranked = best_paths(decoder, tagger.model.tagset, Batch.of([words]), 7)[0]
    assert [path.score for path in ranked] == sorted(scores.values(), reverse=True)[:7]
    assert all(scores[tuple(map(tagger.tags.index, tags))] == score for tags, score in ranked)

    table = np.zeros((len(words), len(tagger.tags)))
    for path, score in scores.items():
        table[range(len(words)), path] += math.exp(score / temperature)
    total = table[0].sum()
    table /= total
    weighed = run(decoder, chances, [words], temperature, tags)
    assert np.allclose(weighed, table[range(len(words)), tags], atol=2e-4)
    assert np.allclose(run(decoder, chances, [words], temperature), table.max(1), atol=2e-4)
    events, log_score = run(decoder, expected_counts, [words], temperature)
    assert log_score == pytest.approx(math.log(total), abs=1e-4)
    first = events[events["token"] == 0]
    assert np.allclose(np.bincount(first["tag"], first["weight"], 3), table[0], atol=0.01)


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("seed", range(20))
def test_passing_over_words_without_a_choice_equals_brute_force(seed, order):
    rng, model = random.Random(seed), Tagger.train(random_case(seed)[0], order=order).model
    lexicon = {"a": ["X"], "b": ["Y"], "c": ["Z"], "ee": ["X", "Y"], "gg": ["X", "Y", "Z"]}
    sentences = [rng.choices(list(lexicon), [4, 4, 4, 2, 1], k=length) for length in (14, 1, 2, 9)]
    decoder, batch = Tagger(model, lexicon).pipeline.decoder(NO_PRUNING), Batch.of(sentences)

    found = ragged.rows(run(decoder, best_path, sentences).tolist(), batch.offsets)
    for words, tags in zip(sentences, found, strict=True):
        paths = itertools.product(*(map(model.main.tags.index, lexicon[word]) for word in words))
        scores = table_scores(decoder, words, paths)
        assert scores[tuple(tags)] == max(scores.values())


@pytest.mark.parametrize("pruning", [NARROW, NO_PRUNING])
@pytest.mark.parametrize("order", [1, 2])
def test_sentences_side_by_side_get_what_each_gets_alone(order, pruning):
    """Without pruning, the longest sentence overflows the trellis."""
    rng = random.Random(order)
    corpus = [[(rng.choice(WORDS), rng.choice("STUVWXYZ")) for _ in range(5)] for _ in range(60)]
    model = Tagger.train(corpus, order=order).model
    lengths = [*rng.choices([0, 1, 1, 2, 3, 9, 30], k=400), 1000, *[1] * 400]
    sentences = [rng.choices([*WORDS, "new"], k=length) for length in lengths]

    def results(decoder, some):
        tags, expected = run(decoder, best_path, some), run(decoder, expected_counts, some, 1.0)
        known = run(decoder, lambda lattice: lattice.known(), some)
        return tags, known, run(decoder, chances, some, 1.0, tags), expected.events["weight"]

    together, decoder = (Tagger(model).pipeline.decoder(pruning) for _ in range(2))
    alone = zip(*(results(decoder, [words]) for words in sentences if words), strict=True)
    for whole, parts in zip(results(together, sentences), alone, strict=True):
        assert np.array_equal(whole, np.concatenate(parts))


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize(("method", "gamma"), [("laplace", 1), ("lidstone", 0.2), ("none", 0)])
@pytest.mark.parametrize("seed", range(8))
def test_classroom_models_follow_the_textbook(seed, method, gamma, order):
    corpus, words = random_case(seed)
    words = words if gamma else [word for word, _ in corpus[0]]
    pairs, grams = Counter(itertools.chain(*corpus)), Counter()
    totals, vocabulary = Counter(tag for _, tag in pairs.elements()), {word for word, _ in pairs}

    def ngrams(tags):
        padded = ("$",) * order + tuple(tags) + ("$",)
        return [padded[at : at + order + 1] for at in range(len(tags) + 1)]

    for sentence in corpus:
        for gram in ngrams([tag for _, tag in sentence]):
            grams.update([gram, gram[:-1]])

    def probability(tags):
        moves = [(grams[g] + gamma) / (grams[g[:-1]] + gamma * 4 or 1) for g in ngrams(tags)]
        return math.prod(moves) * math.prod(
            (pairs[word, tag] + gamma) / (totals[tag] + gamma * (len(vocabulary) + 1))
            for word, tag in zip(words, tags, strict=True)
        )

    tagger = Tagger.train(corpus, order=order, smoothing=method, gamma=gamma or None)
    best = max(map(probability, itertools.product("XYZ", repeat=len(words))))
    assert probability(tagger.predict([words])[0]) == pytest.approx(best, rel=0.03)


@pytest.mark.parametrize("method", ["contextual", "none", "laplace"])
def test_an_unknown_word_does_not_spoil_what_follows(sample, method):
    tagger = Tagger.train(sample * 5, smoothing=method)
    tags = tagger.predict([["Zorblat", "sat", "on", "the", "mat", "."]])[0]
    assert tags[1:] == ["VERB", "ADP", "DET", "NOUN", "PUNCT"]


def test_lexicon_and_given_tags_constrain(english):
    words = ["They", "can", "work", "."]
    restricted = Tagger(english.model, {"work": ["ADJ"], "they": ["X"]})
    assert [restricted.predict([words])[0][at] for at in (0, 2)] == ["X", "ADJ"]
    assert english.predict([words])[0][1:3] == ["AUX", "VERB"]
    assert english.predict([words], given=[[None, "VERB", None, None]])[0][1:3] == ["VERB", "NOUN"]
    with pytest.raises(TaggerError, match="'NN', which the model lacks"):
        Tagger(english.model, {"fish": ["NN"]})


def test_many_unknown_words_and_tags_keep_the_lattice_small():
    rng = random.Random(0)
    corpus = [
        [(f"w{rng.random()}", f"T{rng.randrange(444)}") for _ in range(20)] for _ in range(200)
    ]
    decoder = Tagger.train(corpus).pipeline.narrow
    with decoder.workspace() as space:
        assert (
            build_lattice(space, Batch.of([[f"new{n}" for n in range(50)]])).words()["count"].max()
            <= 8
        )


def test_the_memo_starts_afresh_without_changing_a_tag(english):
    sentence = ["The", "zorblat", "can", "fish", "."]
    before = english.predict([sentence])
    english.predict([[f"w{row}x{n}" for n in range(100)] for row in range(2500)])
    assert english.predict([sentence]) == before


@pytest.mark.parametrize("room", [{}, {"MOST_WORDS": 3000}, {"MOST_CANDIDATES": 12_000}])
def test_threads_and_small_memos_change_no_tag(english, room, monkeypatch):
    rng = random.Random(0)
    endings = ["", "s", "ed", "ly", "ous", "ing", "7"]
    new = ["".join(rng.choices("Babdeklo", k=5)) + rng.choice(endings) for _ in range(20_000)]
    words = new + ["the", "to", "is", "very"] * 3000
    batches = [[rng.choices(words, k=12) for _ in range(400)] for _ in range(24)]
    expected = [Tagger(english.model).predict(batch) for batch in batches]

    for name, size in room.items():
        monkeypatch.setattr(memo, name, size)
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(Tagger(english.model).predict, batches)) == expected
