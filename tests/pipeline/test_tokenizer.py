"""Every command gets its words from the one tokeniser."""

import json

import pytest

from tagger import Tagger


@pytest.mark.parametrize(
    ("name", "text", "word"),
    [
        ("en_ewt", "The zorblat didn't leave.", "n't"),
        ("fr_sequoia", "Le zorblat va au marché.", "à"),
        ("zh_gsd14", "我们在北京学习语言。", "北京"),
    ],
)
def test_every_command_sees_the_same_words(trained, write, run, name, text, word):
    trained(name).save("m")
    using = write("a.txt", text), "-m", "m"
    words = json.loads(run("tag", *using, "--to", "jsonl"))["tokens"]
    assert word in words
    assert json.loads(run("score", *using, "--json").splitlines()[0])["tokens"] == words
    assert [line.split("\t")[0] for line in run("review", *using).split("\n") if line] == words
    run("tag", *using, "-o", "a.conllu")
    assert (
        json.loads(run("evaluate", "a.conllu", "-m", "m", "--raw", "--json"))["raw"]["words"] == 1
    )
    found = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("tagger.learn.material.Material.add_untagged", lambda _, s: found.extend(s))
        Tagger.train(init="m", untagged="a.txt")
    assert found == [words]
