"""Annotated text, which can show itself and go into a table."""

from typing import Any

from tagger.data.glosses import meanings
from tagger.data.results import Word

_SHOWN_WORDS = 1000


class Annotated(list[list[Word]]):
    """The sentences of a text, each of which is a list of `Word`."""

    @property
    def rows(self) -> list[dict[str, Any]]:
        """This is a dict for each word, with its sentence's index, for `pandas.DataFrame`."""
        return [{"sentence": n} | word._asdict() for n, words in enumerate(self) for word in words]

    def _repr_html_(self) -> str:
        from tagger.runtime.pages import render

        shown, room = [], _SHOWN_WORDS
        for sentence in self[:_SHOWN_WORDS]:
            if room > 0:
                shown.append(sentence[:room])
                room -= len(shown[-1])
        words = [word for sentence in shown for word in sentence]
        glosses = meanings(w.xpos or "" for w in words) | meanings(w.upos or "" for w in words)
        more = sum(map(len, self)) - len(words)
        return render("annotated", None, sentences=shown, meanings=glosses, more=more)
