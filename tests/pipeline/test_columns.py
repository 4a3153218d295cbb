"""The columns besides the main tag."""

import json

import pytest

from tagger import Tagger, TaggerError, count_corpus, read_corpus
from tests.helpers import treebank


def test_other_columns_change_no_main_tag_and_agree_with_it(data, trained):
    file = data / "ud" / "hu_szeged-ud-train.conllu.gz"
    tagger, alone = trained("hu_szeged"), Tagger.train(read_corpus(file))
    sentences = [
        [word for word, _ in one] for one in read_corpus(data / "ud" / "hu_szeged-ud-dev.conllu.gz")
    ]
    assert tagger.predict(sentences) == alone.predict(sentences)
    seen = {tag for one in read_corpus(file, column="morph") for _, tag in one}
    found = tagger.annotate(" ".join(map(" ".join, sentences)))
    assert {f"{word.upos}|{word.feats}" for one in found for word in one} <= seen


def test_counts_of_every_column_add_across_shards(write, tmp_path):
    first, second = (
        treebank("du=de/ADP+le/DET chats/NOUN/chat"),
        treebank("le/DET chat/NOUN dort/VERB/dormir"),
    )
    Tagger.train(write("all.conllu", first + second)).save("whole")
    shards = [
        count_corpus(write(name, text))
        for name, text in (("b.conllu", second), ("a.conllu", first))
    ]
    Tagger.train(sum(shards)).save("sharded")
    assert (tmp_path / "sharded").read_bytes() == (tmp_path / "whole").read_bytes()


def test_a_corpus_with_fewer_columns_can_be_added(write):
    start = Tagger.train(write("a.conllu", treebank("chats/NOUN/chat")))
    tagger = Tagger.train([[("vite", "ADV")]], init=start, new_tags=True)
    assert [word[2:4] for word in tagger.annotate("chats vite")[0]] == [("NOUN", "N"), ("ADV", "_")]


def test_with_adds_columns_that_the_model_has(run, fails, write, root):
    assert (
        run("tag", "--with", "lemma,xpos", stdin="The mice ran").split("\n")[1]
        == "mice\tNOUN\tmouse\tNNS"
    )
    record = json.loads(run("tag", "--with", "all", "--to", "jsonl", stdin="The mice ran"))
    assert [record[key][1] for key in ("lemmas", "upos", "xpos", "feats")] == [
        "mouse",
        "NOUN",
        "NNS",
        "Number=Plur",
    ]
    line = "1\tmice\t{}\t{}\tx\tx\t0\troot\t_\t_\n\n"
    write("a.conllu", line.format("x", "x"))
    assert run("tag", "a.conllu") == line.format("x", "NOUN")
    assert run("tag", "a.conllu", "--with", "lemma") == line.format("mouse", "NOUN")
    old = root / "tests" / "model" / "version-2.model"
    assert "has no 'lemma' column, only upos" in fails(
        "tag", "-m", old, "--with", "lemma", stdin="Go"
    )
    assert Tagger.load(old).annotate("The")[0][0][1:5] == (None, "DET", None, None)
    with pytest.raises(TaggerError, match="no 'colour' column"):
        Tagger.load(old).pipeline.columns(["colour"])
