"""The lexicons and the dictionaries of lemmas that users give, for training or for tagging."""

import os
from dataclasses import replace
from functools import reduce

from tagger.data.entries import LexiconWithLemmas
from tagger.model.counts import Lexicon
from tagger.model.lemmas.dictionary import Dictionary
from tagger.model.model import Model
from tagger.runtime.files import PathLike


def lexicon_of(given: PathLike | Lexicon | None, encoding: str) -> Lexicon:
    """Takes a lexicon, or the path of one."""
    if isinstance(given, str | os.PathLike):
        from tagger.formats.tabular.lexicon import read_lexicon

        return read_lexicon(given, encoding)
    return given or {}


def dictionary_of(path: PathLike | None, lexicon: Lexicon, encoding: str) -> Dictionary | None:
    """Returns the lemmas in a dictionary's file, with those of a lexicon that has some."""
    found = [lexicon.lemmas] if isinstance(lexicon, LexiconWithLemmas) else []
    if path:
        from tagger.formats.tabular.dictionary import read_entries

        found.append(read_entries(path, encoding))
    return reduce(Dictionary.joined, map(Dictionary.of, found)) if found else None


def with_overrides(model: Model, dictionary: Dictionary | None) -> Model:
    """Returns a model that takes this dictionary's word over that of its corpus."""
    if not dictionary:
        return model
    return replace(model, lemmatiser=replace(model.any_lemmatiser, overrides=dictionary))
