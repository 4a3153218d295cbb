"""From events to blocks: stretches of text that no sentence crosses, with their markup aside."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from tagger.data.raw import ELEMENT_EDGE
from tagger.formats.markup import elements
from tagger.formats.markup.events import (
    CHARACTER_DATA,
    COMMENT,
    END,
    START,
    Element,
    Event,
    check_size,
    subtree,
)
from tagger.formats.markup.selection import Replayable

_SPACES = " \t\r\n"  # The layout of XML is not the author's, so these are all one space.
_RUN_OF_SPACES = re.compile(f"[{_SPACES}]+")
_MOST_IDLE_MARKS = 1000  # Markup with no text is handed on in runs of this many.


class Mark(NamedTuple):
    position: int  # In the text.
    event: Event


class MarkedToken(NamedTuple):
    start: int
    end: int
    element: Element


@dataclass
class Block:
    open_elements: list[Element]  # Those that began before it.
    pieces: list[str] = field(default_factory=list)
    length: int = 0
    marks: list[Mark] = field(default_factory=list)
    lines: list[tuple[int, int]] = field(default_factory=list)  # Each piece's position and line.
    tokens: list[MarkedToken] = field(default_factory=list)
    is_sentence: bool = False  # It lies in an <s> of the input's.


@dataclass
class _Open:
    element: Element
    is_block: bool
    has_text: bool = False  # Directly, and not only in its children.

    @property
    def holds_prose(self) -> bool:
        name = self.element.name
        is_inline = name == "l" or (elements.is_phrase(name) and not self.is_block)
        return is_inline or name in elements.PROSE


def blocks(events: Iterable[Event], wanted: frozenset[str], name: str) -> Iterator[Block]:
    """Yields the blocks in order. A note inside a sentence comes after the block that holds it."""
    stream, flow, notes = Replayable(events), _Flow(wanted), list[Event]()
    for event in stream:
        if event.kind == START and event.element.name in elements.NOTES and flow.block.length:
            notes += subtree(event, stream, name)
            flow.separate()
            continue
        if flow.breaks_at(event):
            if flow.block.length:
                yield flow.next_block()
            if notes and not flow.in_sentence:
                stream.put_back([*notes, event])
                notes = []
                continue
        flow.add(event)
        if len(flow.block.marks) > _MOST_IDLE_MARKS and not flow.block.length:
            yield flow.next_block()
        check_size(flow.block.length + 8 * len(flow.block.marks), name, event.line)
    yield flow.next_block()


class _Flow:
    """Joins text into the current block, with a gap wherever words must stay apart."""

    def __init__(self, wanted: frozenset[str]) -> None:
        self.block = Block([])
        self._wanted, self._open = wanted, list[_Open]()
        self._sentences = 0  # How many <s> are open.
        self._token: tuple[int, int] | None = None  # The open token's depth, and where it began.
        self._sibling: str | None = None  # The element that ended last, if no text has followed.
        # What stands before the next text: an element's edge, a space, or a break inside a word.
        self._edge = self._space = self._in_word = False

    @property
    def in_sentence(self) -> bool:
        return self._sentences > 0

    def next_block(self) -> Block:
        done, self.block = self.block, Block([one.element for one in self._open])
        self._edge = self._space = self._in_word = False
        self._sibling = None
        return done

    def separate(self) -> None:
        self._edge |= not self._token

    def breaks_at(self, event: Event) -> bool:
        """Returns whether no sentence goes on past this event."""
        if self._token or event.kind not in (START, END):
            return False
        if event.kind == END:
            return self._open[-1].is_block
        return self._is_block(event.element) or self._is_next_record(event.element.name)

    def _is_block(self, element: Element) -> bool:
        name = element.name
        if name == "u":  # TEI's utterance, or HTML's underlining.
            parent = self._open[-1] if self._open else None
            return not parent or not (parent.has_text or parent.holds_prose)
        is_wanted = name in self._wanted and name not in elements.TOKENS
        return name in elements.BLOCKS or is_wanted or not self._open

    def _is_next_record(self, name: str) -> bool:
        """Two unknown elements in a row are separate texts if two of three signs say so."""
        sibling, parent = self._sibling, self._open[-1]
        if not sibling or self.in_sentence or any(map(elements.is_phrase, (name, sibling))):
            return False
        signs = name == sibling, not parent.has_text, not parent.holds_prose
        return sum(signs) >= 2

    def add(self, event: Event) -> None:
        if event.kind == CHARACTER_DATA:
            self._add_text(event)
            return
        element = event.element
        if event.kind == END:
            self._end(element)
        if not self._token:  # The markup inside a token has no line to stand on.
            self.block.marks.append(Mark(self.block.length, event))
        if event.kind == COMMENT:
            return
        self._sentences += (element.name == "s") * (1 if event.kind == START else -1)
        if element.attributes.get("break") == "no":
            self._in_word = True
        elif element.name not in elements.FORMATTING or element.name in self._wanted:
            self.separate()
            self._space |= not self._token and element.name in ("lb", "br", "l")
        if event.kind == START:
            self._open.append(_Open(element, self._is_block(element)))
            if element.name in elements.TOKENS and not self._token:
                self._token = len(self._open), len(self.block.pieces)

    def _end(self, element: Element) -> None:
        if self._token and self._token[0] == len(self._open):
            if pieces := self.block.lines[self._token[1] :]:
                first = self.block.pieces[self._token[1]]
                start = pieces[0][0] + len(first) - len(first.lstrip(ELEMENT_EDGE + " \n"))
                self.block.tokens.append(MarkedToken(start, self.block.length, element))
            self._token = None
        closed = self._open.pop()
        if closed.has_text or not elements.is_phrase(element.name):
            self._sibling = element.name

    def _add_text(self, event: Event) -> None:
        text, block = event.text.strip(_SPACES), self.block
        self._space |= event.text[:1] in _SPACES
        if not text:
            return
        gap = ELEMENT_EDGE * self._edge + " " * self._space if block.length else ""
        if self._in_word and block.length and not (self._token and self._edge):
            # After a hyphen, the tokeniser decides whether the word is a compound.
            block.pieces[-1] = re.sub("¬$", "\xad", block.pieces[-1])
            gap = "\n" if block.pieces[-1].endswith(("-", "\u2010", "\xad")) else ""
        block.lines.append((block.length, event.line))
        block.pieces.append(gap + _RUN_OF_SPACES.sub(" ", text))
        block.length += len(block.pieces[-1])
        block.is_sentence, self._open[-1].has_text, self._sibling = self.in_sentence, True, None
        self._edge, self._in_word, self._space = False, False, event.text[-1] in _SPACES
