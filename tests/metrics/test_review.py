"""Choosing sentences to correct."""

import json


def test_review_puts_doubt_first_and_feeds_training(run, write):
    text = write("a.tokens", "I like the dog .\nblick zorp fnord\nI like the dog .\n")
    run("review", text, "-o", "check.tsv")
    with open("check.tsv") as stream:
        assert [one.split()[0] for one in stream.read().strip().split("\n\n")] == ["blick", "I"]
    assert "dog" not in run("review", text, "--tokens", 2)
    run("train", "check.tsv", "-o", "a.model")
    assert json.loads(run("info", "a.model", "--json"))["tokens"] == 8
