"""NLTK's tagged corpora by name, and its other data, downloaded on first use."""

import io
from collections.abc import Callable, Iterator
from contextlib import redirect_stderr, redirect_stdout
from typing import Any, TypeVar

from tagger.corpus.block import Sentence
from tagger.corpus.penn import TRACE
from tagger.errors import TaggerError

PREFIX = "nltk:"
Data = TypeVar("Data")


def fetched(folder: str, package: str, load: Callable[[], Data]) -> Data:
    """`load()`, after downloading the package if NLTK cannot find it."""
    import nltk

    try:
        return load()
    except LookupError:
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            downloaded = nltk.download(package, quiet=True)
    if not downloaded:
        raise TaggerError(
            f"NLTK's {package} is not installed and could not be downloaded: get {package}.zip "
            f"from https://www.nltk.org/nltk_data/ and put it in {nltk.data.path[0]}/{folder}/, "
            "or set NLTK_DATA to where it is"
        )
    return load()


def sentences(name: str) -> Iterator[Sentence]:
    import nltk.corpus

    loader: Any = vars(nltk.corpus).get(name)
    # Asking a lazy loader for anything would look for its data, so go by what it holds.
    holds = vars(loader) if hasattr(loader, "__dict__") else {}
    if not hasattr(holds.get("_LazyCorpusLoader__reader_cls", type(loader)), "tagged_sents"):
        raise TaggerError(f"{PREFIX}{name}: NLTK has no tagged corpus of that name")
    package = holds.get("_LazyCorpusLoader__name", name).partition("/")[0]
    for sentence in fetched("corpora", package, lambda: loader.tagged_sents()):
        yield [(word, tag or None) for word, tag in sentence if tag != TRACE]
