"""Lemmas: what teaches them, and what they are for new words."""

from itertools import product
from string import ascii_lowercase

import numpy as np
import pytest

from tagger import Tagger
from tagger.data.batch import Spans
from tagger.model.lemmas.edits import ending_keys
from tagger.model.lemmas.tables import StringRows
from tests.helpers import lemmas, rows, treebank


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


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The wolves swam and the mice crept", "the wolf swim and the mouse creep"),
        ("The horsemen ate potatoes", "the horseman eat potato"),
        ("Well — no", "well — no"),
        ("She hummed while dining", "she hum while dine"),
        ("Their theses were withheld", "their thesis be withhold"),
        ("He's gone home", "he have go home"),
        ("He's a fool", "he be a fool"),
        ("Thou wouldst not", "thou would not"),
        ("B cells and @cats at www.dogs.org/pets", "B cell and @cats at www.dogs.org/pets"),
    ],
)
def test_bundled_lemmas(english, text, expected):
    assert lemmas(english, text) == expected.split()


def test_an_edit_needs_several_words_behind_it(write):
    corpus = rows("walked walk VERB", "talked talk VERB", "sought seek VERB")
    tagger = Tagger.train(write("a.conllu", corpus))
    assert lemmas(tagger, "jumped bought") == ["jump", "bought"]


def test_a_number_keeps_its_form_unless_it_has_an_ending(write):
    corpus = rows(*(f"{n}-ben {n} NUM" for n in (1990, 1991, 12)), "a2s a2 NUM", "b2s b2 NUM")
    tagger = Tagger.train(write("a.conllu", corpus))
    found = tagger.annotate_sents([["2004-ben", "c2s"]])[0]
    assert [word.lemma for word in found] == ["2004", "c2s"]


def test_different_endings_have_different_keys():
    endings = list(map("".join, product(ascii_lowercase, repeat=3)))
    assert len(set(ending_keys(Spans.of(endings), 3)[:, 3].tolist())) == len(endings)


@pytest.mark.parametrize("size", [0, 1, 2, 50, 20_000])
@pytest.mark.parametrize("bits", [4, 64])
def test_interpolation_finds_what_bisection_does(size, bits):
    rng = np.random.default_rng(size)
    pool = np.append(
        rng.integers(2**bits, size=size + 5, dtype="u8"), np.array([0, 2**64 - 1], "u8")
    )
    keys, asked = np.sort(rng.choice(pool, size)), pool[-300:]
    firsts, counts = StringRows(keys, *[None] * 4).find(asked)
    assert firsts.tolist() == keys.searchsorted(asked).tolist()
    assert (firsts + counts).tolist() == keys.searchsorted(asked, "right").tolist()


def test_long_new_words_get_the_lemmas_that_they_get_alone(english):
    words = ["zorb" * length + "ifying" for length in (2, 300, 5000, 16_000, 3, 16_001)]
    sentences = [["They", "were", word, "the", "rooms", "."] for word in words]
    together = english.annotate_sents(sentences)
    assert together == [Tagger(english.model).annotate_sents([one])[0] for one in sentences]
    assert [one[2].lemma for one in together] == [word.removesuffix("ing") for word in words]
