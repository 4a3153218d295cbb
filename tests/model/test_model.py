import io
import json
import pickle
import random
import zipfile
from pathlib import Path

import numpy as np
import pytest

from tagger import Counts, Tagger, TaggerError, limits
from tagger.model.storage.file import VERSION


def saved(tagger, tmp_path):
    tagger.save(tmp_path / "saved.model")
    return (tmp_path / "saved.model").read_bytes()


def rezipped(data, change):
    source, result = zipfile.ZipFile(io.BytesIO(data)), io.BytesIO()
    with zipfile.ZipFile(result, "w") as archive:
        for name in source.namelist():
            archive.writestr(name, change(name, source.read(name)))
    return result.getvalue()


def test_equal_data_gives_equal_bytes_however_it_arrives(sample, tmp_path):
    whole = saved(Tagger.train(sample), tmp_path)
    shards = [Counts.from_sentences(sample[start::3]) for start in (2, 0, 1)]
    first = Tagger.train(sample[:10])
    first.save(tmp_path / "first.model")
    for same in (
        Tagger.train([[], *sample[::-1], []]),
        Tagger.train(sum(pickle.loads(pickle.dumps(shards)))),
        Tagger.train(sample[10:], init=Tagger.load(tmp_path / "first.model"), new_tags=True),
        pickle.loads(pickle.dumps(Tagger.train(sample))),
    ):
        assert saved(same, tmp_path) == whole
    assert saved(Tagger.train(sample, seed=1), tmp_path) != whole


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_files_of_every_version_open_whole_and_tag_as_they_did(version):
    path = Path(__file__).with_name(f"version-{version}.model")
    recorded = json.loads(path.with_suffix(".json").read_text("utf-8"))
    loaded = Tagger.load(path)
    for tagger in (loaded, pickle.loads(pickle.dumps(loaded))):  # Written again, in today's format.
        assert tagger.counts.word_totals().sum() == recorded["tokens"]
        for words, tags, score in recorded["paths"]:
            assert tagger.nbest(words, 1)[0] == (tags, pytest.approx(score, abs=0.05))
        for text, sentences in recorded.get("texts", {}).items():
            assert [list(map(list, one)) for one in tagger.annotate(text)] == sentences


def test_training_on_from_version_1_gives_it_neighbours():
    old = Tagger.load(Path(__file__).with_name("version-1.model"))
    new = Tagger.train(init=old)
    assert len(old.model.main.neighbours.lifts) == 1 < len(new.model.main.neighbours.lifts)
    assert np.array_equal(new.counts.weights, old.counts.weights)
    assert (new.counts.lexicon, new.counts.classes) == (old.counts.lexicon, old.counts.classes)


def test_a_sentence_end_is_not_smoothed_twice(split):
    corpus = [one for one in split("ewt-xpos.train") if one[-1][1] != "VBD"]
    # No sentence of this training data ends in a past-tense verb.
    assert Tagger.train(corpus).nbest(["The", "cats", "sat"], 1)[0].tags == ["DT", "NNS", "VBD"]


def test_foreign_newer_and_oversized_files(sample, write, tmp_path, monkeypatch):
    good = saved(Tagger.train(sample), tmp_path)
    newer = rezipped(good, lambda _, data: data.replace(b'"version":', b'"version":9'))
    for content, message in [
        (b"", "not a tagger model"),
        (pickle.dumps([1]), "not a tagger model"),
        (good[:-50], "damaged"),
        (newer, "newer than this tagger"),
    ]:
        with pytest.raises(TaggerError, match=f"^bad.model: .*{message}"):
            Tagger.load(write("bad.model", content))
    monkeypatch.setattr(limits, "MODEL_BYTES", 1000)
    with pytest.raises(TaggerError, match="unpacks to more than"):
        Tagger.load(write("big.model", good))


def test_a_mutated_model_is_refused_or_works(sample, write, tmp_path):
    good, rng, refused = saved(Tagger.train(sample), tmp_path), random.Random(0), 0
    names = zipfile.ZipFile(io.BytesIO(good)).namelist()

    def mutate(name, data):
        if name != target or not data:
            return data
        if rng.random() < 0.2:
            return data[: rng.randrange(len(data) // 8 + 1) * 8]
        data = bytearray(data)
        data[rng.randrange(len(data))] = rng.choice([0, 1, 48, 127, 128, 255])
        return bytes(data)

    for target in names * 20:  # noqa: B007
        try:
            tagger = Tagger.load(write("mutant.model", rezipped(good, mutate)))
        except TaggerError:
            refused += 1
        else:
            (tokens,) = tagger.tag_text_with_confidence("The Zorblat didn't fish gently.")
            assert all(token.tag in tagger.tags and 0 <= token.confidence <= 1 for token in tokens)
    assert 0 < refused < 20 * len(names)


def test_the_guesser_learns_affixes_of_any_script():
    rng = random.Random(0)

    def word(ending):
        return "".join(rng.choices("бвгдаеиоу", k=5)) + ending

    endings = {"ость": "NOUN", "ать": "VERB", "ый": "ADJ"}
    corpus = [
        [(word(one), endings[one]) for one in rng.choices(list(endings), k=5)] for _ in range(40)
    ]
    assert Tagger.train(corpus).predict([list(map(word, endings))]) == [list(endings.values())]


def test_too_many_tags_and_bad_tags():
    with pytest.raises(TaggerError, match="more than 4,096 different tags"):
        Tagger.train([[("a", f"T{n}") for n in range(5000)]])
    with pytest.raises(TaggerError, match="for a tag"):
        Tagger.train([[("a", "X\n")]])


def test_to_hmm_is_a_distribution_over_sentences():
    tagger = Tagger.train([[("a", "X"), ("b", "Y")], [("a", "X")], [("b", "X")]] * 5)
    sentences, total = [[]], 0.0
    for _ in range(7):
        sentences = [[*one, word] for one in sentences for word in ("a", "b", "never seen")]
        total += np.exp(tagger.score(sentences)).sum()
    assert total == pytest.approx(1, abs=1e-3)
    assert tagger.score([["a", "b"]]) == [tagger.to_hmm().log_likelihood(["a", "b", "</s>"])]
    drawn = [[word for word, _ in one] for one in tagger.sample(4000, seed=0)]
    assert drawn.count(["a"]) / 4000 == pytest.approx(np.exp(tagger.score([["a"]])[0]), abs=0.04)


@pytest.mark.parametrize("order", [1, 2])
def test_samples_follow_the_smoothed_emissions(order):
    corpus = [[("a", "X"), ("b", "Y")], [("a", "X"), ("c", "Y")], [("b", "X")]]
    tagger = Tagger.train(corpus, order=order, smoothing="lidstone", gamma=0.5)
    words = [word for one in tagger.sample(8000, seed=0) for word, tag in one if tag == "X"]
    shares = [words.count(word) / len(words) for word in "abc"]
    assert shares == pytest.approx(np.array([2.5, 1.5, 0.5]) / 4.5, abs=0.02)
