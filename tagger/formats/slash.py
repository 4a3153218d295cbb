"""`slash`: word/TAG, one sentence a line, as in Brown and People's Daily."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from tagger.data.characters import CHARACTERS, SPACE, SPACES
from tagger.data.columns import TAG
from tagger.data.document import Document, Sentence
from tagger.errors import at_line, quoted
from tagger.formats.reading import Reading
from tagger.formats.render import Each, Strings, choice, probabilities, render
from tagger.formats.source import Source
from tagger.runtime import ragged

ITEMS = re.compile(f"[^{SPACES}]+")
_ARTICLE_ID = re.compile(r"\d{8}-\d\d-\d{3}-\d{3}/m")
_CONFIDENCE = re.compile(r"\([01]\.\d{4}\*?\)(?!\S)")  # As we write it.
_COMPOUND_END = re.compile(r"\][a-z]+$")


def _separator(lines: list[str]) -> str | None:
    """Stanford's tagger and CLAWS write word_TAG."""
    items = ITEMS.findall(" ".join(lines))
    marked = {mark: sum(mark in item[1:-1] for item in items) for mark in "/_"}
    mark = max(marked, key=marked.__getitem__)
    return mark if 2 * marked[mark] > len(items) else None


def recognises(lines: list[str]) -> bool:
    return bool(_separator(lines))


def read(source: Source, reading: Reading) -> Iterator[Document]:
    separator = None
    for run in source.line_runs():
        lines = dict(run)
        separator = separator or _separator(list(islice(lines.values(), 500)))
        sentences = [_sentence(source.name, *line, separator or "/") for line in lines.items()]
        yield Document.of(sentences, source.name, list(lines))


def pair(item: str, name: str, line: int, separator: str = "/") -> tuple[str, str]:
    word, _, tag = item.rpartition(separator)
    if not (word and tag):
        raise at_line(name, line, f"{quoted(item)} is not word{separator}TAG")
    return word, tag


def _sentence(name: str, number: int, line: str, separator: str) -> Sentence:
    items = ITEMS.findall(_CONFIDENCE.sub("", line) if "(" in line else line)
    if items and _ARTICLE_ID.fullmatch(items[0]):
        del items[0]
    if "]" in line:
        _unbracket(items)
    return [pair(item, name, number, separator) for item in items]


def _unbracket(items: list[str]) -> None:
    """People's Daily groups a compound as `[北京/ns 大学/n]nt`."""
    opened = []
    for position, item in enumerate(items):
        if item[0] == "[" and item[1:2] != "/":
            opened.append(position)
        if opened and (end := _COMPOUND_END.search(item, max(item.rfind("/"), 0))):
            items[position] = item[: end.start()]
            first = opened.pop()
            items[first] = items[first][1:]


def write(document: Document) -> bytes:
    words, offsets = document.batch
    if document.given or document.surface.tokens is not None:  # Others can have no space in a word.
        spaced = words.holding(CHARACTERS["kind"][words.codes] == SPACE)
        if document.is_raw:  # As Vietnamese corpora write such words.
            words = words.replaced(
                spaced, ["_".join(one.split()) for one in words.take(spaced).strings()]
            )
        elif len(spaced):
            word = quoted(words.string(spaced[0]))
            raise document.error(
                spaced[0], f"{word} holds a space, which slash cannot; use `to` tsv"
            )
    if document.annotations.paths is not None:
        return _ranked(ragged.rows(words.strings(), offsets), document.annotations.paths).encode()
    columns: list[Strings] = [
        words,
        choice(
            [f"/{name}" for name in document.annotations.columns[TAG].names],
            document.annotations.columns[TAG].numbers,
        ),
    ]
    if document.annotations.confidence is not None:
        closing = choice(["*)", ")"], document.annotations.certainty()[1].view(np.uint8))
        columns += ["(", probabilities(document.annotations.confidence), closing]
    text = render([Each(columns, between=" "), "\n"], offsets)
    return text[:-1] + b" " if document.place.unfinished else text


def _ranked(sentences: list[list[str]], paths: Sequence[Sequence[tuple[list[str], float]]]) -> str:
    """A line for each path, score first, and a blank line after each sentence."""
    lines = []
    for words, ranking in zip(sentences, paths, strict=True):
        for tags, score in ranking:
            lines.append(f"{score:.3f}\t" + " ".join(map("/".join, zip(words, tags, strict=True))))
        lines.append("")
    return "".join(line + "\n" for line in lines)
