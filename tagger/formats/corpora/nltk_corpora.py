"""NLTK's tagged corpora by name, and its other data, downloaded on first use."""

import io
from collections.abc import Callable, Iterator
from contextlib import redirect_stderr, redirect_stdout
from importlib import import_module
from typing import Any, TypeVar

from tagger.data.document import Sentence
from tagger.errors import TaggerError, quoted
from tagger.formats.penn import TRACE, unescaped

PREFIX = "nltk:"
_READERS = ("tagged_sents", "tagged_posts", "tagged_turns")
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
    """`name` may end in a colon and categories, with commas between them."""
    name, colon, parts = name.partition(":")
    loader = getattr(import_module("nltk.corpus"), name, None)
    package = str(getattr(loader, "__name__", name)).partition("/")[0]

    def reader() -> Any:  # NLTK's loader looks for its data when it is first asked for anything.
        return next(filter(None, (getattr(loader, one, None) for one in _READERS)), None)

    if isinstance(loader, type) or not (read := fetched("corpora", package, reader)):
        raise TaggerError(f"{PREFIX}{name}: NLTK has no tagged corpus of that name")
    chosen = {"categories": _categories(loader, name, parts.split(","))} if colon else {}
    try:
        for sentence in read(**chosen):
            pairs = (pair for item in sentence for pair in _pairs(item))
            yield [(unescaped(word), _tag(tag)) for word, tag in pairs if tag != TRACE]
    except (ValueError, TypeError, LookupError, OSError) as error:
        raise TaggerError(
            f"{PREFIX}{name}: NLTK cannot give it as words and tags ({error})"
        ) from None


def _categories(corpus: Any, name: str, wanted: list[str]) -> list[str]:
    known = corpus.categories() if hasattr(corpus, "categories") else []
    if wrong := [one for one in wanted if one not in known]:
        choices = f"its categories are {', '.join(known)}" if known else "it has none"
        raise TaggerError(f"{PREFIX}{name} has no category {quoted(wrong[0])}; {choices}")
    return wanted


def _pairs(item: Any) -> list[tuple[str, Any]]:
    """SemCor gives a tree for each chunk of words."""
    return list(item.pos()) if hasattr(item, "pos") else [item]


def _tag(tag: Any) -> str | None:
    """KNBC gives each word's reading, lemma, part of speech and more, in that order."""
    fields = tag.split(" ") if isinstance(tag, str) else list(tag or [""])
    return (fields[2] if len(fields) > 3 else " ".join(fields).strip()) or None
