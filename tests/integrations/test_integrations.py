import pytest
import spacy
from dask import bag
from dask.distributed import Client
from nltk.tag import BrillTaggerTrainer, TaggerI, brill

from tagger import Counts, Tagger
from tagger.integrations.nltk import NLTKTagger, pos_tag, pos_tag_sents


def test_nltk_takes_it_for_a_tagger(sample):
    tagger = NLTKTagger(Tagger.train(sample[:10]))
    assert isinstance(tagger, TaggerI)
    assert tagger.accuracy(sample) == pytest.approx(tagger.tagger.accuracy(sample))
    assert tagger.confusion(sample)["DET", "DET"] > 20
    improved = BrillTaggerTrainer(tagger, brill.nltkdemo18()).train(sample, min_score=1)
    assert improved.accuracy(sample) > tagger.accuracy(sample)


def test_pos_tag():
    assert pos_tag(["The", "cats", "sat"]) == [("The", "DT"), ("cats", "NNS"), ("sat", "VBD")]
    assert pos_tag_sents([[], ["cats"]]) == [[], [("cats", "NNS")]]


def test_pos_tag_universal(nltk_data):
    tagged = pos_tag(["well", "-", "known", "cats"], tagset="universal")
    assert [tagged[1][1], tagged[3][1]] == [".", "NOUN"]


def test_spacy_component_by_entry_point(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("hmm_tagger")
    nlp.add_pipe("hmm_tagger", "penn", config={"model": "en-penn"})
    nlp.to_disk(tmp_path)
    for pipeline in (nlp, spacy.load(tmp_path)):
        empty, doc = pipeline.pipe(["", "The cats sat.\n\nBook it!"])
        assert len(empty) == 0
        assert [token.pos_ for token in doc][:5] == ["DET", "NOUN", "VERB", "PUNCT", "SPACE"]
        assert [token.tag_ for token in doc][:5] == ["DT", "NNS", "VBD", ".", "_SP"]


def test_dask_equals_one_process(sample, tmp_path):
    words = [[word for word, _ in sentence] for sentence in sample]
    with Client(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as client:
        counts = bag.from_sequence(sample, npartitions=4).reduction(Counts.from_sentences, sum)
        tagger = Tagger.train(counts.compute())
        shared = client.scatter(tagger, broadcast=True)
        shards = [
            client.submit(Tagger.tag_sents, shared, shard) for shard in (words[:9], words[9:])
        ]
        first, second = client.gather(shards)
    local = Tagger.train(sample)
    assert first + second == local.tag_sents(words)
    tagger.save(tmp_path / "sharded")
    local.save(tmp_path / "local")
    assert (tmp_path / "sharded").read_bytes() == (tmp_path / "local").read_bytes()
