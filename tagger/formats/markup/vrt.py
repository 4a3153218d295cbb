"""Writing `vrt`, the Corpus Workbench's format: a token a line, between lines of XML markup."""

import re
from collections import deque
from collections.abc import Mapping
from itertools import pairwise
from xml.sax.saxutils import escape, quoteattr

import numpy as np

from tagger.data.batch import Spans
from tagger.data.document import Document
from tagger.data.tagset import TAG
from tagger.formats.markup.xml import END, START, Element, Event, Markup, local
from tagger.formats.render import Column, Each, render
from tagger.formats.tabular import writer as delimited
from tagger.runtime import ragged

_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write(document: Document) -> bytes:
    delimited.refuse_breaks(document)
    words, offsets = document.batch
    columns: list[Column] = [_escaped(words)]
    for spans in (
        delimited.labels(document, TAG, None),
        *delimited.further_columns(document).values(),
    ):
        columns += ["\t", _escaped(spans)]
    if isinstance(document.carried, Markup):
        lines = render([Each([*columns, "\n"])], offsets).decode().split("\n")[:-1]
        text = "".join(line + "\n" for line in _Weaver(document.carried).woven(document, lines))
    else:
        records = document.without_empty().records or [{}] * (len(ragged.union(offsets)) - 1)
        openings = Spans.of([_tag("s", _attributes(record)) + "\n" for record in records])
        text = render([openings, Each([*columns, "\n"]), "</s>\n"], ragged.union(offsets)).decode()
        text = text.partition("\n")[2] if document.tokens_before else text
        text = text.removesuffix("</s>\n") if document.unfinished else text
    opening = _tag("text", {"id": document.name}) + "\n"
    text = opening * document.opens_input + text + "</text>\n" * document.closes_input
    return _NOT_XML.sub("\ufffd", text).encode()


def _escaped(spans: Spans) -> Spans:
    which = spans.holding(np.isin(spans.codes, list(b"&<>")))
    return spans.replaced(which, list(map(escape, spans.take(which).strings())))


def _attributes(record: Mapping[str, object]) -> dict[str, str]:
    attributes: dict[str, str] = {}
    for name, value in record.items():
        name = re.sub(r"[^A-Za-z0-9_-]", "_", name if name[:1].isalpha() else f"_{name}")
        while name in attributes:
            name += "_"
        attributes[name] = str(value)
    return attributes


def _tag(name: str, attributes: Mapping[str, str]) -> str:
    pairs = (f" {key}={quoteattr(value, {chr(34): '&quot;'})}" for key, value in attributes.items())
    return f"<{name}{''.join(pairs)}>"


class _Weaver:
    """Puts markup back between tokens. An inline element is cut where sentences meet in it."""

    def __init__(self, markup: Markup) -> None:
        self._events = deque(zip(markup.positions, markup.events, strict=True))
        self._own_sentences = int(markup.in_sentence)
        self._lines: list[str] = []
        self._inline: list[Element] = []  # Those that are open,
        self._unwritten: list[Element] = []  # and of those, the ones that have yet to be written.
        self._in_sentence = False

    def woven(self, document: Document, tokens: list[str]) -> list[str]:
        starts, ends = document.written.starts.tolist(), document.written.ends.tolist()
        for first, last in pairwise(document.batch.offsets.tolist()):
            self._catch_up(starts[first], ends[first])
            added = not self._own_sentences
            self._lines += ["<s>"] * added + [_tag(e.name, e.attributes) for e in self._inline]
            self._in_sentence, self._unwritten = True, []
            for token in range(first, last):
                self._catch_up(starts[token], ends[token])
                self._lines.append(tokens[token])
            while self._inline and self._events[0][0] <= ends[last - 1]:
                if not getattr(self._events[0][1].value, "inline", True):
                    break
                self._put(self._events.popleft()[1])
            self._lines += [f"</{e.name}>" for e in reversed(self._inline)] + ["</s>"] * added
            self._in_sentence = False
        while self._events:
            self._put(self._events.popleft()[1])
        return self._lines

    def _catch_up(self, start: int, end: int) -> None:
        """Up to this token. An element that starts inside it starts before it."""
        while self._events:
            position, event = self._events[0]
            if position > start and (position >= end or event.kind == END):
                return
            self._put(self._events.popleft()[1])

    def _put(self, event: Event) -> None:
        kind, element, _ = event
        if isinstance(element, str):
            self._lines.append(" ".join(element.splitlines()))
        elif not element.inline:
            self._put_block(kind, element)
        elif kind == START:
            self._inline.append(element)
            if self._in_sentence:
                self._lines.append(_tag(element.name, element.attributes))
            else:
                self._unwritten.append(element)
        else:
            self._inline.pop()
            if self._in_sentence:
                self._close(element)
            elif self._unwritten:
                self._lines.append(_tag(self._unwritten.pop().name, element.attributes))
                self._close(element)

    def _put_block(self, kind: int, element: Element) -> None:
        for outer in self._inline:  # What holds a block is one from here on.
            self._lines.append(_tag(outer.name, outer.attributes))
            outer.inline = False
        self._inline, self._unwritten = [], []
        if local(element.name) == "s":
            self._own_sentences += 1 if kind == START else -1
        if kind == START:
            self._lines.append(_tag(element.name, element.attributes))
        else:
            self._close(element)

    def _close(self, element: Element) -> None:
        if self._lines[-1:] == [_tag(element.name, element.attributes)]:
            self._lines[-1] = self._lines[-1][:-1] + "/>"
        else:
            self._lines.append(f"</{element.name}>")
