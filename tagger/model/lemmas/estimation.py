"""Estimating a lemmatiser from the counts of words with their tags and lemmas."""

from collections import Counter
from itertools import compress

import numpy as np

from tagger.classify.loglinear import Candidates, Classifier
from tagger.classify.rows import SparseRows
from tagger.classify.training import Features, Schedule, Targets, fit
from tagger.data.tagset import JOINT, Labels, labels_of
from tagger.model.counts import Counts
from tagger.model.lemmas.dictionary import Dictionary
from tagger.model.lemmas.edits import Edit, ending_keys
from tagger.model.lemmas.lemmatiser import AUXILIARY, Lemmatiser, inflects
from tagger.model.lemmas.options import ENDING_LENGTHS, LEVELS, EditTable
from tagger.model.lemmas.ranking import Answers, candidate_lemmas
from tagger.model.lemmas.tables import StringRows, key_set, keys_of_strings, lowered, shortened
from tagger.model.lemmas.words import LOWER_CASE, WORD_CLASS, WRITTEN, TaggedWords
from tagger.model.morphology.parts import TagKeys
from tagger.runtime import hashing, ragged
from tagger.runtime.compiled import Array

# These were chosen on the dev sets of seven treebanks.
_LEAST_WORDS = 2  # An edit that fewer different words have needs its result to be attested.
_EDITS_PER_ENDING = 12
_LEAST_USES, _LEAST_SHARE = 2, 0.02  # A rarer second lemma of a word and a tag is a slip.
_LEAST_IN_LARGE = 5
_MOST_EXAMPLES = 60_000
_SCHEDULE = Schedule(5, 0.1, 0.001, least_uses=2, sharpening=1.0, smallest_weight=0.03)


def estimate_lemmatiser(counts: Counts, dictionary: Dictionary | None, seed: int) -> Lemmatiser:
    # Models that earlier releases saved have counted typos.
    seen = {entry: count for entry, count in counts.lemmas.items() if not is_typo(entry.feats)}
    entries = list(seen)
    tags = labels_of([JOINT.join(entry[1:4]) for entry in entries])
    words = TaggedWords.of([entry.word for entry in entries], tags.numbers, TagKeys.of(tags.names))
    lemmas = [entry.lemma for entry in entries]
    known = _known(words, lemmas, np.array(list(seen.values())))

    regular = np.flatnonzero([inflects(one.word) and not _is_one_off(one.feats) for one in entries])
    words, lemmas = words.take(regular), [lemmas[place] for place in regular.tolist()]
    # The rarest words of a large corpus are mostly names and slips.
    attested = compress(counts.words, counts.word_totals() >= _LEAST_IN_LARGE * counts.is_pruned)
    vocabulary = [*map(lowered, attested), *counts.classes]
    table, edits = _edit_table(words, lemmas, np.unique(key_set(keys_of_strings(vocabulary))))
    ranker = _ranker(words, lemmas, edits, table, dictionary, seed)
    auxiliaries = Counter[str]()
    for entry, count in seen.items():
        auxiliaries[entry.lemma] += round(count) * (entry.upos == AUXILIARY)
    listed = [lemma for lemma, _ in sorted((+auxiliaries).items(), key=lambda x: (-x[1], x[0]))]
    return Lemmatiser(known, table, ranker, listed, None, dictionary)


def is_typo(features: str) -> bool:
    """Returns whether these FEATS mark a misspelling, whose lemma is that of another word."""
    return "Typo=Yes" in features.split("|")


def _is_one_off(features: str) -> bool:
    """Returns whether these FEATS mark a spelling whose lemma holds for that form alone."""
    return not {"Abbr=Yes", "Style=Expr"}.isdisjoint(features.split("|"))


def _known(words: TaggedWords, lemmas: list[str], counts: Array) -> StringRows:
    """A word has several lemmas only under its whole tag, and only if each is well attested."""
    keys, (names, numbers) = (
        hashing.mixed(words.levels, words.keys[:, [WRITTEN]]),
        labels_of(lemmas),
    )
    rows = StringRows.of(keys.ravel(), Labels(names, numbers.repeat(3)), counts.repeat(3))
    firsts, _ = rows.find(rows.keys)
    is_rival = rows.weights >= np.maximum(_LEAST_USES, _LEAST_SHARE * rows.weights[firsts])
    kept = (firsts == np.arange(len(firsts))) | (is_rival & np.isin(rows.keys, keys[:, 0]))
    return rows._replace(
        keys=rows.keys[kept], numbers=rows.numbers[kept], weights=rows.weights[kept]
    )


def _edit_table(
    words: TaggedWords, lemmas: list[str], vocabulary: Array
) -> tuple[EditTable, Array]:
    """Also returns the number of each word's edit, or -1 if it can fit no other word."""
    lower = list(map(lowered, lemmas))
    pairs = list(zip(words.spans(LOWER_CASE).strings(), lower, strict=True))
    found = {pair: Edit.between(*pair) for pair in set(pairs)}
    # From "went" to "go" fits no other word.
    behind = Counter(
        edit
        for (word, _), edit in found.items()
        if len(edit.old_start + edit.old_end) < len(word) and len(edit.old_end) <= ENDING_LENGTHS
    )
    behind[unchanged := Edit.between("", "")] += _LEAST_WORDS
    listed = sorted(behind, key=lambda edit: (edit != unchanged, behind[edit] < _LEAST_WORDS, edit))
    numbers = {edit: number for number, edit in enumerate(listed)}
    regular = sum(count >= _LEAST_WORDS for count in behind.values())
    edits = np.array([numbers.get(found[pair], -1) for pair in pairs], np.int64)

    # An ending leads to an edit if it holds all that the edit removes.
    removed = np.array([len(found[pair].old_end) for pair in pairs], np.int64)
    leads = (np.arange(ENDING_LENGTHS + 1) >= removed[:, None]) & (edits[:, None] >= 0)
    endings, lemma_keys = (
        ending_keys(words.spans(LOWER_CASE), ENDING_LENGTHS),
        keys_of_strings(lower),
    )
    types = hashing.mixed(words.keys[:, LOWER_CASE], lemma_keys)
    keys, labels = [], []
    for level in words.levels[:, LEVELS].T:
        distinct = hashing.number(hashing.mixed(types, level))[1]
        keys.append(hashing.mixed(level[distinct, None], endings[distinct])[leads[distinct]])
        labels.append(edits[distinct].repeat(leads[distinct].sum(1)))
    each = np.concatenate(labels)
    rows = StringRows.of(shortened(np.concatenate(keys)), Labels([], each), np.ones(len(each)))
    kept = np.arange(len(rows.keys)) - rows.find(rows.keys)[0] < _EDITS_PER_ENDING
    known = key_set(hashing.mixed(lemma_keys, words.levels[:, WORD_CLASS])[distinct])
    columns = rows.keys[kept], rows.numbers[kept], rows.weights[kept]
    strings = [list(edit) for edit in listed]
    return EditTable(strings, regular, *columns, known, vocabulary), edits


def _ranker(
    words: TaggedWords,
    lemmas: list[str],
    edits: Array,
    table: EditTable,
    dictionary: Dictionary | None,
    seed: int,
) -> Classifier:
    """Each word with its tag is one example however common it is, since new words are rare ones."""
    if not lemmas:
        return Classifier(np.zeros(1, np.float32), SparseRows.empty())
    chosen = np.sort(np.random.default_rng(seed).permutation(len(lemmas))[:_MOST_EXAMPLES])
    lemmas = [lemmas[place] for place in chosen.tolist()]
    answers = Answers(keys_of_strings(list(map(lowered, lemmas))), edits[chosen])
    ranked = candidate_lemmas(words.take(chosen), table, dictionary, answers)
    offsets = ranked.candidates.offsets
    owners = ragged.owners(offsets)
    is_right = ranked.lemmas.keys() == keys_of_strings(lemmas)[owners]
    is_example = (np.bincount(owners, is_right) > 0) & (np.diff(offsets) > 1)
    kept, offsets = is_example[owners], ragged.offsets_of(np.diff(offsets)[is_example])
    targets = Targets.of(np.flatnonzero(is_right[kept]) - offsets[:-1])
    candidates = Candidates.with_own_features(offsets, ranked.candidates.priors[kept])
    return fit(
        Features.of(ranked.features[kept]), targets, 1, _SCHEDULE, seed, candidates
    ).classifier(1)
