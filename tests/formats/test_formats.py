import gzip
import json
import random

import conllu
import pytest

from tagger import TaggerError, TaggerWarning, read_corpus, read_lexicon
from tagger.formats import source

CORPUS = [[("The", "DT"), ("1/2", "cd"), (".", ".")], [("#win", "NN"), ("!", ".")]]


def row(number, word, tag="_", misc="_"):
    return f"{number}\t{word}\t_\t{tag}\t_\t_\t_\t_\t_\t{misc}\n"


FORMS = {
    "a.txt": "\tThe/DT 1/2/cd ./.\n\n#win/NN !/.\n",
    "a.tsv": "The\tDT\n1/2\tcd\n.\t.\n\n#win\tNN\n!\t.\n\n",
    "header.TSV": "word\ttag\nThe\tDT\n1/2\tcd\n.\t.\n\n#win\tNN\n!\t.\n",
    "a.conll": "The DT B-NP\n1/2 cd I-NP\n. . O\n\n#win NN O\n! . O\n",
    "a.vert": '<doc id="1">\n<s>\nThe\tDT\tthe\n1/2\tcd\n.\t.\n</s>\n<s>\n#win\tNN\n!\t.\n</s>\n',
    "unbroken.tsv": "The\tDT\n1/2\tcd\n.\t.\n#win\tNN\n!\t.\n",
    "a.conllu": "# text = x\n"
    + "".join([row("1-2", "x"), row(1, "The", "DT"), row(2, "1/2", "cd"), row("2.1", "y", "Z")])
    + "".join([row(3, ".", "."), "\n", row(1, "#win", "NN"), row(2, "!", "."), "\n"]),
    "a.jsonl": '{"tokens": ["The", "1/2", "."], "tags": ["DT", "cd", "."]}\n'
    '{"id": 2, "tokens": ["#win", "!"], "tags": ["NN", "."]}\n',
    "a.mrg": "( (S (NP (DT The) (-NONE- *T*-1)\n (cd 1\\/2)) (. .)) )\n(S (NN #win) (. !))\n",
    "a.pos": "*x* notice *x*\n=====\n[ The/DT\n\n1\\/2/cd|JJ ]\n./.\n=====\n[ #win/NN ]\n!/.\n",
}
HABITS = {
    "clean": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: "\ufeff" + text,
    "trailing space": lambda text: text.replace("\n", " \t\xa0\n"),
    "blank lines": lambda text: "\n" + text.replace("\n\n", "\n\n\n") + "\n\n",
    "no final newline": lambda text: text.rstrip("\n"),
}


@pytest.mark.parametrize("habit", HABITS)
@pytest.mark.parametrize("name", FORMS)
def test_every_format_as_people_save_it(write, name, habit):
    text = HABITS[habit](FORMS[name])
    assert read_corpus(write(name, text)) == CORPUS
    assert read_corpus(write(name + ".gz", gzip.compress(text.encode()))) == CORPUS
    assert read_corpus(write("recognised by content", text)) == CORPUS


@pytest.mark.parametrize("name", [*FORMS, "a.tokens", "prose.md"])
def test_output_does_not_depend_on_where_reads_end(write, run, monkeypatch, name):
    text = FORMS.get(name, "Mr. Café\xa0left.\n\n“Go!” he said. \nIt  ended").replace("\n", "\r\n")
    file = write(name, text * (1 if name.startswith("header") else 3))
    outputs = [run("tag", file, *to) for to in ([], ["--to", "conllu"], ["--to", "jsonl"])]
    monkeypatch.setattr(source, "SAMPLE_CHARACTERS", 150)
    for size in (1, 7):
        monkeypatch.setattr(source, "READ_BYTES", size)
        assert [
            run("tag", file, *to) for to in ([], ["--to", "conllu"], ["--to", "jsonl"])
        ] == outputs


def test_peoples_daily(write):
    line = "19980101-01-001-001/m  [北京/ns  大学/n]nt  [/w  很/d  ]/w\n"
    expected = [("北京", "ns"), ("大学", "n"), ("[", "w"), ("很", "d"), ("]", "w")]
    assert read_corpus(write("199801.txt", line)) == [expected]


def test_tokens_may_hold_spaces_and_separators(write, run, fails):
    text = row(1, "Hà Nội", "PROPN") + row(2, "a\u2028b", "X") + row(3, "_", "SYM") + row(4, "c")
    expected = [("Hà Nội", "PROPN"), ("a\u2028b", "X"), ("_", "SYM"), ("c", None)]
    assert read_corpus(write("a.conllu", text)) == [expected]
    assert json.loads(run("tag", write("a.tokens", "a\u2028b c"), "--to", "jsonl"))["tokens"] == [
        "a\u2028b",
        "c",
    ]
    assert run("tag", write("a.tsv", "in\nNew York\n")) == "in\tADP\nNew York\tPROPN\n"
    assert "line 2: 'New York' holds a space" in fails("tag", "a.tsv", "--to", "slash")


@pytest.mark.parametrize("mark", ",;")
def test_a_table_saved_as_csv_is_not_taken_for_words(run, write, mark):
    table = "\nThe|X\ncat|X\n.|X\n".replace("|", mark)
    assert run("tag", write("a.tsv", table)) == "\nThe|DET\ncat|NOUN\n.|PUNCT\n".replace("|", mark)
    assert run("tag", write("b.tsv", "1,000\n2,500\n")) == "1,000\tNUM\n2,500\tNUM\n"


def test_a_spreadsheets_quotes_are_not_part_of_the_word(write):
    text = '"word"\t"tag"\n"a"\t"X"\n"1,000"\tNUM\n""""\tQ\n"\tQ\n'
    assert read_corpus(write("a.tsv", text)) == [
        [("a", "X"), ("1,000", "NUM"), ('"', "Q"), ('"', "Q")]
    ]


def test_sent_ends_a_sentence_where_no_blank_line_does(write):
    assert list(map(len, read_corpus(write("a.tsv", "a\tX\n;\tSENT\nb\tX\n")))) == [2, 1]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "b/NN\na/DT cat sat/VBD\n", "a.txt, line 2: 'cat' is not word/TAG"),
        ("a.tsv", "a\tDT\r\ncat\r\n", "a.tsv, line 2: 'cat' has no tag"),
        ("a.tsv", "id\tword\ttag\n1\t\tDT\n", "line 2: .* has no word"),
        ("a.conllu", row(1, "a", "X") + "2\tb\n", "line 2: .* 10 tab-separated columns"),
        ("a.conllu", row(1, "a"), "all _; choose another with `column`"),
        ("a.jsonl", '{"tokens": ["a"], "tags": []}', "line 1: there are 1 tokens but 0 tags"),
        ("a.jsonl", "[" * 100_000, "nested too deeply"),
        ("a.mrg", "\n(S (NN a)", "line 2: this tree's brackets are never closed"),
        ("a.mrg", "(S " * 2000, "nested more than 1,000 deep"),
        ("a.txt", "Just some prose, with no tags in it at all.\n", "`format`"),
        ("a.tsv", "\n\n", "a.tsv: the corpus is empty"),
        ("a.tsv", b"a\tX\ncaf\xe9\tX\n", "a.tsv, line 2: not valid utf-8.*`encoding`"),
        ("a.tsv", b"\x89PNG\0\0", "a.tsv: not utf-8 text, since it has zero bytes"),
        ("a.tsv.gz", gzip.compress(b"a\tX\n" * 99)[:-9], "not a whole gzip file"),
        ("a.tsv", "a\tX\n" + "b" * 70_000 + "\tX\n", "line 2: token .* longer than 65,536"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_faults_name_file_line_and_cause(write, name, content, message):
    with pytest.raises(TaggerError, match=message):
        read_corpus(write(name, content))


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_encoding(write, encoding):
    file = write("a.tsv", "café\tX\n".encode(encoding))
    assert read_corpus(file, encoding=encoding) == [[("café", "X")]]


def test_a_folder_is_read_in_order_without_its_notes(write):
    for name, text in {
        "b": "b/Y\n",
        "a": "a/X\n",
        "README": "Notes",
        "cats.txt": "a NEWS\n",
    }.items():
        write(f"corpus/{name}", text)
    with pytest.warns(TaggerWarning, match="cats.txt"):
        assert read_corpus("corpus") == [[("a", "X")], [("b", "Y")]]


def test_lexicon_lines_add_up(write):
    text = "fish NOUN\r\nfish VERB\nNew York\tPROPN\n\ncan AUX NOUN"
    expected = {"fish": ["NOUN", "VERB"], "New York": ["PROPN"], "can": ["AUX", "NOUN"]}
    assert read_lexicon(write("lexicon", text)) == expected


@pytest.mark.parametrize("to", ["slash", "tsv", "csv", "conllu", "jsonl", "vrt"])
def test_writers_and_readers_round_trip(write, run, english, to):
    rng = random.Random(to)
    letters = "ab/#_\"\\<>=%é語😀'.1[\u2028"
    sentences = [
        ["x" + "".join(rng.choices(letters, k=rng.randrange(4))) for _ in range(rng.randint(1, 9))]
        for _ in range(200)
    ]
    run("tag", write("a.tokens", "\n".join(map(" ".join, sentences))), "--to", to, "-o", "out")
    assert read_corpus("out", format=to) == english.tag_sents(sentences)


@pytest.mark.parametrize("name", FORMS)
def test_a_mutated_corpus_is_read_or_refused(write, name):
    rng, outcomes = random.Random(name), set()
    for _ in range(120):
        data = bytearray(FORMS[name].encode())
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(data))
            data[at : at + rng.randrange(3)] = bytes(
                rng.choices(b'\t\n\r /()[]{}"_#<\xff\0-.1', k=rng.randrange(3))
            )
        try:
            outcomes.add(type(read_corpus(write(name, bytes(data)))))
        except TaggerError:
            outcomes.add(TaggerError)
    assert outcomes == {list, TaggerError}


def test_retagging_keeps_all_but_the_tags(write, run):
    text = '<s id="1">\r\nThe\tX\tthe\r\ncat\r\n</s>\r\n'
    assert run("tag", write("a.vert", text)) == text.replace("X", "DET").replace("cat", "cat\tNOUN")
    text = "\ufeff# c\r\n" + row(1, "cats", "X", "A=b").replace("\n", "\r\n") + "\r\n"
    assert run("tag", write("a.conllu", text)) == text.replace("X", "NOUN")
    once = run("tag", "a.conllu", "--confidence")
    assert "A=b|Confidence=0." in once
    assert run("tag", write("b.conllu", once), "--confidence") == once
    record = {"id": [1, {"é": None}], "tokens": ["cats"], "tags": ["X"]}
    assert json.loads(run("tag", write("a.jsonl", json.dumps(record)))) == record | {
        "tags": ["NOUN"]
    }


def test_conllu_from_prose_satisfies_other_readers(write, run):
    from udtools import Validator

    run("tag", write("a.txt", "“Stop.” We didn't\nleave."), "--confidence", "-o", "a.conllu")
    with open("a.conllu", encoding="utf-8") as stream:
        first, second = conllu.parse(stream.read())
    assert second.metadata == {"sent_id": "2", "text": "We didn't leave."}
    assert [token["misc"].get("SpaceAfter") for token in first] == ["No", "No", "No", None]
    assert {token["head"] for token in second} == {None}
    assert Validator(lang="ud", level=1, output=None).validate_files(["a.conllu"]).passed()


@pytest.mark.parametrize(("model", "column"), [("en-upos", 3), ("en-penn", 4)])
def test_retagging_real_treebanks_changes_one_column(data, run, model, column):
    def without_column(text):
        lines = (line.split("\t") for line in text.split("\n"))
        return [f[:column] + f[column + 1 :] if f[0].isdigit() else f for f in lines]

    files = sorted((data / "ud").glob("*.conllu.gz"))
    assert files
    for file in files:
        original, retagged = (
            gzip.decompress(file.read_bytes()).decode(),
            run("tag", file, "-m", model),
        )
        assert retagged != original
        assert without_column(retagged) == without_column(original)


def test_other_habits_of_corpora(write):
    expected = [[("a_b", "NN"), ("1/2", "CD")]]
    assert read_corpus(write("claws.txt", "a_b_NN 1/2_CD\n")) == expected
    trees = "<DOC>\n<S ID=1>\n( (S (NN a_b) (CD 1\\/2)) )\n</S>\n( END_OF_TEXT_UNIT )\n"
    assert read_corpus(write("a.mrg", trees)) == read_corpus(write("trees", trees)) == expected
