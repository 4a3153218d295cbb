"""Which format an input is in, and that format's reader and writer."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from tagger.data.document import Document
from tagger.errors import TaggerError
from tagger.formats.reading import Reading, Rows
from tagger.formats.source import Source, plain_name

Writer = Callable[[Document], bytes]

# Modules are imported when they are needed, which a one-sentence job notices.
_READERS = {
    "text": "prose.read",
    "lines": "prose.read_lines",
    "tokens": "tokens.read",
    "slash": "slash.read",
    **dict.fromkeys(("tsv", "csv", "vrt"), "tabular.reader.read"),
    "conllu": "conllu.reader.read",
    "jsonl": "jsonl.read",
    "penn": "penn.read",
    "xml": "markup.xml.read",
}
_WRITERS = {
    "slash": "slash.write",
    "tsv": "tabular.writer.write_tsv",
    "csv": "tabular.writer.write_csv",
    "conllu": "conllu.writer.write",
    "jsonl": "jsonl.write",
    "vrt": "markup.vrt.write",
}
_EXTENSIONS = {
    **{f".{name}": name for name in ("tokens", "xml", *_WRITERS)},
    **dict.fromkeys((".vert", ".conll", ".conll09", ".tab"), "tsv"),
    **dict.fromkeys((".conllup", ".cupt", ".conllx"), "conllu"),
    **dict.fromkeys((".mrg", ".pos"), "penn"),
    ".ndjson": "jsonl",
}
_NEVER_WRITTEN = (".xml", ".mrg", ".tokens", ".json", ".html", ".xls", ".xlsx", ".ods", ".parquet")


@cache
def _function(name: str) -> Any:
    module, _, function = name.rpartition(".")
    return getattr(import_module(f"tagger.formats.{module}"), function)


def by_extension(name: str) -> str | None:
    return _EXTENSIONS.get(plain_name(name).suffix.lower())


def output_format(name: str) -> str | None:
    """The format that an output's name promises, if any."""
    if (suffix := plain_name(name).suffix.lower()) in _NEVER_WRITTEN:
        formats = ", ".join(_WRITERS)
        raise TaggerError(f"{name}: {suffix} cannot be written; choose among {formats} with `to`")
    return found if (found := by_extension(name)) in _WRITERS else None


def _named(source: Source) -> str | None:
    found = by_extension(source.name)
    # CoNLL-X files end in .conll too, and their first column is a number, not the word.
    return (
        "conllu"
        if found == "tsv" and _function("conllu.reader.recognises")(source.sample())
        else found
    )


def format_to_tag(source: Source, has_tags: bool = False) -> str:
    if has_tags and (found := recognised_format(source)):
        return found
    return _named(source) or (
        "conllu" if _function("conllu.reader.recognises")(source.sample(1)) else "text"
    )


def recognised_format(source: Source) -> str | None:
    """Of a tagged corpus."""
    if named := _named(source):
        return named
    lines = source.sample()
    for name in ("conllu.reader", "jsonl", "tabular.reader", "penn", "slash"):
        if _function(f"{name}.recognises")(lines):
            return "tsv" if name == "tabular.reader" else name.partition(".")[0]
    return "tsv" if _function("tabular.reader.recognises")(lines, loosely=True) else None


def documents(
    source: Source, format: str, reading: Reading, sentences: int = 0
) -> Iterator[Document]:
    """The reader's documents, each told its place among the sentences."""
    if format not in _READERS:
        raise TaggerError(f"`format` must be one of {', '.join(_READERS)}")
    read, tokens_before, opens = _function(_READERS[format]), 0, True
    if format in ("csv", "vrt"):
        read = partial(read, format=format)
    elif reading.text and format not in ("tsv", "jsonl"):
        raise TaggerError(f"{source.name}: `text` names a column or key of csv, tsv or jsonl")
    for document in read(source, reading):
        lengths = np.diff(document.batch.offsets)
        document.sentences_before = sentences
        if len(lengths):
            document.tokens_before, sentences = tokens_before, document.sentences_after
            carried = tokens_before if len(lengths) == 1 else 0
            tokens_before = int(lengths[-1]) + carried if document.unfinished else 0
        if len(lengths) or document.carried is not None or source.ended:
            document.opens_input, document.closes_input = opens, source.ended
            opens = (
                opens and not len(lengths) and format == "conllu" and not document.carried.length
            )
            yield document


def default_output(input_format: str) -> str:
    if input_format in _WRITERS:
        return input_format
    return {"lines": "jsonl", "xml": "vrt"}.get(input_format, "slash")


def renamed(path: Path, input_format: str, output_format: str) -> Path:
    """What to call an input's output, so that its extension tells its format."""
    if input_format == output_format:
        return path
    return plain_name(path).with_suffix(f".{output_format}")


def rewrites(document: Document, input_format: str, output_format: str) -> bool:
    """Whether the input is written back as it came. Tables that share a header cannot be."""
    joins_tables = output_format == "csv" and document.one_of_several
    return input_format == output_format and isinstance(document.carried, Rows) and not joins_tables


def writer(output_format: str, rewrites: bool = False) -> Writer:
    if output_format not in _WRITERS:
        raise TaggerError(f"`to` must be one of {', '.join(_WRITERS)}")
    rewriter = "conllu.writer.rewrite" if output_format == "conllu" else "tabular.writer.rewrite"
    write: Writer = _function(rewriter if rewrites else _WRITERS[output_format])
    return write
