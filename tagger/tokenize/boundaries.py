"""The boundary classifier: whether a gap in raw text is no boundary, or ends a token or a sentence.

A gap lies between two chunks, or inside one between two units: runs of letters, runs of digits and
single marks. The rules' verdict is one of the features. It stands alone at the kinds of gap where
the corpus showed it to be right, or showed nothing. learn/boundaries.py trains the classifier.
"""

from typing import NamedTuple

import numpy as np

from tagger.classify.loglinear import Classifier, logits
from tagger.classify.rows import SparseRows, row
from tagger.data.batch import Spans
from tagger.data.characters import DIGIT, MARK, UPPER, is_letter
from tagger.runtime import hashing
from tagger.runtime.compiled import U8, Array, Handle, int64, kernel, step
from tagger.runtime.hashing import MISSING, SEED, Key, mix
from tagger.text.spelling import fold, plain_keys

NO_BOUNDARY, TOKEN_END, SENTENCE_END = LABELS = range(3)
# The word shape at one end of a chunk: absent; a word in lower case, with a capital, in capitals
# or without case; a number; or else a mark like one of these.
SHAPES = '^aAU_0.,;:()?-"#'
ABSENT, SMALL_WORD, CAPITALISED, IN_CAPITALS, UNCASED_WORD, DIGITS = range(6)
LETTERS_MEET, LETTER_MEETS_DIGIT = "a", "0"  # The kinds of gap that have no mark beside them.
LONGEST_CHUNK = 63  # A chunk's cuts are the bits of one number. Longer chunks stay with the rules.
# A space's kind is the rules' ending before it, their opening after it and the shape before it.
SPACE_KINDS = 15, 9, len(SHAPES)
RULES, CLASSIFIER, NEVER = range(3)  # Who decides a kind of space. NEVER is that no sentence ends.
SPACE_FEATURES, UNIT_FEATURES = 30, 23
_KIND_OF_SHAPES = 4  # Its place among the features of a space.
_MOST_UNITS, _REACH = 12, 3  # A chunk of more units is an identifier or a ruled line.
_NUMBER_JOINTS = tuple(map(ord, ".,:．，："))


class Boundaries(NamedTuple):
    classifier: Classifier
    contested_marks: str  # Inside a chunk, it decides the gaps beside these.
    space_judges: U8  # Between chunks, who decides each of the SPACE_KINDS.


class Vocabulary(NamedTuple):
    """What the features know of words and characters."""

    rows: SparseRows
    tag_keys: Array  # Features go by a tag's name, so that they outlive a change of the tagset.
    characters: Array


class Spaces(NamedTuple):
    """The chunks of a text, and the rules' verdict on the space before each."""

    chunks: Spans
    described: Array  # Each one's CHUNK.
    paragraphs: Array  # Whether each opens a paragraph, and then a last True.
    opens: Array  # Likewise, a sentence.


class Units(NamedTuple):
    """Gaps inside chunks. One that only marks follow is listed for both of its chunk's places."""

    chunks: Array
    positions: Array
    places: Array  # A mask: 1 for a chunk inside a sentence, and 2 for one that ends it.
    features: Array


def space_features(spaces: Spaces, gaps: Array, vocabulary: Handle[Vocabulary]) -> Array:
    """Returns a row of features for the space before each of the chunks `gaps`."""
    features = np.empty((len(gaps), SPACE_FEATURES), np.uint64)
    _fill_space_features(spaces, gaps, vocabulary, features)
    return features


def unit_features(
    chunks: Spans, cuts: Array, contested: Array, vocabulary: Handle[Vocabulary]
) -> Units:
    """Returns the gaps whose kind is in the hash table `contested`, with their features.

    `cuts` has the rules' for each chunk: inside a sentence, and at its end.
    """
    most = 2 * int(np.minimum(chunks.lengths(), _MOST_UNITS).sum())
    owners, positions, places = np.empty((3, most), np.int64)
    units = Units(owners, positions, places, np.empty((most, UNIT_FEATURES), np.uint64))
    starts = np.empty(_MOST_UNITS + 1, np.int64)
    # Each unit's key, shape and usual tag, with room for absent units on both sides.
    window = np.empty((3, _MOST_UNITS + 2 * _REACH), np.uint64)
    count = _fill_unit_features(chunks, cuts, contested, vocabulary, starts, window, units)
    return Units(*(column[:count] for column in units))


def shape_feature(tail: int, head: int) -> Key:
    """Returns the feature of a space between these two word shapes."""
    return hashing.mixed(_KIND_OF_SHAPES, pattern(0, tail, head))[0]


def contested_table(marks: str) -> Array:
    return hashing.index(np.array(sorted(map(ord, set(marks))), np.uint64))


def ends_sentence(classifier: Classifier, features: Array) -> Array:
    found = logits(classifier, features)
    return np.asarray(found[:, SENTENCE_END] > found[:, TOKEN_END])


def recut(classifier: Classifier, units: Units, cuts: Array) -> Array:
    """Returns the cuts of each chunk, with the classifier's verdicts in place of the rules'."""
    found, cuts = logits(classifier, units.features), cuts.copy()
    _set_cuts(units, found[:, TOKEN_END] > found[:, NO_BOUNDARY], cuts)
    return cuts


@kernel(seconds=lambda units, *_: 1e-5 * len(units.chunks))
def _set_cuts(units: Units, is_cut: Array, cuts: Array) -> None:
    for gap in range(len(is_cut)):
        for place in range(2):
            if units.places[gap] >> place & 1:
                others = cuts[units.chunks[gap], place] & ~(1 << units.positions[gap])
                cuts[units.chunks[gap], place] = others | int64(is_cut[gap]) << units.positions[gap]


@step
def _is_alphanumeric(kind: int) -> bool:
    return is_letter(kind) or kind in (DIGIT, MARK)


@step
def _usual_tag(vocabulary: Vocabulary, lower: Key) -> Key:
    """A word seen once counts as unknown. Otherwise training would never meet an unknown word."""
    start, end = row(vocabulary.rows, fold(lower))
    if start == end or vocabulary.rows.weights[start] < 2:
        return SEED
    return np.uint64(vocabulary.tag_keys[vocabulary.rows.labels[start]])


@step
def _salt(features: Array, first_kind: int) -> None:
    """Makes equal values in different places different features."""
    for kind in range(len(features)):
        features[kind] = mix(first_kind + kind, features[kind])


class _Side(NamedTuple):
    """One end of a chunk."""

    chunk: Key  # In lower case, as are the word and its affixes.
    unit: Key  # The outermost one, as it is written.
    word: Key  # The outermost run of letters and digits.
    short_affix: Key
    long_affix: Key
    tag: Key


@step
def _side(
    chunks: Spans, number: int, is_there: bool, is_end: bool, vocabulary: Vocabulary
) -> _Side:
    codes, starts, ends = chunks
    chunk = codes[starts[number] : ends[number]] if is_there else codes[:0]
    characters, size = vocabulary.characters, len(chunk)
    inward = chunk[::-1] if is_end else chunk[::1]
    marks = 0
    while marks < size and not _is_alphanumeric(characters[inward[marks]].kind):
        marks += 1
    last = marks
    while last < size and _is_alphanumeric(characters[inward[last]].kind):
        last += 1
    word = chunk[size - last : size - marks] if is_end else chunk[marks:last]
    exact, lower = plain_keys(word, characters)
    return _Side(
        plain_keys(chunk, characters)[1],
        plain_keys(inward[:1], characters)[0] if marks else exact,
        lower,
        plain_keys(inward[marks : min(marks + 2, last)], characters)[1],
        plain_keys(inward[marks : min(marks + 4, last)], characters)[1],
        _usual_tag(vocabulary, lower),
    )


@step
def pattern(first: int, second: int, third: int) -> int:
    """Returns one number for three that are below 16."""
    return (int64(first) * 16 + int64(second)) * 16 + int64(third)


@kernel(seconds=lambda _, gaps, *rest: 1e-3 * len(gaps))
def _fill_space_features(
    spaces: Spaces, gaps: Array, vocabulary: Vocabulary, features: Array
) -> None:
    chunks, described, paragraphs, opens = spaces
    for number in range(len(gaps)):
        gap = gaps[number]
        # No feature reaches back into an earlier sentence, or on into another paragraph.
        has_before, has_after = not opens[gap - 1], not paragraphs[gap + 1]
        far_left = _side(chunks, gap - 2, has_before, True, vocabulary)
        left = _side(chunks, gap - 1, True, True, vocabulary)
        right = _side(chunks, gap, True, False, vocabulary)
        far_right = _side(chunks, gap + 1, has_after, False, vocabulary)
        ending, tail = described[gap - 1].ending, described[gap - 1].tail
        opening, head = described[gap].opening, described[gap].head
        before = int64(described[gap - 2].tail) if has_before else ABSENT
        after = int64(described[gap + 1].head) if has_after else CAPITALISED
        shapes = pattern(0, tail, head)
        patterns = (
            pattern(0, ending, opening),
            pattern(0, 0, opens[gap]),
            pattern(0, 0, ending),
            pattern(0, 0, opening),
            shapes,
            pattern(0, before, tail),
            pattern(before, tail, head),
            pattern(0, head, after),
            pattern(tail, head, after),
            int64(described[gap - 1].last_token),
            int64(described[gap].first_token),
        )
        words = (
            left.unit,
            right.unit,
            left.chunk,
            right.chunk,
            mix(left.unit, right.unit),
            mix(left.word, tail),
            mix(right.word, head),
            mix(left.short_affix, shapes),
            mix(left.long_affix, shapes),
            mix(right.long_affix, shapes),
            mix(far_left.word, shapes),
            mix(far_right.word, shapes),
            mix(right.word, far_right.word),
            mix(left.tag, shapes),
            mix(right.tag, shapes),
            mix(mix(left.tag, right.tag), shapes),
            mix(mix(far_left.tag, left.tag), shapes),
            mix(mix(right.tag, far_right.tag), shapes),
            mix(mix(left.tag, right.word), shapes),
        )
        for kind in range(len(patterns)):
            features[number, kind] = patterns[kind]
        for kind in range(len(words)):
            features[number, len(patterns) + kind] = words[kind]
        _salt(features[number], 0)


@step
def _unit_starts(chunk: Array, cuts: int, characters: Array, starts: Array) -> int:
    """Fills in where units start, and returns their number. The rules may cut a run of letters."""
    count, junctions, previous = 0, 0, -1
    for position in range(len(chunk)):
        kind = int64(characters[chunk[position]].kind)
        kind = UPPER if is_letter(kind) else previous if kind == MARK else kind
        if kind != previous or not _is_alphanumeric(kind) or cuts >> position & 1:
            junctions += kind != previous and _is_alphanumeric(kind) and _is_alphanumeric(previous)
            if count == _MOST_UNITS or junctions > 1:  # Letters and digits alternate in a code.
                return 0
            starts[count], count = position, count + 1
        previous = kind
    starts[count] = len(chunk)
    return count


@step
def _unit_shape(unit: Array, characters: Array) -> Key:
    """Returns the key of a mark, or else of the unit's letter case and its length up to five."""
    first, last = characters[unit[0]], characters[unit[-1]]
    if not _is_alphanumeric(first.kind):
        return np.uint64(first.spelling[0])
    return mix(pattern(first.kind, last.kind == UPPER, min(len(unit), 5)), 0)


@step
def _is_contested(chunk: Array, position: int, contested: Array, characters: Array) -> bool:
    """A gap is the classifier's if a mark beside it is. No gap inside a number is."""
    left, right = characters[chunk[position - 1]], characters[chunk[position]]
    for joint in range(max(position - 1, 1), min(position + 1, len(chunk) - 1)):
        kinds = characters[chunk[joint - 1]].kind, characters[chunk[joint + 1]].kind
        if chunk[joint] in _NUMBER_JOINTS and kinds[0] == DIGIT and kinds[1] == DIGIT:
            return False
    if _is_alphanumeric(left.kind) and _is_alphanumeric(right.kind):
        kind = _LETTER_MEETS_DIGIT if left.kind == DIGIT or right.kind == DIGIT else _LETTERS_MEET
        return hashing.find(contested, np.uint64(kind)) != MISSING
    is_contested = True
    for side in (left, right):
        is_listed = hashing.find(contested, np.uint64(side.spelling[0])) != MISSING
        is_contested &= _is_alphanumeric(side.kind) or is_listed
    return is_contested


_LETTERS_MEET, _LETTER_MEETS_DIGIT = ord(LETTERS_MEET), ord(LETTER_MEETS_DIGIT)


@kernel(seconds=lambda chunks, *_: 2e-3 * len(chunks.starts))
def _fill_unit_features(
    chunks: Spans,
    cuts: Array,
    contested: Array,
    vocabulary: Vocabulary,
    starts: Array,
    window: Array,
    units: Units,
) -> int:
    characters, total = vocabulary.characters, 0
    for number in range(len(cuts)):
        chunk = chunks.codes[chunks.starts[number] : chunks.ends[number]]
        count = _unit_starts(chunk, cuts[number, 1], characters, starts)
        window.fill(0)
        last_word = 0
        for unit in range(count):
            letters = chunk[starts[unit] : starts[unit + 1]]
            window[0, _REACH + unit] = key = plain_keys(letters, characters)[1]
            window[1, _REACH + unit] = _unit_shape(letters, characters)
            window[2, _REACH + unit] = _usual_tag(vocabulary, key)
            last_word = unit if _is_alphanumeric(characters[letters[0]].kind) else last_word
        for unit in range(1, count):
            position = starts[unit]
            if not _is_contested(chunk, position, contested, characters):
                continue
            suffix = plain_keys(chunk[max(starts[unit - 1], position - 2) : position], characters)[
                1
            ]
            suffix = mix(suffix, position - starts[unit - 1] > 2)
            for place in range(1 + (unit > last_word)):
                verdict = 2 * place + (cuts[number, place] >> position & 1)
                units.chunks[total], units.positions[total] = number, position
                units.places[total] = 1 << place if unit > last_word else 3
                _note_unit_features(window, unit, suffix, verdict, units.features[total])
                total += 1
    return total


@step
def _note_unit_features(
    window: Array, unit: int, suffix: Key, verdict: int, features: Array
) -> None:
    """The gap is before `unit`. `verdict` is the rules', and whether the sentence ends here."""
    at = _REACH + unit
    keys, shapes, tags = window[0], window[1], window[2]
    near = mix(shapes[at - 1], shapes[at])
    wide = mix(mix(shapes[at - 2], near), shapes[at + 1])
    pair = mix(keys[at - 1], keys[at])
    found = (
        np.uint64(verdict),
        keys[at - 1],
        keys[at],
        pair,
        mix(pair, verdict),
        mix(keys[at - 2], keys[at - 1]),
        mix(keys[at], keys[at + 1]),
        mix(keys[at - 2], pair),
        mix(pair, keys[at + 1]),
        mix(mix(keys[at], keys[at + 1]), keys[at + 2]),
        mix(near, verdict),
        mix(shapes[at - 2], near),
        mix(near, shapes[at + 1]),
        mix(wide, verdict),
        mix(mix(mix(shapes[at - 3], wide), shapes[at + 2]), verdict),
        mix(mix(shapes[at], shapes[at + 1]), mix(shapes[at + 2], verdict)),
        mix(mix(shapes[at - 2], shapes[at - 1]), mix(shapes[at - 3], verdict)),
        mix(mix(suffix, shapes[at]), shapes[at + 1] == 0),
        mix(mix(tags[at - 1], shapes[at]), tags[at + 1]),
        mix(mix(tags[at - 2], shapes[at - 1]), tags[at]),
        mix(shapes[at], tags[at + 1]),
        mix(mix(tags[at - 1], shapes[at]), verdict),
        mix(mix(shapes[at - 1], tags[at]), shapes[at - 2] == 0),
    )
    for kind in range(len(found)):
        features[kind] = found[kind]
    _salt(features, SPACE_FEATURES)
