"""A report's headline figures in words, for both the terminal and the page."""

from tagger.metrics.figures import Figures

CURVE_HEADINGS = ("Training tokens", "Accuracy", "On unknown words", "Baseline", "Words unknown")


def percent(fraction: float | None) -> str:
    return "n/a" if fraction is None else f"{fraction:.2%}"


def headlines(report: Figures) -> list[tuple[str, str, str]]:
    """Rows of name, figure and remark."""
    low, high = map(percent, report.interval)
    known = report.tokens - report.unknown_tokens
    induced = report.many_to_one is not None
    rows = [
        (
            "Many-to-one accuracy" if induced else "Accuracy",
            report.accuracy,
            f"95% interval {low} to {high}",
        ),
        ("Known words", report.known_accuracy, f"{known:,} tokens"),
        ("Unknown words", report.unknown_accuracy, f"{report.unknown_tokens:,} tokens"),
        ("Whole sentences", report.sentence_accuracy, f"{report.sentences:,} sentences"),
        ("Baseline", report.baseline_accuracy, "each word's most frequent tag"),
    ]
    if report.baseline_accuracy is None:  # The tagger is not ours, and tells less of itself.
        rows = [row for row in rows if row[1] is not None]
    elif induced:
        rows.append(("V-measure", report.v_measure, "agreement of states and gold tags"))
    else:
        caught = percent(report.errors_in_least_sure_tenth)
        rows.append(
            (
                "Calibration error",
                report.calibration_error,
                f"least sure tenth holds {caught} of errors",
            )
        )
    rows += [(name.upper(), share, "accuracy") for name, share in (report.columns or {}).items()]
    if report.folds:
        spread = f"{percent(min(report.folds))} to {percent(max(report.folds))}"
        rows.append(
            (f"Mean of {len(report.folds)} folds", sum(report.folds) / len(report.folds), spread)
        )
    if against := report.against:
        low, high = (f"{100 * end:+.2f}" for end in against.interval)
        verdict = "significant" if against.p_value < 0.05 else "not significant"
        gain = f"{100 * against.difference:+.2f} points ({low} to {high})"
        remark = f"this model: {gain}, p = {against.p_value:.4f}, {verdict}"
        rows.append(("Other model", against.other_accuracy, remark))
    if raw := report.raw:
        rows += [
            ("Raw text: words", raw.words, "F1"),
            ("Raw text: sentences", raw.sentences, "F1"),
            ("Raw text: tags", raw.tags, "F1"),
            *((f"Raw text: {name.upper()}", share, "F1") for name, share in raw.columns.items()),
        ]
    return [(name, percent(figure), remark) for name, figure, remark in rows]


def curve_rows(report: Figures) -> list[list[str]]:
    return [
        [
            f"{one.tokens:,}",
            *map(
                percent,
                (one.accuracy, one.unknown_accuracy, one.baseline_accuracy, one.unknown_share),
            ),
        ]
        for one in report.curve or ()
    ]
