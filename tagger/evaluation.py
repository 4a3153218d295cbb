"""The ways to evaluate a `Tagger`: on gold tokens, against another, by folds or by a curve."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from tagger.api import Tagger
from tagger.data.document import Document, TaggedSentence, documents_of
from tagger.errors import TaggerError
from tagger.hmm import HMM
from tagger.learn.holdout import held_out
from tagger.metrics.figures import CurvePoint
from tagger.metrics.others import OtherScorer, SentenceTagger
from tagger.metrics.scoring import Scorer, measure, score_all
from tagger.metrics.summary import comparison, summarise
from tagger.metrics.tally import Tally
from tagger.report.report import Report

_CURVE_STEPS, _CURVE_TEST_SHARE, _CURVE_STRETCHES = 8, 0.1, 512
AnyTagger = Tagger | HMM | SentenceTagger


def evaluate(
    tagger: AnyTagger, gold: Iterable[TaggedSentence], *, decoder: str = "viterbi"
) -> Report:
    """Tags the words of `gold`, which has sentences of (word, tag), and returns the report.

    The tagger is a `Tagger`, an `HMM`, or any object with NLTK's `tag_sents`. `decoder` is for a
    `Tagger`, whose induced states are mapped many-to-one.
    """
    return evaluate_documents(tagger, documents_of(gold), decoder)


def compare(
    tagger: AnyTagger, other: AnyTagger, gold: Iterable[TaggedSentence], *, decoder: str = "viterbi"
) -> Report:
    """Returns the report of `tagger`, with a paired test against `other` in its `against`."""
    return evaluate_documents(tagger, documents_of(gold), decoder, other=other)


def _scorer(
    tagger: AnyTagger, decoder: str, column: str | None
) -> tuple[Scorer | OtherScorer, int | None]:
    """Also returns how many threads it may use."""
    if isinstance(tagger, Tagger):
        return Scorer(tagger.pipeline, decoder, column), tagger.jobs
    return OtherScorer(tagger), 1


def evaluate_documents(
    tagger: AnyTagger,
    gold: Iterable[Document],
    decoder: str,
    column: str | None = None,
    other: AnyTagger | None = None,
) -> Report:
    ours, jobs = _scorer(tagger, decoder, column)
    if other is None:
        return Report.of(measure(ours, gold, jobs))
    theirs, their_jobs = _scorer(other, decoder, column)
    figures = measure(ours, theirs.score(gold, their_jobs), jobs)
    warnings = figures.warnings + [f"the other model: {one}" for one in theirs.figures().warnings]
    return Report.of(
        replace(figures, against=comparison(ours.tally, theirs.tally), warnings=warnings)
    )


def cross_validate(
    corpus: Iterable[TaggedSentence], folds: int = 10, *, decoder: str = "viterbi", **training: Any
) -> Report:
    """Scores each of `folds` stretches of the corpus by a model trained on the others.

    Stretches are contiguous, so that few documents are on both sides.
    """
    sentences = [sentence for sentence in corpus if any(tag for _, tag in sentence)]
    if not 2 <= folds <= len(sentences):
        raise TaggerError(f"`folds` must be from 2 to the number of sentences, {len(sentences):,}")
    tally, accuracies = Tally(), []
    for fold in range(folds):
        start, end = (len(sentences) * edge // folds for edge in (fold, fold + 1))
        scorer = Scorer(
            Tagger.train(sentences[:start] + sentences[end:], **training).pipeline, decoder
        )
        scorer.tally = tally
        score_all(scorer, documents_of(sentences[start:end]))
        fold_sentences = tally.sentences[start:]
        accuracies.append(float(fold_sentences["right"].sum() / fold_sentences["scored"].sum()))
    return Report.of(replace(summarise(tally), folds=accuracies))


def learning_curve(
    corpus: Iterable[TaggedSentence], *, decoder: str = "viterbi", **training: Any
) -> Report:
    """Holds out a tenth, and trains on doubling shares of the rest. It reports on the last model.

    Each share is of stretches from all over the corpus, so that only the amount of text changes.
    """
    rest, test = held_out([one for one in corpus if any(tag for _, tag in one)], _CURVE_TEST_SHARE)
    stretches = np.array_split(np.arange(len(rest)), min(len(rest), _CURVE_STRETCHES))
    order = np.concatenate(
        [stretches[n] for n in np.random.default_rng(0).permutation(len(stretches))]
    )
    gold, points = list(documents_of(test)), []
    for size in sorted({max(1, len(rest) >> step) for step in range(_CURVE_STEPS)}):
        part = [rest[number] for number in order[:size]]
        scorer = Scorer(Tagger.train(part, **training).pipeline, decoder)
        score_all(scorer, gold)
        one = summarise(scorer.tally)
        unknown = one.unknown_accuracy, one.unknown_tokens / one.tokens
        points.append(
            CurvePoint(sum(map(len, part)), one.accuracy, *unknown, one.baseline_accuracy)
        )
    return Report.of(replace(one, curve=points))
