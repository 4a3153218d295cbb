"""The rules for where sentences end: from how one chunk ends and the next one opens."""

import unicodedata

import numpy as np
import regex

from tagger.data.batch import Spans
from tagger.runtime.compiled import Array, records
from tagger.tokenize.boundaries import (
    CAPITALISED,
    CLASSIFIER,
    DIGITS,
    IN_CAPITALS,
    NEVER,
    SHAPES,
    SMALL_WORD,
    SPACE_KINDS,
    UNCASED_WORD,
    Spaces,
)
from tagger.tokenize.conventions import Conventions
from tagger.tokenize.words import EMOTICON_PATTERN, folded

# How a chunk ends. BOUND runs on whatever follows, and a NOUN is any other word that is not in
# lower case. APART is an address or a ruled line, which text seldom runs on from. A full stop is
# DOUBTFUL or follows a LETTER if it stays with its word unless the sentence ends, and is INNER if
# the corpus mostly has it inside sentences. A QUOTED_EXCLAMATION may also be a question.
(
    BOUND, NOUN, WORD, APART, INNER, TRAILING, INITIALS, LETTER,
    DOUBTFUL, WEAK_STOP, STOP, QUOTED_STOP, QUOTED_EXCLAMATION, CLOSERS, EMOTICON,
) = range(15)  # fmt: skip
# How a chunk opens. A word in lower case is SMALL, or KNOWN. A COMMON word has a capital that a
# name would not explain, an OPENER often starts sentences, and a STARTER nearly always does.
CONTINUES, SMALL, KNOWN, NUMBER, OTHER, NAME, COMMON, OPENER, STARTER = range(9)
# What a chunk may be at the start of a line.
PLAIN, BULLET, LABEL, HASHES, DASH, DASH_AND_WORD = range(6)
# The classes of a chunk's first and last token.
CASE_CLASSES = (
    "small",
    "digit",
    "mark",
    "Capital",
    "Capital common",
    "CAPITALS",
    "CAPITALS common",
)
# All that the rules know of a chunk: those three, and the word shape and the token at each end.
CHUNK = records(
    **dict.fromkeys(
        ("ending", "opening", "marker", "head", "tail", "first_token", "last_token"), "u1"
    )
)
_MARK_SHAPES = {"Pd": "-", "Ps": "(", "Pe": ")", "Pi": '"', "Pf": '"'}
_MARK_SHAPES |= {mark: mark for mark in '.,;:?"'} | {"!": "?", "'": '"', "*": "-", "•": "-"}

# The least opening that starts a new sentence after each ending.
_LEAST_OPENING = np.full(EMOTICON + 1, STARTER + 1, np.uint8)
_LEAST_OPENING[STOP] = SMALL
_LEAST_OPENING[WEAK_STOP] = NUMBER
_LEAST_OPENING[[QUOTED_STOP, QUOTED_EXCLAMATION, DOUBTFUL, EMOTICON]] = OTHER
_LEAST_OPENING[APART] = NAME
_LEAST_OPENING[TRAILING] = COMMON
_LEAST_OPENING[[INITIALS, LETTER, INNER]] = OPENER
_LEAST_OPENING[WORD] = STARTER

_LONGEST_ATTRIBUTION = 4  # In chunks, as in: Marta Reyes asked quietly.

_APART = regex.compile(r"https?://|www\.|[\w.+-]++@\w++\.|[-=_*~]{5}")
BEFORE_NUMBERS = ("no", "nos", "fig", "figs", "art", "ch", "sec")
_CLOSING = regex.compile(r"""["'*_\p{Pe}\p{Pf}\p{Pi}\p{Cf}]++""")
_STOPS = regex.compile(r"[\p{Sentence_Terminal}]++\p{Cf}*+")
_FOOTNOTE = regex.compile(r"(?<=\p{Sentence_Terminal}\W{0,2})(?:\[\^?\w{1,3}\]|[⁰¹²³⁴-⁹†‡])++$")
_EMOTICON = regex.compile(rf"{EMOTICON_PATTERN}|\p{{Extended_Pictographic}}\W*+", regex.VERBOSE)
_FIRST_WORD = regex.compile(r"""["'“”‘„«»‚‹›`(\[¿¡*_「『《（\p{Cf}]*+(\w*+)""")
_MARKER = regex.compile(
    r"([-*+•‣◦▪●])|(\(?(?:\d{1,2}|\p{Ll})\)|\d{1,2}\.)|(#{1,6})|([–—])|([–—]\p{Lu}.*)"
)


def describe(tokens: list[str], conventions: Conventions) -> tuple[int, ...]:
    """Returns the CHUNK that has these tokens."""
    chunk = "".join(tokens)
    kinds = ending(tokens, conventions), opening(chunk, conventions), marker(chunk)
    classes = (case_class(token, conventions.common) for token in (tokens[0], tokens[-1]))
    return *kinds, _word_shape(chunk, 0), _word_shape(chunk, -1), *classes


def _word_shape(chunk: str, end: int) -> int:
    """`end` is 0 or -1."""
    category = unicodedata.category(chunk[end])
    if category[0] not in "LMN":
        return SHAPES.index(_MARK_SHAPES.get(chunk[end]) or _MARK_SHAPES.get(category, "#"))
    first = chunk[0] if chunk[0].isalnum() else next(filter(str.isalnum, chunk), "")
    if first.isupper():
        return IN_CAPITALS if chunk.isupper() and len(chunk) > 1 else CAPITALISED
    return SMALL_WORD if first.islower() else DIGITS if first.isdigit() else UNCASED_WORD


def case_class(token: str, common: frozenset[str]) -> int:
    name = "small" if token[0].isalpha() else "digit" if token[0].isdigit() else "mark"
    if token[0].isupper():
        name = "CAPITALS" if token.isupper() and len(token) > 1 else "Capital"
        name += " common" * (folded(token) in common)
    return CASE_CLASSES.index(name)


def ending(tokens: list[str], conventions: Conventions) -> int:
    if note := None if tokens[-1][-1].isalpha() else _FOOTNOTE.search("".join(tokens)):
        tokens, excess = list(tokens), len(note[0])
        while excess > 0:
            excess -= len(tokens.pop())
    count = len(tokens)
    while count and _CLOSING.fullmatch(tokens[count - 1]):
        count -= 1
    if not count:  # Straight quotes could as well be opening ones.
        is_opening = not tokens or (tokens[0][0] in "\"'*_“‘«‹" and tokens[0] != "''")
        return BOUND if is_opening else CLOSERS
    tokens, closed = tokens[:count], count < len(tokens)
    last = tokens[-1]
    if not last.isalnum() and _APART.match(last):
        return APART
    if (
        last[0].isalnum()
        and (last[-1].isalnum() or last[-1] > "\u02ff")
        and not _STOPS.match(last[-1])
    ):
        if last.islower() and folded(last) in conventions.linkers:
            return BOUND
        return WORD if last.islower() and not closed else NOUN
    if last.endswith(("..", "…")):
        return TRAILING
    if _STOPS.fullmatch(last):
        return (
            (QUOTED_STOP if last == "." else QUOTED_EXCLAMATION)
            if closed
            else _stop(tokens, conventions)
        )
    if last[-1] == ".":
        word = folded(last[:-1])
        if word in conventions.titles and not closed:
            return BOUND
        return INITIALS if (len(word) == 1 or "." in word) and not closed else TRAILING
    if last in (":", ";", "%"):
        return NOUN
    return EMOTICON if _EMOTICON.fullmatch(last) else BOUND


def _stop(tokens: list[str], conventions: Conventions) -> int:
    """The token before a full stop could be an ordinal, an initial or an abbreviation new to us."""
    word = tokens[-2] if len(tokens) > 1 and tokens[-1] == "." else ""
    key = folded(word)
    if key in conventions.inner_stops:
        return INNER
    if word.isdigit() or (len(word) > 1 and not word.strip("IVX")):
        if "ordinals" in conventions.flags:
            return LETTER if len(word) <= 2 else DOUBTFUL
        return INNER if len(word) <= 2 and "split ordinals" in conventions.flags else STOP
    if len(key) == 1 and key.isalpha() and key != key.upper():
        return LETTER
    if key in BEFORE_NUMBERS and word[0].isupper():
        return DOUBTFUL
    is_short = key.isalpha() and len(key) <= 3 and key != key.upper()
    if not word.isalpha() or key in conventions.common or word.isupper():
        return STOP
    return DOUBTFUL if is_short else WEAK_STOP if "capitals" in conventions.flags else STOP


def opening(chunk: str, conventions: Conventions) -> int:
    match = None if chunk.isalnum() else _FIRST_WORD.match(chunk)
    word = match[1] if match else chunk
    if not word:
        continues = chunk[0] in ",;)]}”’»，、）」』》" or chunk == "''" or _STOPS.match(chunk)
        return CONTINUES if continues or _EMOTICON.fullmatch(chunk) else OTHER
    if word[0].isdigit():
        return NUMBER
    if not word[0].isupper():
        if chunk.startswith(("http://", "https://")):
            return NAME
        is_cased = word[0].islower() and word[0].title() != word[0]  # Georgian has no title case.
        return OTHER if not is_cased else KNOWN if folded(word) in conventions.common else SMALL
    key = folded(word)
    if chunk[len(word) :][:1] in "'’" and key + "'" in conventions.proclitics:
        key, word = key + "'", word + "'"
    if key not in conventions.common or (len(key) == 1 and chunk[1:2] == "."):
        return NAME
    bare = chunk[0].isalpha() and len(word) > 1 and word.istitle() and chunk[-1] not in ".!?"
    return (STARTER if bare else OPENER) if key in conventions.starters else COMMON


def marker(chunk: str) -> int:
    match = None if chunk.isalnum() else _MARKER.fullmatch(chunk)
    return match.lastindex or PLAIN if match else PLAIN


def inner_breaks(tokens: list[str], conventions: Conventions) -> list[int]:
    """The tokens of a chunk that start a sentence, where a space was left out or is not used."""
    starts = []
    for number in range(len(tokens) - 1):
        if _STOPS.fullmatch(tokens[number]) and (number or tokens[0] > "\u2e7f"):
            start = number + 1
            while start < len(tokens) and opening(tokens[start], conventions) == CONTINUES:
                start += 1
            first = (
                opening("".join(tokens[start : start + 2]), conventions)
                if start < len(tokens)
                else CONTINUES
            )
            is_word = tokens[number - 1].isalpha() and len(tokens[number - 1]) > 1
            if (first >= COMMON and is_word) or (first > CONTINUES and tokens[number] > "\u2e7f"):
                starts.append(start)
    return starts


def by_rule(endings: Array, openings: Array) -> Array:
    """Whether a sentence ends between each ending and opening."""
    return np.asarray(openings >= _LEAST_OPENING[endings])


def judge_spaces(spans: Spans, chunks: Array, firsts: Array) -> Spaces:
    """Returns the rules' verdict on the space before each of the described chunks.

    `firsts` open paragraphs. No rule looks into another, which may be another row of a table.
    """
    paragraphs = np.zeros(len(chunks) + 1, np.bool_)
    paragraphs[firsts] = paragraphs[0] = paragraphs[-1] = True
    endings, openings = chunks["ending"], chunks["opening"]
    follows = ~paragraphs[1:-1]
    dashes = np.flatnonzero((chunks["marker"][:-1] == DASH) & (openings[1:] <= KNOWN) & follows)
    openings[dashes] = SMALL  # As in: "Who?" – she asked.
    # A stop that stands apart after another is part of an ellipsis: ". . ."
    dotted = (endings[1:] == STOP) & (openings[1:] == CONTINUES) & (endings[:-1] == STOP)
    endings[1:][dotted & follows] = TRAILING
    # Closing marks and smiles that stand apart belong to the stop before them.
    for _ in range(2):
        apart = np.flatnonzero((endings[1:] >= CLOSERS) & follows) + 1
        if not len(apart):
            break
        stopped = (endings[apart - 1] >= DOUBTFUL) & (endings[apart - 1] <= QUOTED_EXCLAMATION)
        endings[apart[stopped]] = QUOTED_STOP
    opens = paragraphs.copy()
    opens[1:-1] |= by_rule(endings[:-1], openings[1:])
    return Spaces(spans, chunks, paragraphs, opens)


def space_kinds(spaces: Spaces) -> Array:
    """Returns the flat place in SPACE_KINDS of the space after each chunk but the last."""
    chunks, (_, openings, shapes) = spaces.described, SPACE_KINDS
    tails = chunks["tail"][:-1]
    tails = tails * ~(spaces.opens[:-2] & (tails <= DIGITS))  # ABSENT stands for a first word.
    kinds = chunks["ending"][:-1].astype(np.int32) * openings + chunks["opening"][1:]
    return np.asarray(kinds * shapes + tails)


def contested_spaces(spaces: Spaces, judges: Array) -> Array:
    """Returns the chunks before which the classifier decides. It also applies the judge NEVER."""
    (_, starts, ends), chunks, paragraphs, opens = spaces
    judge = judges.take(space_kinds(spaces))
    opens[1:-1] &= (judge != NEVER) | paragraphs[1:-1]
    gaps = np.flatnonzero(judge == CLASSIFIER) + 1
    gaps = gaps[~paragraphs[gaps] & (starts[gaps] > ends[gaps - 1])]
    # Four capitals in a row, or up to the paragraph's end, are Title Case, where they say nothing.
    is_capital = np.append(chunks["head"] == CAPITALISED, [True, True])
    is_over = np.append(paragraphs, True)
    goes_on = is_over[gaps + 1] | (
        is_capital[gaps + 1] & (is_over[gaps + 2] | is_capital[gaps + 2])
    )
    return np.asarray(gaps[~(is_capital[gaps - 1] & is_capital[gaps] & goes_on)])


def join_attributions(spaces: Spaces) -> None:
    """Takes back the sentence end in: "Who is it?" Marta asked."""
    _, chunks, paragraphs, opens = spaces
    endings, openings, follows = chunks["ending"], chunks["opening"], ~paragraphs[1:-1]
    for start in np.flatnonzero(opens[1:-1] & follows & (endings[:-1] == QUOTED_EXCLAMATION)) + 1:
        length = [*paragraphs[start : start + _LONGEST_ATTRIBUTION], True].index(True)
        span = slice(start, start + length)
        opens[start] = not _is_attribution(endings[span].tolist(), openings[span].tolist())


def _is_attribution(endings: list[int], openings: list[int]) -> bool:
    """Whether these chunks say who spoke: a name, and a verb that soon ends the clause."""
    for ending, opening, before in zip(endings[1:], openings[1:], endings, strict=False):
        if openings[0] != NAME or before >= DOUBTFUL or opening not in (NAME, KNOWN):
            break
        if opening == KNOWN and ending in (STOP, BOUND):
            return True
    return False
