"""The candidate lemmas of words that the corpus lacks, and the features that rank them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tagger.classify.loglinear import NO_FEATURE, Candidates, feature_matrix
from tagger.model.lemmas.dictionary import ANY_CLASS, Dictionary
from tagger.model.lemmas.edits import LONGEST_ENDING, Edit, ending_keys
from tagger.model.lemmas.tables import count_among, keys_of_strings, lowered, ranges_in, shortened
from tagger.model.morphology.parts import TagKeys
from tagger.runtime import hashing, ragged
from tagger.runtime.compiled import F32, I32, U64, Array
from tagger.runtime.forking import lazy

# Chosen on the dev sets, with a list of French words and with UniMorph's North Sami.
_LISTED_BONUS = 3.0  # In nats. A model trained without a dictionary has no weight for this.
_SHORTEST_LISTED = 3  # A list of words has nearly every shorter string.
_COUNT_WEIGHT = 2.0  # Of the log of how common the dictionary says that a lemma is.
_LISTED_SHARE = 0.1  # A listed lemma gets this, however rare its edit.
_SHARE_WEIGHT, _LEAST_SHARE = 0.55, 1e-3  # Of the log of an edit's share among like words.
_BACK_OFF = 8.0  # A shorter ending counts as so many words of the next longer one.
ENDING_LENGTHS = 7
LEVELS = (0, 2)  # Endings are counted under the whole tag, and under its word class.


class TaggedWords(NamedTuple):
    """Words in plain spelling, each with a tag."""

    forms: list[str]
    lower: list[str]
    levels: Array  # Of each one's tag, as are the parts.
    parts: Array

    @staticmethod
    def of(forms: list[str], tags: Array, keys: TagKeys) -> "TaggedWords":
        return TaggedWords(forms, list(map(lowered, forms)), keys.levels[tags], keys.parts[tags])

    def take(self, which: Array) -> "TaggedWords":
        places = which.tolist()
        forms, lower = ([column[place] for place in places] for column in self[:2])
        return TaggedWords(forms, lower, self.levels[which], self.parts[which])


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
    def listed(self) -> list[Edit]:
        return [Edit(True, *strings) for strings in self.edits]

    @lazy
    def names(self) -> Array:
        return keys_of_strings([edit.name for edit in self.listed])

    @lazy
    def removed(self) -> Array:
        """This is how many letters each edit takes off the end."""
        return np.array([len(edit.old_end) for edit in self.listed])


class Options(NamedTuple):
    """Candidate lemmas, in the order of their words."""

    owners: Array
    lemmas: Array  # Of strings.
    edits: Array  # The key of each one's edit,
    removed: Array  # and how many letters that takes off the end.
    shares: Array  # Of that edit among the words that end alike.
    priors: Array
    is_regular: Array  # If not, one word has its edit, and the result must be attested.

    def take(self, which: Array) -> "Options":
        return Options._make(column[which] for column in self)


class Answers(NamedTuple):
    """The lemmas of the words that are trained on, and the number of each one's edit, or -1."""

    lemmas: list[str]
    edits: Array


class Ranked(NamedTuple):
    lemmas: Array
    features: Array
    candidates: Candidates
    is_listed_form: Array  # For each word.


def candidate_lemmas(
    words: TaggedWords,
    table: EditTable,
    dictionary: Dictionary | None,
    answers: Answers | None = None,
) -> Ranked:
    """Returns at least one candidate for each word.

    In training, what a word itself added to the table is left out, since a new word adds nothing.
    """
    endings, classes = ending_keys(words.lower), words.levels[:, 2]
    options, binds = _by_edits(words, endings, table, answers), np.zeros(0, np.bool_)
    if dictionary:
        listed, binds = _by_dictionary(words, dictionary)
        options = Options._make(map(np.concatenate, zip(listed, options, strict=True)))
    binds = np.append(binds, np.zeros(len(options.owners) - len(binds), np.bool_))
    results = hashing.mixed(options.owners, keys_of_strings(options.lemmas.tolist()))
    which, firsts = hashing.number(results)
    order = np.argsort(options.owners[firsts], kind="stable")
    shares, firsts = np.bincount(which, options.shares)[order], firsts[order]
    is_regular = np.bincount(which, options.is_regular)[order] > 0
    options, binds = options.take(firsts)._replace(shares=shares), binds[firsts]

    lower = list(map(lowered, options.lemmas.tolist()))
    keys, owners = keys_of_strings(lower), options.owners
    is_same = options.edits == table.names[0]
    is_listed = dictionary.lists(keys, classes[owners]) if dictionary else np.zeros_like(binds)
    is_listed |= binds
    # A listed form gets a listed lemma. One that is its own, as "glasses" is, may be inflected too.
    is_bound, is_own = (
        np.bincount(owners, one, len(classes)) > 0 for one in (binds, binds & is_same)
    )
    is_allowed = binds | ~is_bound[owners] | (is_own[owners] & is_listed)

    forms = count_among(hashing.mixed(keys, classes[owners]), table.lemmas)
    if answers is not None:
        forms -= keys == keys_of_strings(list(map(lowered, answers.lemmas)))[owners]
    is_word = count_among(keys, table.words) > 0
    if dictionary:  # Under any class.
        is_word |= dictionary.forms.find(keys)[1] > 0
    kept = np.flatnonzero(is_allowed & (is_regular | is_listed | (forms > 0)))
    evidence = _Evidence(forms.clip(0, 2), is_word & ~is_same, is_listed, binds, is_same)
    features = _features(words, endings, options, lower, evidence)[kept]
    offsets = ragged.offsets_of(np.bincount(owners[kept], minlength=len(classes)))
    is_telling = binds | (np.array(list(map(len, lower))) >= _SHORTEST_LISTED)
    priors = (options.priors + _LISTED_BONUS * (is_listed & is_telling))[kept]
    priors += _SHARE_WEIGHT * np.log(options.shares[kept] + _LEAST_SHARE)
    return Ranked(
        options.lemmas[kept], features, Candidates.with_own_features(offsets, priors), is_bound
    )


def _likely_edits(
    words: TaggedWords, endings: Array, table: EditTable, answers: Answers | None
) -> tuple[Array, Array]:
    """Returns pairs of a word and an edit, as one number, and the edit's share among like words.

    The shares under each ending are interpolated with those under the next shorter one.
    """
    keys = hashing.mixed(words.levels[:, LEVELS, None], endings[:, None, : ENDING_LENGTHS + 1])
    firsts, counts = ranges_in(table.endings, shortened(keys.ravel()))
    cells, rows = np.repeat(np.arange(keys.size), counts), ragged.ranges(firsts, counts)
    owners, edits, uses = cells // keys[0].size, table.numbers[rows], table.uses[rows]
    if answers:
        uses = uses - (edits == answers.edits[owners])
    totals = np.bincount(cells, uses, keys.size).reshape(keys.shape) + _BACK_OFF
    passed_down = np.cumprod((_BACK_OFF / totals)[..., ::-1], -1)[..., ::-1]
    shares = uses * passed_down.ravel()[cells] / (_BACK_OFF * len(LEVELS))
    unchanged = np.arange(len(endings)) << 32  # The first edit is always a candidate.
    pairs, which = np.unique(
        np.append((owners << 32 | edits)[uses > 0], unchanged), return_inverse=True
    )
    return pairs, np.bincount(which, np.append(shares[uses > 0], np.zeros(len(unchanged))))


def _by_edits(
    words: TaggedWords, endings: Array, table: EditTable, answers: Answers | None
) -> Options:
    """Applies each word's likely edits. One with a capital gets each result with and without."""
    pairs, shares = _likely_edits(words, endings, table, answers)
    places, results, edits = list[int](), list[str](), table.listed
    for place, (word, edit) in enumerate(
        zip((pairs >> 32).tolist(), (pairs & 0xFFFFFFFF).tolist(), strict=True)
    ):
        _, old_start, new_start, old_end, new_end = edits[edit]
        form, lower = words.forms[word], words.lower[word]
        end = len(lower) - len(old_end)
        if (end > len(old_start) and lower.startswith(old_start)) or not edit:
            if form != lower and not old_start + new_start and len(form) == len(lower):
                places.append(place)  # It comes first, so that it wins if nothing is known.
                results.append(form[:end] + new_end)
            places.append(place)
            results.append(new_start + lower[len(old_start) : end] + new_end)
    owners, numbers = pairs[places] >> 32, pairs[places] & 0xFFFFFFFF
    return Options(
        owners,
        np.array(results, object),
        table.names[numbers],
        table.removed[numbers],
        shares[places],
        np.zeros(len(places)),
        numbers < table.regular,
    )


def _by_dictionary(words: TaggedWords, dictionary: Dictionary) -> tuple[Options, Array]:
    """Returns the listed lemmas of the words, and whether each is listed for its word's class."""
    owners, rows = dictionary.forms.rows_for(keys_of_strings(words.lower))
    classes = dictionary.classes[rows]
    binds = (classes == words.levels[owners, 2]) | (classes == ANY_CLASS)
    lemmas = dictionary.forms.strings(rows)
    edits = [
        Edit.between(words.lower[n], lowered(one))
        for n, one in zip(owners.tolist(), lemmas, strict=True)
    ]
    names, removed = (
        keys_of_strings([one.name for one in edits]),
        [len(one.old_end) for one in edits],
    )
    # Counts choose among the lemmas that a form is inflected from. Its tag says whether it is.
    is_inflected = binds & (names != keys_of_strings([Edit.between("", "").name]))
    scores = np.log1p(dictionary.forms.weights[rows]) * is_inflected
    np.maximum.at(best := np.zeros(len(words.forms)), owners, scores)
    priors = _COUNT_WEIGHT * (scores - best[owners]) * is_inflected
    found = Options(
        owners,
        np.array(lemmas, object),
        names,
        np.array(removed, np.int64),
        _LISTED_SHARE * binds,
        priors,
        np.ones(len(rows), np.bool_),
    )
    # The lemma of another class is a mere candidate, and none for a word with a capital.
    is_small = np.array(list(map(str.__eq__, words.forms, words.lower)), np.bool_)
    kept = np.flatnonzero(binds | is_small[owners])
    kept = kept[np.argsort(~binds[kept], kind="stable")]
    return found.take(kept), binds[kept]


class _Evidence(NamedTuple):
    """What is known of each candidate's result."""

    forms: Array  # From how many other forms the corpus has it as a lemma, up to two.
    is_word: Array
    is_listed: Array
    binds: Array
    is_same: Array


def _features(
    words: TaggedWords, endings: Array, options: Options, lower: list[str], evidence: _Evidence
) -> Array:
    owners, edits = options.owners, options.edits[:, None]
    (tag, coarse, word_class), parts = words.levels[owners].T, words.parts[owners]
    before = endings[
        owners[:, None], np.minimum(options.removed[:, None] + np.arange(1, 5), LONGEST_ENDING)
    ]
    shapes = np.array(
        [(one != low) + one.isupper() for one, low in zip(words.forms, words.lower, strict=True)]
    )
    casing = 2 * shapes[owners] + (options.lemmas == np.array(lower, object))
    lengths = np.minimum(list(map(len, lower)), 5)
    known = 2 * evidence.forms + evidence.is_same
    result = ending_keys(lower, 4)[:, 1:]

    with_edit = hashing.mixed(
        edits, np.column_stack([tag, coarse, word_class, before, hashing.mixed(before[:, 0], tag)])
    )
    of_result = np.column_stack(
        [
            casing,
            known,
            8 * known + lengths,
            8 * evidence.is_word + lengths,
            8 * (2 * evidence.is_listed + evidence.is_same) + lengths,
            2 * evidence.binds + evidence.is_same,
        ]
    ).astype(np.uint64)
    by_class = hashing.mixed(word_class[:, None], np.hstack([with_edit, of_result, result]))
    by_tag = hashing.mixed(np.column_stack([casing, evidence.is_same]), tag[:, None])
    plain = feature_matrix([*by_class.T, *by_tag.T, known, evidence.is_word, evidence.is_listed])
    by_part = np.hstack(
        [hashing.mixed(edits, parts), hashing.mixed(evidence.is_same[:, None], parts)]
    )
    return np.hstack([plain, np.where(np.tile(parts, 2) == NO_FEATURE, NO_FEATURE, by_part)])
