"""Tokens whose letters say nothing of their tag: marks, emoji, handles and addresses.

One that training never saw takes the tags of its class. For a mark, that is its Unicode category.
"""

import re

import numpy as np

from tagger.classify.rows import SparseRows
from tagger.data.characters import CATEGORIES, CHARACTERS, is_letter
from tagger.model.counts import Counts
from tagger.model.vocabulary import word_rows
from tagger.runtime.compiled import Array, int64, kernel, step
from tagger.runtime.hashing import MISSING, find
from tagger.text.spelling import Spelled, SpelledWord, word_at

ORDINARY, EMOJI = 0, CATEGORIES.index("emoji")
RUN, HANDLE, ADDRESS = range(len(CATEGORIES), len(CATEGORIES) + 3)
_PUNCTUATION = [number for number, name in enumerate(CATEGORIES) if name[:1] == "P"]
_SYMBOLS = [number for number, name in enumerate(CATEGORIES) if name[:1] == "S"]
_AT, _COLON, _SLASH, _STOP, _W = map(ord, "@:/.w")
_LEAST_SHARE = 0.2  # Of the class's commonest tag. Rarer tags belong to particular marks, like "%".
# A corpus with so many different runs of marks, such as "!!!", has taught the guesser about them.
_SHORTEST_RUN, _ENOUGH_RUNS = 3, 30


@step
def token_class(word: SpelledWord) -> int:
    letters = word.lowered
    if len(letters) == 0:
        return ORDINARY
    category = int64(word.characters[letters[0]].category)
    if letters[0] == _AT and len(letters) > 1 and is_letter(word.characters[letters[1]].kind):
        return HANDLE
    if len(letters) > 4 and letters[0] == letters[1] == letters[2] == _W and letters[3] == _STOP:
        return ADDRESS
    is_uniform, has_at = True, False
    for place in range(1, len(letters)):
        if (letters[place] == _SLASH and letters[place - 1] == _COLON and not category) or (
            has_at and letters[place] == _STOP
        ):
            return ADDRESS
        is_uniform &= word.characters[letters[place]].category == category
        has_at |= letters[place] == _AT
    if category == EMOJI or (is_uniform and (category == ORDINARY or len(letters) < _SHORTEST_RUN)):
        return category
    return RUN if is_uniform else ORDINARY


def is_of_a_class(spelled: Spelled, rows: SparseRows) -> bool:
    """Takes one word, and the `class_rows` of a model."""
    _classify(spelled, CHARACTERS, classes := np.empty(1, np.int64))
    with np.errstate(over="ignore"):
        return bool(find(rows.lookup, np.uint64(classes[0])) != MISSING)


def class_rows(counts: Counts, spelled: Spelled) -> SparseRows:
    """Returns the probabilities of each class's tags. An absent class takes a wider one's."""
    classes = np.empty(len(counts.words), np.int64)
    _classify(spelled, CHARACTERS, classes)
    word, tag, weight = counts.word_tags()
    table = np.zeros((ADDRESS + 1, len(counts.tags)))
    np.add.at(table, (classes[word], tag), weight)
    is_name = np.array([one[:1].isupper() for one in counts.words]) & (counts.word_totals() < 2)
    names = np.bincount(tag, weight * is_name[word], len(counts.tags))

    punctuation, symbols = table[_PUNCTUATION].sum(0), table[_SYMBOLS[1:]].sum(0)
    wider: dict[int, tuple[Array, ...]] = dict.fromkeys(_PUNCTUATION, (punctuation,))
    wider |= dict.fromkeys([*_SYMBOLS, EMOJI], (symbols, table[_SYMBOLS[0]], punctuation))
    # UD's guidelines give emoji this tag, though few treebanks have any.
    is_symbol = np.array([re.match(r"SYM\b", name) is not None for name in counts.tags])
    table[EMOJI] *= is_symbol if is_symbol.any() else 1
    wider[EMOJI] = (counts.tag_totals()[:-1] * is_symbol, *wider[EMOJI])
    wider |= {RUN: (punctuation,)} if np.count_nonzero(classes == RUN) < _ENOUGH_RUNS else {}
    wider |= {HANDLE: (names,), ADDRESS: (table[HANDLE], names)}
    chosen = np.zeros_like(table)
    for number, fallbacks in wider.items():
        chosen[number] = next((one for one in (table[number], *fallbacks) if one.any()), 0)
    chosen *= chosen >= _LEAST_SHARE * chosen.max(1, keepdims=True)
    kinds, tags = np.nonzero(chosen)
    return word_rows(kinds.astype(np.uint64), tags, chosen[kinds, tags] / chosen.sum(1)[kinds])


@kernel()
def _classify(spelled: Spelled, characters: Array, classes: Array) -> None:
    for number in range(len(classes)):
        classes[number] = token_class(word_at(spelled, number, characters))
