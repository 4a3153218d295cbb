"""Outputs, folders, signals and pipes: nothing is lost or left half written."""

import io
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tagger import read_corpus
from tagger.formats.source import opened


def test_an_output_is_what_its_name_says_and_replaces_only_its_kind(write, run, fails):
    write("a.tsv", "a\tX\n")
    assert "not a model" in fails("train", "a.tsv", "-o", write("b.tsv", "b\tY\n"))
    assert Path("b.tsv").read_text() == "b\tY\n"
    os.chmod("b.tsv", 0o444)
    for command in ("tag", "train", "review"):
        assert "read-only" in fails(command, "a.tsv", "-o", "b.tsv")
    assert ".xml cannot be written" in fails("tag", "a.tsv", "-o", "x.xml")
    assert "review writes tsv, csv or conllu" in fails("review", "a.tsv", "-o", "x.jsonl")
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
