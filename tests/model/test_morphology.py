"""Features that depend on more than the two tags before."""

import random

import pytest

from tagger import Tagger
from tests.helpers import rows

GAP = ["very very ADV", "very very ADV", "very very ADV"]


def sentence(number, gap):
    subject = {"Sing": "cat", "Plur": "cats"}[number]
    return rows(f"{subject} cat NOUN Number={number}", *GAP, *gap, f"ran run VERB Number={number}")


@pytest.fixture
def agreeing(write):
    generator = random.Random(0)
    corpus = (
        sentence(generator.choice(["Sing", "Plur"]), [f"w{n} w ADV", "so so ADV", "so so ADV"])
        for n in range(300)
    )
    return Tagger.train(write("a.conllu", "".join(corpus)))


def test_a_verb_agrees_with_a_noun_that_the_hmm_cannot_see(agreeing):
    sentences = [
        [noun, "very", "very", "very", "w1", "so", "so", "ran"] for noun in ("cat", "cats")
    ]
    found = agreeing.annotate_sents(sentences)
    assert [words[-1].feats for words in found] == ["Number=Sing", "Number=Plur"]
    reason = agreeing.explain(sentences[1]).analyses[-1].features_reason
    assert "Number=Plur over Number=Sing" in reason
    assert "the nearest noun or pronoun before (cats) +" in reason


@pytest.mark.parametrize(
    ("text", "place", "features"),
    [
        ("Then I was late.", 2, {"Person=1", "Number=Sing"}),
        ("Our neighbours sold a car.", 2, {"Person=3", "Number=Plur"}),
        ("We never knew.", 2, {"Person=1", "Number=Plur"}),
    ],
)
def test_bundled_verbs_agree_with_their_subjects(english, text, place, features):
    assert features <= set(english.annotate(text)[0][place].feats.split("|"))


def test_explain_gives_the_source_of_each_lemma(english):
    explanation = english.explain(["The", "geese", "have", "zorbed", "77105"])
    reasons = [one.lemma_reason for one in explanation.analyses]
    expected = ["corpus", "dictionary", "corpus", "drops -ed", "does not inflect"]
    assert all(map(str.__contains__, reasons, expected))
    assert reasons[1] in str(explanation)
    assert "drops -ed" in explanation.to_html()
