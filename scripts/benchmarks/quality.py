"""The bundled model, raw text, letter case, calibration and review."""

import random
import statistics
import time
from itertools import chain
from operator import eq

from benchmarks import peers
from benchmarks.common import Data, Tagged, percent, row, size, table, untag
from tagger import Tagger, evaluate
from tagger.data.document import Document
from tagger.formats.corpora.loading import gold_documents
from tagger.integrations.nltk import pos_tag_sents
from tagger.metrics.raw import score_raw
from tagger.metrics.review import least_sure

_REVIEWED_TOKENS = 5000
_TREEBANKS = (
    *("en_ewt", "fr_sequoia", "hu_szeged", "mt_mudt", "ug_udt", "got_proiel", "sme_giella"),
    *("la_perseus", "ru_gsd", "zh_gsd14"),
)


def run(data: Data) -> None:
    _bundled(data)
    table(
        "From raw text", "Words", "Sentences", "UPOS", "XPOS", "Features", "Lemmas", "Training: s"
    )
    Tagger.train(data.treebank("de_gsd-ud-dev"))  # Compiling is not timed.
    for name in _TREEBANKS:
        start = time.perf_counter()
        tagger = Tagger.train(data.treebank(f"{name}-ud-{'dev' if name == 'ru_gsd' else 'train'}"))
        took = f"{time.perf_counter() - start:.1f}"
        row(name, *_raw_scores(data, name, tagger), took)
    for name, label, options in (
        ("sme_giella", "UniMorph", {"lemmas": data.folder / "lexicons" / "unimorph-sme.tsv.gz"}),
        ("fr_sequoia", "novels", {"untagged": data.folder / "prose" / "novels.fr.txt.gz"}),
    ):
        start = time.perf_counter()
        tagger = Tagger.train(data.treebank(f"{name}-ud-train"), **options)
        took = f"{time.perf_counter() - start:.1f}"
        row(f"{name}, with {label}", *_raw_scores(data, name, tagger), took)
    row("en_ewt, bundled model", *_raw_scores(data, "en_ewt", Tagger.load()), "-")

    table("Test split", "As typed", "Lower case", "Capitals", "Calibration error", "Errors caught")
    for split in ("ewt-upos", "ewt-xpos", "treebank", "brown", "hu-upos", "hu-morph", "sinica"):
        tagger, test = Tagger.train(data.tagged(f"{split}.train")), data.tagged(f"{split}.test")
        report = evaluate(tagger, test)
        recased = (
            tagger.accuracy([[(change(word), tag) for word, tag in one] for one in test])
            for change in (str.lower, str.upper)
        )
        sureness = report.calibration_error, report.errors_in_least_sure_tenth
        row(split, *map(percent, (report.accuracy, *recased, *sureness)))

    table("Tokens in the first model", "Before", "5,000 by review", "5,000 at random, mean of 5")
    train, test = data.tagged("ewt-upos.train"), data.tagged("ewt-upos.test")
    for every in (40, 10, 2):
        pool = [one for number, one in enumerate(train) if number % every]
        _simulate_review(Tagger.train(train[::every]), pool, test)


def _raw_scores(data: Data, name: str, tagger: Tagger) -> list[str]:
    gold = list(gold_documents(data.treebank(f"{name}-ud-test")))
    scores = score_raw(tagger.pipeline, gold, "upos")
    # The Chinese treebank's lemmas are copies of its words.
    names = "upos", "xpos", "feats", "" if name == "zh_gsd14" else "lemma"
    columns = map(scores.columns.get, names)
    return list(map(percent, (scores.words, scores.sentences, *columns)))


def _bundled(data: Data) -> None:
    table(
        "Gold tokens", "Ours", "spaCy", "`nltk.pos_tag`", "Our calibration error", "Errors caught"
    )
    for split, model, attribute in (
        ("ewt-upos", "en-upos", "pos_"),
        ("ewt-xpos", "en-penn", "tag_"),
    ):
        test = data.tagged(f"{split}.test")
        report = evaluate(Tagger.load(model), test)
        others = peers.spacy_tags(attribute), peers.nltk_tags() if attribute == "tag_" else None
        theirs = (_accuracy(one, test) for one in others)
        sureness = report.calibration_error, report.errors_in_least_sure_tenth
        row(split, *map(percent, (report.accuracy, *theirs, *sureness)))
    brackets = {"-LRB-": "(", "-RRB-": ")", "-LCB-": "{", "-RCB-": "}"}
    test = [
        [(brackets.get(w, w), brackets.get(t, t)) for w, t in one]
        for one in data.tagged("treebank.test")
    ]
    ours = _accuracy(lambda sentences: peers.tags_of(pos_tag_sents(sentences)), test)
    row("treebank, by our `pos_tag`", percent(ours), *"----")


def _accuracy(predict: peers.Predict | None, test: Tagged) -> float | None:
    if predict is None:
        return None
    return sum(map(eq, chain(*predict(untag(test))), chain(*peers.tags_of(test)))) / size(test)


def _simulate_review(tagger: Tagger, pool: Tagged, test: Tagged) -> None:
    """The treebank's own tags stand in for a user's corrections."""
    gold = dict(zip(map(tuple, untag(pool)), pool, strict=True))
    chosen = least_sure(tagger.pipeline, [Document.of(pool)], _REVIEWED_TOKENS)
    reviewed = Tagger.train([gold[one.words] for one in chosen], init=tagger).accuracy(test)
    at_random = []
    for seed in range(5):
        shuffled, drawn = random.Random(seed).sample(pool, len(pool)), []
        while size(drawn) < _REVIEWED_TOKENS:
            drawn.append(shuffled.pop())
        at_random.append(Tagger.train(drawn, init=tagger).accuracy(test))
    accuracies = tagger.accuracy(test), reviewed, statistics.mean(at_random)
    row(f"{tagger.counts.word_totals().sum():,.0f}", *map(percent, accuracies))
