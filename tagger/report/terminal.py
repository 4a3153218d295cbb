"""Reports for a terminal. Words and tags go in as plain text, never as markup or control codes."""

import io
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from rich import box
from rich.console import Console, Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from tagger.errors import printable
from tagger.metrics.explanation import Reasoning
from tagger.metrics.figures import Figures
from tagger.report import prose
from tagger.report.headlines import CURVE_HEADINGS, curve_rows, headlines, percent

_TAGS, _CONFUSIONS, _WORDS, _CONTEXT = 50, 10, 10, 24


def text(content: str, style: str = "") -> Text:
    return Text(printable(content), style)


def table(headings: Sequence[str], rows: Iterable[Sequence[str | Text]], title: str = "") -> Table:
    """A heading that starts with > is of a column of figures."""
    columns = (
        Column(one.lstrip(">"), justify="right", no_wrap=True)
        if one.startswith(">")
        else Column(text(one), overflow="fold")
        for one in headings
    )
    result = Table(
        *columns,
        title=text(title, "bold") if title else None,
        title_justify="left",
        box=box.SIMPLE_HEAD,
        show_header=any(one.lstrip(">") for one in headings),
        pad_edge=False,
    )
    for row in rows:
        result.add_row(*(text(cell) if isinstance(cell, str) else cell for cell in row))
    return result


def show(view: RenderableType) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # For words that its encoding lacks.
    console = Console(width=None if sys.stdout.isatty() else 120)
    with console.capture() as captured:  # rich would turn a closed pipe into exit status 1.
        console.print(view)
    sys.stdout.write(captured.get())


def as_text(view: RenderableType) -> str:
    stream = io.StringIO()
    Console(file=stream, width=120, force_terminal=False).print(view)
    return "\n".join(line.rstrip() for line in stream.getvalue().splitlines())


def report_view(report: Figures, details: bool = True) -> RenderableType:
    parts: list[RenderableType] = [text(f"Warning: {one}.", "yellow") for one in report.warnings]
    parts.append(table(["", ">", ""], headlines(report)))
    if report.curve:
        parts.append(
            table([">" + one for one in CURVE_HEADINGS], curve_rows(report), "Learning curve")
        )
    if not details:
        return Group(*parts)
    tags = (
        [
            one.tag,
            f"{one.tokens:,}",
            *map(percent, (one.precision, one.recall, one.f1)),
            one.meaning,
        ]
        for one in report.per_tag[:_TAGS]
    )
    title = f"The {_TAGS} commonest tags" if len(report.per_tag) > _TAGS else "Tags"
    parts.append(table(["Tag", ">Tokens", ">Precision", ">Recall", ">F1", ""], tags, title))
    if report.confusions:
        confusions = []
        for one in report.confusions[:_CONFUSIONS]:
            example = one.examples[0]
            marked = text(f"[{example.word}]", "bold")
            shown = (
                text(example.before[-_CONTEXT:] + " ")
                + marked
                + text(" " + example.after[:_CONTEXT])
            )
            confusions.append([text(one.gold), text(one.predicted), text(f"{one.count:,}"), shown])
        words = ([w.word, f"{w.errors:,}", f"{w.tokens:,}"] for w in report.worst_words[:_WORDS])
        parts.append(
            table(["Gold", "Tagged", ">Count", "Example"], confusions, "Commonest confusions")
        )
        parts.append(table(["Word", ">Errors", ">Tokens"], words, "Most often wrong"))
    return Group(*parts)


def explanation_view(explanation: Reasoning, with_legend: bool = True) -> RenderableType:
    rows = []
    for column in explanation.columns:
        for number, one in enumerate(column.candidates):
            style = {1: "bold green", 2: "yellow", 0: "dim"}[one.rank]
            word = "" if number else column.word + ("" if column.known else " (unknown)")
            cells = [
                ["", "best", "2nd"][one.rank],
                one.tag,
                one.previous,
                *prose.scores(one),
                f"{one.posterior:.1%}",
            ]
            rows.append([text(word, "bold"), *(text(cell, style) for cell in cells)])
    headings = ["Word", "Path", "Tag", "After", ">Transition", ">Emission", ">So far", ">Posterior"]
    parts: list[RenderableType] = [table(headings, rows)]
    parts += map(text, [*prose.paths(explanation), prose.total(explanation)])
    for column in explanation.columns:
        if column.reasons:
            parts += ["", text(prose.contest(column))]
        for heading, reasons in prose.sides(column):
            weighed = ([one.feature, f"{one.weight:+.2f}"] for one in reasons)
            parts.append(table([heading, ">Weight"], weighed))
    for heading, reasoned in prose.analyses(explanation):
        parts.append(table(["Word", heading, "Why"], reasoned))
    if explanation.meanings:
        parts.append(table(["", ""], explanation.meanings.items()))
    if with_legend:
        parts.append(table(["", ""], prose.legend(explanation)))
    return Group(*parts)


def _fact(value: object) -> str:
    return (
        ", ".join(value)
        if isinstance(value, list)
        else f"{value:,}"
        if type(value) is int
        else str(value)
    )


def description_view(description: dict[str, Any]) -> RenderableType:
    facts = (
        [name.replace("_", " ").capitalize(), _fact(value)]
        for name, value in (description | {"tags": len(description["tags"])}).items()
        if value
    )
    tags = (
        [tag, f"{about['tokens']:,}", about["meaning"], " ".join(about["typical_words"])]
        for tag, about in description["tags"].items()
    )
    return Group(
        table(["", ""], facts), table(["Tag", ">Tokens", "Meaning", "Typical words"], tags)
    )
