"""The ways to evaluate: on gold tokens, against another model, or by cross-validation."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from tagger.api import Tagger
from tagger.errors import TaggerError
from tagger.model.counts import TaggedSentence
from tagger.report import metrics, statistics
from tagger.report.metrics import Report
from tagger.report.outcomes import Outcomes, joined, labelled, observe, tag_names

# Shares of the gold tokens with a tag that the model lacks: past which to warn, and to refuse.
_SOME_FOREIGN, _MOSTLY_FOREIGN = 0.02, 0.35


def evaluate(tagger: Tagger, gold: Iterable[TaggedSentence], *, decoder: str = "viterbi") -> Report:
    """Tag the words of `gold` and score the result. Induced states are mapped many-to-one."""
    return _evaluate(tagger, labelled(gold), decoder)[0]


def compare(
    tagger: Tagger, other: Tagger, gold: Iterable[TaggedSentence], *, decoder: str = "viterbi"
) -> Report:
    """The report of `tagger`, with a paired test against `other` in its `against`."""
    sentences = labelled(gold)
    (report, ours), (other_report, theirs) = (
        _evaluate(t, sentences, decoder) for t in (tagger, other)
    )
    warnings = report.warnings + [f"the other model: {one}" for one in other_report.warnings]
    return replace(report, against=metrics.comparison(ours, theirs), warnings=warnings)


def cross_validate(
    corpus: Iterable[TaggedSentence], folds: int = 10, *, decoder: str = "viterbi", **training: Any
) -> Report:
    """Score each of `folds` stretches of the corpus by a model trained on the others.

    Stretches are contiguous, so that few documents are on both sides.
    """
    sentences = labelled(corpus)
    if not 2 <= folds <= len(sentences):
        raise TaggerError(f"folds must be from 2 to the number of sentences, {len(sentences):,}")
    names, parts = tag_names(sentences), []
    for fold in range(folds):
        start, end = (len(sentences) * edge // folds for edge in (fold, fold + 1))
        tagger = Tagger.train(sentences[:start] + sentences[end:], **training)
        parts.append(observe(tagger, sentences[start:end], names, decoder))
    accuracies = [float(part.right.sum() / part.scored.sum()) for part in parts]
    return replace(metrics.summarise(joined(parts)), folds=accuracies)


def _evaluate(
    tagger: Tagger, sentences: list[TaggedSentence], decoder: str
) -> tuple[Report, Outcomes]:
    outcomes = observe(tagger, sentences, tag_names(sentences, tagger.tags), decoder)
    if not tagger.model.settings.induced:
        warnings = _tagset_warnings(tagger, outcomes)
        report = metrics.summarise(outcomes)
        return replace(report, warnings=warnings + report.warnings), outcomes
    v_measure = statistics.v_measure(metrics.contingency(outcomes))
    outcomes = metrics.many_to_one(outcomes)
    report = metrics.summarise(outcomes)
    return replace(report, many_to_one=report.accuracy, v_measure=v_measure), outcomes


def _tagset_warnings(tagger: Tagger, outcomes: Outcomes) -> list[str]:
    names, gold = outcomes.names, outcomes.gold[outcomes.scored]
    in_gold = np.bincount(gold, minlength=len(names))
    foreign = in_gold * ~np.isin(names, tagger.tags)
    share = foreign.sum() / len(gold)
    if share < _SOME_FOREIGN:
        return []
    listed = ", ".join(
        names[tag] for tag in np.argsort(-foreign, kind="stable")[:5] if foreign[tag]
    )
    finding = f"{share:.0%} of the gold tokens have tags that the model lacks ({listed})"
    if share > _MOSTLY_FOREIGN:
        raise TaggerError(
            f"the gold tagset is not the model's: {finding}; "
            "choose another model with -m, or other gold tags with --column or --tagset"
        )
    return [f"the gold tagset may not be the model's: {finding}, and count as errors"]
