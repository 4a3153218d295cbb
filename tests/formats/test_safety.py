"""What must not be lost or misread."""

import io
import math
import os
import signal
import subprocess
import sys
import time
import unicodedata
from pathlib import Path

import nltk
import numpy as np
import pytest

from tagger import Tagger, TaggerError, read_corpus
from tagger.formats.source import opened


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


def test_init_refuses_tags_that_its_model_lacks(write, run, fails, sample):
    Tagger.train(sample).save("base.model")
    command = (
        "train",
        write("a.tsv", "a\tDET\nb\tVREB\nc\tnoun\n"),
        "--init",
        "base.model",
        "-o",
        "m",
    )
    assert "'VREB' (a.tsv, line 2), 'noun' (a.tsv, line 3); --new-tags" in fails(*command)
    run(*command, "--new-tags")
    assert "VREB" in Tagger.load("m").tags
    with pytest.raises(TaggerError, match="'NN'; `new_tags`"):
        Tagger.train([[("a", "NN")]], init="base.model")


def test_an_output_is_what_its_name_says_and_replaces_only_its_kind(write, run, fails):
    write("a.tsv", "a\tX\n")
    assert "not a model" in fails("train", "a.tsv", "-o", write("b.tsv", "b\tY\n"))
    assert Path("b.tsv").read_text() == "b\tY\n"
    os.chmod("b.tsv", 0o444)
    for command in ("tag", "train", "review"):
        assert "read-only" in fails(command, "a.tsv", "-o", "b.tsv")
    assert ".xml cannot be written" in fails("tag", "a.tsv", "-o", "x.xml")
    assert "review writes tsv or csv" in fails("review", "a.tsv", "-o", "x.conllu")
    assert "standard output" in fails("train", "a.tsv", "-o", "-")
    assert sorted(os.listdir()) == ["a.tsv", "b.tsv"]


def test_a_folder_is_read_whole(write):
    for name in ("corpus/a.tsv", "corpus/contents-2019.tsv", "elsewhere/c.tsv"):
        write(name, f"{Path(name).stem}\tX\n")
    write("corpus/LICENSE.txt", "Use it freely, at your own risk.".encode("utf-16"))
    os.symlink("../elsewhere", "corpus/linked")
    os.symlink("../corpus", "elsewhere/loop")
    assert [one[0][0] for one in read_corpus("corpus")] == ["a", "contents-2019", "c"]


def test_the_rest_of_a_folder_is_written_when_some_files_fail(write, command):
    for name, content in {
        "a": "Yes",
        "b": b"caf\xe9",
        "c": "Go".encode("utf-16"),
        "d": "Yes",
    }.items():
        write(f"in/{name}.txt", content)
    for output in (["-o", "out"], []):
        done = subprocess.run([*command, "tag", "in", *output], capture_output=True, text=True)
        errors = [line for line in done.stderr.splitlines() if "--encoding" in line]
        assert (done.returncode, [line[7:15] for line in errors]) == (1, ["in/b.txt", "in/c.txt"])
        assert "binary" not in done.stderr
    assert sorted(os.listdir("out")) == ["a.slash", "d.slash"]
    assert done.stdout == "Yes/INTJ\n" * 2


def test_other_habits_of_corpora(write):
    expected = [[("a_b", "NN"), ("1/2", "CD")]]
    assert read_corpus(write("claws.txt", "a_b_NN 1/2_CD\n")) == expected
    trees = "<DOC>\n<S ID=1>\n( (S (NN a_b) (CD 1\\/2)) )\n</S>\n( END_OF_TEXT_UNIT )\n"
    assert read_corpus(write("a.mrg", trees)) == read_corpus(write("trees", trees)) == expected


def test_a_map_that_does_not_fit_is_refused(nltk_data, write):
    with pytest.raises(TaggerError, match="no map"):
        read_corpus(
            write("a", "o/ART-X mar/NPROPX de/PREP lá/ADV e/KC é/V azul/ADJ"), tagset="universal"
        )


def test_nltk_corpora_of_other_shapes(monkeypatch, tmp_path):
    files = {
        "nps_chat/a.xml": '<Session><Posts><Post class="Greet" user="a">hi<terminals>'
        '<t pos="UH" word="hi"/></terminals></Post></Posts></Session>',
        "switchboard/tagged": "A.1: hi/UH\n",
        "semcor/brown1/tagfiles/br-a01.xml": '<contextfile><context><p><s snum="1">'
        '<wf cmd="ignore" pos="UH">hi</wf></s></p></context></contextfile>',
    }
    for name, text in files.items():
        (path := tmp_path / "corpora" / name).parent.mkdir(parents=True)
        path.write_text(text)
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    for name in files:
        assert read_corpus(f"nltk:{name.partition('/')[0]}") == [[("hi", "UH")]]


CLASSROOM = [
    [("the", "D"), ("dog", "N"), ("barks", "V")],
    [("the", "D"), ("cat", "N"), ("sleeps", "V")],
    [("dog", "N"), ("barks", "V")],
]


def test_a_classroom_model_scores_as_a_student_would():
    words = ["the", "dog", "barks"]
    plain = Tagger.train(CLASSROOM, order=np.int64(1), smoothing="none")
    assert plain.score([words, ["barks", "the"]]) == [pytest.approx(math.log(8 / 27)), -math.inf]
    assert {tuple(tag for _, tag in one) for one in plain.sample(50, 0)} == {
        tuple("DNV"),
        tuple("NV"),
    }
    one = [[("a", "X")]]  # Start to X, X emits a, and X to the end are each 2/3.
    assert Tagger.train(one, order=1, smoothing="laplace").score([["a"]]) == pytest.approx(
        [math.log(8 / 27)]
    )
    second = Tagger.train([[("a", "X"), ("a", "X")]], order=2, smoothing="none")
    assert second.score([["a", "a"], ["a"]]) == [0, -math.inf]
    for order in (1, 2):
        tagger = Tagger.train(CLASSROOM, order=order, smoothing="lidstone", gamma=np.float32(0.5))
        for sentence in (words, ["cat", "new", "the", "the"]):
            assert tagger.score([sentence]) == pytest.approx(
                [tagger.to_hmm().log_likelihood([*sentence, "</s>"])]
            )


def test_turkish_capitals_are_the_same_words():
    sentence = [("Işık", "N"), ("bir", "D"), ("ılık", "A"), ("iyi", "B"), ("İzmir", "P")]
    tagger = Tagger.train([sentence, sentence[::-1], sentence[2:] + sentence[:2]] * 5)
    for capitals in (
        "İYİ IŞIK İZMİR ILIK BİR",
        unicodedata.normalize("NFD", "İYİ IŞIK İZMİR ILIK BİR"),
    ):
        assert tagger.predict([capitals.split()]) == [["B", "N", "P", "A", "D"]]


@pytest.mark.parametrize(
    "word", ["\u0631\u0651\u064e\u0628", "\u05e9\u05c1\u05b8\u05dc", "vi\xea\u0323t", "\ufeffThe"]
)
def test_a_word_is_known_however_its_marks_are_ordered(word):
    forms = [word, *(unicodedata.normalize(form, word.lstrip("\ufeff")) for form in ("NFC", "NFD"))]
    for trained in forms:
        (found,) = Tagger.train([[(trained, "X")]]).tag_with_confidence([forms])
        assert [one.guessed for one in found] == [False] * 3


def test_a_long_run_of_marks_is_one_token(english):
    word = "a" + "\u0301\u0323" * 30_000
    assert [token.text for token in english.tag_text(word)[0]] == [word]
    assert len(Tagger.train([[(word, "X")]]).counts.words) == 1


def test_a_pipe_that_claims_to_be_seekable_is_not_waited_for(monkeypatch):
    class Pipe(io.BytesIO):
        def read(self, size):
            pytest.fail("this would wait for the buffer to fill")

    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(Pipe(b"cats\n")))
    with opened("-") as source:
        assert source.sample(1) == ["cats", ""]


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_leaves_no_draft(write, command, number, status):
    write("a.tokens", "they can fish that old well\n" * 200_000)
    with subprocess.Popen(
        [*command, "tag", "a.tokens", "--nbest", "100", "-o", "a.jsonl"]
    ) as process:
        while not any(draft.stat().st_size for draft in Path().glob(".*.part")):
            assert process.poll() is None
            time.sleep(0.05)
        process.send_signal(number)
        assert process.wait(60) == status
    assert os.listdir() == ["a.tokens"]


def test_a_closed_pipe_under_info(command):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*command, "info"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a file's name is always text")
@pytest.mark.parametrize("to", ["conllu", "csv", "jsonl", "vrt"])
def test_a_name_that_is_not_utf8_is_spelled_out(write, command, to):
    write(os.fsdecode(b"in/caf\xe9.txt"), "Yes")
    write(os.fsdecode(b"in/d\xe9j\xe0.txt"), b"d\xe9j\xe0")
    write("in/last.txt", "Go")
    done = subprocess.run([*command, "tag", "in", "--to", to], capture_output=True, text=True)
    assert "\\udce9.txt" in done.stdout
    assert "last.txt" in done.stdout
    assert done.stderr.startswith("Error: in/d\\udce9j\\udce0.txt, line 1: not valid utf-8")
