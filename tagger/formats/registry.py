"""Which format an input is in, and that format's reader and writer."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import Any

from tagger.data.document import Document
from tagger.data.raw import Input
from tagger.errors import TaggerError
from tagger.formats.reading import Reading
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
    "xml": "markup.reader.read",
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


def read(source: Source, format: str, reading: Reading) -> Iterator[Input]:
    """Yields what the format's reader gives. The last item is marked as closing its input."""
    if format not in _READERS:
        raise TaggerError(f"`format` must be one of {', '.join(_READERS)}")
    reader = _function(_READERS[format])
    if format in ("csv", "vrt"):
        reader = partial(reader, format=format)
    elif reading.text and format not in ("tsv", "jsonl", "xml"):
        raise TaggerError(
            f"{source.name}: `text` names a column of csv or tsv, a key of jsonl or elements of xml"
        )
    items: Iterator[Input] = reader(source, reading)
    for item in items:
        if source.ended:  # Reading on cannot keep a pipe's answer waiting.
            for following in items:
                yield item
                item = following
            item.place.closes_input = True
        yield item


def default_output(input_format: str) -> str:
    if input_format in _WRITERS:
        return input_format
    return {"lines": "jsonl", "xml": "vrt"}.get(input_format, "slash")


def renamed(path: Path, input_format: str, output_format: str) -> Path:
    """What to call an input's output, so that its extension tells its format."""
    if input_format == output_format:
        return path
    return plain_name(path).with_suffix(f".{output_format}")


def writer(output_format: str, rewrites: bool = False) -> Writer:
    if output_format not in _WRITERS:
        raise TaggerError(f"`to` must be one of {', '.join(_WRITERS)}")
    rewriter = "conllu.writer.rewrite" if output_format == "conllu" else "tabular.writer.rewrite"
    write: Writer = _function(rewriter if rewrites else _WRITERS[output_format])
    return write
