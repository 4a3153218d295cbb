"""Strings as arrays of code points, and what compiled code may ask about a code point.

Describing all of Unicode would take longer than tagging a book, so the table is filled in as
characters are met.
"""

import sys
import unicodedata

import numpy as np

from tagger.runtime.compiled import Array, records, step

# A SPACE separates tokens in every format, a SEPARATOR (such as U+2028) only in prose.
UNMET, SPACE, SEPARATOR, LOWER, UPPER, UNCASED, DIGIT, MARK, PUNCTUATION, SYMBOL = range(10)
SPACES = " \t\n\r\v\f\xa0\u1680\u202f\u205f\u3000\ufeff" + "".join(map(chr, range(0x2000, 0x200B)))
_SEPARATORS = "\x1a\x1c\x1d\x1e\x1f\x85\u2028\u2029\u200b"
_KINDS = {"Ll": LOWER, "Lu": UPPER, "Lt": UPPER, "Cf": MARK}
_UNSPACED = (
    "CJK",
    "IDEOGRAPHIC",
    "HIRAGANA",
    "KATAKANA",
    "HALFWIDTH KATAKANA",
    "THAI",
    "LAO",
    "KHMER",
    "MYANMAR",
    "TIBETAN",
    "YI ",
)
CATEGORIES = ("", "Pc", "Pd", "Ps", "Pe", "Pi", "Pf", "Po", "Sc", "Sm", "Sk", "So", "emoji")
_EMOJI_BLOCKS = range(0x2600, 0x27C0), range(0x2B00, 0x2C00), range(0x1F000, 0x1FB00)
_BROAD_KINDS = {"L": UNCASED, "N": DIGIT, "M": MARK, "P": PUNCTUATION}
# Differences of typography, which look-up ignores.
PLAIN = str.maketrans(
    dict.fromkeys(SPACES, " ")
    | dict.fromkeys("’‘ʼ´", "'")
    | dict.fromkeys("\u2010\u2011", "-")
    | dict.fromkeys("\xad\u200b\u200e\u200f\u2060\ufe0f\ufeff", "")
    | {"…": "...", "—": "--", "ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"}
)
# Capitals do not tell which of the two Turkish pairs an I is from, so all four fold to i.
DOTTED_I, DOTLESS_I = "İ", "ı"
LAST_ASCII = 0x7F
_NORMALISED_AT_ONCE = 256
LONGEST_SPELLING = 4  # No canonical decomposition is longer.

CHARACTERS = np.zeros(
    sys.maxunicode + 1,
    records(
        kind=np.uint32,
        lower=np.uint32,
        length=np.uint32,
        combining=np.uint8,  # Its class, by which marks are put in order.
        category=np.uint8,  # Of punctuation or a symbol, its place in CATEGORIES.
        unspaced=np.bool_,  # A letter of a script that puts no spaces between words.
        regular=np.bool_,  # An ASCII digit, or a letter with a plain upper and lower case.
        spelling=(np.uint32, (LONGEST_SPELLING,)),  # Plain and decomposed.
    ),
)
_KINDS_MET = CHARACTERS["kind"]


@step
def is_letter(kind: int) -> bool:
    return LOWER <= kind <= UNCASED


def _kind(character: str) -> int:
    if character in SPACES:
        return SPACE
    if character in _SEPARATORS:
        return SEPARATOR
    category = unicodedata.category(character)
    return _KINDS.get(category) or _BROAD_KINDS.get(category[0], SYMBOL)


def _category(character: str) -> int:
    category = unicodedata.category(character)
    is_emoji = category in ("So", "Cn") and any(ord(character) in one for one in _EMOJI_BLOCKS)
    category = "emoji" if is_emoji else category
    return CATEGORIES.index(category) if category in CATEGORIES else 0


def _is_regular(character: str, lower: str) -> bool:
    is_cased = character.islower() or (character.isupper() and character.lower() == lower)
    is_letter = is_cased and _kind(character) in (LOWER, UPPER) and lower.title() != lower
    return "0" <= character <= "9" or (is_letter and unicodedata.is_normalized("NFC", character))


def _describe(character: str) -> None:
    plain = character.translate(PLAIN)
    spelling = plain if character == DOTTED_I else unicodedata.normalize("NFD", plain)
    for part in spelling.replace(character, ""):
        _describe(part)
    folded = character.casefold().replace(DOTLESS_I, "i")
    lower = folded if len(folded) == 1 else character.lower()[0]
    codes = list(map(ord, spelling.ljust(LONGEST_SPELLING, "\0")))
    unspaced = character.isalpha() and unicodedata.name(character, "").startswith(_UNSPACED)
    combining = unicodedata.combining(character)
    CHARACTERS[ord(character)] = (
        _kind(character),
        ord(lower),
        len(spelling),
        combining,
        _category(character),
        unspaced,
        _is_regular(character, lower),
        codes,
    )


def codes_of(text: str) -> Array:
    """The code points of `text`, all described in CHARACTERS, and a zero after them."""
    codes = np.array([text], f"U{len(text) + 1}").view(np.uint32)
    if not text.isascii():
        others = codes[codes > LAST_ASCII]
        for code in set(others[_KINDS_MET[others] == UNMET].tolist()):
            _describe(chr(code))
    return codes


def text_of(codes: Array) -> str:
    return str(codes.data, f"utf-32-{sys.byteorder[0]}e", "surrogatepass")


def composed(text: str) -> str:
    """NFC, in linear time: `unicodedata` takes quadratic time over a long run of marks."""
    if len(text) <= _NORMALISED_AT_ONCE or text.isascii():
        return unicodedata.normalize("NFC", text)
    starts = range(0, len(text), _NORMALISED_AT_ONCE)
    return "".join(composed(text[start : start + _NORMALISED_AT_ONCE]) for start in starts)


def count_lines(text: str) -> int:
    breaks = text.count("\n")
    return breaks + text.count("\r") - text.count("\r\n") if "\r" in text else breaks


for _character in [*map(chr, range(LAST_ASCII + 1)), "“", "”", DOTTED_I]:
    _describe(_character)
