import inspect
import shutil
from itertools import chain

import nltk
import pytest
import spacy
from dask import bag
from dask.distributed import Client
from nltk.tag import BrillTaggerTrainer, TaggerI, brill
from spacy.tokens import Doc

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


def test_pos_tag_gives_what_a_chunk_grammar_expects():
    text = "We went to a stock-index seminar ( in Leeds ) ; see www.example.com - or # 3 ."
    tagged = pos_tag(text.split())
    assert (
        " ".join(tag for _, tag in tagged) == "PRP VBD TO DT JJ NN ( IN NNP ) : VB NN : CC # CD ."
    )
    tree = nltk.RegexpParser("PP: {<TO><DT><JJ>*<NN>}").parse(tagged)
    assert [len(chunk) for chunk in tree.subtrees(lambda one: one.label() == "PP")] == [4]
    for ours, theirs in ((pos_tag, nltk.pos_tag), (pos_tag_sents, nltk.pos_tag_sents)):
        own, expected = (inspect.signature(one).parameters.values() for one in (ours, theirs))
        assert [(p.name, p.default) for p in own] == [(p.name, p.default) for p in expected]
    with pytest.raises(TypeError):
        pos_tag("a string")


def test_pos_tag_on_the_treebank(nltk_data, split):
    brackets = {"-LRB-": "(", "-RRB-": ")", "-LCB-": "{", "-RCB-": "}"}
    gold = [
        [(brackets.get(w, w), brackets.get(t, t)) for w, t in s] for s in split("treebank.test")
    ]
    words = [[word for word, _ in sentence] for sentence in gold]
    ours, theirs = list(chain(*pos_tag_sents(words))), list(chain(*gold))
    assert nltk.accuracy(theirs, ours) >= 0.965
    assert {tag for _, tag in ours} <= {
        tag for one in split("treebank.train") for _, tag in one
    } | {*"()"}
    coarse = [tag for one in pos_tag_sents(words, "universal") for _, tag in one]
    assert coarse == [nltk.map_tag("en-ptb", "universal", tag) for _, tag in ours]


def columns(doc):
    return [(token.pos_, token.tag_, str(token.morph), token.lemma_) for token in doc]


def test_spacy_component_sets_and_declares_every_column():
    nlp = spacy.blank("en")
    nlp.add_pipe("hmm_tagger")
    texts = ["", "The mice ran.\n\nBook it!", " ", "We left."]
    docs = list(nlp.pipe(texts, batch_size=3))
    assert columns(docs[1])[1] == ("NOUN", "NNS", "Number=Plur", "mouse")
    assert columns(docs[1])[4] == ("SPACE", "_SP", "", "\n\n")
    assigns = nlp.analyze_pipes()["summary"]["hmm_tagger"]["assigns"]
    assert assigns == ["token.pos", "token.tag", "token.morph", "token.lemma"]
    for same in (map(nlp, texts), nlp.pipe(texts, n_process=2, batch_size=1)):
        assert list(map(columns, same)) == list(map(columns, docs))


def test_a_saved_spacy_pipeline_needs_none_of_its_files_once_loaded(tmp_path):
    Tagger.train([[("mice", "N"), ("ran", "V")]]).save(tmp_path / "mine.model")
    nlp = spacy.blank("en")
    nlp.add_pipe("hmm_tagger", config={"model": str(tmp_path / "mine.model")})
    nlp.to_disk(tmp_path / "saved")
    data = nlp.to_bytes()
    (tmp_path / "mine.model").unlink()
    loaded = spacy.load(tmp_path / "saved")
    shutil.rmtree(tmp_path / "saved")
    for pipeline in (loaded, type(nlp).from_config(nlp.config).from_bytes(data)):
        assert columns(pipeline("mice ran")) == [("", "N", "", ""), ("", "V", "", "")]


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


def test_pos_tag_takes_nltks_tagsets_without_its_data(monkeypatch):
    monkeypatch.setattr(nltk.data, "path", [])
    monkeypatch.delattr(nltk, "download")
    assert pos_tag(["cats", "sat"], "universal") == [("cats", "NOUN"), ("sat", "VERB")]
    assert pos_tag(["cats"], tagset="wsj") == [("cats", "NNS")]


def test_it_can_be_another_taggers_backoff():
    tagger = nltk.UnigramTagger(model={"The": "MINE"}, backoff=NLTKTagger())
    assert tagger.tag(["The", "cats", "sat"]) == [("The", "MINE"), ("cats", "NNS"), ("sat", "VBD")]
    assert tagger.tag(["We", "ran"]) == [("We", "PRP"), ("ran", "VBD")]


def test_spacys_error_handler_is_obeyed():
    nlp, failed = spacy.blank("en"), []
    nlp.add_pipe("hmm_tagger")
    texts = ["We left.", "x" * 70_000, "Go!"]
    docs = [Doc(nlp.vocab, text.split()) for text in texts]
    with pytest.raises(ValueError, match="longer than"):
        list(nlp.pipe(docs))
    nlp.set_error_handler(lambda name, component, docs, error: failed.append((name, len(docs))))
    assert [doc[0].text for doc in nlp.pipe(docs)] == ["We", "Go!"]
    assert failed == [("hmm_tagger", 1)]


def test_a_spacy_token_of_several_words_gets_the_first_ones_tag(trained, tmp_path):
    trained("fr_sequoia").save(tmp_path / "m")
    nlp = spacy.blank("fr")
    nlp.add_pipe("hmm_tagger", config={"model": str(tmp_path / "m")})
    assert [token.pos_ for token in nlp("Il va au marché")] == ["PRON", "VERB", "ADP", "NOUN"]
