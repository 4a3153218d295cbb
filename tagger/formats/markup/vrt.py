"""Writing `vrt`, the Corpus Workbench's format: a token a line, between lines of XML markup.

`cwb-encode` reads less than XML allows. It takes a name with a colon for a token, takes `<a/>` for
a start tag, drops a `<text>` inside another, and reads no line longer than its buffer.
"""

import html
import re
from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from tagger.data.batch import Spans
from tagger.data.columns import TAG
from tagger.data.document import Document
from tagger.errors import TaggerError, quoted
from tagger.formats.markup import elements
from tagger.formats.markup.events import END, START, Element
from tagger.formats.markup.reader import Markup
from tagger.formats.render import Each, render
from tagger.formats.tabular import writer as tabular
from tagger.runtime import ragged

_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_LONGEST_LINE = 65_533  # In bytes.


def write(document: Document) -> bytes:
    tabular.refuse_breaks(document)
    (words, offsets), place, markup = document.batch, document.place, document.origin.carried
    fields = words, tabular.labels(document, TAG, None), *tabular.further_columns(document).values()
    row = Each([*[part for one in fields for part in ("\t", tabular.escaped(one))][1:], "\n"])
    if isinstance(markup, Markup):
        tokens = render([row], offsets).decode().split("\n")[:-1]
        text = "".join(line + "\n" for line in _Weaver(markup).woven(document, tokens))
    else:
        offsets = ragged.union(offsets)
        records = document.without_empty().origin.records or [{}] * (len(offsets) - 1)
        openings = Spans.of([_start_tag("s", record) + "\n" for record in records])
        text = render([openings, row, "</s>\n"], offsets).decode()
        text = text.partition("\n")[2] if place.tokens_before else text
        text = text.removesuffix("</s>\n") if place.unfinished else text
    opening = _start_tag("text", {"id": document.origin.name}) + "\n"
    return _checked(opening * place.opens_input + text + "</text>\n" * place.closes_input, document)


def _checked(text: str, document: Document) -> bytes:
    data, name = text.encode(), document.origin.name
    if control := _NOT_XML.search(text):
        line = text[text.rfind("\n", 0, control.start()) + 1 : control.end()]
        cause = f"{quoted(line[-30:])} has a control character, which XML cannot hold"
        raise TaggerError(f"{name}: {cause}; choose another format with `to`")
    breaks = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
    if len(long := np.flatnonzero(np.diff(breaks, prepend=-1) > _LONGEST_LINE)):
        line = data[: breaks[long[0]]].rpartition(b"\n")[2].decode()
        cause = f"{quoted(line)} makes a line of over {_LONGEST_LINE:,} bytes, too long for VRT"
        raise TaggerError(f"{name}: {cause}; choose another format with `to`")
    return data


def _name(name: str) -> str:
    return re.sub(r"^(?![A-Za-z_])|[^A-Za-z0-9_-]", "_", name)


def _start_tag(name: str, attributes: Mapping[str, object]) -> str:
    pairs: dict[str, str] = {}
    for key, value in attributes.items():
        if key.partition(":")[0] != "xmlns":
            key = _name(key)
            while key in pairs:
                key += "_"
            one_line = " ".join(str(value).replace("\t", " ").splitlines())
            pairs[key] = html.escape(one_line, False).replace('"', "&quot;")
    return f"<{name}" + "".join(f' {key}="{value}"' for key, value in pairs.items()) + ">"


def _name_of(element: Element) -> str:
    return "input_text" if element.name == "text" else _name(element.name)


class _Weaver:
    """Puts markup back between tokens.

    Before each line, it closes and opens what it must for the right elements to be open. So the
    result is well-formed, and an element is cut in two where a sentence ends inside it.
    """

    def __init__(self, markup: Markup) -> None:
        self._marks, self._next = markup.marks, 0
        self._stack = list(markup.open_elements)  # What is open in the input,
        self._written = list(self._stack)  # and in the output.
        self._shown = set(map(id, self._stack))
        self._sentence: tuple[int, Element] | None = None  # Our <s>, and its depth in the stack.
        self._lines: list[str] = []

    def woven(self, document: Document, tokens: list[str]) -> list[str]:
        spans = list(zip(*(one.tolist() for one in document.written[1:]), strict=True))
        places = [*(position for position, _ in self._marks), len(document.written.codes)]
        for first, last in pairwise(ragged.union(document.batch.offsets).tolist()):
            self._follow(self._marks_before(*spans[first]))
            self._open_sentence(self._marks_before(*spans[last - 1]))
            for token in range(first, last):
                if token == first or places[self._next] < spans[token][1]:
                    self._follow(self._marks_before(*spans[token]))
                    self._align()
                self._lines.append(tokens[token])
            self._sentence = None
        self._follow(len(self._marks))
        self._align()
        return self._lines

    def _marks_before(self, start: int, end: int) -> int:
        """Returns the first mark after this token. An element that starts in it starts before."""
        number = self._next
        while number < len(self._marks):
            position, event = self._marks[number]
            if position > start and (position >= end or event.kind == END):
                break
            number += 1
        return number

    def _open_sentence(self, last_mark: int) -> None:
        """Our <s> goes inside every element that holds the whole sentence."""
        depth = least = len(self._stack)
        for _, event in self._marks[self._next : last_mark]:
            depth += (event.kind == START) - (event.kind == END)
            least = min(least, depth)
        while least and self._stack[least - 1].name in elements.TOKENS:
            least -= 1
        if all(element.name != "s" for element in self._stack[:least]):
            self._sentence = least, Element("s", {})

    def _follow(self, last_mark: int) -> None:
        for _, event in self._marks[self._next : last_mark]:
            if event.kind == START:
                self._stack.append(event.element)
            elif event.kind == END:
                if id(event.element) not in self._shown:
                    self._align()
                self._stack.pop()
            else:
                self._align()
                self._lines.append(" ".join(event.text.splitlines()))
        self._next = last_mark

    def _align(self) -> None:
        path, shared = list(self._stack), 0
        if self._sentence:
            path.insert(*self._sentence)
        while shared < min(len(path), len(self._written)) and path[shared] is self._written[shared]:
            shared += 1
        for element in reversed(self._written[shared:]):
            self._lines.append(f"</{_name_of(element)}>")
        for element in path[shared:]:
            self._lines.append(_start_tag(_name_of(element), element.attributes))
            self._shown.add(id(element))
        self._written = path
