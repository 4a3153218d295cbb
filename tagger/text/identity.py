"""What a token is in its sentence: which way a quote faces, and what its letter case can tell."""

from typing import Any, NamedTuple

import numpy as np

from tagger.compiled import Array, kernel, stage, step
from tagger.hashing import Key, key_of, key_of_token
from tagger.hints import at, choose, short_loops
from tagger.text.batch import Batch, Spans
from tagger.text.characters import CHARACTERS, LOWER, UPPER

# INITIAL is a capital that opens its sentence. Every word is CASELESS in a sentence that is all
# in capitals or has none, because its case then says nothing about its tag.
SMALL, CAPITAL, INITIAL, CASELESS = range(4)

# A quote or bracket has as its key the one character that stands for all of its spellings.
ALIASES_END = np.uint64(0x10000)
_OPEN, _CLOSE, _STRAIGHT = np.uint64(ord("“")), np.uint64(ord("”")), np.uint64(ord('"'))
_OPEN_SINGLE, _APOSTROPHE = np.uint64(ord("`")), np.uint64(ord("'"))
_COMMA, _STOP = ord(","), ord(".")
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
with np.errstate(over="ignore"):  # Without `codes_of`, which would load a kernel on import.
    _ALIAS_KEYS = np.array(
        [
            key_of(np.array([*map(ord, one)]), 0, len(one))
            for group in _SPELLINGS.values()
            for one in group
        ]
    )
_ALIASES = np.array([ord(name) for name, group in _SPELLINGS.items() for _ in group], np.uint64)


class Tokens(NamedTuple):
    words: Spans
    pieces: Array  # Their offsets in a batch, of which `words` may be only a stretch.
    keys: Array  # Tokens with equal keys are the same word.
    cases: Array


def identify(batch: Batch) -> Tokens:
    count = len(batch.words.starts)
    keys, cases = np.empty(count, np.uint64), np.empty(count, np.uint8)
    tokens = Tokens(batch.words, batch.pieces(), keys, cases)
    _identify(tokens, CHARACTERS)
    return tokens


@kernel
def _identify(tokens: Tokens, characters: Array) -> None:
    identify_into(tokens, characters)


@stage
def identify_into(tokens: Tokens, characters: Array) -> None:
    """Fill in the keys and the cases."""
    codes, starts, ends = tokens.words
    pieces = tokens.pieces
    for piece in range(len(pieces) - 1):
        first, last = pieces[piece] - pieces[0], pieces[piece + 1] - pieces[0]
        has_aliases = False
        for token in range(first, last):
            start, end = at(starts, token), at(ends, token)
            key, code = key_of_token(codes, start, end), at(codes, start)
            kind = characters[code].kind
            if (kind > UPPER) & (code != _COMMA) & (code != _STOP):  # The commonest have no alias.
                key = _alias(key)
                has_aliases |= key < ALIASES_END
            tokens.keys[np.uint64(token)] = key
            tokens.cases[np.uint64(token)] = choose((kind == UPPER) & (end > start), CAPITAL, SMALL)
        if tokens.cases[first] == CAPITAL:
            tokens.cases[first] = INITIAL
        if not _has_both_cases(tokens, first, last, characters):
            for token in range(first, last):
                tokens.cases[token] = CASELESS
        if has_aliases:
            _face_quotes(tokens, first, last, _STRAIGHT, _OPEN, _CLOSE)
            _face_quotes(tokens, first, last, _APOSTROPHE, _OPEN_SINGLE, _APOSTROPHE)


@step
def _alias(key: Key) -> Key:
    alias = np.uint64(0)
    for position in range(len(_ALIAS_KEYS)):
        alias |= _ALIASES[position] if _ALIAS_KEYS[position] == key else np.uint64(0)
    return alias if alias else key


@step
def _has_both_cases(tokens: Tokens, first: int, last: int, characters: Array) -> bool:
    lower = upper = False
    for token in range(first, last):
        if tokens.keys[token] >= ALIASES_END:  # -LRB- has no case.
            for position in range(tokens.words.starts[token], tokens.words.ends[token]):
                kind = characters[tokens.words.codes[position]].kind
                lower |= kind == LOWER
                upper |= kind == UPPER
            if lower and upper:
                return True
    return False


@step
def _face_quotes(
    tokens: Tokens, first: int, last: int, straight: Any, opening: Any, closing: Any
) -> None:
    """Turn straight quotes by the spaces around them or, in split text, by pairing them up."""
    codes, starts, ends = tokens.words
    short_loops()
    keys = tokens.keys
    to_come = 0
    for token in range(first, last):
        to_come += keys[token] == straight or keys[token] == closing
    inside = False
    for token in range(first, last):
        to_come -= keys[token] == straight or keys[token] == closing
        if keys[token] == straight:
            follows = token > first and ends[token - 1] == starts[token]
            leads = token + 1 < last and starts[token + 1] == ends[token]
            if follows != leads:
                opens = leads
            elif inside or token == last - 1:
                opens = False
            elif token == first or to_come % 2:
                opens = True
            else:  # Unpaired: an apostrophe, or a quotation that runs over sentences.
                opens = straight != closing and codes[starts[token - 1]] not in _PAUSES
            keys[token] = opening if opens else closing
        if keys[token] == opening or keys[token] == closing:
            inside = keys[token] == opening
