import gc
import pickle
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby

import pytest

from tagger import Tagger, TaggerError, Token, evaluate, read_corpus


def test_empty_tokens_and_sentences_keep_their_places(english):
    assert [word for word, _ in english.tag(["", "go", "a\0b"])] == ["", "go", "a\0b"]
    assert list(map(len, english.tag_sents([["hi"], [], ["bye"]]))) == [1, 0, 1]
    assert (english.tag([]), english.predict([]), english.tag_text("")) == ([], [], [])


def test_a_string_is_not_a_sentence(english):
    for call in (english.tag, english.predict, english.tag_sents, english.nbest):
        with pytest.raises(TypeError, match="tag_text"):
            call("hello")


def test_iterators_serve_for_lists(english):
    assert english.tag_sents(iter([iter(["cats"])])) == [english.tag(iter(["cats"]))]


def test_a_token_past_the_limit(english):
    with pytest.raises(TaggerError, match="longer than"):
        english.tag(["a" * 70_000])


def test_a_sentence_gets_the_same_tags_alone_in_a_batch_and_in_threads(english, sample):
    sentences = [[word for word, _ in one] for one in sample]
    with ThreadPoolExecutor(4) as pool:
        alone = list(pool.map(Tagger.load().tag, sentences))
    assert english.tag_sents(sentences * 500) == alone * 500
    assert [[word[:2] for word in one] for one in english.tag_with_confidence(sentences)] == alone


def test_posterior_decoding_picks_the_surest_tags(english, split):
    sentences = [[word for word, _ in one] for one in split("ewt-upos.dev")]
    best, surest = (
        [
            word.confidence
            for one in english.tag_with_confidence(sentences, decoder=name)
            for word in one
        ]
        for name in ("viterbi", "posterior")
    )
    assert all(a <= b for a, b in zip(best, surest, strict=True))
    assert best != surest


@pytest.mark.parametrize(
    ("name", "floor"),
    [
        *[("ewt-upos", 95.5), ("ewt-xpos", 94.8), ("treebank", 96.1), ("brown", 96.4)],
        *[("hu-upos", 94.5), ("hu-morph", 88.1), ("sinica", 87.5)],
    ],
)
def test_accuracy(split, name, floor):
    assert 100 * Tagger.train(split(f"{name}.train")).accuracy(split(f"{name}.test")) >= floor


def test_chinese_trains_and_tags(data):
    train, test = (
        read_corpus(data / "ud" / f"zh_gsdsimp-ud-{part}.conllu.gz") for part in ("dev", "test")
    )
    report = evaluate(Tagger.train(train), test)
    assert report.accuracy > report.baseline_accuracy + 0.05


def test_a_stream_may_reuse_or_use_up_its_sentences(english):
    sentences = [["The", "cat", "left"], ["Go", "!"], ["We", "did"]]

    def in_one_buffer(buffer):
        for buffer[:] in sentences:
            yield buffer

    rows = [(number, word) for number, words in enumerate(sentences) for word in words]
    groups = ((word for _, word in group) for _, group in groupby(rows, lambda row: row[0]))
    assert english.tag_sents(groups) == english.tag_sents(sentences)
    assert english.tag_sents(in_one_buffer([])) == english.tag_sents(sentences)


def test_a_sentence_whose_length_is_not_that_of_its_tokens_is_refused(english):
    class Table(list):
        def __len__(self):
            return 500

    with pytest.raises(TypeError, match="whose length"):
        english.predict([Table(["word", "tag"])])


def test_records_are_ordinary_named_tuples_that_the_collector_passes_over(english):
    text = "The mice ran.  So did we!\n" * 5000
    sentences = english.tag_text(text)
    first = Token("The", "DET", 0, 3)
    assert (sentences[0][0], hash(sentences[0][0])) == (first, hash(first))
    assert all(text[t.start : t.end] == t.text for one in sentences for t in one)
    assert pickle.loads(pickle.dumps(sentences)) == sentences
    assert all(map(gc.is_tracked, sentences))
    assert not any(gc.is_tracked(token) for one in sentences for token in one)
