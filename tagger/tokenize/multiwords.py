"""The words of a token that has several, such as French "du", given their tags."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from os.path import commonprefix
from typing import NamedTuple

PLUS = " + "  # Between the tags of a token's words.


class Multiword(NamedTuple):
    """A token that has several words, in lower case."""

    token: str
    tags: str  # Those of its words, with PLUS between them.
    words: tuple[str, ...]


class _Affixes(NamedTuple):
    """How a token is cut around one word that may be any, its host."""

    start: str  # Of the token, before the host's stem,
    end: str  # and after it.
    before: tuple[str, ...]  # The words before the host.
    ending: str  # Of the host, after its stem.
    after: tuple[str, ...]


class Expander:
    """Expands tokens as the corpus does, from the counts of those that it has `seen`."""

    def __init__(self, seen: Mapping[Multiword, float]) -> None:
        self._known: dict[tuple[str, str], list[str]] = {}
        rules: defaultdict[str, Counter[_Affixes]] = defaultdict(Counter)
        for key in sorted(seen, key=seen.__getitem__):  # The commonest prevails.
            token, tags, words = key.token, key.tags, list(key.words)
            self._known[token, tags] = self._known[token, ""] = words
            if affixes := _affixes(token, words):
                rules[tags][affixes] += 1
        self._rules = {
            tags: sorted(uses, key=lambda rule: (-len(rule.start + rule.end), -uses[rule]))
            for tags, uses in rules.items()
        }

    def words(self, token: str, plain: str, tags: str) -> list[str]:
        """`plain` is the token as `seen` would spell it. One that fits no rule stays whole."""
        words = self._known.get((plain, tags)) or self._known.get((plain, ""))
        for start, end, before, ending, after in () if words else self._rules.get(tags, ()):
            if len(plain) > len(start + end) and plain.startswith(start) and plain.endswith(end):
                words = [*before, plain[len(start) : len(plain) - len(end)] + ending, *after]
                break
        if not words:
            return [token]
        if "".join(words) == plain and len(plain) == len(token):  # They keep its own letters.
            letters = iter(token)
            return ["".join(next(letters) for _ in word) for word in words]
        if token.isupper() and len(token) > 1:
            return [word.upper() for word in words]
        return [words[0].capitalize(), *words[1:]] if token[0].isupper() else words


def _affixes(token: str, words: list[str]) -> _Affixes | None:
    place = max(range(len(words)), key=lambda number: len(words[number]))
    host = words[place]
    start = max(range(len(token)), key=lambda at: len(commonprefix([token[at:], host])))
    stem = len(commonprefix([token[start:], host]))
    before, after = tuple(words[:place]), tuple(words[place + 1 :])
    rule = _Affixes(token[:start], token[start + stem :], before, host[stem:], after)
    return rule if stem > 1 and rule.start + rule.end else None
