"""The edits that turn words into lemmas: of each known word, and of the words with each ending."""

from collections.abc import Mapping
from difflib import SequenceMatcher
from itertools import accumulate, chain
from os.path import commonprefix
from typing import NamedTuple

import numpy as np

from tagger.classify.rows import SparseRows
from tagger.data.batch import Spans
from tagger.data.characters import DOTTED_I
from tagger.data.tagset import JOINT
from tagger.model.counts import LemmaEntry
from tagger.runtime import hashing, ragged
from tagger.runtime.compiled import Array
from tagger.runtime.hashing import HashTable

LONGEST_ENDING, EDITS_PER_ENDING = 7, 8
NO_EDIT = 0
_LONGEST_WORD = 60  # In which to look for a prefix.
# Each ending of a word votes for its edits, by their shares among the known words that have it.
# Chosen on the English, French, German and Hungarian dev sets.
_PER_LETTER = 3.0  # A longer ending's vote is worth this much more.
_DOUBT = 2.0  # Added to the count of its words.
_TAG_WEIGHTS = 1.0, 0.05  # Of the votes under the joined tag, and under its UPOS alone.


class Edits(NamedTuple):
    """A tag here is the key of a joined tag, or of its UPOS alone."""

    lowers: Array  # Whether each first puts the word in lower case.
    parts: Spans  # Four for each: the start that it replaces, by what, and the same for the end.
    of_word: HashTable  # From a tag and a word to its commonest edit.
    of_ending: (
        SparseRows  # From a tag, whether there is a capital and an ending backwards, to votes.
    )
    lemmas: HashTable  # The known ones, each with a tag.
    words: HashTable  # All known words.


def estimate_edits(seen: Mapping[LemmaEntry, float], words: list[str]) -> Edits:
    """`seen` counts each word, joined tag and lemma, between tabs."""
    # Models that were saved by earlier releases have counted typos.
    seen = {key: count for key, count in seen.items() if not is_typo(key.feats)}
    seen = seen or {LemmaEntry(*"_____"): 1.0}  # With nothing to go on, a word is its own lemma.
    numbers: dict[tuple[bool, str, str, str, str], int] = {_edit("", ""): NO_EDIT}
    entries = []
    for key in seen:
        word, upos, *others, lemma = key
        edit = numbers.setdefault(_edit(word, lemma), len(numbers))
        entries += [(tag, word, lemma, edit) for tag in (JOINT.join([upos, *others]), upos)]
    names, forms, lemmas, own = zip(*entries, strict=True)
    tags, edits = Spans.of(names).keys(), np.array(own)
    counts = np.repeat([*seen.values()], 2)
    of_word = _tally(hashing.mixed(tags, Spans.of(forms).keys()), edits, counts)
    replaced = np.array([len(start + end) for _, start, _, end, _ in numbers])[edits]
    is_regular = replaced < Spans.of(forms).lengths()  # From "went" to "go" fits no other word.
    is_regular &= np.repeat([not _is_one_off(key.feats) for key in seen], 2)
    return Edits(
        np.array([lowers for lowers, *_ in numbers]),
        Spans.of(list(chain.from_iterable(parts for _, *parts in numbers))),
        hashing.index(of_word.keys, of_word.edits[of_word.offsets[:-1]]),
        _votes(tags, forms, edits, is_regular),
        hashing.index(np.unique(hashing.mixed(tags, Spans.of(lemmas).keys()))),
        hashing.index(np.unique(Spans.of(words).keys())),
    )


def is_typo(features: str) -> bool:
    """Whether these FEATS mark a misspelling, whose lemma is that of another word."""
    return "Typo=Yes" in features.split("|")


def _is_one_off(features: str) -> bool:
    """Whether these FEATS mark a spelling whose lemma holds for that form alone."""
    return not {"Abbr=Yes", "Style=Expr"}.isdisjoint(features.split("|"))


def _lowered(word: str) -> str:
    return word.replace(DOTTED_I, "i").lower()


def _edit(word: str, lemma: str) -> tuple[bool, str, str, str, str]:
    if word == lemma:
        return False, "", "", "", ""
    lowers = lemma == lemma.lower()
    word = _lowered(word) if lowers else word
    ours, theirs, size = 0, 0, len(commonprefix([word, lemma]))
    lengths = len(word), len(lemma)
    if size < 2 < min(lengths) and max(lengths) <= _LONGEST_WORD:  # It may have a prefix.
        match = SequenceMatcher(None, word, lemma).find_longest_match()
        ours, theirs, size = match if match.size > 2 else (0, 0, size)
    return lowers, word[:ours], lemma[:theirs], word[ours + size :], lemma[theirs + size :]


class _Tally(NamedTuple):
    """For each key, a row of its edits, the heaviest first. It takes no kernel."""

    keys: Array
    offsets: Array
    edits: Array
    weights: Array
    rows: Array  # Of what was tallied.


def _tally(keys: Array, edits: Array, weights: Array) -> _Tally:
    keys, rows = np.unique(keys, return_inverse=True)
    pairs, which = np.unique(rows.astype(np.int64) << 32 | edits, return_inverse=True)
    totals = np.bincount(which, weights)
    order = np.lexsort((-totals, pairs >> 32))
    offsets = ragged.offsets_of(np.bincount(pairs >> 32))
    return _Tally(keys, offsets, pairs[order] & 0xFFFFFFFF, totals[order], rows)


def _votes(tags: Array, forms: tuple[str, ...], edits: Array, is_regular: Array) -> SparseRows:
    """A word's first letter is part of no ending."""
    lowered = list(map(_lowered, forms))
    backwards = np.array([one[:0:-1] for one in lowered], f"U{LONGEST_ENDING}")
    letters = backwards.view(np.uint32).reshape(len(forms), -1)
    keys = hashing.mixed(tags, np.array(list(map(str.__ne__, forms, lowered))))
    endings = np.stack([*accumulate(letters.T, hashing.extend, initial=keys)], 1)
    words, lengths = np.nonzero(np.insert(letters, 0, 1, axis=1) * is_regular[:, None])
    found = _tally(endings[words, lengths], edits[words], np.ones(len(words)))

    worth = np.empty(len(found.keys))
    worth[found.rows] = _PER_LETTER**lengths * np.resize(_TAG_WEIGHTS, len(tags))[words]
    worth /= np.bincount(found.rows) + _DOUBT
    sizes = np.minimum(np.diff(found.offsets), EDITS_PER_ENDING)
    kept = ragged.ranges(found.offsets[:-1], sizes)
    votes = found.weights[kept] * np.repeat(worth, sizes)
    return SparseRows(hashing.index(found.keys), ragged.offsets_of(sizes), found.edits[kept], votes)
