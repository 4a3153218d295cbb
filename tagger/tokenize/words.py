"""Cutting one whitespace-delimited chunk into tokens, by a corpus's conventions."""

from collections.abc import Iterator
from itertools import pairwise

import regex

from tagger.data.characters import composed
from tagger.tokenize.conventions import SHORT_TAIL, Conventions

# One character for one, so that positions hold.
_STRAIGHT = str.maketrans("’´ʼ\u2010\u2011", "'''--")
EMOTICON_PATTERN = r"(?:[:;=][-']?(?:[()]++|[DPp](?!\w))|:-?/(?![/\w])|<3++(?!\d)|\^_*+\^|-_+-)"
SCHEMES = ("http://", "https://", "ftp://", "file://", "mailto:", "www.")
_SCHEME = "|".join(map(regex.escape, SCHEMES))
_WIDE_MARKS = "，。、；：！？（）「」『』《》"  # No address has these.
# Every repeat is possessive or bounded, so the time is linear in the chunk's length.
_PIECE = regex.compile(
    rf"""
      (?P<address> (?i: {_SCHEME} ) (?:[^<>"“”«»\]{_WIDE_MARKS}]|\](?!\())++ )
    | (?P<plain>
          \w [\w.+-]{{0,63}}+ @ \w++ (?:[.-]\w++)*+                  # E-mail addresses.
        | (?<!\w) [@\#] \p{{L}} \w*+ (?:\.\p{{Ll}}++)*+               # Handles and hashtags.
        | (?<!\d) {EMOTICON_PATTERN}
        | [\d\#*] \ufe0f? \u20e3                                    # Keycap emoji.
        | \d{{1,4}} (?:[-/]\d{{1,4}}){{2,3}} (?![\w/-])             # Dates and telephone numbers.
        | (?:\d{{3}}|\d) - \d{{4}} (?![\w-])
        | \d{{5}} - \d{{4}} (?![\w-]) | _{{2,}}+
      )
    | (?P<word>
          (?: (?<![\w.]) \. (?=\d) )? \w++
          (?: (?: [-'`.&/] | (?<=\d)[,:](?=\d) | \.-(?=\p{{Ll}}) ) \w++
            | (?<=\d) [．：] \d++ | (?<=[０-９]) ， [０-９]{{3}} (?!\d)
            | (?<=\p{{L}}) [·‧״] (?=\p{{L}}) \w++                   # As in UAX 29.
            | (?<=\p{{Hebrew}}) (?:"(?=\p{{Hebrew}})|׳) \w*+
            | [\xad\u2060]\w*+ | (?<=\d)[¼-¾⅐-⅞]
          )*+
      )
    | (?P<stops> \p{{Sentence_Terminal}}++ )
    | `` | '' | ‘' | ‘‘ | [-=]{{2,}}+ | ([*+~\#$<>/\\|,^])\5++
    | \p{{Regional_Indicator}}{{1,2}} | \X
    """,
    regex.VERBOSE,
)
# A small treebank cannot teach these, so a chunk that has one is cut by the rules alone.
FIXED = regex.compile(rf"(?i:{_SCHEME})|@\w|\#\p{{L}}|{EMOTICON_PATTERN}|[\u20e3\xad\p{{So}}]")
_INITIALS = regex.compile(
    r"(?:\p{L}\p{M}*+\.){1,8}\p{L}\p{M}*+|(?:\p{Lu}\p{Ll}?\.){1,4}\p{Lu}\p{Ll}?"
)
_RUN_ON = regex.compile(r"(?<=\p{Ll}{2}|\d)\.(?=\p{Lu}\p{Ll}|I$)")
_NUMBER_AND_UNIT = regex.compile(r"(\d[\d.,:]*+)(\p{L}++(?:\.\p{L})?)")
_INVISIBLE = regex.compile(r"\p{Cf}++")
_EMPHASIS = regex.compile(r"(_*+)(.*?[^_])(_*+)")
_SHORT_TAIL = regex.compile(rf"(?<=\p{{L}}{{2}})-\p{{Ll}}{{{SHORT_TAIL}}}$")
_JOINERS = regex.compile(r"[-/]")
_PAIRS = {")": "(", "]": "[", "}": "{"}


def plain(text: str) -> str:
    return text if text.isascii() else composed(text.translate(_STRAIGHT))


def folded(text: str) -> str:
    """As `Conventions` lists words."""
    return plain(text).lower()


class WordSplitter:
    def __init__(self, conventions: Conventions) -> None:
        self._conventions = conventions
        self._fused = {pair.replace(" ", ""): pair.find(" ") for pair in conventions.fused}
        self._enclitics = tuple(sorted(conventions.enclitics, key=len, reverse=True))

    def is_abbreviation(self, word: str) -> bool:
        """Whether a full stop after `word` can be part of it."""
        last = word.rpartition("-")[2]
        return bool(
            folded(last) in self._conventions.abbreviations
            or ("." in last and _INITIALS.fullmatch(last))
        )

    def is_new_enclitic(self, token: str) -> bool:
        is_short = token[0] == "-" and token[1:].isalpha() and len(token) == SHORT_TAIL + 1
        return is_short and token not in self._enclitics

    def tokens(self, chunk: str) -> list[str]:
        ends = self._ends(chunk)
        return [chunk[start:end] for start, end in pairwise([0, *ends])] if ends[1:] else [chunk]

    def _ends(self, chunk: str) -> list[int]:
        key = folded(chunk)
        is_plain = chunk.isalnum() and chunk[0].isalpha() and key not in self._fused
        if is_plain or chunk.isdigit() or key in self._conventions.whole:
            return [len(chunk)]
        chunk = chunk if chunk.isascii() else chunk.translate(_STRAIGHT)
        ends: list[int] = []
        start = 0
        while match := _PIECE.match(chunk, start):
            end = match.end()
            if match.lastgroup == "address":
                ends.append(start + _address_length(match[0]))
            elif match.lastgroup == "word":
                self._add_word(chunk, start, end, ends)
            elif (
                match.lastgroup == "stops" and "repeated punctuation" not in self._conventions.flags
            ):
                ends.extend(start + part.end() for part in regex.finditer(r"\.++|.", match[0]))
            elif ends and _INVISIBLE.fullmatch(match[0]):
                ends[-1] = end
            else:
                ends.append(end)
            start = ends[-1]
        return ends

    def _add_word(self, chunk: str, start: int, end: int, ends: list[int]) -> None:
        """Add a word's tokens, taking in the marks around it that the corpus leaves attached."""
        conventions, word = self._conventions, chunk[start:end]
        before, after = chunk[start - 1 : start], chunk[end : end + 1]
        if ends and start - 1 == (ends[-2] if len(ends) > 1 else 0):
            elided = before == "'" and after != "'" and self._is_elided(word)
            if elided or (word[0].isdigit() and self._is_attached_sign(before)):
                ends.pop()
        ends.extend(start + cut for cut in self._inner_cuts(word))
        if after == ".":
            last = chunk[max(start, ends[-1] if ends else 0) : end]
            # An initial that ends a chunk gets its stop back unless the sentence ends there.
            is_initial = len(folded(last)) == 1 and last.isupper() and end + 1 < len(chunk)
            attached = chunk[end + 1 : end + 3] != ".." and (
                is_initial or self.is_abbreviation(last)
            )
        elif after == "'":
            attached = "apostrophes" in conventions.flags and word[-1] in "sS" and before != "'"
            attached |= folded(word) + "'" in conventions.proclitics
        else:
            attached = word[-1].isdigit() and self._is_attached_sign(after)
            attached |= (
                after == "-" and "-" not in conventions.splitters and chunk[end + 1 :] in ("", ",")
            )
            attached |= after in ("/", "+", "$") and folded(word) + after in conventions.whole
        ends.append(end + attached)

    def _is_elided(self, word: str) -> bool:
        key = "'" + folded(word)
        decade = len(word) in (2, 3) and word[:2].isdigit()
        return decade or key in self._conventions.enclitics or key in self._conventions.whole

    def _is_attached_sign(self, mark: str) -> bool:
        return mark != "" and mark in "$£€¥%#" and mark not in self._conventions.splitters

    def _inner_cuts(self, word: str) -> Iterator[int]:
        if folded(word) in self._conventions.whole:
            return
        bounds = [0]
        for joiner in _JOINERS.finditer(word) if not word.isalnum() else ():
            at = joiner.start()
            fraction = joiner[0] == "/" and word[at - 1].isdigit() and word[at + 1].isdigit()
            prefixed = (
                at - bounds[-1] < 20 and folded(word[bounds[-1] : at]) in self._conventions.prefixes
            )
            if joiner[0] in self._conventions.splitters and not fraction:
                bounds += [] if prefixed and joiner[0] == "-" else [at, at + 1]
        for start, end in pairwise([*bounds, len(word)]):
            if start:
                yield start
            yield from (start + cut for cut in self._cuts_of_part(word[start:end]))

    def _cuts_of_part(self, word: str) -> list[int]:
        conventions = self._conventions
        key = word.lower().replace("`", "'")
        if len(key) != len(word):  # İ grows when lower-cased.
            key = "".join(letter.lower()[0] for letter in word)
        if key in self._fused:
            return [self._fused[key]]
        if word.isalpha() or key in conventions.whole:
            return []
        if "_" in (word[0], word[-1]) and (marked := _EMPHASIS.fullmatch(word)):
            inner = (marked.end(1) + cut for cut in self._cuts_of_part(marked[2]))
            return [cut for cut in (marked.end(1), *inner, marked.end(2)) if 0 < cut < len(word)]
        if "'" in key or self._enclitic(key, 0, len(key)):
            return self._clitic_cuts(key)
        if (unit := _NUMBER_AND_UNIT.fullmatch(key)) and unit[2] in conventions.units:
            return [unit.end(1)]
        if (
            word.count(".") == 1 and not key.endswith(".com") and (stop := _RUN_ON.search(word))
        ):  # A space was left out.
            abbreviated = self.is_abbreviation(word[: stop.start()])
            return [stop.end()] if abbreviated else [stop.start(), stop.end()]
        return []

    def _enclitic(self, key: str, start: int, end: int) -> str:
        """Returns the enclitic at the end of this part of a word, or ""."""
        listed = next((one for one in self._enclitics if key.endswith(one, start + 1, end)), "")
        exceptions = self._conventions.short_tails
        new = None if listed or not exceptions else _SHORT_TAIL.search(key, start, end)
        return new[0] if new and new[0] not in exceptions else listed

    def _clitic_cuts(self, key: str) -> list[int]:
        host = key.find("'") + 1
        cuts = [host] if folded(key[:host]) in self._conventions.proclitics else []
        start, end = (host if cuts else 0), len(key)
        for _ in range(3):  # As in "shouldn't've".
            if clitic := self._enclitic(key, start, end):
                end -= len(clitic)
                cuts.append(end)
        return sorted(cuts)


def _address_length(address: str) -> int:
    """Without the punctuation after it, and any bracket that it did not open."""
    unopened = {end: address.count(end) - address.count(start) for end, start in _PAIRS.items()}
    length = len(address)
    while (last := address[length - 1]) in ".,;:!?'*…" or unopened.get(last, 0) > 0:
        if last in unopened:
            unopened[last] -= 1
        length -= 1
    return length
