"""A student's HMM and NLTK's taggers, in the reports that ours get."""

import re

import nltk
import pytest

from tagger import HMM, Tagger, TaggerError, compare, evaluate


@pytest.fixture
def halves(sample):
    return sample[::2], sample[1::2]


def test_an_nltk_tagger_gets_the_accuracy_that_nltk_gives_it(halves):
    train, test = halves
    theirs, ours = nltk.UnigramTagger(train), Tagger.train(train)
    report = evaluate(theirs, test)
    assert report.accuracy == pytest.approx(theirs.accuracy(test))
    assert report.calibration_error is None
    assert "Calibration" not in str(report) + report.to_html()
    against = compare(ours, theirs, test).against
    assert against.difference == pytest.approx(ours.accuracy(test) - theirs.accuracy(test))


def test_a_students_hmm_is_scored_on_known_and_unknown_words(halves):
    train, test = halves
    model, seen = HMM.from_labelled(train, 0.1, "<unk>"), {w for one in train for w, _ in one}
    marks = [
        (word in seen, tag == state)
        for one in test
        for (word, tag), state in zip(one, model.viterbi(w for w, _ in one).path, strict=True)
    ]
    unknown = [right for known, right in marks if not known]
    report = evaluate(model, test)
    assert report.accuracy == pytest.approx(sum(right for _, right in marks) / len(marks))
    assert report.unknown_accuracy == pytest.approx(sum(unknown) / len(unknown))
    with pytest.raises(TaggerError, match="unknown"):
        evaluate(HMM.from_labelled(train), test)


def test_the_unknown_symbol_follows_the_words_seen_once():
    model = HMM.from_labelled([zip("xaxbxc", "DNDNDN", strict=True)], unknown="?")
    assert model.emission[:, -1] == pytest.approx([1 / 4, 4 / 7])
    assert model.viterbi("xz").path == ["D", "N"]


@pytest.mark.parametrize("induced", [False, True])
def test_plain_baum_welch_shows_accuracy_beside_likelihood(sample, induced):
    words, lines = [[word for word, _ in one] for one in sample], []
    start = {"states": 1} if induced else {"sentences": sample}
    Tagger.train(**start, untagged=words, plain=True, dev=sample, rounds=2, progress=lines.append)
    shown = [re.search(r"log-likelihood .* accuracy ([\d.]+)%", line)[1] for line in lines]
    tags = [tag for one in sample for _, tag in one]
    commonest = 100 * max(map(tags.count, tags)) / len(tags)
    assert len(shown) == 2
    assert (
        float(shown[0]) == pytest.approx(commonest, abs=0.01) if induced else float(shown[0]) > 90
    )
