"""Choosing the text to tag: one of each set of alternatives, in the elements that are wanted."""

from collections import deque
from collections.abc import Iterable, Iterator

from tagger.errors import TaggerError, at_line, quoted
from tagger.formats.markup import elements
from tagger.formats.markup.events import CHARACTER_DATA, END, START, Event, subtree


class Replayable(Iterator[Event]):
    """A stream of events, to the front of which others can be put."""

    def __init__(self, events: Iterable[Event]) -> None:
        self._rest, self._first = iter(events), deque[Event]()

    def __next__(self) -> Event:
        return self._first.popleft() if self._first else next(self._rest)

    def put_back(self, events: list[Event]) -> None:
        self._first.extendleft(reversed(events))


def one_reading(events: Iterable[Event], name: str) -> Iterator[Event]:
    """Yields the events without the alternatives that the editor did not prefer."""
    stream = Replayable(events)
    for event in stream:
        yield event
        if event.kind == START and event.element.name in elements.ALTERNATIVES:
            _, *inside, end = subtree(event, stream, name)
            rest = iter(inside)
            children = [subtree(one, rest, name) for one in rest if one.kind == START]
            preferred = [c for c in children if c[0].element.name in elements.EDITORS_READINGS]
            is_mixed = any(
                one.kind == CHARACTER_DATA and one.text.strip() for one in _outermost(inside)
            )
            stream.put_back([*(inside if is_mixed else [*preferred, *children, []][0]), end])


def _outermost(events: list[Event]) -> Iterator[Event]:
    depth = 0
    for event in events:
        depth += (event.kind == START) - (event.kind == END)
        if not depth:
            yield event


def wanted_text(events: Iterable[Event], wanted: frozenset[str], name: str) -> Iterator[Event]:
    """Yields the events without the text that lies outside the `wanted` elements, if any are.

    A skipped element is left empty, so that it still stands between its neighbours.
    """
    # For each open element: its name, whether its text is read, and whether it is skipped.
    stack, is_found, is_folia = [("", not wanted, False)], not wanted, False
    has_tokens = has_other_text = False
    for event in events:
        parent, is_read, in_skipped = stack[-1]
        element = event.element.name
        if event.kind == START:
            is_skipped = element in elements.SKIPPED or (parent, element) in elements.SKIPPED_INSIDE
            is_skipped = (is_skipped or in_skipped) and element not in wanted
            stack.append((element, element in wanted or (is_read and not is_skipped), is_skipped))
            is_found, is_folia = is_found or element in wanted, is_folia or element == "FoLiA"
            has_tokens |= element == "w"
        if is_folia:
            is_text = event.kind == CHARACTER_DATA and is_read and bool(event.text.strip())
            has_other_text |= is_text and all(one != "w" for one, *_ in stack)
            if not wanted or (has_tokens and has_other_text):
                cause = "FoLiA repeats its text at each level; choose one, such as w, with `text`"
                raise at_line(name, event.line, cause)
        if event.kind in (START, END):
            if not (stack[-1][2] and stack[-2][2]):
                yield event
        elif is_read if event.kind == CHARACTER_DATA else not in_skipped:
            yield event
        if event.kind == END:
            stack.pop()
    if not is_found:
        raise TaggerError(f"{name}: no element is called {quoted(','.join(sorted(wanted)))}")
