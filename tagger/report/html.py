"""Reports and explanations as pages or, with no title, as fragments for a notebook."""

import math
from collections.abc import Sequence
from typing import Any

from tagger.metrics.explanation import Reasoning
from tagger.metrics.figures import CurvePoint, Figures
from tagger.report import prose
from tagger.report.headlines import CURVE_HEADINGS, curve_rows, headlines
from tagger.runtime.pages import render

# The heat map shows this many tags, those in most errors. The list under it has every confusion.
_HEAT_MAP_TAGS = 30
_LINES = {
    "Accuracy": "accuracy",
    "On unknown words": "unknown_accuracy",
    "Baseline": "baseline_accuracy",
}


def report_page(report: Figures, title: str | None) -> str:
    errors = {score.tag: 0 for score in report.per_tag}
    for confusion in report.confusions:
        errors[confusion.gold] += confusion.count
        errors[confusion.predicted] += confusion.count
    most = math.log1p(report.confusions[0].count) if report.confusions else 1
    return render(
        "report",
        title,
        # Links must not lead into another report in the same notebook.
        anchor=f"r{hash((report.tokens, report.accuracy)):x}-" if title is None else "",
        curve=report.curve and (CURVE_HEADINGS, curve_rows(report), _plot(report.curve)),
        report=report,
        headlines=headlines(report),
        axis=sorted(errors, key=errors.__getitem__, reverse=True)[:_HEAT_MAP_TAGS],
        cells={
            (one.gold, one.predicted): (number, one.count, math.log1p(one.count) / most)
            for number, one in enumerate(report.confusions)
        },
    )


def _plot(points: list[CurvePoint]) -> dict[str, Any]:
    """Places from 0 to 1: tokens on a log scale, and accuracy from a round figure up."""
    first, last = points[0].tokens, points[-1].tokens
    xs = [math.log(one.tokens / first) / (math.log(last / first) or 1) for one in points]
    lines = {
        name: [
            (x, y)
            for x, one in zip(xs, points, strict=True)
            if (y := getattr(one, field)) is not None
        ]
        for name, field in _LINES.items()
    }
    floor = min(math.floor(5 * min(y for line in lines.values() for _, y in line)), 4) / 5
    return {
        "lines": {
            name: [(x, (y - floor) / (1 - floor)) for x, y in series]
            for name, series in lines.items()
        },
        "across": [(x, one.tokens) for x, one in zip(xs, points, strict=True)][::-2],
        "up": [(step / 4, floor + (1 - floor) * step / 4) for step in range(5)],
    }


def explanation_page(
    explanations: Sequence[Reasoning], title: str | None = "Why these tags"
) -> str:
    return render("explanation", title, explanations=explanations, prose=prose, zip=zip)
