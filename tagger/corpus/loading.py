"""Corpora, untagged text and lexicons, from wherever users keep them."""

import re
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from tagger.corpus import formats, nltk_corpora
from tagger.corpus.block import Reading, Sentence
from tagger.corpus.slash import ITEMS
from tagger.corpus.source import files_in, opened
from tagger.corpus.tagsets import to_universal
from tagger.errors import TaggerError, TaggerWarning, at_line, quoted
from tagger.files import PathLike
from tagger.model.counts import is_tag
from tagger.model.settings import COLUMNS
from tagger.parallel import collector_paused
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
    with collector_paused():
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
        yield from to_universal(list(stream_corpus(path, format, column, None, encoding)), str(path))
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
            for block in formats.blocks(source, found or "slash", Reading(column, None, True, True)):
                tags = block.given_tags()
                if bad := next((tag for tag in set(tags) if tag and not is_tag(tag)), None):
                    raise block.error(tags.index(bad), f"{quoted(bad)} cannot be a tag")
                words, labelled = words or bool(tags), labelled or any(tags)
                yield from block.sentences(tags)
            if words and not labelled and found != "tokens":
                advice = f"its {column} column is all _; choose another with --column"
                raise TaggerError(f"{source.name}: {advice if found == 'conllu' else 'no word has a tag'}")


def _corpus_files(folder: Path, format: str | None, encoding: str) -> list[Path]:
    """The files of a folder, less those that describe the corpus rather than hold it."""
    kinds = {}
    for file in files_in(folder):
        if not _ABOUT_THE_CORPUS.match(file.name):
            with opened(file, encoding) as source:
                kinds[file] = formats.recognised_format(source), formats.by_extension(file.name)
    usual = format or max(votes := Counter(k for k, _ in kinds.values() if k), key=votes.__getitem__, default=None)
    # A file that might be a corpus with a fault in it is read, so that the fault is reported.
    others = [
        file
        for file, (kind, named) in kinds.items()
        if usual and kind != usual and not named and (kind is None or _is_index(kind, usual))
    ]
    if others and (not format or len(others) < len(kinds) / 2):
        names = ", ".join(file.name for file in others[:5]) + (", ..." if len(others) > 5 else "")
        message = f"{folder}: skipped {len(others)} file(s) that are not {usual}: {names}"
        warnings.warn(message, TaggerWarning, stacklevel=2)
        return [file for file in kinds if file not in others]
    return list(kinds)


def _is_index(kind: str, usual: str) -> bool:
    """Such as Brown's cats.txt: a two-column list among files of another format."""
    return kind == "tsv" != usual


def read_untagged(
    path: PathLike, conventions: Conventions, encoding: str = "utf-8"
) -> list[list[str]]:
    """The words of any input that `tag` takes. Raw text is cut by these conventions."""
    if isinstance(path, str) and path.startswith(nltk_corpora.PREFIX):
        return [[word for word, _ in sentence] for sentence in read_corpus(path)]
    sentences: list[list[str]] = []
    for file in files_in(Path(path)) if Path(path).is_dir() else [path]:
        with opened(file, encoding) as source, collector_paused():
            reading = Reading(conventions=conventions, whole=True)
            for block in formats.blocks(source, formats.format_to_tag(source), reading):
                sentences += filter(None, block.batch.sentences())
    if not sentences:
        raise TaggerError(f"{path}: there is no text in it")
    return sentences


def read_lexicon(path: PathLike, encoding: str = "utf-8") -> dict[str, list[str]]:
    """Each line has a word and one or more tags. After a tab, the word may hold spaces."""
    lexicon: dict[str, list[str]] = {}
    with opened(path, encoding) as source:
        for run in source.line_runs():
            for number, line in run:
                word, tab, rest = line.strip(SPACES).partition("\t")
                fields = [word.strip(SPACES), *ITEMS.findall(rest)] if tab else ITEMS.findall(word)
                if len(fields) == 1:
                    raise at_line(source.name, number, f"{quoted(word)} has no tag")
                if fields and (lexicon or [field.lower() for field in fields] != ["word", "tag"]):
                    lexicon.setdefault(fields[0], []).extend(fields[1:])
    if not lexicon:
        raise TaggerError(f"{path}: the lexicon is empty")
    return lexicon
