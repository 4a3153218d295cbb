"""Keys under which chunks that the rules cannot tell apart share one decision.

Of most plain words, the rules see only the case, the digits, whether it ends in s and whether it is
common, a starter or a linker. So "(walrus)," is decided as "(penguins)," was. `listed_words` must
name any word of which a rule sees more; the tests compare both ways on real text.
"""

from itertools import chain

import numpy as np

from tagger.data.batch import Spans
from tagger.data.characters import CHARACTERS, DIGIT, LOWER, UPPER
from tagger.runtime import hashing
from tagger.runtime.compiled import Array, int64, kernel, step, unsigned
from tagger.runtime.hashing import SEED, Key, extend, find, key_of, mix
from tagger.text.conventions import Conventions
from tagger.text.sentences import BEFORE_NUMBERS
from tagger.text.words import SCHEMES

# These may stand on either side of the word.
MARKS = "\"'“”‘’«»„()[],.;:!?，。、；：！？（）「」《》"
_IS_MARK = np.isin(np.arange(ord(max(MARKS)) + 2), list(map(ord, MARKS)))
_SHORTEST = 4
_ALONE = 8
_S = ord("s")


def listed_words(conventions: Conventions) -> Array:
    """A table from a word to the sets that it is in, or to _ALONE if more is known of it."""
    entries = chain(
        *(conventions.whole, conventions.enclitics, conventions.proclitics),
        *(conventions.abbreviations, conventions.inner_stops, BEFORE_NUMBERS, SCHEMES),
        *(conventions.edges.ends, conventions.edges.starts),
        (pair.replace(" ", "") for pair in conventions.fused),
    )
    kinds: dict[str, int] = {}
    for bit, words in enumerate((conventions.common, conventions.starters, conventions.linkers)):
        kinds |= {word: kinds.get(word, 0) | 1 << bit for word in words}
    kinds |= dict.fromkeys((entry.lower().strip(MARKS) for entry in entries), _ALONE)
    keys, firsts = np.unique(Spans.of(list(kinds)).keys(), return_index=True)
    return hashing.index(keys, np.array(list(kinds.values()), np.int32)[firsts])


def likeness_keys(chunks: Spans, listed: Array) -> Array:
    keys = np.empty(len(chunks.starts), np.uint64)
    _find_keys(chunks, CHARACTERS, listed, keys)
    return keys


@kernel()
def _find_keys(chunks: Spans, characters: Array, listed: Array, keys: Array) -> None:
    codes, starts, ends = chunks
    for number in range(len(keys)):
        start, end = first, last = starts[number], ends[number]
        while first < last and _is_mark(codes[unsigned(first)]):
            first += 1
        while first < last and _is_mark(codes[unsigned(last - 1)]):
            last -= 1
        is_unit = last - first == 1 and characters[codes[first]].unspaced
        is_word = last - first >= _SHORTEST or is_unit
        kind = _kind_of_word(codes[first:last], characters, listed) if is_word else 0
        if kind:
            keys[number] = mix(mix(key_of(codes, start, first), kind), key_of(codes, last, end))
        else:
            keys[number] = key_of(codes, start, end)


@step
def _is_mark(code: int) -> bool:
    return bool(_IS_MARK[min(code, len(_IS_MARK) - 1)])


@step
def _kind_of_word(word: Array, characters: Array, listed: Array) -> int:
    """A number for all that the rules see of it, or 0 if they may see more."""
    head, tail = characters[word[0]], characters[word[-1]]
    is_capital, digits, is_plain = head.kind == UPPER, 0, True
    key: Key = SEED
    for place in range(len(word)):
        character = characters[word[place]]
        opens = is_capital and place == 0
        key = extend(key, character.lower if opens else word[place])
        digits += character.kind == DIGIT
        is_plain &= (character.regular or len(word) == 1) and (character.kind != UPPER or opens)
    may_have_unit = head.kind == DIGIT and tail.kind == LOWER
    entry = max(find(listed, key), 0)
    if not is_plain or may_have_unit or (is_capital and digits > 0) or entry == _ALONE:
        return 0
    kind = 4 * int64(head.kind) + int64(digits > 0) + int64(digits == len(word))
    return (4 * kind + 2 * int64(tail.kind == DIGIT) + int64(word[-1] == _S)) * _ALONE + entry
