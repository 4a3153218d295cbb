"""Choosing sentences to correct."""

import json
import re
from pathlib import Path

import pytest
from udtools import Validator

from tagger import Tagger, TaggerWarning
from tests.helpers import rows


def test_review_puts_doubt_first_and_feeds_training(run, write):
    text = write("a.tokens", "I like the dog .\nblick zorp fnord\nI like the dog .\n")
    run("review", text, "-o", "check.tsv")
    with open("check.tsv") as stream:
        assert [one.split()[0] for one in stream.read().strip().split("\n\n")] == ["blick", "I"]
    assert "dog" not in run("review", text, "--tokens", 2)
    run("train", "check.tsv", "-o", "a.model")
    assert json.loads(run("info", "a.model", "--json"))["tokens"] == 8


def test_what_the_model_was_trained_on_is_not_offered_again(run, write):
    run("train", write("a.tsv", "The\tDET\ncat\tNOUN\n\nA\tDET\ndog\tNOUN\n"), "-o", "m")
    offered = run("review", write("a.tokens", "The cat\nThe dog\n"), "-m", "m")
    assert [line.split("\t")[0] for line in offered.split("\n") if line] == ["The", "dog"]


def test_review_writes_valid_conllu(run, write):
    output = run("review", write("a.txt", "It's late.\n\nThe zorbs quuxed. Go"), "--to", "conllu")
    validator = Validator(lang="ud", level=1, output=None)
    assert validator.validate_files([write("a.conllu", output)]).passed()
    assert (output.count("# sent_id"), output.count("1-2\tIt's")) == (3, 1)


@pytest.mark.parametrize("name", ["check.conllu", "check.tsv", "check.csv"])
def test_corrected_lemmas_and_features_are_learned(run, write, name):
    words = (f"w{n}s w{n} NOUN Number=Plur" for n in range(3))
    run("train", write("a.conllu", rows("the the DET", *words)), "-o", "m")
    run("review", write("a.txt", "the kine"), "-m", "m", "--with", "lemma,feats", "-o", name)
    mark = "," if name.endswith("csv") else "\t"
    corrected = "kine cow NOUN _ Number=Coll" if "conllu" in name else "kine NOUN cow Number=Coll"
    offered = mark.join(["kine", *[f"[^{mark}]+"] * corrected.count(" ")])
    write(name, re.sub(offered, corrected.replace(" ", mark), Path(name).read_text()))
    run("train", name, "--init", "m", "-o", "m")
    word = Tagger.load("m").annotate("the kine")[0][1]
    assert (word.lemma, word.feats) == ("cow", "Number=Coll")


def test_one_correction_outweighs_the_bundled_models_counts(english, write):
    table = (
        "word,tag,lemma,feats\nThe,DET,the,Definite=Def|PronType=Art\ndata,NOUN,datum,Number=Plur\n"
    )
    assert english.annotate("The data")[0][1][1:5] == ("data", "NOUN", "NN", "Number=Sing")
    tagger = Tagger.train(write("a.csv", table), init=english)
    word = tagger.annotate("The data")[0][1]
    assert (word.lemma, word.feats, word.xpos[:2]) == ("datum", "Number=Plur", "NN")
    assert tagger.annotate("The geese fled.") == english.annotate("The geese fled.")


def test_untagged_text_leaves_the_bundled_model_as_it_is(english):
    with pytest.warns(TaggerWarning, match="was not used"):
        assert Tagger.train(init=english, untagged=[["Some", "text"]]).model is english.model
