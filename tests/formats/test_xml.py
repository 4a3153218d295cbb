"""XML in, and VRT out."""

import gzip
import json
import random
import re
from xml.etree import ElementTree

import pytest

from tagger import Tagger, read_corpus
from tagger.formats.markup import reader
from tagger.formats.reading import Reading
from tagger.formats.source import opened


@pytest.fixture
def split_up(write, run):
    def split_up(content, *options):
        lines = run("tag", write("a.xml", content), "--to", "jsonl", *options).splitlines()
        return " | ".join(" ".join(json.loads(line)["tokens"]) for line in lines)

    return split_up


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("<p>in <choice><sic>teh</sic><corr>the</corr></choice> end</p>", "in the end"),
        ("<p><choice><reg>up</reg> <orig>vp</orig></choice>on</p>", "upon"),
        ("<p><choice><abbr>Dr</abbr><expan>Doctor</expan></choice> Who</p>", "Doctor Who"),
        ("<p>a <app><rdg>hot</rdg><lem>warm</lem></app> day</p>", "a warm day"),
        ("<p>a <app><rdg>hot</rdg><rdg>cold</rdg></app> day</p>", "a hot day"),
        ("<p>so <del>sad</del><add>glad</add></p>", "so glad"),
        ("<x><firstName>Ann</firstName><lastName>Lee</lastName></x>", "Ann Lee"),
        ("<p>The results<sup>3</sup> hold</p>", "The results 3 hold"),
        ("<c>one\n<doc>I like cats</doc><doc>Dogs bark</doc></c>", "one I like cats | Dogs bark"),
        ("<p><seg>we ran</seg>\n<seg>they sat</seg></p>", "we ran | they sat"),
        (
            "<p>We met <a>Ann</a> <x>Lee</x>'s dog (<x>Rex</x>).</p>",
            "We met Ann Lee 's dog ( Rex ) .",
        ),
        ("<p><hi>W</hi>hen</p>", "When"),
        ('<p>beauti\n<lb break="no"/>ful</p>', "beautiful"),
        ('<p>beauti-\n <lb break="no"/>ful</p>', "beautiful"),
        ("<p>end<pb/>came</p>", "end came"),
        (
            "<p>He went<note>A note.</note> home<fw>12</fw> early.</p>",
            "He went home early . | A note .",
        ),
        ("<p><s>We<note><s>See</s></note> ran</s><s>Go</s></p>", "We ran | See | Go"),
        ("<TEI><teiHeader><p>No</p></teiHeader><text><p>Yes</p></text></TEI>", "Yes"),
        ("<html><head><title>No</title></head><body>Yes<script>x</script></body></html>", "Yes"),
        ("<p><w>didn't</w> <w>New York</w><pc>.</pc> <w>Go</w>!</p>", "didn't New York . | Go !"),
        ("<d><head>It's</head><s><w>It's</w></s></d>", "It 's | It's"),
    ],
)
def test_only_formatting_joins_words_and_one_reading_is_read(split_up, content, expected):
    assert split_up(content) == expected


def test_text_selects_elements(split_up, write, fails):
    content = "<d><teiHeader><title>One</title></teiHeader><a>Two</a><b>Three <i>x</i></b></d>"
    assert split_up(content, "--text", "title,b") == "One | Three x"
    assert "no element is called 'c'" in fails("tag", "a.xml", "--text", "c")


def test_folia_is_tagged_once_or_refused(split_up, fails):
    words = "<w><t>We</t><pos class='X'/></w><w><t>ran</t></w>"
    assert split_up(f"<FoLiA><s><t>We ran</t>{words}</s></FoLiA>", "--text", "w") == "We ran"
    for options in ([], ["--text", "s"]):
        assert "--text" in fails("tag", "a.xml", *options)


def test_tagged_tei_is_a_corpus(write, run, fails):
    sentence = (
        '<s><w pos="NOUN" lemma="mouse">mice</w> <w pos="VERB" lemma="run">ran</w><pc>.</pc></s>'
    )
    write("a.xml", f"<TEI><text><head>Raw</head><p>{sentence * 2}</p></text></TEI>")
    assert read_corpus("a.xml") == [[("mice", "NOUN"), ("ran", "VERB"), (".", "PUNCT")]] * 2
    assert Tagger.train("a.xml").annotate("mice ran")[0][0][1:3] == ("mouse", "NOUN")
    assert json.loads(run("evaluate", "a.xml", "--json"))["tokens"] == 6
    assert "raw text has no tags" in fails("train", write("b.xml", "<p>Hi</p>"), "-o", "m")
    assert "no word has a tag" in fails("train", write("b.xml", "<p><w>Hi</w></p>"), "-o", "m")


@pytest.mark.parametrize("encoding", ["ISO-8859-1", "UTF-16", "windows-1252"])
def test_the_declared_encoding_is_obeyed(split_up, encoding):
    content = f'<?xml version="1.0" encoding="{encoding}"?><p>café</p>'
    assert split_up(content.encode(encoding)) == "café"


def test_an_encoding_that_the_parser_lacks_can_be_named(split_up, write, fails):
    content = '<?xml version="1.0" encoding="Shift_JIS"?><p>猫 sat</p>'.encode("shift_jis")
    assert "--encoding" in fails("tag", write("a.xml", content))
    assert split_up(content, "--encoding", "shift_jis") == "猫 sat"


def test_no_external_entity_is_read_or_dropped(write, fails, run):
    write("secret.txt", "Swordfish")
    text = '<!DOCTYPE p [<!ENTITY e SYSTEM "secret.txt">]>\n<p>A &e;</p>'
    assert "line 2: the entity 'e' is defined outside" in fails("tag", write("a.xml", text))
    text = '<!DOCTYPE d SYSTEM "x.dtd" [<!ENTITY own "o">]><d t="a&{};b">Hi</d>'
    assert "the entity 'foo' is defined outside" in fails("tag", write("a.xml", text.format("foo")))
    assert 't="aob"' in run("tag", write("a.xml", text.format("own")))
    assert "line 1: not well-formed" in fails("tag", write("a.xml", "<p>A</q>"))


def test_markup_is_kept_around_the_tokens(write, run):
    text = '<doc n="1"><head>Yes</head><p>She was <hi>very</hi> kind &amp; rich.</p><pb/></doc>'
    assert run("tag", write("a.xml", text)) == (
        '<text id="a.xml">\n<doc n="1">\n<head>\n<s>\nYes\tINTJ\n</s>\n</head>\n<p>\n<s>\n'
        "She\tPRON\nwas\tAUX\n<hi>\nvery\tADV\n</hi>\nkind\tADJ\n&amp;\tCCONJ\nrich\tADJ\n.\tPUNCT\n"
        "</s>\n</p>\n<pb>\n</pb>\n</doc>\n</text>\n"
    )
    run("tag", "a.xml", "-o", "a.vrt")
    assert read_corpus("a.vrt")[1][4] == ("&", "CCONJ")


def assert_fit_for_the_workbench(output):
    tags = [line for line in output.splitlines() if line[0] == "<" and line[1] not in "!?"]
    assert all(re.fullmatch(r'</?[\w-]+( [\w-]+="[^"]*")*>', tag) for tag in tags)
    assert len(list(ElementTree.fromstring(output).iter("text"))) == 1


def test_vrt_is_what_the_workbench_accepts(write, run, fails):
    content = (
        '<t:TEI xmlns:t="u"><text><t:p xml:id="p1">Hi</t:p><p/><p n="a&#10;b">Go</p></text></t:TEI>'
    )
    output = run("tag", write("a.xml", content))
    assert_fit_for_the_workbench(output)
    assert '<p xml_id="p1">' in output
    assert 'note="a b"' in run("tag", write("a.csv", 'text,note\nHi,"a\nb"\n'), "--to", "vrt")
    assert "too long" in fails(
        "tag", write("a.csv", f"text,note\nHi,{'é' * 40_000}"), "--to", "vrt"
    )
    assert "control character" in fails("tag", "--to", "vrt", stdin="a\x07b")


@pytest.mark.parametrize("seed", range(40))
def test_any_xml_gives_sound_vrt_and_no_token_spans_two_elements(write, run, seed, monkeypatch):
    rng, stretches = random.Random(seed), [""]

    def element(depth):
        """Each edge of an element that is not formatting starts a new stretch of text."""
        name = rng.choice(["p", "hi", "hi", "div", "x", "y", "s", "lb", "note", "q", "t:text"])
        stretches.extend([""] * (name != "hi"))
        parts = []
        for _ in range(rng.randrange(5)):
            if depth and rng.random() < 0.5:
                parts.append(element(depth - 1))
            elif rng.random() < 0.1:
                parts.append("<!-- c -->")
            else:
                parts.append(
                    rng.choice(["We left. ", "It was", " late", "un", "Mr", ".", "-", "1", "\n"])
                )
                stretches[-1] += parts[-1]
        stretches.extend([""] * (name != "hi"))
        return f'<{name} n="{rng.random()}">{"".join(parts)}</{name}>'

    source = f'<root xmlns:t="u">{element(4)}{element(4)}</root>'
    output = run("tag", write("a.xml", source))
    assert_fit_for_the_workbench(output)
    before, after = ElementTree.fromstring(source), ElementTree.fromstring(output)
    words = [line.partition("\t")[0] for line in "".join(after.itertext()).split("\n") if line]
    assert sorted("".join(words)) == sorted("".join("".join(before.itertext()).split()))
    assert all(any(word in stretch for stretch in stretches) for word in words)
    assert {one.get("n") for one in after.iter()} == {one.get("n") for one in before.iter()}
    monkeypatch.setattr("tagger.formats.source.READ_BYTES", 9)
    assert run("tag", "a.xml") == output
    monkeypatch.setattr(reader, "_BATCH_CHARACTERS", 1)
    small = run("tag", "a.xml")
    assert re.findall(".*\t.*", small) == re.findall(".*\t.*", output)
    assert_fit_for_the_workbench(small)


def test_markup_without_text_is_streamed(write):
    with opened(write("a.xml", "<r>" + '<a x="1"/>' * 50_000 + "</r>")) as source:
        sizes = [len(one.origin.carried.marks) for one in reader.read(source, Reading())]
    assert sum(sizes) == 100_002
    assert max(sizes) < 20_000


@pytest.mark.parametrize("name", ["alice.en", "amazonenschlacht.de", "mon-village.fr"])
def test_a_novel_gives_its_text_and_nothing_of_its_header(data, run, name):
    file = data / "prose" / f"{name}.xml.gz"
    text = ElementTree.fromstring(gzip.decompress(file.read_bytes())).find("{*}text")
    found = ElementTree.fromstring(run("tag", file))
    words = "".join(line.partition("\t")[0] for line in "".join(found.itertext()).split("\n"))
    assert sorted(words) == sorted("".join("".join(text.itertext()).split()))
