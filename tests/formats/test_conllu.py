"""What retagging CoNLL-U keeps and refuses."""

import pytest

from tagger import read_corpus


def row(number, word, misc="_"):
    return f"{number}\t{word}\t_\tX\t_\t_\t0\troot\t_\t{misc}\n"


def test_conllu_ids_that_restart_need_a_blank_line(write, fails):
    assert "line 3:" in fails("tag", write("a.conllu", row(1, "a") + row(2, "b") + row(1, "c")))


def test_confidence_changes_only_our_own_keys(write, run, fails):
    text = row(1, "cats", "AsrConfidence=0.9500") + row(2, "sat", "Confidence=high|SpaceAfter=No")
    lines = run("tag", write("a.conllu", text), "--confidence").splitlines()
    assert [line.split("\t")[9].rpartition("=")[0] for line in lines] == [
        "AsrConfidence=0.9500|Confidence",
        "SpaceAfter=No|Confidence",
    ]
    assert "CoNLL-X has no MISC" in fails("tag", write("x.conll", row(1, "a")), "--confidence")


@pytest.mark.parametrize("to", ["slash", "tsv", "csv", "conllu", "jsonl", "vrt"])
def test_our_confidence_is_no_part_of_a_corpus(write, run, to):
    run("tag", write("a.txt", "The zorblat left (twice). We sat."), "-o", f"a.{to}")
    run("tag", "a.txt", "--confidence", "-o", f"b.{to}")
    assert read_corpus(f"b.{to}") == read_corpus(f"a.{to}")
