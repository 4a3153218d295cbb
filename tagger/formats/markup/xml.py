"""`xml`: only the text is tagged. The markup is kept aside, for `vrt` to put back."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple
from xml.parsers import expat

import numpy as np

from tagger import limits
from tagger.data.document import Document
from tagger.errors import at_line, quoted
from tagger.formats import prose
from tagger.formats.reading import Reading
from tagger.formats.source import Source
from tagger.runtime import ragged

START, END, OTHER, TEXT = range(4)
# Of TEI, HTML and their kin. Any other element is inline if text touches it from outside.
_BLOCKS = re.compile("p|s|div[0-9]?|head|h[1-6]|item|li|row|tr|cell|td|th|note|speaker|u|ab|text")
_INLINE = re.compile("hi|emph|em|strong|b|i|a|span|su[bp]|q|[a-z]*Name|name|ref|rs|seg|[lp]b|w|p?c")
_APART = re.compile("lb|br|w|p?c|l")  # No token goes on past the end of these.


@dataclass
class Element:
    name: str
    attributes: dict[str, str]
    inline: bool
    mixed: bool = False  # It has text of its own.
    is_block: bool = False  # Whatever comes after it.


class Event(NamedTuple):
    kind: int
    value: Element | str  # Text, or a comment or instruction as it is to be written.
    line: int


class Markup(NamedTuple):
    """What a document carries. No inline element is open at either end of it."""

    events: list[Event]
    positions: list[int]  # In the document's text.
    in_sentence: bool  # An `<s>` of the input's own is open at its start.


def local(name: str) -> str:
    return name.rpartition(":")[2]


class _Parser:
    def __init__(self, name: str) -> None:
        self.events: list[Event] = []
        self.settled = 0  # The events before this are not within a sentence.
        self._name, self._open = name, [Element("", {}, False)]
        self._last: Element | None = None  # The element that has just ended.
        self._expat = parser = expat.ParserCreate()
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._text
        parser.CommentHandler = lambda text: self._add(OTHER, f"<!--{text}-->")
        parser.ProcessingInstructionHandler = lambda to, text: self._add(OTHER, f"<?{to} {text}?>")
        parser.ExternalEntityRefHandler = lambda entity, *_: self._refuse(entity or "")
        parser.SkippedEntityHandler = lambda entity, _: self._refuse(entity)

    def feed(self, text: str, final: bool) -> None:
        try:
            self._expat.Parse(text, final)
        except expat.ExpatError as error:
            cause = f"not well-formed XML ({expat.ErrorString(error.code)})"
            raise at_line(self._name, error.lineno, cause) from None
        if final:
            self.settled = len(self.events)

    def _refuse(self, entity: str) -> int:
        cause = f"the entity {quoted(entity)} is defined outside the file, and is not read"
        raise at_line(self._name, self._expat.CurrentLineNumber, cause)

    def _add(self, kind: int, value: Element | str) -> None:
        if kind != TEXT and self._last and not any(one.inline for one in (self._last, *self._open)):
            self.settled = len(self.events)
            for element in (self._last, *self._open):
                element.is_block = True
        self.events.append(Event(kind, value, self._expat.CurrentLineNumber))

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if len(self._open) > limits.BRACKET_DEPTH:
            cause = f"elements are nested more than {limits.BRACKET_DEPTH:,} deep"
            raise at_line(self._name, self._expat.CurrentLineNumber, cause)
        parent = self._open[-1]
        inline = parent.mixed or parent.inline or bool(_INLINE.fullmatch(local(name)))
        is_block = len(self._open) == 1 or bool(_BLOCKS.fullmatch(local(name)))
        element = Element(name, attributes, inline and not is_block, is_block=is_block)
        self._add(START, element)
        self._open.append(element)
        self._last = None

    def _end(self, _: str) -> None:
        self._add(END, self._open[-1])
        self._last = self._open.pop()

    def _text(self, text: str) -> None:
        if not text.isspace():
            self._open[-1].mixed = True
            if self._last and not self._last.is_block:
                self._last.inline = True
            self._last = None
        self._add(TEXT, text)


def _text_of(event: Event) -> str:
    kind, value, _ = event
    if isinstance(value, str):
        return value if kind == TEXT else ""
    if not value.inline:
        return "\n\n"
    apart = _APART.fullmatch(local(value.name)) and value.attributes.get("break") != "no"
    return " " if kind == END and apart else ""


def read(source: Source, reading: Reading) -> Iterator[Document]:
    parser, sentences = _Parser(source.name), 0
    for _ in source.windows():
        parser.feed(source.text, source.ended)
        source.consume(len(source.text))
        events, parser.events = parser.events[: parser.settled], parser.events[parser.settled :]
        parser.settled = 0
        if (
            sum(len(e.value) for e in parser.events if isinstance(e.value, str))
            > limits.RECORD_CHARACTERS
        ):
            cause = f"an element's text is over {limits.RECORD_CHARACTERS:,} characters"
            raise at_line(source.name, parser.events[0].line, cause)
        # The layout of XML is not the author's: only its elements break the text.
        texts = [
            re.sub("[\r\n]", " ", t) if e.kind == TEXT else t for e in events for t in [_text_of(e)]
        ]
        starts = ragged.offsets_of(list(map(len, texts)))
        line = events[0].line if events else source.line
        document = prose.passages(source, reading, ["".join(texts)], [line], [{}]).without_empty()
        owners = np.searchsorted(starts, document.written.starts, "right") - 1
        document.lines = np.array([event.line for event in events], np.int64)[owners]
        document.records = document.offset = None
        marks = [number for number, event in enumerate(events) if event.kind != TEXT]
        document.carried = Markup([events[n] for n in marks], starts[marks].tolist(), sentences > 0)
        for kind, value, _ in document.carried.events:
            if isinstance(value, Element) and local(value.name) == "s":
                sentences += 1 if kind == START else -1
        yield document
