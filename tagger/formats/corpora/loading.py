"""Corpora and untagged text, from wherever users keep them."""

import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext, suppress
from pathlib import Path

import numpy as np

from tagger.data.batch import chunked
from tagger.data.characters import SPACES
from tagger.data.columns import FILLED, UPOS
from tagger.data.document import Document, Sentence
from tagger.data.raw import Input
from tagger.data.tagset import is_tag
from tagger.errors import TaggerError, TaggerWarning, quoted
from tagger.formats import registry
from tagger.formats.corpora import nltk_corpora, treebanks
from tagger.formats.corpora.tagsets import to_universal
from tagger.formats.reading import Reading
from tagger.formats.source import files_of, opened, sources
from tagger.runtime.files import PathLike

_CHUNK_TOKENS = 2**16
_ABOUT_THE_CORPUS = re.compile(r"(readme|licen[cs]e|copying|contents)\b", re.IGNORECASE)


def read_corpus(
    path: PathLike,
    *,
    format: str | None = None,
    column: str = UPOS,
    tagset: str | None = None,
    encoding: str = "utf-8",
    fields: Sequence[str] | str = (),
) -> list[Sentence]:
    """Reads a tagged corpus: a file, a .gz, a folder, `nltk:NAME` or `ud:NAME`.

    `format` overrules the file's extension and content. `column` is upos, xpos or morph, for a
    corpus that has several. `tagset="universal"` maps the tags to the 12 universal ones. `fields`
    names a table's columns, as in "id,word,tag" or "word=Wort,tag=Art".

    Returns a list of sentences, each a list of (word, tag). A word that has no tag gets None.
    """
    documents = gold_documents(path, format, column, tagset, encoding, fields)
    return [sentence for one in documents for sentence in one.sentences(column) if sentence]


def gold_documents(
    path: PathLike,
    format: str | None = None,
    column: str = UPOS,
    tagset: str | None = None,
    encoding: str = "utf-8",
    fields: Sequence[str] | str = (),
    part: str = "train",
) -> Iterator[Document]:
    """`read_corpus`, without holding it all. Of a treebank `ud:NAME`, it gives that `part`."""
    if column not in FILLED:
        raise TaggerError(f"`column` must be one of {', '.join(FILLED)}")
    if tagset not in (None, "universal"):
        raise TaggerError("the only `tagset` to map to is universal")
    roles = fields.split(",") if isinstance(fields, str) else fields
    reading = Reading(whole=True, tagged=True, fields=roles)
    documents = _tagged_documents(path, format, column, encoding, reading, part)
    found = False
    for document in to_universal(list(documents), column, str(path)) if tagset else documents:
        found |= bool(document.batch.offsets[-1])
        yield document
    if not found:
        raise TaggerError(f"{'standard input' if path == '-' else path}: the corpus is empty")


def credit_of(path: PathLike) -> str | None:
    """What a model that is trained on this corpus owes, if we know."""
    if not treebanks.is_named(path):
        return None
    treebank = treebanks.find(str(path))
    treebank.files("train")
    return treebank.credit()


def _tagged_documents(
    path: PathLike, format: str | None, column: str, encoding: str, reading: Reading, part: str
) -> Iterator[Document]:
    if isinstance(path, str) and path.startswith(nltk_corpora.PREFIX):
        sentences = nltk_corpora.sentences(path.removeprefix(nltk_corpora.PREFIX))
        yield from map(Document.of, chunked(sentences, _CHUNK_TOKENS))
        return
    files: Sequence[PathLike] = [path]
    if treebanks.is_named(path):
        files, encoding = treebanks.find(str(path)).files(part), "utf-8"
    elif Path(path).is_dir():
        files = _corpus_files(Path(path), format, encoding)
    for file in files:
        with opened(file, encoding) as source:
            found = format or registry.recognised_format(source)
            if not found and (source.text.strip(SPACES) or not source.ended):
                raise TaggerError(
                    f"{source.name}: this does not look like a tagged corpus; name its format "
                    "with `format`, or pass untagged text as `untagged`"
                )
            words = labelled = False
            for document in registry.read(source, found or "slash", reading):
                if not isinstance(document, Document):
                    advice = "name its format with `format`, or pass it as `untagged`"
                    raise TaggerError(f"{source.name}: raw text has no tags; {advice}")
                names, tags = document.given_tags(column)
                if bad := next((name for name in names if name and not is_tag(name)), None):
                    token = int(np.argmax(tags == names.index(bad)))
                    raise document.error(token, f"{quoted(bad)} cannot be a tag")
                words, labelled = words or bool(len(tags)), labelled or any(names)
                yield document
            if words and not labelled and found != "tokens":
                advice = f"its {column} column is all _; choose another with `column`"
                raise TaggerError(
                    f"{source.name}: {advice if found == 'conllu' else 'no word has a tag'}"
                )


def _corpus_files(folder: Path, format: str | None, encoding: str) -> list[PathLike]:
    """The files of a folder, less those that describe the corpus rather than hold it."""
    kinds = {}
    for file in files_of(folder):
        with opened(file, encoding) as source:
            is_note = _ABOUT_THE_CORPUS.match(Path(file).name)
            with suppress(TaggerError) if is_note else nullcontext():  # It may be in any encoding.
                kinds[file] = registry.recognised_format(source)
    notes = [file for file in kinds if _ABOUT_THE_CORPUS.match(Path(file).name)]
    votes = Counter(kind for file, kind in kinds.items() if kind and file not in notes)
    usual = format or max(votes, key=votes.__getitem__, default=None)
    for file in notes:
        is_like_the_rest = usual and kinds[file] == usual and not Path(file).stem.isalpha()
        if not (registry.by_extension(str(file)) or is_like_the_rest):
            del kinds[file]
    # Such as Brown's cats.txt: nothing in its name or content says that it is like the others.
    others = [
        file
        for file, kind in kinds.items()
        if kind != usual and kind in (None, "tsv") and not registry.by_extension(str(file))
    ]
    if not others or 2 * len(others) > len(kinds):
        return list(kinds)
    names = ", ".join(Path(file).name for file in others[:5]) + (", ..." if others[5:] else "")
    warnings.warn(f"{folder}: skipped what is not {usual}: {names}", TaggerWarning, stacklevel=2)
    return [file for file in kinds if file not in others]


def untagged_inputs(
    paths: Iterable[PathLike], format: str | None, encoding: str, reading: Reading
) -> Iterator[Input]:
    """Yields the tokens or the raw text of any input that `tag` takes, or of a named corpus."""
    for path in paths:
        if isinstance(path, str) and path.startswith((nltk_corpora.PREFIX, treebanks.PREFIX)):
            yield from gold_documents(path)
            continue
        for source in sources([path], encoding):
            yield from registry.read(source, format or registry.format_to_tag(source), reading)
