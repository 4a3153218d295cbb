"""Raw text in lines, tables, JSON and XML, and what each output says of where it came from."""

import csv
import io
import json
import random
import re
import unicodedata
from urllib.parse import unquote
from xml.etree import ElementTree

import conllu
import pytest
from udtools import Validator

REVIEWS = [
    ("7", "Great phone, works well", "=x"),
    ("8", "", ""),
    ("9", 'It "broke".\nWe left', "b"),
]


def records(output):
    return [json.loads(line) for line in output.splitlines()]


def reviews(delimiter, heading="text"):
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter).writerows([("id", heading, "tags"), *REVIEWS])
    return stream.getvalue()


def test_no_sentence_crosses_a_line(run):
    found = records(run("tag", "--from", "lines", stdin="we left the\n\n  room. It was late\n"))
    assert [(one["line"], one["tokens"]) for one in found] == [
        (1, ["we", "left", "the"]),
        (2, []),
        (3, ["room", "."]),
        (3, ["It", "was", "late"]),
    ]
    assert found[2]["offsets"] == [[2, 6], [6, 7]]
    assert (
        run("tag", "--from", "lines", "--to", "tsv", stdin="\nYes\n")
        .split("\n")[1]
        .endswith("2\tYes\tINTJ")
    )


@pytest.mark.parametrize(("name", "delimiter"), [("a.csv", ","), ("a.csv", ";"), ("a.tsv", "\t")])
@pytest.mark.parametrize("heading", ["text", "Body of review"])
def test_a_rows_fields_go_with_its_tokens(write, run, name, delimiter, heading):
    command = [
        "tag",
        write(name, reviews(delimiter, heading)),
        *["--text", heading] * (heading != "text"),
    ]
    found = records(run(*command, "--to", "jsonl"))
    assert [(one["row"], one["id"], one["input_tags"]) for one in found] == [
        (1, "7", "=x"), (2, "8", ""), (3, "9", "b"), (3, "9", "b"),
    ]  # fmt: skip
    for one in found:
        assert [REVIEWS[one["row"] - 1][1][a:b] for a, b in one["offsets"]] == one["tokens"]
    rows = list(
        csv.DictReader(io.StringIO(run(*command)), delimiter="\t" if name == "a.tsv" else ",")
    )
    assert [row["word"] for row in rows] == [word for one in found for word in one["tokens"]]
    assert (rows[0]["id"], rows[0]["input_tags"], rows[-1]["row"], rows[-1]["line"]) == (
        "7",
        "'=x",
        "3",
        "4",
    )


def test_a_missing_column_or_key_is_named(write, fails):
    assert "no column is headed 'body'" in fails(
        "tag", write("a.csv", reviews(",")), "--text", "body"
    )
    assert "--text" in fails("tag", write("a.jsonl", '{"body": "Go"}'))
    assert "--text" in fails("tag", write("a.csv", reviews(",", "body")))


def test_json_values_are_carried_as_they_were_written(write, run):
    others = '"big": 1e400, "exact": [0.10000000000000000001, {"a" :-0}], "mark": "a\ufeffb"'
    assert others in run("tag", write("a.jsonl", f'{{"tokens": ["Go"], {others}}}'))
    output = run("tag", write("a.jsonl", f'\n{{{others}, "body": "Go home"}}'), "--text", "body")
    assert f'"line": 2, {others}' in output
    assert records(output)[0]["tokens"] == ["Go", "home"]


def test_several_files_are_named(write, run):
    files = write("a.txt", "Go home."), write("b.txt", "We left.")
    assert [one["doc"] for one in records(run("tag", *files, "--to", "jsonl"))] == list(files)
    assert re.findall("# newdoc id = (.*)", run("tag", *files, "--to", "conllu")) == list(files)
    corpus = ElementTree.fromstring(run("tag", *files, "--to", "vrt"))
    assert [text.get("id") for text in corpus] == list(files)
    assert run("tag", *files, "--to", "csv").count("doc,") == 1
    run("tag", "a.txt", "-o", "a.conllu")
    bare = write("b.conllu", "1\tGo" + "\t_" * 8 + "\n")
    assert re.findall("# newdoc id = (.*)", run("tag", "a.conllu", bare)) == ["a.txt", bare]


def rebuilt(output):
    def spaces(value):
        plain = {"s": " ", "t": "\t", "r": "\r", "n": "\n"}
        return re.sub(r"\\(u....|.)", lambda m: plain.get(m[1]) or chr(int(m[1][1:], 16)), value)

    text, in_range = "", 0
    for row in (line.split("\t") for line in output.split("\n") if "\t" in line):
        if in_range:
            in_range -= 1
            continue
        first, _, last = row[0].partition("-")
        in_range = int(last) - int(first) + 1 if last else 0
        misc = dict(item.split("=", 1) for item in row[9].split("|") if item != "_")
        text += spaces(misc.get("SpacesBefore", ""))
        text += unquote(misc["Written"]) if "Written" in misc else row[1]
        text += "" if "SpaceAfter" in misc else spaces(misc.get("SpacesAfter", " "))
    return text


@pytest.mark.parametrize("seed", range(8))
def test_conllu_rebuilds_the_text_exactly_and_is_valid(write, run, seed, monkeypatch):
    monkeypatch.setattr("tagger.formats.source.READ_BYTES", 64)
    rng = random.Random(seed)
    words = ["We", "left.", "It", "didn't", unicodedata.normalize("NFD", "café"), "(a|b)", "#"]
    gaps = [" "] * 9 + ["  ", "\n", "\r\n\r\n", "\t", "\xa0", "\n \n\n", "\u2028"]
    text = "".join(rng.choice(gaps) + rng.choice(words) for _ in range(150)) + rng.choice(
        ["", "\n"]
    )
    output = run("tag", write("a.txt", text), "--to", "conllu")
    assert rebuilt(output) == text
    assert output.count("# newpar") == len(re.split(r"\n\s*\n", text.strip()))
    assert conllu.parse(output)[0].metadata["newdoc id"] == "a.txt"
    assert (
        Validator(lang="ud", level=1, output=None)
        .validate_files([write("a.conllu", output)])
        .passed()
    )


CONLLU = "# sent_id = 1\n# text = Go\n1\tGo" + "\t_" * 7 + "\tSpaceAfter=No\n\n"
INPUTS = {
    "a.txt": "Hi there. I didn't go.",
    "a.tokens": "Hi there .\n\nBye",
    "a.slash": "Hi/X there/X\n",
    "a.tsv": "word\tnote\nHi\tx\nNew York\ty\n",
    "a.csv": "id,sent_id,text\n1,a,Hi there.\n2,a,\n3,a,Bye now.\n",
    "a.vrt": "<s>\nHi\n</s>\n",
    "a.jsonl": '{"text": "Hi there.", "newdoc": 1}\n{"text": "Bye", "newdoc": 2}\n',
    "b.jsonl": '{"tokens": ["Hi", "!"]}\n',
    "a.mrg": "(S (UH Hi))\n",
    "a.xml": "<d><p>Hi <name>Ann</name><x>Lee</x>.</p><p>Bye</p></d>",
    "b.xml": "<d><s><w>Hi</w><pc>!</pc></s></d>",
    "a.conllu": CONLLU,
}


@pytest.mark.parametrize("names", [*([name] for name in INPUTS), [*INPUTS] * 2], ids=str)
def test_conllu_from_every_format_is_valid_at_level_2(write, run, names):
    output = run("tag", *(write(name, INPUTS[name]) for name in names), "--to", "conllu")

    def with_head(match):
        head = int(match[1]) - 1
        return f"{match[1]}{match[2]}{head}\t{'dep' if head else 'root'}"

    tree = re.sub(r"^(\d+)(\t(?:[^\t]*\t){5})_\t_", with_head, output, flags=re.MULTILINE)
    errors = io.StringIO()
    validator = Validator(lang="ud", level=2, output=errors)
    assert validator.validate_files([write("out.conllu", tree)]).passed(), errors.getvalue()


def test_a_script_that_the_model_cannot_split_is_refused(fails, run):
    assert "ud:" in fails("tag", stdin="我很喜欢这部电影。今天天气不错！")
    assert "中华人民共和国/" in run("tag", stdin="He wrote 中华人民共和国 on the wall.")
