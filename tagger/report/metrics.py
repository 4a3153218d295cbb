"""One set of figures, which the terminal, JSON and HTML all show. Rates are fractions."""

from collections import Counter
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from tagger import ragged
from tagger.compiled import Array
from tagger.report import statistics
from tagger.report.outcomes import Outcomes

_EXAMPLES, _CONTEXT, _WORST_WORDS = 3, 12, 20
# Short sentences such as "Thanks." recur by chance, so they do not count as leaked.
_DISTINCTIVE_LENGTH = 8


@dataclass(frozen=True)
class TagScore:
    tag: str
    tokens: int
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class Example:
    before: str
    word: str
    after: str


@dataclass(frozen=True)
class Confusion:
    gold: str
    predicted: str
    count: int
    examples: list[Example]


@dataclass(frozen=True)
class WordErrors:
    word: str
    errors: int
    tokens: int


@dataclass(frozen=True)
class Comparison:
    """This model less the other, on the same tokens."""

    other_accuracy: float
    difference: float
    interval: tuple[float, float]
    p_value: float


@dataclass(frozen=True)
class RawScores:
    """F1 from raw text, as in the CoNLL 2018 shared task."""

    words: float
    sentences: float
    tags: float


@dataclass(frozen=True)
class Report:
    """A rate is None where there is nothing to take it over."""

    tokens: int
    sentences: int
    accuracy: float
    interval: tuple[float, float]
    known_accuracy: float | None
    unknown_accuracy: float | None
    unknown_tokens: int
    sentence_accuracy: float
    baseline_accuracy: float
    calibration_error: float
    errors_in_least_sure_tenth: float | None
    sentences_in_training: int
    warnings: list[str]
    calibration: list[dict[str, float]] = field(repr=False)
    per_tag: list[TagScore] = field(repr=False)
    confusions: list[Confusion] = field(repr=False)
    worst_words: list[WordErrors] = field(repr=False)
    many_to_one: float | None = None
    v_measure: float | None = None
    folds: list[float] | None = None
    against: Comparison | None = None
    raw: RawScores | None = None

    def to_json(self) -> dict[str, Any]:
        optional = ("many_to_one", "v_measure", "folds", "against", "raw")
        return {k: v for k, v in asdict(self).items() if v is not None or k not in optional}

    def to_html(self, title: str = "Tagging accuracy") -> str:
        from tagger.report.html import report_page

        return report_page(self, title)


def rate(hits: Array) -> float | None:
    return float(hits.mean()) if len(hits) else None


def contingency(outcomes: Outcomes) -> Array:
    """Counts, gold by predicted."""
    size, scored = len(outcomes.names), outcomes.scored
    pairs = outcomes.gold[scored] * size + outcomes.predicted[scored]
    return np.bincount(pairs, minlength=size * size).reshape(size, size)


def many_to_one(outcomes: Outcomes) -> Outcomes:
    """With each induced state replaced by the gold tag that it most often stands for."""
    tag = contingency(outcomes).argmax(0)
    return replace(outcomes, predicted=tag[outcomes.predicted], baseline=tag[outcomes.baseline])


def per_sentence(outcomes: Outcomes, hits: Array) -> Array:
    return ragged.sums(hits.astype(np.int64), outcomes.offsets)


def summarise(outcomes: Outcomes) -> Report:
    scored = outcomes.scored
    right, known, confidence = (
        a[scored] for a in (outcomes.right, outcomes.known, outcomes.confidence)
    )
    hits, sizes = per_sentence(outcomes, outcomes.right), per_sentence(outcomes, scored)
    bins, calibration_error = statistics.calibration(confidence, right)
    distinctive = np.diff(outcomes.offsets) >= _DISTINCTIVE_LENGTH
    leaked = outcomes.trained_on & (distinctive | (outcomes.trained_on.mean() > 0.5))
    return Report(
        tokens=len(right),
        sentences=len(sizes),
        accuracy=float(right.mean()),
        interval=statistics.bootstrap_interval(hits, sizes),
        known_accuracy=rate(right[known]),
        unknown_accuracy=rate(right[~known]),
        unknown_tokens=int((~known).sum()),
        sentence_accuracy=float((hits == sizes).mean()),
        baseline_accuracy=float((outcomes.baseline == outcomes.gold)[scored].mean()),
        calibration_error=calibration_error,
        errors_in_least_sure_tenth=statistics.errors_in_least_sure_tenth(confidence, right),
        sentences_in_training=int(leaked.sum()),
        warnings=_leak_warning(leaked, hits, sizes),
        calibration=[one._asdict() for one in bins],
        per_tag=_per_tag(outcomes),
        confusions=_confusions(outcomes),
        worst_words=_worst_words(outcomes),
    )


def comparison(ours: Outcomes, theirs: Outcomes) -> Comparison:
    sizes = per_sentence(ours, ours.scored)
    differences = per_sentence(ours, ours.right) - per_sentence(theirs, theirs.right)
    return Comparison(
        float(theirs.right.sum() / sizes.sum()),
        float(differences.sum() / sizes.sum()),
        statistics.bootstrap_interval(differences, sizes),
        statistics.paired_p_value(differences),
    )


def _leak_warning(leaked: Array, hits: Array, sizes: Array) -> list[str]:
    if leaked.mean() < 0.01:  # Real corpora repeat a few signatures and set phrases.
        return []
    warning = f"{leaked.sum():,} of the {len(leaked):,} test sentences were in the training data"
    if leaked.all():
        return [f"{warning}, so these figures say nothing about new text"]
    return [
        f"{warning}; on the others, accuracy is {hits[~leaked].sum() / sizes[~leaked].sum():.2%}"
    ]


def _per_tag(outcomes: Outcomes) -> list[TagScore]:
    table = contingency(outcomes)
    columns = (table.diagonal().tolist(), table.sum(1).tolist(), table.sum(0).tolist())
    scores = [
        TagScore(tag, gold, hits / max(given, 1), hits / max(gold, 1), 2 * hits / (gold + given))
        for tag, hits, gold, given in zip(outcomes.names, *columns, strict=True)
        if gold + given
    ]
    return sorted(scores, key=lambda score: -score.tokens)


def _confusions(outcomes: Outcomes) -> list[Confusion]:
    """All of them, commonest first."""
    names, words = outcomes.names, outcomes.words
    wrong = np.flatnonzero(outcomes.scored & ~outcomes.right)
    pairs = outcomes.gold[wrong] * len(names) + outcomes.predicted[wrong]
    order = np.argsort(pairs, kind="stable")
    kinds, firsts, counts = np.unique(pairs[order], return_index=True, return_counts=True)
    sentence = ragged.owners(outcomes.offsets)

    def example(token: int) -> Example:
        start, end = outcomes.offsets[sentence[token] : sentence[token] + 2]
        before = words[max(start, token - _CONTEXT) : token]
        after = words[token + 1 : min(end, token + 1 + _CONTEXT)]
        return Example(" ".join(before), words[token], " ".join(after))

    confusions = []
    for kind, first, count in zip(kinds.tolist(), firsts.tolist(), counts.tolist(), strict=True):
        spread = wrong[order[first : first + count : -(-count // _EXAMPLES)]].tolist()
        gold, predicted = divmod(kind, len(names))
        confusions.append(
            Confusion(names[gold], names[predicted], count, list(map(example, spread)))
        )
    return sorted(confusions, key=lambda confusion: -confusion.count)


def _worst_words(outcomes: Outcomes) -> list[WordErrors]:
    wrong = np.flatnonzero(outcomes.scored & ~outcomes.right).tolist()
    worst = dict(Counter(map(outcomes.words.__getitem__, wrong)).most_common(_WORST_WORDS))
    totals = Counter(filter(worst.__contains__, outcomes.words))
    return [WordErrors(word, errors, totals[word]) for word, errors in worst.items()]
