"""What a token is in its sentence: which way a quote faces, and what its letter case can tell."""

from typing import Any, NamedTuple

import numpy as np

from tagger.data.batch import Batch, Spans
from tagger.data.characters import CHARACTERS, LAST_ASCII, LOWER, UPPER, codes_of
from tagger.runtime.compiled import Array, kernel, step, unsigned
from tagger.runtime.hashing import Key, key_of

# INITIAL is a capital that opens its sentence. Every word is CASELESS in a sentence that is all
# in capitals, in Title Case or has none, because its case then says nothing about its tag.
SMALL, CAPITAL, INITIAL, CASELESS = range(4)

# A quote or bracket has as its key the one character that stands for all of its spellings.
ALIASES_END = np.uint64(0x10000)
_OPEN, _CLOSE, _STRAIGHT = np.uint64(ord("“")), np.uint64(ord("”")), np.uint64(ord('"'))
_OPEN_SINGLE, _APOSTROPHE = np.uint64(ord("`")), np.uint64(ord("'"))
_COMMA, _STOP = ord(","), ord(".")
# Fewer words, or more in lower case, are as likely to be names. Chosen on the dev splits.
_TITLE_WORDS, _CAPITALS_PER_SMALL, _SHORT_WORD = 4, 2, 4
_PAUSES = tuple(map(ord, ",.!?"))
_SPELLINGS = {
    "“": ["“", "„", "``", "‘‘"],
    "”": ["”", "''", "’’"],
    '"': ['"'],
    "`": ["`", "‘", "‚"],
    "'": ["'", "’"],
} | {
    bracket: [bracket, f"-{name}-", f"-{name.lower()}-"]
    for bracket, name in zip("()[]{}", ["LRB", "RRB", "LSB", "RSB", "LCB", "RCB"], strict=True)
}
with np.errstate(over="ignore"):  # Hashes wrap around.
    _ALIAS_KEYS = np.array(
        [key_of(codes_of(one), 0, len(one)) for group in _SPELLINGS.values() for one in group]
    )
_ALIASES = np.array([ord(name) for name, group in _SPELLINGS.items() for _ in group], np.uint64)


class Tokens(NamedTuple):
    words: Spans
    keys: Array  # Tokens with equal keys are the same word.
    cases: Array


def identify(batch: Batch) -> Tokens:
    count = len(batch.words.starts)
    tokens = Tokens(batch.words, np.empty(count, np.uint64), np.empty(count, np.uint8))
    _identify(tokens, batch.pieces(), CHARACTERS)
    return tokens


@step
def identify_into(tokens: Tokens, pieces: Array, characters: Array) -> None:
    """Fill in the keys and the cases. `pieces` are offsets in a batch that may begin earlier."""
    (codes, starts, ends), keys, cases = tokens
    for piece in range(len(pieces) - 1):
        first, last = pieces[piece] - pieces[0], pieces[piece + 1] - pieces[0]
        words = Spans(codes, starts[first:last], ends[first:last])
        _identify_sentence(Tokens(words, keys[first:last], cases[first:last]), characters)


_identify = kernel(seconds=lambda tokens, *_: 5e-5 * len(tokens.keys))(identify_into)


@step
def _identify_sentence(tokens: Tokens, characters: Array) -> None:
    (codes, starts, ends), keys, cases = tokens
    has_aliases = False
    for token in range(len(keys)):
        start, end = starts[token], ends[token]
        while (
            (codes[unsigned(start)] > LAST_ASCII)
            and start + 1 < end
            and not characters[codes[start]].length
        ):
            start += 1  # A byte-order mark or the like says nothing of the word's case.
        key, code = key_of(codes, start, end), codes[unsigned(start)]
        kind = characters[code].kind
        if (kind > UPPER) & (code != _COMMA) & (code != _STOP):  # The commonest have no alias.
            key = _alias(key)
            has_aliases |= key < ALIASES_END
        keys[token], cases[token] = key, CAPITAL * ((kind == UPPER) & (end > start))
    if cases[0] == CAPITAL:
        cases[0] = INITIAL
    if not _has_both_cases(tokens, characters) or _is_title(tokens, characters):
        for token in range(len(keys)):
            cases[token] = CASELESS
    if has_aliases:
        _face_quotes(tokens, _STRAIGHT, _OPEN, _CLOSE)
        _face_quotes(tokens, _APOSTROPHE, _OPEN_SINGLE, _APOSTROPHE)


@step
def _alias(key: Key) -> Key:
    alias = np.uint64(0)
    for position in range(len(_ALIAS_KEYS)):
        alias |= _ALIASES[position] if _ALIAS_KEYS[position] == key else np.uint64(0)
    return alias if alias else key


@step
def _has_both_cases(tokens: Tokens, characters: Array) -> bool:
    lower = upper = False
    for token in range(len(tokens.keys)):
        if tokens.keys[token] >= ALIASES_END:  # -LRB- has no case.
            for position in range(tokens.words.starts[token], tokens.words.ends[token]):
                kind = characters[tokens.words.codes[position]].kind
                lower |= kind == LOWER
                upper |= kind == UPPER
            if lower and upper:
                return True
    return False


@step
def _is_title(tokens: Tokens, characters: Array) -> bool:
    """Whether it is in Title Case: no full stop, and capitals on all but a few short words."""
    (codes, starts, ends), capitals, small = tokens.words, 0, 0
    for token in range(len(tokens.keys)):
        if characters[codes[starts[token]]].kind == LOWER:
            if ends[token] - starts[token] > _SHORT_WORD:
                return False
            small += 1
        capitals += tokens.cases[token] != SMALL
    has_stop = codes[starts[-1]] == _STOP
    return bool(capitals >= max(_TITLE_WORDS, _CAPITALS_PER_SMALL * small) and not has_stop)


@step
def _face_quotes(tokens: Tokens, straight: Any, opening: Any, closing: Any) -> None:
    """Turn straight quotes by the spaces around them or, in split text, by pairing them up."""
    codes, starts, ends = tokens.words
    keys, last = tokens.keys, len(tokens.keys)
    to_come = 0
    for token in range(len(tokens.keys)):
        to_come += keys[token] == straight or keys[token] == closing
    inside = False
    for token in range(len(tokens.keys)):
        to_come -= keys[token] == straight or keys[token] == closing
        if keys[token] == straight:
            follows = token > 0 and ends[token - 1] == starts[token]
            leads = token + 1 < last and starts[token + 1] == ends[token]
            if follows != leads:
                opens = leads
            elif inside or token == last - 1:
                opens = False
            elif token == 0 or to_come % 2:
                opens = True
            else:  # Unpaired: an apostrophe, or a quotation that runs over sentences.
                opens = straight != closing and codes[starts[token - 1]] not in _PAUSES
            keys[token] = opening if opens else closing
        if keys[token] == opening or keys[token] == closing:
            inside = keys[token] == opening
