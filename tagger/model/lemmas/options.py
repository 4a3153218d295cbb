"""The lemmas that a new word might have: those of a dictionary, and what edits make of it."""

from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from tagger.data.batch import Spans
from tagger.model.lemmas.dictionary import ANY_CLASS, Dictionary
from tagger.model.lemmas.edits import UNCHANGED, Edit, ending_key
from tagger.model.lemmas.tables import keys_of_strings, lowered, rows_with, shortened
from tagger.model.lemmas.words import LOWER_CASE, WORD_CLASS, WRITTEN, TaggedWords
from tagger.runtime.compiled import F32, I32, U64, Array, Handle, Record, kernel, records, step
from tagger.runtime.forking import lazy
from tagger.runtime.hashing import key_of, mix

# Chosen on the dev sets, with a list of French words and with UniMorph's North Sami.
_COUNT_WEIGHT = 2.0  # Of the log of how common the dictionary says that a lemma is.
_LISTED_SHARE = 0.1  # A listed lemma gets this, however rare its edit.
_BACK_OFF = 8.0  # A shorter ending counts as so many words of the next longer one.
ENDING_LENGTHS = 7
LEVELS = (0, WORD_CLASS)  # Endings are counted under the whole tag, and under its word class.
_USUAL_OPTIONS, _USUAL_LETTERS = 16, 32  # The room at first, for each word and for each option.
OPTION = records(
    # Where its letters are, and those of its lower case.
    start=np.int64,
    end=np.int64,
    lower_start=np.int64,
    lower_end=np.int64,
    key=np.uint64,
    edit=np.uint64,  # The key of its edit's name,
    removed=np.int64,  # and how many letters that takes off the end.
    share=np.float64,  # Of that edit among the words that end alike.
    prior=np.float64,
    is_regular=np.bool_,  # If not, one word has its edit, and the result must be attested.
    binds=np.bool_,  # A dictionary lists it for this form and word class.
)
_LIKELY = records(edit=np.int64, share=np.float64)


class _Edits(NamedTuple):
    """An `EditTable` as kernels see it."""

    strings: Spans
    names: Array
    regular: int
    endings: Array
    numbers: Array
    uses: Array


@dataclass(frozen=True, eq=False)
class EditTable:
    """The edits of the corpus's words, and what tells a likely result."""

    edits: list[list[str]]  # The four strings of each. The first changes nothing.
    regular: int  # The first so many have several words behind them.
    endings: U64  # The sorted keys of an ending with a whole tag or with a word class,
    numbers: I32  # an edit that such words often have,
    uses: F32  # and how many different words have it.
    lemmas: U64  # The sorted keys of a lemma with its word class, once for each of its forms.
    words: U64  # The sorted keys of the words of the corpus, and of its untagged text.

    @lazy
    def handle(self) -> Handle[_Edits]:
        strings = Spans.of(list(chain.from_iterable(self.edits)))
        names = keys_of_strings([Edit(*one).name for one in self.edits])
        return Handle(_Edits(strings, names, self.regular, self.endings, self.numbers, self.uses))


class Options(NamedTuple):
    options: Array
    offsets: Array  # Each word has some of those.
    letters: Array


def options_of(
    words: TaggedWords, table: EditTable, dictionary: Dictionary | None, own_edits: Array
) -> Options:
    """Returns different lemmas for each word. Its entry in `own_edits`, unless -1, counts less."""
    listed, likely = _listed(words, dictionary), np.empty(len(table.edits), _LIKELY)
    room = _USUAL_OPTIONS * (len(words.keys) + 1)
    while True:
        letters = np.empty(len(listed.letters) + room * _USUAL_LETTERS, np.uint32)
        letters[: len(listed.letters)] = listed.letters
        options = np.empty(len(listed.options) + room, OPTION)
        found = Options(options, np.zeros_like(listed.offsets), letters)
        if _fill(words, own_edits, table.handle, listed, likely, found):
            return found
        room *= 4


def _nothing_listed(words: TaggedWords) -> Options:
    offsets = np.zeros(len(words.keys) + 1, np.int64)
    return Options(np.empty(0, OPTION), offsets, np.empty(0, np.uint32))


def _listed(words: TaggedWords, dictionary: Dictionary | None) -> Options:
    """Returns the lemmas that the dictionary has for each form, those of its word class first."""
    if not dictionary:
        return _nothing_listed(words)
    owners, rows = dictionary.forms.rows_for(words.keys[:, LOWER_CASE])
    if not len(rows):
        return _nothing_listed(words)
    classes = dictionary.classes[rows]
    binds = (classes == words.levels[owners, WORD_CLASS]) | (classes == ANY_CLASS)
    # The lemma of another class is a mere candidate, and none for a word with a capital.
    kept = np.flatnonzero(binds | (words.shapes[owners] == 0))
    kept = kept[np.lexsort((~binds[kept], owners[kept]))]
    owners, rows, binds = owners[kept], rows[kept], binds[kept]

    lemmas = dictionary.forms.strings(rows)
    lower = list(map(lowered, lemmas))
    edits = list(map(Edit.between, words.spans(LOWER_CASE).take(owners).strings(), lower))
    spans = Spans.of([*lemmas, *lower, *(one.name for one in edits)])
    options = np.zeros(len(rows), OPTION)
    options["start"], options["lower_start"], _ = spans.starts.reshape(3, -1)
    options["end"], options["lower_end"], _ = spans.ends.reshape(3, -1)
    options["key"], _, options["edit"] = spans.keys().reshape(3, -1)
    options["removed"] = [len(one.old_end) for one in edits]
    options["share"], options["binds"], options["is_regular"] = _LISTED_SHARE * binds, binds, True
    # Counts choose among the lemmas that a form is inflected from. Its tag says whether it is.
    is_inflected = binds & (options["edit"] != UNCHANGED)
    scores = np.log1p(dictionary.forms.weights[rows]) * is_inflected
    np.maximum.at(best := np.zeros(len(words.keys)), owners, scores)
    options["prior"] = _COUNT_WEIGHT * (scores - best[owners]) * is_inflected
    return Options(options, owners.searchsorted(np.arange(len(words.keys) + 1)), spans.codes)


@kernel(seconds=lambda _, own_edits, *rest: 2e-3 * len(own_edits))
def _fill(
    words: TaggedWords,
    own_edits: Array,
    table: _Edits,
    listed: Options,
    likely: Array,
    found: Options,
) -> bool:
    """Returns whether `found` has the room. A word with a capital gets results with and without."""
    options, count, used = found.options, 0, len(listed.letters)
    for word in range(len(own_edits)):
        first, edits = count, _likely_edits(words, word, own_edits[word], table, likely)
        if count + listed.offsets[word + 1] - listed.offsets[word] + 2 * edits > len(options):
            return False
        for place in range(listed.offsets[word], listed.offsets[word + 1]):
            options[count] = listed.options[place]
            count = _merge(options, first, count)
        for place in range(2 * edits):
            # The one with the capital comes first, so that it wins if nothing is known.
            edit, keeps_case, option = likely[place // 2], place % 2 == 0, options[count]
            end = _apply(table, edit.edit, words, word, keeps_case, found.letters, used, option)
            if end > len(found.letters):
                return False
            if end >= 0:
                option.share, option.prior, option.binds = edit.share, 0, False
                count, used = _merge(options, first, count), end
        found.offsets[word + 1] = count
    return True


@step
def _likely_edits(
    words: TaggedWords, word: int, own_edit: int, table: _Edits, likely: Array
) -> int:
    """Fills `likely` with edits in their order, and with the share of each among like words.

    The shares under each ending are interpolated with those under the next shorter one. Returns
    how many edits there are. The first, which changes nothing, is always among them.
    """
    lower = words.codes[words.starts[word, LOWER_CASE] : words.ends[word, LOWER_CASE]]
    likely[0].edit, likely[0].share, count = 0, 0, 1
    for level in LEVELS:
        passed_down = 1 / len(LEVELS)
        for length in range(ENDING_LENGTHS, -1, -1):
            key = mix(words.levels[word, level], ending_key(lower, length))
            (first, last), total = rows_with(table.endings, shortened(key)), _BACK_OFF
            for row in range(first, last):
                total += float(table.uses[row]) - (table.numbers[row] == own_edit)
            for row in range(first, last):
                uses = float(table.uses[row]) - (table.numbers[row] == own_edit)
                if uses > 0:
                    count = _add_share(
                        likely, count, table.numbers[row], passed_down * uses / total
                    )
            passed_down *= _BACK_OFF / total
    return count


@step
def _add_share(likely: Array, count: int, edit: int, share: float) -> int:
    place = 0
    while place < count and likely[place].edit < edit:
        place += 1
    if place == count or likely[place].edit != edit:
        for later in range(count, place, -1):
            likely[later] = likely[later - 1]
        likely[place].edit, likely[place].share, count = edit, 0, count + 1
    likely[place].share += share
    return count


@step
def _apply(
    table: _Edits,
    edit: int,
    words: TaggedWords,
    word: int,
    keeps_case: bool,
    letters: Array,
    at: int,
    option: Record,
) -> int:
    """Writes the result and its lower case from `at` on, if they fit, and returns where they end.

    An edit that does not apply returns -1.
    """
    codes, starts, ends = table.strings.codes, table.strings.starts, table.strings.ends
    old_start = codes[starts[4 * edit] : ends[4 * edit]]
    new_start = codes[starts[4 * edit + 1] : ends[4 * edit + 1]]
    new_end = codes[starts[4 * edit + 3] : ends[4 * edit + 3]]
    removed = ends[4 * edit + 2] - starts[4 * edit + 2]
    form = words.codes[words.starts[word, WRITTEN] : words.ends[word, WRITTEN]]
    lower = words.codes[words.starts[word, LOWER_CASE] : words.ends[word, LOWER_CASE]]
    first, last = len(old_start), len(lower) - removed
    if edit and (last <= first or key_of(lower, 0, first) != key_of(old_start, 0, first)):
        return -1
    if keeps_case and (first or len(new_start) or not words.shapes[word]):
        return -1
    if keeps_case and len(form) != len(lower):
        return -1
    size = len(new_start) + last - first + len(new_end)
    if at + 2 * size <= len(letters):
        for copy in range(2):
            stem = form if keeps_case and copy == 0 else lower
            place = at + copy * size
            for part in (new_start, stem[first:last], new_end):
                for letter in part:
                    letters[place], place = letter, place + 1
        option.start, option.end, option.key = at, at + size, key_of(letters, at, at + size)
        option.lower_start, option.lower_end = at + size, at + 2 * size
        option.edit, option.removed = table.names[edit], removed
        option.is_regular = edit < table.regular
    return int(at + 2 * size)


@step
def _merge(options: Array, first: int, new: int) -> int:
    """Adds the option `new` to an equal one from `first` on, if any. Returns where options end."""
    for earlier in options[first:new]:
        if earlier.key == options[new].key:
            earlier.share += options[new].share
            earlier.is_regular |= options[new].is_regular
            return new
    return new + 1
