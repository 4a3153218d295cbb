"""The words of a token that has several, such as French "du", given their tags."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from os.path import commonprefix
from typing import NamedTuple

from tagger.data.characters import composed

PLUS = " + "  # Between the tags of a token's words.
_ENDING = 2  # So many last letters tell whether a word could host a clitic.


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

    def __init__(self, seen: Mapping[Multiword, float], is_known: Callable[[str], bool]) -> None:
        self._is_known = is_known
        self._known: dict[tuple[str, str], list[str]] = {}
        self._host_endings = Counter[str]()
        rules: defaultdict[str, Counter[_Affixes]] = defaultdict(Counter)
        for entry in sorted(seen, key=seen.__getitem__):  # The commonest prevails.
            token, tags, words = entry.token, entry.tags, list(entry.words)
            self._known[token, tags] = self._known[token, ""] = words
            if affixes := _affixes(token, words):
                rules[tags][affixes] += 1
                self._host_endings[words[len(affixes.before)][-_ENDING:]] += 1
        self._rules = {
            tags: sorted(uses, key=lambda rule: (-len(rule.start + rule.end), -uses[rule]))
            for tags, uses in rules.items()
        }
        every_rule = [rule for listed in self._rules.values() for rule in listed]
        enclitics = {word for rule in every_rule for word in rule.after if word in rule.end}
        self._enclitics = sorted(enclitics, key=lambda word: (-len(word), word))

    def _by_rule(self, token: str, tags: str) -> list[str] | None:
        for start, end, before, ending, after in self._rules.get(tags, ()):
            if len(token) > len(start + end) and token.startswith(start) and token.endswith(end):
                host = token[len(start) : len(token) - len(end)] + ending
                return [*before, *(self._freed(host) if after else [host]), *after]
        return None

    def _freed(self, host: str) -> list[str]:
        """Cuts one more enclitic off the host, if what is left is more like a host than it is."""
        options = [[host], *([host[: -len(c)], c] for c in self._enclitics if host[1:].endswith(c))]
        # The clitics may have drawn an accent onto the host, as in Spanish "decírselo".
        options += [[_unaccented(first), *rest] for first, *rest in options]
        return max(options, key=lambda words: self._merit(words[0]))

    def _merit(self, host: str) -> tuple[bool, bool]:
        return self._host_endings[host[-_ENDING:]] > 0, self._is_known(host)

    def words(self, token: str, plain: str, tags: str) -> list[str]:
        """`plain` is the token as `seen` would spell it. One that fits no rule stays whole."""
        known = self._known.get((plain, tags)) or self._known.get((plain, ""))
        words = known or self._by_rule(plain, tags)
        if not words:
            return [token]
        if "".join(words) == plain and len(plain) == len(token):  # They keep its own letters.
            letters = iter(token)
            return ["".join(next(letters) for _ in word) for word in words]
        if token.isupper() and len(token) > 1:
            return [word.upper() for word in words]
        return [words[0].capitalize(), *words[1:]] if token[0].isupper() else words


def _unaccented(word: str) -> str:
    return composed(unicodedata.normalize("NFD", word).replace("\u0301", ""))


def _affixes(token: str, words: list[str]) -> _Affixes | None:
    place = max(range(len(words)), key=lambda number: len(words[number]))
    host, token = words[place], token if words[place] in token else _unaccented(token)
    start = max(range(len(token)), key=lambda at: len(commonprefix([token[at:], host])))
    stem = len(commonprefix([token[start:], host]))
    before, after = tuple(words[:place]), tuple(words[place + 1 :])
    rule = _Affixes(token[:start], token[start + stem :], before, host[stem:], after)
    return rule if stem > 1 and rule.start + rule.end else None
