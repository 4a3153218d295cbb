"""Keys under which chunks that the rules cannot tell apart share one decision.

Of most plain words, the rules see only the case, the digits, whether it is short, whether it ends
in s and whether it is common, a starter or a linker. So "(walrus)," is decided as "(penguins),"
was, and "walrus-like" as "penguin-free". `listed_words` must name any word of which a rule sees
more; the tests compare both ways on real text.
"""

from itertools import chain

import numpy as np

from tagger.data.batch import Spans
from tagger.data.characters import CHARACTERS, DIGIT, LOWER, UPPER
from tagger.runtime import hashing
from tagger.runtime.compiled import Array, int64, kernel, step
from tagger.runtime.hashing import SEED, Key, extend, find, key_of, mix
from tagger.tokenize.conventions import Conventions
from tagger.tokenize.sentences import BEFORE_NUMBERS
from tagger.tokenize.words import SCHEMES

# These may stand on either side of the word.
MARKS = "\"'“”‘’«»„()[],.;:!?，。、；：！？（）「」《》"
_IS_MARK = np.isin(np.arange(ord(max(MARKS)) + 2), list(map(ord, MARKS)))
_JOINTS, _NUMBER_JOINTS = tuple(map(ord, "-'’.,:")), tuple(map(ord, ".,:"))
_LONG = 4  # From here on, no rule counts a word's letters.
# The rules know a word that is _ALONE by name, and see the letters before one that is _BOUND.
_ALONE, _BOUND = 8, 9
_NO_SIGNATURE = np.uint64(0)
_S, _ROMAN = ord("s"), tuple(map(ord, "IVX"))


def listed_words(conventions: Conventions) -> Array:
    """A table from a word to the sets that it is in, or to _ALONE or _BOUND."""
    entries = chain(
        *(conventions.whole, conventions.enclitics, conventions.proclitics, conventions.prefixes),
        conventions.short_tails,
        *(conventions.abbreviations, conventions.inner_stops, BEFORE_NUMBERS, SCHEMES),
        (pair.replace(" ", "") for pair in conventions.fused),
    )
    kinds: dict[str, int] = {}
    for bit, words in enumerate((conventions.common, conventions.starters, conventions.linkers)):
        kinds |= {word: kinds.get(word, 0) | 1 << bit for word in words}
    kinds |= dict.fromkeys((name.lower().strip(MARKS + "-") for name in entries), _ALONE)
    kinds |= {one.partition("'")[2]: _BOUND for one in conventions.enclitics if one[:1].isalnum()}
    keys, firsts = np.unique(Spans.of(list(kinds)).keys(), return_index=True)
    return hashing.index(keys, np.array(list(kinds.values()), np.int32)[firsts])


def signatures(chunks: Spans, exact: Array, listed: Array) -> Array:
    """`exact` has their own keys. Like chunks differ in length only by their first word."""
    keys = exact.copy()
    _replace_keys(chunks, CHARACTERS, listed, keys)
    return keys


@kernel()
def _replace_keys(chunks: Spans, characters: Array, listed: Array, keys: Array) -> None:
    codes, starts, ends = chunks
    for number in range(len(keys)):
        start, end = first, last = starts[number], ends[number]
        while first < last and _is_mark(codes[first]):
            first += 1
        while first < last and _is_mark(codes[last - 1]):
            last -= 1
        signature = _of_words(codes[first:last], characters, listed)
        if signature != _NO_SIGNATURE:
            keys[number] = mix(
                mix(key_of(codes, start, first), signature), key_of(codes, last, end)
            )


@step
def _is_mark(code: int) -> bool:
    return bool(_IS_MARK[min(code, len(_IS_MARK) - 1)])


@step
def _of_words(letters: Array, characters: Array, listed: Array) -> Key:
    """The signature of one word, or of two with a joint between them."""
    joint, digits = len(letters), 0
    for place in range(len(letters)):
        digits += characters[letters[place]].kind == DIGIT
        joint = place if letters[place] in _JOINTS else joint
    first = _of_word(letters[:joint], characters, listed)
    if joint == len(letters) or first == _NO_SIGNATURE:
        return first
    second = _of_word(letters[joint + 1 :], characters, listed)
    entry = _entry(letters, characters, listed)
    is_joined = letters[joint] not in _NUMBER_JOINTS or digits == len(letters) - 1
    if second == _NO_SIGNATURE or not is_joined or entry == _ALONE:
        return _NO_SIGNATURE
    return mix(mix(mix(first, letters[joint]), second), (len(letters) - joint) * _ALONE + entry)


@step
def _of_word(word: Array, characters: Array, listed: Array) -> Key:
    """Returns a key for all that the rules see of a word, or _NO_SIGNATURE if it is not plain."""
    if len(word) == 0:
        return _NO_SIGNATURE
    head, tail = characters[word[0]], characters[word[-1]]
    is_unit, is_plain = head.unspaced and len(word) == 1, True
    digits = capitals = romans = 0
    for place in range(len(word)):
        character = characters[word[place]]
        digits += character.kind == DIGIT
        capitals += character.kind == UPPER
        romans += word[place] in _ROMAN
        is_plain &= character.regular or is_unit
    may_have_unit = head.kind == DIGIT and tail.kind == LOWER
    entry = _entry(word, characters, listed)
    if not is_plain or may_have_unit or (capitals and digits) or entry == _BOUND:
        return _NO_SIGNATURE
    # The rules know these by name: a listed word, a Roman numeral and an initial.
    if entry == _ALONE or romans == len(word) or (len(word) == 1 and head.kind in (LOWER, UPPER)):
        return key_of(word, 0, len(word))
    kind = 4 * int64(head.kind) + int64(digits > 0) + int64(digits == len(word))
    kind = 4 * kind + int64(capitals > (head.kind == UPPER)) + int64(capitals == len(word))
    kind = (4 * kind + 2 * int64(tail.kind == DIGIT) + int64(tail.lower == _S)) * _ALONE + entry
    return mix(kind, len(word) if head.kind == DIGIT else min(len(word), _LONG))


@step
def _entry(letters: Array, characters: Array, listed: Array) -> int:
    """What is listed for them, in lower case or as they are."""
    exact = lower = SEED
    for letter in letters:
        character = characters[letter]
        plain = character.spelling[0] if character.kind > DIGIT else letter
        exact = extend(exact, plain)
        lower = extend(lower, character.lower if character.kind == UPPER else plain)
    return max(find(listed, lower), find(listed, exact) if exact != lower else 0, 0)
