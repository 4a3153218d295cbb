"""An explanation that can show itself."""

from tagger.metrics.explanation import Reasoning


class Explanation(Reasoning):
    """Why a sentence got its tags, lemmas and features. Print it, or call `to_html`."""

    def __str__(self) -> str:
        from tagger.report.terminal import as_text, explanation_view

        return as_text(explanation_view(self))

    def to_html(self) -> str:
        """Returns the explanation as one self-contained page."""
        from tagger.report.html import explanation_page

        return explanation_page([self])

    def _repr_html_(self) -> str:
        from tagger.report.html import explanation_page

        return explanation_page([self], None)
