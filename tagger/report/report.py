"""Figures that can show themselves."""

from typing import Self

from tagger.metrics.figures import Figures


class Report(Figures):
    """The figures of an evaluation. Print it, read its fields, or call `to_json` or `to_html`."""

    @classmethod
    def of(cls, figures: Figures) -> Self:
        return cls(**vars(figures))

    def to_html(self, title: str = "Tagging accuracy") -> str:
        """Returns the report as one self-contained page."""
        from tagger.report.html import report_page

        return report_page(self, title)

    def _repr_html_(self) -> str:
        from tagger.report.html import report_page

        return report_page(self, None)

    def __str__(self) -> str:
        from tagger.report.terminal import as_text, report_view

        return as_text(report_view(self))
