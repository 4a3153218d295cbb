import pytest

from tagger import Tagger, catalogue, evaluate
from tagger.model import pruning
from tagger.model.scores.smoothing import bigram_counts


def test_it_is_small_and_credited(english):
    assert catalogue.ENGLISH.stat().st_size <= 32_000_000
    assert "model-labelled" in english.model.settings.credit
    assert "CC BY-SA 4.0" in english.model.settings.credit


@pytest.mark.parametrize(
    ("model", "name", "floor"), [("en-upos", "ewt-upos", 0.963), ("en-penn", "ewt-xpos", 0.959)]
)
def test_it_is_accurate_calibrated_and_bears_any_case(split, model, name, floor):
    tagger, gold = Tagger.load(model), split(f"{name}.test")
    report = evaluate(tagger, gold)
    assert report.accuracy >= floor
    assert report.calibration_error <= 0.01
    assert report.errors_in_least_sure_tenth >= 0.7
    for change in (str.lower, str.upper):
        recased = [[(change(word), tag) for word, tag in one] for one in gold]
        assert tagger.accuracy(recased) >= report.accuracy - 0.02


def test_both_names_give_the_columns_of_one_analysis(english, penn, root):
    text = (root / "corpora" / "sample.txt").read_text("utf-8")
    words = [word for one in english.annotate(text) for word in one]
    assert [word.upos for word in words] == [t.tag for one in english.tag_text(text) for t in one]
    assert [word.xpos for word in words] == [t.tag for one in penn.tag_text(text) for t in one]
    assert (len(english.tags), len(penn.tags)) == (17, 49)


def test_runners_up_differ_in_their_main_tags(english):
    ranked = english.nbest(["They", "put", "the", "sheep", "down"], 20)
    assert len({tuple(path.tags) for path in ranked}) == 20
    assert [path.score for path in ranked] == sorted((path.score for path in ranked), reverse=True)


def test_corrections_take_hold_and_cost_little(english, split):
    dev = split("ewt-upos.dev")
    corrected, rest = dev[::13], [one for number, one in enumerate(dev) if number % 13]
    adapted = Tagger.train(corrected, init="en-upos")
    assert english.accuracy(corrected) < 0.98 < 0.995 < adapted.accuracy(corrected)
    assert adapted.accuracy(rest) > english.accuracy(rest) - 0.001
    assert adapted.annotate("The mice ran.") == english.annotate("The mice ran.")


@pytest.mark.parametrize("marker", ["-", "•", "1.", "2 )", "( a )"])
def test_a_word_after_a_list_marker_opens_its_sentence(english, marker):
    words = ["Dust", "the", "shelves", "weekly", "."]
    listed = english.tag_with_confidence([[*marker.split(), *words]])[0]
    assert listed[-len(words) :] == english.tag_with_confidence([words])[0]
    explanation = english.explain([*marker.split(), *words])
    steps = [column.candidates[0] for column in explanation.columns]
    total = sum(one.transition + one.emission for one in steps) + explanation.ending
    assert total == pytest.approx(english.nbest([*marker.split(), *words], 1)[0].score)


def test_title_case_says_as_little_as_capitals(english, sample):
    line = "Council Plans to Close the Old Bridge"
    for tagger in (english, Tagger.train(sample)):
        title, capitals = tagger.predict([line.split(), line.upper().split()])
        assert title == capitals


def test_pruning_keeps_every_count_but_those_of_rare_contexts(split, monkeypatch, tmp_path):
    corpus, dev = split("treebank.train"), split("treebank.dev")
    whole = Tagger.train(corpus)
    for name, value in {
        "_LARGE_CORPUS": 1000,
        "TOKENS_PER_PAIR": 30_000,
        "TOKENS_PER_HISTORY": 10_000,
    }.items():
        monkeypatch.setattr(pruning, name, value)
    Tagger.train(corpus).save(tmp_path / "m")
    pruned = Tagger.load(tmp_path / "m")
    assert pruned.counts.is_pruned
    assert (bigram_counts(pruned.counts) == bigram_counts(whole.counts)).all()
    assert all(
        (a == b).all()
        for a, b in zip(pruned.counts.word_tags(), whole.counts.word_tags(), strict=True)
    )
    assert len(pruned.model.main.contexts.trie.cells) < 0.6 * len(
        whole.model.main.contexts.trie.cells
    )
    assert pruned.accuracy(dev) > whole.accuracy(dev) - 0.005
    assert Tagger.train(init=pruned).accuracy(dev) == pruned.accuracy(dev)


def test_a_capital_that_opens_a_sentence_does_not_make_a_name(english):
    found = english.predict([["Mice", "ran", "."], ["We", "read", "Of", "Mice", "and", "Men", "."]])
    assert (found[0][0], found[1][3]) == ("NOUN", "PROPN")
