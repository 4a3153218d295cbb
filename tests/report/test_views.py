"""Reports in a terminal, a page, a notebook and a data frame."""

import re

import pandas as pd

from tagger import HMM, Tagger, evaluate
from tagger.data.glosses import meanings
from tests.helpers import Page


def test_pages_keep_words_and_tags_as_text_and_link_cells_to_sentences():
    word, tag = "<script>alert(1)</script>", '"><img/src=x>'
    tagger = Tagger.train([[(word, "X"), ("b", tag)]] * 3)
    report = evaluate(tagger, [[(word, tag), ("b", tag)]])
    pages = Page(report.to_html(word)), Page(tagger.explain([word, "b", word + "s"]).to_html())
    for page in pages:
        assert not {"script", "img", "link"} & {name for name, _ in page.elements}
        assert word in page.text
        assert tag in page.text
    links = {own["href"][1:] for _, own in pages[0].elements if "href" in own}
    assert "c0" in links
    assert links <= {own.get("id") for _, own in pages[0].elements}


def test_the_terminal_keeps_words_as_text(run, write):
    output = run("evaluate", write("a.tsv", "[red]a[/b]\x1b[2J\tDET\n"))
    assert "[red]a[/b]\\x1b[2J" in output
    assert "\x1b" not in output


def test_tags_are_glossed_only_in_their_own_tagset(english, penn, small, sample, run):
    assert all(list(meanings(one.tags)) == one.tags for one in (english, penn))
    assert meanings(["NOUN", "PRT", "."])["NOUN"].startswith("noun or name")
    assert meanings(["NN", "AT", "BEZ", "VB"]) == {}
    assert "plural noun" in run("info", "en-penn")
    assert "plural noun" in run("explain", "-m", "en-penn", "cats")
    report = evaluate(small, sample[12:])
    assert "common noun" in str(report)
    assert "common noun" in report.to_html()


def test_printing_a_report_gives_the_terminals_summary(english, sample, run, root):
    shown = run("evaluate", root / "corpora" / "sample.tsv")
    assert str(evaluate(english, sample)).split() == shown.split()


def test_notebook_forms_keep_text_as_text_and_styles_to_themselves():
    word, tag = "<script>alert(1)</script>", '"><img/src=x>'
    tagger, hmm = Tagger.train([[(word, "X"), ("b", tag)]] * 3), HMM({tag: 1}, [[1]], [{word: 1}])
    report = evaluate(tagger, [[(word, tag), ("b", tag)]])
    things = (
        report,
        tagger.explain([word, "b"]),
        tagger.annotate("b <img>"),
        hmm,
        hmm.viterbi([word]),
    )
    for html in (thing._repr_html_() for thing in things):
        page = Page(html)
        assert not {"script", "img", "html", "body"} & {name for name, _ in page.elements}
        assert tag in page.text
        first, _, *rules, last = (
            re.findall("<style>(.*)</style>", html, re.DOTALL)[0].strip().split("\n")
        )
        assert (first, last) == (".hmm-tagger {", "}")
        assert all(rule.startswith("& ") for rule in rules)


def test_results_go_into_pandas(english, sample):
    words = pd.DataFrame(english.annotate("The mice ran. We left.").rows)
    assert words.loc[5, ["sentence", "text", "lemma", "start"]].tolist() == [1, "left", "leave", 17]
    report = evaluate(english, sample)
    assert pd.DataFrame(report.per_tag).tokens.sum() == report.tokens
    assert repr(english).startswith("<Tagger with 17 upos tags and ")
