"""Corpora and untagged text, from wherever users keep them."""

import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from tagger.collector import paused_collector
from tagger.corpus import formats, nltk_corpora
from tagger.corpus.block import Reading, Sentence
from tagger.corpus.source import Source, files_of, opened, sources
from tagger.corpus.tagsets import to_universal
from tagger.errors import TaggerError, TaggerWarning, quoted
from tagger.files import PathLike
from tagger.model.counts import is_tag
from tagger.model.settings import COLUMNS
from tagger.text.batch import Batch
from tagger.text.characters import SPACES
from tagger.text.conventions import Conventions

_ABOUT_THE_CORPUS = re.compile(r"(readme|licen[cs]e|copying|contents)\b", re.IGNORECASE)


def read_corpus(
    path: PathLike,
    *,
    format: str | None = None,
    column: str = "upos",
    tagset: str | None = None,
    encoding: str = "utf-8",
) -> list[Sentence]:
    """The sentences of a file, a .gz, a folder or `nltk:NAME`, as lists of (word, tag).

    A word that is not labelled has None for its tag.
    """
    with paused_collector():
        return list(stream_corpus(path, format, column, tagset, encoding))


def stream_corpus(
    path: PathLike, format: str | None, column: str, tagset: str | None, encoding: str
) -> Iterator[Sentence]:
    """`read_corpus`, without holding it all."""
    if column not in COLUMNS:
        raise TaggerError(f"column must be one of {', '.join(COLUMNS)}")
    if tagset not in (None, "universal"):
        raise TaggerError("the only tagset to map to is universal")
    if tagset:
        yield from to_universal(
            list(stream_corpus(path, format, column, None, encoding)), str(path)
        )
        return
    found = False
    for sentence in filter(None, _tagged_sentences(path, format, column, encoding)):
        found = True
        yield sentence
    if not found:
        raise TaggerError(f"{'standard input' if path == '-' else path}: the corpus is empty")


def _tagged_sentences(
    path: PathLike, format: str | None, column: str, encoding: str
) -> Iterator[Sentence]:
    if isinstance(path, str) and path.startswith(nltk_corpora.PREFIX):
        yield from nltk_corpora.sentences(path.removeprefix(nltk_corpora.PREFIX))
        return
    for file in _corpus_files(Path(path), format, encoding) if Path(path).is_dir() else [path]:
        with opened(file, encoding) as source:
            found = format or formats.recognised_format(source)
            if not found and (source.text.strip(SPACES) or not source.ended):
                raise TaggerError(
                    f"{source.name}: this does not look like a tagged corpus; name its format "
                    "with --from, or pass untagged text with --untagged"
                )
            words = labelled = False
            reading = Reading(column, whole=True, tagged=True)
            for block in formats.blocks(source, found or "slash", reading):
                tags = block.given_tags()
                if bad := next((tag for tag in set(tags) if tag and not is_tag(tag)), None):
                    raise block.error(tags.index(bad), f"{quoted(bad)} cannot be a tag")
                words, labelled = words or bool(tags), labelled or any(tags)
                yield from block.sentences(tags)
            if words and not labelled and found != "tokens":
                advice = f"its {column} column is all _; choose another with --column"
                raise TaggerError(
                    f"{source.name}: {advice if found == 'conllu' else 'no word has a tag'}"
                )


def _corpus_files(folder: Path, format: str | None, encoding: str) -> list[PathLike]:
    """The files of a folder, less those that describe the corpus rather than hold it."""
    kinds = {}
    for file in files_of(folder):
        if not _ABOUT_THE_CORPUS.match(Path(file).name):
            with opened(file, encoding) as source:
                kinds[file] = formats.recognised_format(source)
    votes = Counter(filter(None, kinds.values()))
    usual = format or max(votes, key=votes.__getitem__, default=None)
    # Such as Brown's cats.txt: nothing in its name or content says that it is like the others.
    others = [
        file
        for file, kind in kinds.items()
        if kind != usual and kind in (None, "tsv") and not formats.by_extension(str(file))
    ]
    if not others or 2 * len(others) > len(kinds):
        return list(kinds)
    names = ", ".join(Path(file).name for file in others[:5]) + (", ..." if others[5:] else "")
    warnings.warn(f"{folder}: skipped what is not {usual}: {names}", TaggerWarning, stacklevel=2)
    return [file for file in kinds if file not in others]


def untagged_batches(
    sources: Iterable[Source], format: str | None, conventions: Conventions
) -> Iterator[Batch]:
    """The words of any input that `tag` takes. Raw text is cut by these conventions."""
    for source in sources:
        reading = Reading(conventions=conventions, whole=True)
        for block in formats.blocks(source, format or formats.format_to_tag(source), reading):
            yield block.batch


def read_untagged(path: str, conventions: Conventions, encoding: str) -> list[list[str]]:
    if path.startswith(nltk_corpora.PREFIX):
        return [[word for word, _ in sentence] for sentence in read_corpus(path)]
    batches = untagged_batches(sources([path], encoding), None, conventions)
    sentences = [words for batch in batches for words in batch.sentences() if words]
    if not sentences:
        raise TaggerError(f"{path}: there is no text in it")
    return sentences
