"""The rows of a dictionary of lemmas, and of a lexicon that has lemmas too."""

from typing import NamedTuple


class Entries(NamedTuple):
    """The rows, by column. A word of a plain list has a lemma, but "" for its form."""

    forms: list[str]
    lemmas: list[str]
    classes: list[str]  # A UPOS, or "" for any.
    counts: list[float]  # How common each lemma is, or zeros.


class LexiconWithLemmas(dict[str, list[str]]):
    """The tags of each word, from a table that also has a column of lemmas."""

    lemmas: Entries
