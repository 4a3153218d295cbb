"""An explanation in words, for both the terminal and the page."""

from tagger.hmm.display import probability
from tagger.metrics.explanation import Candidate, ExplainedWord, Reason, Reasoning

_POSTERIOR = ("Posterior", "the chance that the word has this tag, over all paths.")
_LOG_SCORES = [
    ("Transition", "how well the tag follows the two tags and the word before it."),
    ("Emission", "how well the word fits the tag, beside its neighbour."),
    ("So far", "the sum of both along the best path to this tag. The highest total wins."),
    ("Scores", "are natural logs, up to a constant: a lead of 0.7 doubles a path's weight."),
    _POSTERIOR,
]
_PROBABILITIES = [
    (
        "Transition",
        "P(tag | the tags before): how often it follows them, over how often they occur.",
    ),
    ("Emission", "P(word | tag): how often the word has the tag, over how often the tag occurs."),
    ("So far", "the product of both along the best path to this tag. The highest product wins."),
    ("Smoothing", "adds to each count, and as much for every possible outcome to the total."),
    _POSTERIOR,
]


def legend(explanation: Reasoning) -> list[tuple[str, str]]:
    return _PROBABILITIES if explanation.workings else _LOG_SCORES


def scores(one: Candidate) -> list[str]:
    """Its transition, its emission, and the total so far."""
    if one.working:
        return [*map(str, one.working[:2]), probability(one.working.log_product)]
    return [f"{score:.2f}" for score in (one.transition, one.emission, one.total)]


def paths(explanation: Reasoning) -> list[str]:
    found = [path for path in (explanation.best, explanation.runner_up) if path]
    totals = [probability(one.log_product) for one in explanation.workings]
    totals = totals or [f"{path.score:.2f}" for path in found]
    words = [column.word for column in explanation.columns]
    return [
        f"{name} ({score}): {' '.join(map('{}/{}'.format, words, path.tags))}"
        for name, score, path in zip(("Best path", "Runner-up"), totals, found, strict=False)
    ]


def total(explanation: Reasoning) -> str:
    winners, score = (
        [column.candidates[0] for column in explanation.columns],
        explanation.best.score,
    )
    if explanation.workings:
        steps = " × ".join(step for winner in winners for step in scores(winner)[:2])
        end, _, product = explanation.workings[0]
        return (
            f"The best path's probability is {steps} × {end} for its end = {probability(product)}."
        )
    transitions, emissions = (
        sum(one.transition for one in winners),
        sum(one.emission for one in winners),
    )
    return (
        f"The best path's total is {transitions:.2f} from transitions, {emissions:+.2f} from "
        f"emissions and {explanation.ending:+.2f} for the sentence's end: {score:.2f}."
    )


def contest(column: ExplainedWord) -> str:
    tags = " over ".join(one.tag for one in column.candidates[:2])
    return f"{column.word} is unknown. Context aside, its spelling weighs thus for {tags}:"


def sides(column: ExplainedWord) -> list[tuple[str, list[Reason]]]:
    """The evidence for the chosen tag, and that against it."""
    tag, reasons = column.candidates[0].tag, column.reasons
    both = [
        (f"For {tag}", [one for one in reasons if one.weight > 0]),
        (f"Against {tag}", [one for one in reasons if one.weight < 0]),
    ]
    return [side for side in both if side[1]]


def analyses(explanation: Reasoning) -> list[tuple[str, list[tuple[str, str, str]]]]:
    """Returns a heading for each further column, and rows of a word, its value and the reason."""
    found = explanation.analyses
    tables = [
        ("Lemma", [(one.word, one.lemma, one.lemma_reason) for one in found if one.lemma]),
        ("Features", [(one.word, one.features, one.features_reason) for one in found]),
    ]
    kept = [(name, [row for row in rows if row[1] not in ("", "_")]) for name, rows in tables]
    return [(name, rows) for name, rows in kept if rows]
