"""Dictionaries of lemmas, for training and for tagging."""

import pickle

import pytest

from tagger import Tagger, TaggerError
from tests.helpers import lemmas, rows

CORPUS = rows("walked walk VERB", "talked talk VERB", "baked bake VERB", "hoped hope VERB")
CORPUS += rows("cats cat NOUN", "dogs dog NOUN", "jumped jump VERB")
DICTIONARIES = {
    "headed.tsv": "form\tlemma\tpos\nwent\tgo\tVERB\n",
    "saved-by-a-spreadsheet.csv": "\ufeffLemma,Word\r\ngo,went\r\n",
    "unimorph": "go\twent\tV;PST\n\nsee\tsaw\tV;PST\n",
}


@pytest.mark.parametrize("name", DICTIONARIES)
def test_a_listed_form_gets_its_lemma_and_the_model_keeps_it(write, name):
    corpus = write("a.conllu", CORPUS)
    Tagger.train(corpus, lemmas=write(name, DICTIONARIES[name])).save("m")
    assert lemmas(Tagger.load("m"), "walked went") == ["walk", "go"]
    assert lemmas(Tagger.train(corpus), "walked went") == ["walk", "went"]
    assert lemmas(Tagger.train(corpus, init="m"), "walked went") == ["walk", "go"]


@pytest.mark.parametrize("word", ["zorb", "zorbe"])
def test_a_guess_prefers_a_word_of_a_plain_list(write, word):
    Tagger.train(write("a.conllu", CORPUS)).save("m")
    tagger = Tagger.load("m", lemmas=write("words", f"aardvark \n{word} \nzebra \n"))
    assert lemmas(tagger, "walked zorbed") == ["walk", word]


def test_a_dictionary_for_tagging_outranks_the_corpus_and_restricts_no_tag(write, english, run):
    path = write("d.tsv", "word\tlemma\tupos\nbetter\tbetter\tADJ\nplan\tscheme\tVERB\n")
    tagger, text = Tagger.load(lemmas=path), "It is a better plan"
    assert lemmas(english, text)[3:] == ["good", "plan"]
    assert lemmas(pickle.loads(pickle.dumps(tagger)), text)[3:] == ["better", "plan"]
    assert tagger.tag_text(text) == english.tag_text(text)
    assert "better\tADJ\tbetter" in run("tag", "--lemmas", path, "--with", "lemma", stdin=text)


def test_a_lexicon_supplies_its_lemmas(write, run):
    path = write("l.tsv", "word\ttag\tlemma\nkine\tNOUN\tcow\n")
    assert "kine\tNOUN\tcow" in run("tag", "--lexicon", path, "--with", "lemma", stdin="The kine.")


def test_a_dictionary_gives_lemmas_to_a_model_that_has_none(write, sample):
    path = write("d.csv", "word,lemma\nmice,mouse\n")
    Tagger.train(sample).save("m")
    for tagger in (Tagger.load("m", lemmas=path), Tagger.train(sample, lemmas=path)):
        assert lemmas(tagger, "the mice") == ["the", "mouse"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("word,lemma\n", "empty"),
        ("word,lemma\nwent,go\nsaw,\n", "line 3.*no lemma"),
        ("go\twent\tV;PST\nsee\tsaw\n", "line 2"),
        ("went\tgo\n", "line 1.*head them"),
        ("cat\ndog\tdog\n", "line 2"),
    ],
)
def test_a_bad_row_is_named(write, content, message):
    with pytest.raises(TaggerError, match=message):
        Tagger.load(lemmas=write("d", content))
