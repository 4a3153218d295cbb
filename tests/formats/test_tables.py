"""Tables as people save them."""

import csv
import io
import json
import random
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from tagger import TaggerError, read_corpus, read_lexicon
from tagger.cli import main

GOLD = [
    [("The", "DET"), ("cat", "NOUN"), ("left", "VERB"), (".", "PUNCT")],
    [("Go", "VERB"), ("!", "PUNCT")],
]
TOKENS = [pair for sentence in GOLD for pair in sentence]


def table(row, head="", between=""):
    """`row` may use the word w, its tag t, and the numbers of its row r, token n and sentence s."""
    lines, count = [], 0
    for s, sentence in enumerate(GOLD, 1):
        for n, (w, t) in enumerate(sentence, 1):
            lines.append(row.format(w=w, t=t, r=count, n=n, s=s) + "\n")
            count += 1
        lines.append(between)
    return (head + "".join(lines)).replace("⇥", "\t")


LAYOUTS = {
    "pandas.tsv": table("{r}⇥{w}⇥{t}", "⇥word⇥tag\n"),
    "pandas.csv": table("{r},{w},{t}", ",Token,POS\n"),
    "r.tsv": table('"{r}"⇥"{w}"⇥"{t}"', '"word"⇥"tag"\n'),
    "ids.tsv": table("{n}⇥{w}⇥{t}", "id⇥word⇥pos\n"),
    "numbered.tsv": table("{r}⇥{w}⇥{t}"),
    "restarting.tsv": table("{n}⇥{w}⇥{t}⇥x"),
    "two numbers.tsv": table("{s}⇥{n}⇥{w}⇥{t}"),
    "title.tsv": table("{w}⇥{t}", "Corpus of May\nword⇥tag\n", "\n"),
    "padded title.csv": table("{w};{t}", "Corpus of May;\n;\nword;tag\n", ";\n"),
    "metadata.tsv": table("{w}⇥{t}", "# Exported: today\n", "\n"),
    "empty rows.csv": table("{s},{w},{t}\n,,", "sentence,word,tag\n"),
    "joined.tsv": table("{w}⇥{t}", "word⇥tag\n", "\nword⇥tag\n"),
    "swapped.tsv": table("{t}⇥{w}", "tag⇥word\n", "\n"),
    "gap under header.tsv": table("{w}⇥{t}", "word⇥tag\n\n"),
    "sentence ids.csv": table("{s},{w},x,{t},O", "Sentence #,Word,Lemma,POS,Tag\n"),
    "columns.csv": table("{w},XX,{t}", "FORM,XPOS,UPOS\n"),
    "foreign header.tsv": table("{w}⇥{t}", "Wort⇥Wortart\n", "\n"),
    "notes.csv": table('{w},{t},"a, ""b""\n\nc"', "word,tag,note\n"),
    "commas.txt": table("{w},{t}", "", "\n"),
    "semicolons.txt": table("{w};{t}", "word;tag\n", "\n"),
    "2003.conll": table("{w} {t} B-NP O", "-DOCSTART- -X- -X- O\n\n", "\n"),
    "markup.vert": "<sentence>\n" + table("{w}⇥{t}", "", "</sentence>\n<sentence>\n"),
    "tnt.tsv": table("{w}⇥⇥⇥{t}", "%%\n%% made by TnT\n", "\n"),
    "x.conll": table("{n} {w} _ {t} XX _ 0 ROOT _ _", "", "\n"),
    "a.cupt": table(
        "{n}⇥{w}⇥_⇥{t}⇥_⇥*", "# global.columns = ID FORM LEMMA UPOS MISC PARSEME:MWE\n", "\n"
    ),
    "plus.conllu": table("{t}⇥{w}", "# global.columns = UPOS FORM\n#text=Go.\n", "\n"),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_words_and_tags_are_found_and_only_tags_change(write, run, name):
    assert read_corpus(write(name, LAYOUTS[name])) == GOLD
    spoilt = LAYOUTS[name].replace("NOUN", "ADV").replace("VERB", "X")
    format = ["--from", "tsv"] if name.endswith(".txt") else []
    assert run("tag", write(name, spoilt), *format) == LAYOUTS[name]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (table("{t}⇥{w}"), "column 2, with 'The', may not hold tags"),
        (table("{w}⇥{w}⇥{t}").replace("\tThe", "\tthe"), "column 2, with 'the', may not"),
        ("id\twho\n1\tAnn\n2\tAnn\n", "with 'who', may not hold tags"),
        ("Ann\tLondon\nBob\tLondon\n", "with 'London', may not hold tags"),
        ("the\t5021\ncat\t17\n", "with '5021', may not hold tags"),
        ("name,country\nParis,FR\nRome,IT\n", "with 'FR', may not hold tags"),
        ("Paris\tB-LOC\nis\tO\n", "with 'B-LOC', may not hold tags"),
        ("Der ART\nHund SUBST\n", "with 'ART', may not hold tags"),
        ("1\tGreat phone, works well\n2\tIt broke in a week\n", "column 2 holds texts"),
        ("review,rating\nBroke after a day.,1\n", "column 1 holds texts"),
        ("Broke after a day.,1\nWorks well.,5\n", "column 1 holds texts"),
        ("review\nBroke after a day.\n", "column 1 holds texts"),
        ("我很喜欢这部电影。\n", "column 1 holds texts"),
        ("id,form,text\n1,contact,Please call me back.\n", "'form' may hold words"),
        ("text,words\nThe cat sat.,3\n", "'words' may hold words"),
        (table("{n}⇥{w}⇥l⇥l⇥{t}⇥{t}" + "⇥_" * 8, "", "\n"), "CoNLL-2009"),
    ],
)
def test_an_ambiguous_table_is_refused_with_the_option_that_settles_it(
    write, fails, content, cause
):
    message = fails("tag", write("a.tsv", content))
    assert cause in message
    assert "--fields" in message
    assert "--text" in message


def test_fields_name_the_columns(write, run):
    assert read_corpus(write("a.tsv", table("{t}⇥{w}")), fields="tag,word") == GOLD
    named = write("a.csv", table("{t},x,{w}", "Art,Notiz,Wort\n"))
    assert read_corpus(named, fields=["word=Wort", "tag=Art"]) == GOLD
    output = run("tag", write("b.tsv", "1\tThe cat left\n"), "--fields", "id,text", "--to", "slash")
    assert output == "The/DET cat/NOUN left/VERB\n"


def test_a_table_without_our_columns_gains_them(write, run):
    assert (
        run("tag", write("a.csv", "word,count\ncats,7\ndogs\n"))
        == "word,count,tag\ncats,7,NOUN\ndogs,,NOUN\n"
    )
    assert run("tag", write("a.tsv", "\tword\ttag\n0\tcats\t\n")) == "\tword\ttag\n0\tcats\tNOUN\n"
    once = run("tag", "a.csv", "--confidence")
    assert once.startswith("word,count,tag,confidence,known\n")
    assert run("tag", write("b.csv", once), "--confidence") == once


def test_one_column_keeps_its_spaces_and_placeholders(write, run):
    def tokens(text):
        output = run("tag", write("a.tsv", text), "--to", "jsonl")
        return [json.loads(line)["tokens"] for line in output.splitlines()]

    assert tokens("New York\nLos Angeles\nParis\n") == [["New York", "Los Angeles", "Paris"]]
    assert tokens("<s>\n<unk>\n<hi>\nsee\n</hi>\n<URL>\n</s>\n") == [["<unk>", "see", "<URL>"]]


def test_excels_quotes(write):
    assert read_corpus(write("a.tsv", '"5"""\tNUM\n"\t"\n"hi"\tX\n')) == [
        [('5"', "NUM"), ('"', '"'), ('"hi"', "X")]
    ]


def test_a_comma_that_should_be_in_quotes_is_refused(write):
    with pytest.raises(TaggerError, match=r"line 4: .* more than 2 columns"):
        read_corpus(write("a.csv", "a,X\nb,X\nc,X\n1,000,NUM\n"))


@pytest.mark.parametrize(
    "text",
    [
        'the DET 5021\n5" NUM 3 X 1\n',
        'word\ttag\tcount\nthe\tDET\t5021\n"5"""\tNUM X\t4\n',
        'POS,Word\nDET,the\nNUM,"5"""\nX,"5"""\n',
        '"the";"DET"\n"5""";"NUM";"X"\n',
    ],
)
def test_lexicons_are_tables_too(write, text):
    assert read_lexicon(write("words", text)) == {"the": ["DET"], '5"': ["NUM", "X"]}


AWKWARD = ["NA", "null", '"', "=1+1", "@SUM(A1)", "-5", "-", "'=x", 'a"b', "a,b", "007", "#"]


def test_pandas_reads_our_csv_whole_and_no_formula_is_live(write, run):
    run("tag", write("a.tokens", "\n" + " ".join(AWKWARD) + "\nYes"), "-o", "a.csv")
    frame = pd.read_csv("a.csv", keep_default_na=False, dtype={"word": str})
    assert list(frame) == ["doc", "sentence", "line", "word", "tag"]
    safe = [f"'{word}" if word in ("=1+1", "@SUM(A1)", "'=x") else word for word in AWKWARD]
    assert list(frame.word) == [*safe, "Yes"]
    assert frame.iloc[-1].tolist() == ["a.tokens", 2, 3, "Yes", "INTJ"]
    assert [[word for word, _ in one] for one in read_corpus("a.csv")] == [AWKWARD, ["Yes"]]


@pytest.mark.parametrize(("name", "delimiter"), [("check.tsv", "\t"), ("check.csv", ",")])
def test_review_survives_a_spreadsheet(write, run, name, delimiter):
    words = ["He", "said", '"', "no", '"', *AWKWARD, "."]
    run("review", write("a.tokens", " ".join(words)), "-o", name)
    with open(name, newline="") as stream:
        rows = [row for row in csv.reader(stream, delimiter=delimiter) if row][-len(words) :]
    frame = pd.read_csv(name, sep=delimiter, header=None, keep_default_na=False, dtype=str)
    assert frame.values.tolist()[-len(words) :] == rows
    assert not [row for row in rows if row[0].startswith(("=", "@"))]
    assert [word for word, _ in read_corpus(name)[0]] == words


@pytest.mark.parametrize("delimiter", "\t,;")
@pytest.mark.parametrize("seed", range(6))
def test_tagging_a_table_changes_nothing_but_its_tags(write, run, seed, delimiter, monkeypatch):
    monkeypatch.setattr("tagger.formats.source.READ_BYTES", 50)
    monkeypatch.setattr("tagger.formats.source.SAMPLE_CHARACTERS", 300)
    rng = random.Random(seed)
    names = rng.sample(["word", "tag", "note", "n"], 4)

    def cell(name):
        letters = 'ab,;"é#<' + " \n" * (name == "note")
        return (
            "X" if name == "tag" else "x" + "".join(rng.choices(letters, k=rng.randrange(5))) + "y"
        )

    rows, stream = [[cell(name) for name in names] for _ in range(80)], io.StringIO()
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(stream, delimiter=delimiter, quoting=quoting).writerows([names, *rows])
    output = run("tag", write("a.csv", stream.getvalue()))
    head, *found = csv.reader(io.StringIO(output, newline=""), delimiter=delimiter)
    tag = names.index("tag")
    assert head == names
    assert [row[:tag] + row[tag + 1 :] for row in found] == [
        row[:tag] + row[tag + 1 :] for row in rows
    ]
    assert {row[tag] for row in found} - {"X"}
    assert [w for one in read_corpus("a.csv") for w, _ in one] == [
        r[names.index("word")] for r in rows
    ]


def test_tables_that_share_an_output_share_a_header(write, run):
    write("a.csv", "word,note\ncats,x\n")
    output = run("tag", "a.csv", write("b.csv", "note,word\ny,dogs\n"))
    assert (
        output == "doc,sentence,line,word,tag,note\na.csv,1,2,cats,NOUN,x\nb.csv,2,2,dogs,NOUN,y\n"
    )
    assert Path("a.csv").read_text() == "word,note\ncats,x\n"


def test_text_may_name_one_of_the_fields(write, run):
    file, options = write("a.csv", "1,The cat left\n2,We ran\n"), ["--to", "slash"]
    expected = run("tag", file, "--fields", "id,text", *options)
    assert expected.startswith("The/DET cat/NOUN")
    assert run("tag", file, "--fields", "id,body", "--text", "body", *options) == expected


def test_a_sentence_number_may_be_typed_in_full_width(write):
    file = write("a.csv", "sentence,word,tag\n1,a,X\n１,b,X\n2,c,X\n")
    assert read_corpus(file) == [[("a", "X"), ("b", "X")], [("c", "X")]]


def test_a_corpus_may_have_any_tagset_but_not_lemmas_in_its_place(write):
    assert read_corpus(write("a.tsv", "Der\tART\nHund\tSUBST\n"))[0][1] == ("Hund", "SUBST")
    lemmas = "".join(f"w{number}s\tw{number}\n" for number in range(100))
    for content in (lemmas, table("{t}⇥{w}"), table("{w}⇥l{w}⇥{t}")):
        with pytest.raises(TaggerError, match="may not hold tags"):
            read_corpus(write("a.tsv", content))


def test_a_models_own_tags_are_known_for_tags(write, run):
    run("train", write("a.tsv", "Der\tART\nHund\tSUBST\n"), "-o", "m")
    assert run("tag", "-m", "m", write("b.tsv", "Der\tSUBST\n")) == "Der\tART\n"


def test_texts_keep_their_labels(write, run):
    assert run("tag", write("a.csv", "text,label\nGreat,pos\n")).endswith(",Great,ADJ,1,pos\n")
    run("train", write("zh.slash", "我/r 很/d 喜欢/v 电影/n 。/w\n"), "-o", "m")
    output = run("tag", "-m", "m", write("b.csv", "label,text\n1,我很喜欢电影。\n"))
    found = [(row["word"], row["label"]) for row in csv.DictReader(io.StringIO(output))]
    assert found == [(word, "1") for word in ("我", "很", "喜欢", "电影", "。")]


def test_a_column_that_only_has_our_heading_is_kept(write, run):
    once = run("tag", write("a.csv", "word,tag,confidence\nParis,B-LOC,0.3\n"), "--confidence")
    assert once.startswith("word,tag,confidence,tagger_tag,tagger_confidence,known\n")
    assert "Paris,B-LOC,0.3,PROPN," in once
    assert run("tag", write("b.csv", once), "--confidence") == once


@pytest.mark.parametrize("seed", range(4))
def test_no_table_loses_a_field_that_is_not_ours(write, seed, small):
    small.save("m")
    rng, written = random.Random(seed), 0
    headings = ["word", "text", "form", "label", "tag", "tags", "name", "id", "confidence", "known"]
    kinds = [
        ["FR", "IT", "DE"], ["pos", "neg"], ["0", "1"], ["B-LOC", "O"], ["0.25", "17"],
        ["Paris", "cats", "left"], ["It broke after a day.", "Great"], ["", "x"],
    ]  # fmt: skip
    for _ in range(60):
        columns = [rng.choices(rng.choice(kinds), k=6) for _ in range(rng.randint(1, 4))]
        rows = list(map(list, zip(*columns, strict=True)))
        names = rng.sample(headings, len(columns)) if rng.random() < 0.8 else []
        write("a.csv", "".join(",".join(row) + "\n" for row in [names, *rows] if row))
        result = CliRunner().invoke(main, ["tag", "a.csv", "-m", "m"], catch_exceptions=False)
        if result.exit_code:
            assert "--fields" in result.stderr or "has no word" in result.stderr
            continue
        written, found = written + 1, list(csv.reader(io.StringIO(result.stdout)))
        is_texts = found[0][:1] == ["doc"]
        for row in rows:
            if is_texts and not row[names.index("text")]:
                continue  # With no token, it has no row.
            kept = [c for n, c in enumerate(row) if c and not (is_texts and names[n] == "text")]
            assert any(not Counter(kept) - Counter(one) for one in found), (names, rows)
    assert written > 15


@pytest.mark.parametrize("first", ["Word", "Text"])
@pytest.mark.parametrize("name", ["a.vrt", "a.vert"])
def test_markup_has_no_header(write, run, name, first):
    output = run("tag", write(name, f"<s>\n{first}\nis\nout\n</s>\n"), "--to", "jsonl")
    assert json.loads(output)["tokens"] == [first, "is", "out"]


def test_a_lemma_in_vrt_is_escaped(write, run):
    output = run("tag", write("a.vrt", "<s>\nAT&amp;T\n&lt;/s&gt;\n</s>\n"), "--with", "lemma")
    lemmas = [line.split("\t")[2].lower() for line in output.splitlines()[1:3]]
    assert lemmas == ["at&amp;t", "&lt;/s&gt;"]


def test_the_limit_on_a_row_is_ours_and_is_exact(write, monkeypatch):
    row = 'word,tag,note\ncat,NOUN,"a\n{}"\n'.format
    limit = csv.field_size_limit()
    assert read_corpus(write("a.csv", row("x" * 200_000))) == [[("cat", "NOUN")]]
    assert csv.field_size_limit() == limit < 200_000
    monkeypatch.setattr("tagger.limits.RECORD_CHARACTERS", 1_000_000)
    assert read_corpus(write("a.csv", row("x" * 999_000))) == [[("cat", "NOUN")]]
    with pytest.raises(TaggerError, match="over 1,000,000 characters"):
        read_corpus(write("a.csv", row("x" * 1_001_000)))
