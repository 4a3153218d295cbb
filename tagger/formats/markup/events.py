"""An XML file as a stream of events. Nothing outside the file is ever read."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.parsers import expat

from tagger import limits
from tagger.errors import TaggerError, at_line, quoted
from tagger.formats.source import Source

START, END, CHARACTER_DATA, COMMENT = range(4)
_PREDEFINED = ("amp", "lt", "gt", "quot", "apos")
_REFERENCE = re.compile(r"&([^\s#;&]+);")


class Element(NamedTuple):
    name: str  # Without its namespace's prefix.
    attributes: dict[str, str]


class Event(NamedTuple):
    kind: int
    line: int
    element: Element = Element("", {})  # The one that starts or ends.
    text: str = ""  # A comment or a processing instruction has its delimiters.


def events(source: Source) -> Iterator[Event]:
    """Yields the events of a well-formed file, in the encoding that it declares."""
    parser, checker = _Parser(source.name), _AttributeChecker(source.name)
    for block in source.blocks():
        parser.feed(block, source.ended)
        checker.feed(block, source.ended)
        yield from parser.events
        parser.events.clear()


def subtree(start: Event, rest: Iterator[Event], name: str) -> list[Event]:
    """Returns the events of the element that has just started, up to its end."""
    found, depth, size = [start], 1, 0
    while depth:
        found.append(event := next(rest))
        depth += (event.kind == START) - (event.kind == END)
        size += len(event.text) + len(event.element.name)
        check_size(size, name, start.line)
    return found


def check_size(size: int, name: str, line: int) -> None:
    if size > limits.RECORD_CHARACTERS:
        cause = (
            f"an element that must be held whole is over {limits.RECORD_CHARACTERS:,} characters"
        )
        raise at_line(name, line, cause)


def _outside_entity(name: str, line: int, entity: str) -> TaggerError:
    cause = f"the entity {quoted(entity)} is defined outside the file, and is not read"
    return at_line(name, line, cause)


class _Parser:
    def __init__(self, name: str) -> None:
        self.events: list[Event] = []
        self._name, self._open = name, list[Element]()
        self._expat = parser = expat.ParserCreate()
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = lambda text: self._add(CHARACTER_DATA, text)
        parser.CommentHandler = lambda text: self._add(COMMENT, f"<!--{text}-->")
        parser.ProcessingInstructionHandler = lambda to, text: self._add(
            COMMENT, f"<?{to} {text}?>"
        )
        parser.ExternalEntityRefHandler = lambda entity, *_: self._refuse(entity or "")
        parser.SkippedEntityHandler = lambda entity, _: self._refuse(entity)

    def feed(self, block: bytes | str, is_last: bool) -> None:
        advice = "name the file's encoding with `encoding`"
        try:
            self._expat.Parse(block, is_last)
        except expat.ExpatError as error:
            cause = f"not well-formed XML ({expat.ErrorString(error.code)})"
            if isinstance(block, bytes) and not block.isascii() and "invalid token" in cause:
                cause += f"; if it is not as it declares, {advice}"
            raise at_line(self._name, error.lineno, cause) from None
        except TaggerError:
            raise
        except (ValueError, LookupError) as error:  # expat reads no multi-byte encoding but UTF's.
            raise TaggerError(f"{self._name}: {error}; {advice}") from None

    def _refuse(self, entity: str) -> int:
        raise _outside_entity(self._name, self._expat.CurrentLineNumber, entity)

    def _add(self, kind: int, text: str) -> None:
        self.events.append(Event(kind, self._expat.CurrentLineNumber, text=text))

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if len(self._open) >= limits.BRACKET_DEPTH:
            cause = f"elements are nested more than {limits.BRACKET_DEPTH:,} deep"
            raise at_line(self._name, self._expat.CurrentLineNumber, cause)
        self._open.append(Element(name.rpartition(":")[2] or name, attributes))
        self.events.append(Event(START, self._expat.CurrentLineNumber, self._open[-1]))

    def _end(self, _: str) -> None:
        self.events.append(Event(END, self._expat.CurrentLineNumber, self._open.pop()))


class _AttributeChecker:
    """Refuses an entity from an external DTD in an attribute, which expat drops without a word.

    Only a parser that has no handler for elements is shown their tags as they were written.
    """

    def __init__(self, name: str) -> None:
        self._name, self._entities = name, dict.fromkeys(_PREDEFINED, "")
        self._has_external_part = self._has_begun = False
        self._expat = parser = expat.ParserCreate()
        parser.NotStandaloneHandler = self._note_external_part
        parser.EntityDeclHandler = lambda entity, _, text, *rest: self._declare(entity, text)
        parser.CharacterDataHandler = parser.CommentHandler = lambda text: None
        parser.ProcessingInstructionHandler = lambda to, text: None
        parser.DefaultHandlerExpand = self._check

    def feed(self, block: bytes | str, is_last: bool) -> None:
        if self._has_external_part or not self._has_begun:
            self._expat.Parse(block, is_last)

    def _note_external_part(self) -> int:
        self._has_external_part = True
        return 1

    def _declare(self, entity: str, text: str | None) -> None:
        self._entities.setdefault(entity, text or "")

    def _check(self, markup: str) -> None:
        self._has_begun |= markup[:1] == "<" and markup[1:2] not in "?!"
        waiting = _REFERENCE.findall(markup) if self._has_begun else []
        while waiting:
            if (entity := waiting.pop()) not in self._entities:
                raise _outside_entity(self._name, self._expat.CurrentLineNumber, entity)
            waiting += _REFERENCE.findall(self._entities[entity])
            self._entities[entity] = ""  # It need not be checked again.
