"""Lemmas: what teaches them, and what they are for new words."""

import pytest

from tagger import Tagger
from tests.helpers import treebank


def rows(*words):
    """A sentence from items such as "cats cat NOUN Number=Plur nsubj"."""
    cells = ([*word.split(), "_", "_"] for word in words)
    lines = (
        f"{n}\t{form}\t{lemma}\t{upos}\t_\t{feats}\t_\t{relation}\t_\t_\n"
        for n, (form, lemma, upos, feats, relation, *_) in enumerate(cells, 1)
    )
    return "".join(lines) + "\n"


def lemmas(tagger, text):
    return [word.lemma for sentence in tagger.annotate(text) for word in sentence]


@pytest.mark.parametrize(
    ("text", "place", "lemma"),
    [
        ("Daniel is my friend.", 0, "Daniel"),
        ("Ken and Sara left.", 2, "Sara"),
        ("She leaned on it.", 1, "lean"),
        ("What a day 😭", 3, "😭"),
    ],
)
def test_the_bundled_model_has_no_lemma_from_a_typo(english, text, place, lemma):
    assert lemmas(english, text)[place] == lemma


@pytest.mark.parametrize("feats", ["Typo=Yes", "_"])
def test_a_word_that_was_wrongly_split_teaches_no_lemma(write, feats):
    corpus = rows(
        f"Ann AnnLee@x.org PROPN {feats} root", "Lee@x.org _ X _ goeswith", "ran run VERB"
    )
    tagger = Tagger.train(write("a.conllu", corpus))
    assert lemmas(tagger, "Ann ran") == ["Ann", "run"]
    assert "AnnLee" not in repr(tagger.model.counts)


def test_an_abbreviation_has_its_lemma_and_teaches_no_edit(write):
    short = (f"{start}b {start}benefit NOUN Abbr=Yes" for start in ("aa", "ee", "ii", "oo"))
    tagger = Tagger.train(write("a.conllu", rows(*short)))
    assert lemmas(tagger, "aab uub") == ["aabenefit", "uub"]


def test_lemmas_of_new_words_follow_those_of_known_ones(write):
    pairs = [
        "gemacht/VERB/machen",
        "gesagt/VERB/sagen",
        "gelacht/VERB/lachen",
        "gefragt/VERB/fragen",
    ]
    tagger = Tagger.train(
        write("a.conllu", treebank(*(f"er/PRON hat/AUX/haben {one}" for one in pairs)))
    )
    assert [word.lemma for word in tagger.annotate("Er hat gekocht")[0]] == [
        "er",
        "haben",
        "kochen",
    ]


def test_lemmas_keep_to_the_case_and_spelling_of_the_treebank(write):
    known = "Ben/PRON/ben içerde/NOUN/iç O'yu/PRON/o gitti/VERB/git idi/VERB/ol Ankara/PROPN"
    tagger = Tagger.train(write("a.conllu", treebank(known, "Cafe\u0301ler/NOUN/café")))
    text = "Ben İçerde O’yu gitti idi Ankara Cafe\u0301ler"
    assert [word.lemma for word in tagger.annotate(text)[0]] == [
        *("ben", "iç", "o", "git", "ol", "Ankara", "café")
    ]
