"""Spellings that are the same word."""

import unicodedata

import pytest

from tagger import Tagger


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
