import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tagger import read_corpus
from tagger.cli import main


def test_line_n_answers_line_n(run):
    output = run("tag", "--from", "tokens", stdin="\nThe  cat\xa0sat \r\n\n\ndogs")
    assert output == "\nThe/DET cat/NOUN sat/VERB\n\n\ndogs/NOUN\n"


def test_offsets_confidence_and_nbest(run, write):
    text = "Él left.\r\n\r\nThe zorblat sat."
    output = run("tag", write("a.txt", "\ufeff" + text), "--confidence", "--nbest", 3)
    for record in map(json.loads, output.splitlines()):
        assert [text[start:end] for start, end in record["offsets"]] == record["tokens"]
        assert all(0 < sure <= 1 for sure in record["confidence"])
        assert record["nbest"][0]["tags"] == record["tags"]
        assert len(record["nbest"]) == 3
    assert record["guessed"] == [False, True, False, False]


def test_kept_tags_and_lexicon(run, write, fails):
    assert (
        run("tag", "--keep-tags", stdin="They/_ can/VERB fish/_ ./_")
        == "They/PRON can/VERB fish/NOUN ./PUNCT\n"
    )
    assert "a.tsv, line 2: 'b' is given the tag 'NN'" in fails(
        "tag", write("a.tsv", "a\t_\nb\tNN\n"), "--keep-tags"
    )
    assert "fish/ADJ" in run("tag", "--lexicon", write("words", "fish ADJ"), stdin="They fish.")


def test_an_endless_sentence_is_one_sentence_in_every_format(run, write, english):
    words = ["the", "old", "dog", "can", "fish"] * 200_000
    expected = [english.tag(words)]
    run("tag", write("a.tokens", " ".join(words)), "-o", "a.slash")
    assert read_corpus("a.slash") == expected
    write("b.tokens", " ".join(words[:300_000]))
    for name in ("b.tsv", "b.conllu", "b.jsonl"):
        run("tag", "b.tokens", "-o", name)
        assert read_corpus(name) == [expected[0][:300_000]]
    conllu = Path("b.conllu").read_text()
    assert conllu.count("# sent_id") == 1
    assert "\n300000\tfish" in conllu


def test_jobs_change_nothing(run, write, root):
    file = write("a.txt", (root / "corpora" / "sample.txt").read_text("utf-8") * 8000)
    assert run("tag", file, "--jobs", 1, "--to", "jsonl") == run(
        "tag", file, "--jobs", 3, "--to", "jsonl"
    )


def test_many_files(run, write, fails):
    write("in/a.txt", "The cat left.")
    write("in/deep/b.tsv", "dogs")
    run("tag", "in", "-o", "out")
    assert Path("out/a.slash").read_text() == "The/DET cat/NOUN left/VERB ./PUNCT\n"
    assert Path("out/deep/b.tsv").read_text() == "dogs\tNOUN"
    assert run("tag", "in/deep/b.tsv", "in/deep/b.tsv") == "dogs\tNOUN\n\ndogs\tNOUN"
    assert "both be written" in fails("tag", "in/a.txt", write("other/a.txt", "Hi"), "-o", "out")
    assert "input folder" in fails("tag", "in", "-o", "in")


def test_output_never_destroys_an_input(write, fails):
    write("corpus/a.tsv", "a\tX\n")
    os.symlink("corpus/a.tsv", "link")
    for command in ("tag", "train", "review"):
        for source, output in (("corpus/a.tsv", "link"), ("corpus", "corpus/a.tsv")):
            assert "would destroy the input" in fails(command, source, "-o", output)
    assert "would destroy" in fails("tag", "corpus/a.tsv", "-o", "corpus/")
    assert "would destroy" in fails("evaluate", "corpus/a.tsv", "--html", "link")
    assert Path("corpus/a.tsv").read_text() == "a\tX\n"


@pytest.mark.parametrize("command", ["tag", "train"])
def test_bad_input_is_one_line_and_leaves_the_output(write, fails, root, command):
    precious = (root / "tests" / "model" / "version-2.model").read_bytes()
    write("out.x", precious)
    late = write("late.tsv", b"a\tX\n\n" * 200_000 + b"\xff\tX\n")
    assert fails(command, "gone.tsv", "-o", "out.x") == "Error: gone.tsv: No such file or directory"
    assert "late.tsv, line 400001: not valid utf-8" in fails(command, late, "-o", "out.x")
    assert Path("out.x").read_bytes() == precious
    assert sorted(os.listdir()) == ["late.tsv", "out.x"]


def test_train_holdout_info_score_and_sample(run, root):
    report = run(
        "train", root / "corpora" / "sample.tsv", "-o", "m", "--holdout", 0.2, "--order", 1
    )
    assert "6 sentences" in report
    info = json.loads(run("info", "m", "--json"))
    assert (info["order"], info["sentences"], info["tags"]["DET"]["typical_words"][0]) == (
        1,
        24,
        "the",
    )
    *scores, last = run("score", "-m", "m", stdin="The cat sat.\n\nsat cat The.").splitlines()
    first, second = (float(line.split()[0]) for line in scores)
    assert second < first < 0
    assert float(last.split()[1]) == pytest.approx(2.718282 ** (-(first + second) / 10), abs=0.01)
    drawn = run("sample", "-m", "m", "-n", 4, "--seed", 1)
    assert len(drawn.splitlines()) == 4
    assert drawn == run("sample", "-m", "m", "-n", 4, "--seed", 1)


def test_morph_fills_two_columns(run, write):
    line = "1\tcats\t_\t{}\tNNS\t{}\t_\t_\t_\t_\n\n"
    run(
        "train",
        write("a.conllu", line.format("NOUN", "Number=Plur")),
        "--column",
        "morph",
        "-o",
        "m",
    )
    assert run("tag", "-m", "m", stdin=line.format("_", "_")) == line.format("NOUN", "Number=Plur")


def test_tags_go_back_to_the_column_that_they_came_from(run, write):
    line = "1\tand\t_\t{}\tCC\t_\t_\t_\t_\t_\n\n"
    run("train", write("a.conllu", line.format("CONJ")), "-o", "m")
    assert run("tag", "-m", "m", stdin=line.format("_")) == line.format("CONJ")


def test_untagged_prose_is_cut_as_the_corpus_is(run, write, root):
    text = write("a.txt", "The yak didn't sit.")
    run("train", root / "corpora" / "sample.tsv", "--untagged", text, "-o", "m")
    assert "Kept round" in run.stderr
    run("train", "--untagged", root / "corpora" / "sample.txt", "--states", 3, "-o", "m")
    assert "many_to_one" in json.loads(
        run("evaluate", root / "corpora" / "sample.tsv", "-m", "m", "--json")
    )


@pytest.mark.parametrize("name", main.commands)
def test_help_has_an_example(run, name):
    assert f"tagger {name}" in run(name, "--help").partition("Example")[2]


def started(command, *arguments):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen([*command, *arguments], **pipes)


def complaints(process):
    return [line for line in process.stderr if not line.startswith(b"Compiling")]


def test_a_piped_line_is_answered_at_once_and_ctrl_c_is_quiet(command):
    with started(command, "tag", "--from", "tokens") as process:
        for word in (b"cats", b"dogs"):
            process.stdin.write(word + b"\n")
            process.stdin.flush()
            assert process.stdout.readline() == word + b"/NOUN\n"
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
        assert not complaints(process)


def test_a_closed_pipe_is_quiet(command, write):
    with started(command, "tag", write("a.tokens", "the cat sat\n" * 300_000)) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.wait(60) == 141
        assert not complaints(process)


@pytest.mark.parametrize(
    ("arguments", "absent"), [(["--help"], {"numba", "numpy", "nltk"}), (["tag"], {"nltk", "rich"})]
)
def test_what_is_not_imported(arguments, absent):
    call = f"tagger.cli.main({arguments}, standalone_mode=False)"
    script = f"import sys, tagger.cli; {call}; print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script], input="Hi", capture_output=True, text=True
    )
    assert "click" in done.stdout.split()
    assert not absent.intersection(done.stdout.split())


def test_shell_completion(command):
    request = {
        "_TAGGER_COMPLETE": "bash_complete",
        "COMP_WORDS": "tagger tag -m en-p",
        "COMP_CWORD": "3",
    }
    assert subprocess.check_output(command, env=os.environ | request).strip() == b"plain,en-penn"


def test_a_closed_pipe_is_quiet_as_windows_reports_it():
    script = """
import errno, io, sys, tagger.cli

class Closed(io.RawIOBase):
    def writable(self):
        return True

    def write(self, data):
        raise OSError(errno.EINVAL, "Invalid argument")

sys.stdout = io.TextIOWrapper(Closed())
tagger.cli.main(["tag"])
"""
    done = subprocess.run([sys.executable, "-c", script], input=b"Hi", capture_output=True)
    assert (done.returncode, done.stderr) == (141, b"")
