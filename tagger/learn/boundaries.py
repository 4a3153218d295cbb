"""Training the boundary classifier on the text of a treebank's sentences.

The rules judge each part of the text by conventions that were learned from the other parts. On
their own training text they would look more reliable than they are.
"""

from collections import Counter
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from tagger.classify.loglinear import Classifier
from tagger.classify.rows import SparseRows
from tagger.classify.training import Features, Schedule, Targets, Weights, fit
from tagger.data.batch import Batch
from tagger.data.characters import CHARACTERS, DIGIT, MARK, PLAIN
from tagger.data.raw import BETWEEN_PASSAGES
from tagger.data.sample import Sample, SampledSentence, in_order
from tagger.data.tagset import Labels
from tagger.model.counts import Counts, count_tagged
from tagger.model.model import Model, conventions_of
from tagger.runtime.compiled import Array, Handle
from tagger.tokenize import sentences
from tagger.tokenize.boundaries import (
    ABSENT,
    CAPITALISED,
    CLASSIFIER,
    DIGITS,
    IN_CAPITALS,
    LABELS,
    LETTER_MEETS_DIGIT,
    LETTERS_MEET,
    NEVER,
    NO_BOUNDARY,
    RULES,
    SENTENCE_END,
    SHAPES,
    SMALL_WORD,
    SPACE_KINDS,
    TOKEN_END,
    Boundaries,
    shape_feature,
    space_features,
)
from tagger.tokenize.conventions import Conventions
from tagger.tokenize.segmenter import Segmenter, contestable

_FOLDS, _MOST_REPEATS = 4, 5
_FEWEST_SENTENCES = 200  # With fewer, the rules do better alone.
# The rest were chosen on the dev sets of ten treebanks. A kind of gap is contested if the rules err
# there so often, and at such a rate.
_LEAST_ERRORS, _LEAST_ERROR_RATE = 2, 0.005
_LEAST_ERRORS_OF_ENDING = 10
# If fewer sentences end without a mark, or are one such word, those are slips.
_LEAST_UNMARKED_SHARE, _LEAST_ONE_WORD_SHARE = 0.03, 0.01
# A missed end spoils two sentences, and a false one spoils one, so the odds of an end are raised.
_END_BIAS = 0.75
# A reader minds most an end between a word and a mere capital, so there they are lowered.
_CAPITAL_BIAS = -1.0
_SCHEDULE = Schedule(passes=10, rate=0.1, least_uses=2, sharpening=1.0)
_EVERY_SPACE = np.full(SPACE_KINDS, CLASSIFIER, np.uint8)
_EVERY_SPACE[:, sentences.CONTINUES] = RULES


class _Gaps(NamedTuple):
    features: Array
    is_boundary: Array
    by_rule: Array
    kinds: Array  # Of a space, its place among SPACE_KINDS. Of another gap, the marks beside it.


def train_boundaries(model: Model, sample: Sample) -> Boundaries | None:
    """Returns None if too few of the sentences have their text."""
    with_text = [one for one in in_order(sample) if one.text]
    repeated = [one for one in with_text for _ in range(min(round(sample[one]), _MOST_REPEATS))]
    if len(repeated) < _FEWEST_SENTENCES:
        return None
    if not model.units:  # No token is expanded later, so the cuts must give its words.
        repeated = [one._replace(tokens=_contractions_cut(one)) for one in repeated]
    bounds = [len(repeated) * fold // _FOLDS for fold in range(_FOLDS + 1)]
    parts = [repeated[start:end] for start, end in pairwise(bounds)]
    counts = [_count_tokens(part) for part in parts]
    folds = [
        _examples(model, part, conventions_of(sum(counts[:n] + counts[n + 1 :], Counts())))
        for n, part in enumerate(parts)
    ]
    spaces, units = (
        _Gaps(*map(np.concatenate, zip(*gaps, strict=True))) for gaps in zip(*folds, strict=True)
    )
    judges, marks = _space_judges(spaces), _contested_marks(units)
    kept_spaces = (judges[tuple(spaces.kinds.T)] == CLASSIFIER) | spaces.by_rule
    kept_units = np.isin(units.kinds, list(map(ord, marks))).all(1)
    features = Features.of(spaces.features[kept_spaces], units.features[kept_units])
    labels = [
        np.where(spaces.is_boundary[kept_spaces], SENTENCE_END, TOKEN_END),
        np.where(units.is_boundary[kept_units], TOKEN_END, NO_BOUNDARY),
    ]
    targets = Targets.of(np.concatenate(labels))
    weights = fit(features, targets, len(LABELS), _SCHEDULE, model.settings.seed)
    shapes = product(range(SMALL_WORD, DIGITS + 1), (CAPITALISED, IN_CAPITALS, DIGITS))
    wary = np.array([shape_feature(tail, head) for tail, head in shapes])
    lowered = wary, np.full(len(wary), SENTENCE_END), np.full(len(wary), _CAPITAL_BIAS)
    classifier = Weights(*map(np.append, weights, lowered)).classifier(len(LABELS))
    classifier.bias[SENTENCE_END] = _END_BIAS
    return Boundaries(classifier, marks, judges)


def _contractions_cut(sentence: SampledSentence) -> tuple[str, ...]:
    is_split = "".join(sentence.words) == "".join(sentence.tokens)
    return sentence.words if is_split else sentence.tokens


def _count_tokens(part: list[SampledSentence]) -> Counts:
    batch = Batch.of([list(filter(None, one.tokens)) for one in part])
    return count_tagged(batch, Labels(["token"], np.zeros(batch.offsets[-1], np.int32)))


def _laid_out(part: list[SampledSentence]) -> tuple[str, Array, Array]:
    """Returns one text, and whether a token and whether a sentence starts at each place in it."""
    pieces, token_starts, sentence_starts, length = list[str](), [], [], 0
    for sentence in part:
        gap = BETWEEN_PASSAGES if sentence.opens_paragraph else " "
        starts, end = [], 0
        for token in filter(None, sentence.tokens):
            if (start := sentence.text.find(token, end)) < 0:
                break  # The text is not that of these tokens.
            starts.append(length + len(gap) + start)
            end = start + len(token)
        else:
            pieces += gap, sentence.text
            token_starts += starts
            sentence_starts.append(starts[0])
            length += len(gap) + len(sentence.text)
    opens_token, opens_sentence = np.zeros((2, length + 1), np.bool_)
    opens_token[token_starts] = opens_sentence[sentence_starts] = opens_sentence[-1] = True
    return "".join(pieces), opens_token, opens_sentence


def _examples(
    model: Model, part: list[SampledSentence], conventions: Conventions
) -> tuple[_Gaps, _Gaps]:
    """Returns the spaces, and the gaps inside chunks."""
    text, opens_token, opens_sentence = _laid_out(part)
    marks = "".join(one for one in set(text.translate(PLAIN)) if not one.isalnum())
    nothing = Classifier(np.zeros(len(LABELS), np.float32), SparseRows.empty())
    everything = Boundaries(nothing, marks + LETTERS_MEET + LETTER_MEETS_DIGIT, _EVERY_SPACE)
    segmenter = Segmenter(conventions, model.cuts_units, everything, model.vocabulary)
    analysis = segmenter.analyse(text)
    (codes, starts, _), _, _, opens = analysis.spaces

    gaps = sentences.contested_spaces(analysis.spaces, _EVERY_SPACE)
    spaces = _Gaps(
        space_features(analysis.spaces, gaps, Handle(model.vocabulary)),
        opens_sentence[starts[gaps]],
        opens[gaps],
        np.stack(
            np.unravel_index(sentences.space_kinds(analysis.spaces)[gaps - 1], SPACE_KINDS), 1
        ),
    )

    which = np.flatnonzero(np.isin(analysis.numbers, contestable(analysis)))
    chunks, decisions = (
        analysis.spaces.chunks.take(which),
        analysis.decisions[analysis.numbers[which]],
    )
    units, cuts = segmenter.contested_units(chunks, decisions)
    is_last = opens_sentence[np.append(starts[1:], len(text))][which[units.chunks]].astype(np.int64)
    places = chunks.starts[units.chunks] + units.positions
    by_rule = cuts[units.chunks, is_last] >> units.positions & 1 == 1
    inside = _Gaps(units.features, opens_token[places], by_rule, _marks_beside(codes, places))
    return spaces, _Gaps(*(column[units.places >> is_last & 1 == 1] for column in inside))


def _marks_beside(codes: Array, places: Array) -> Array:
    """Returns two for each gap. Where only one side has a mark, both are that."""
    sides = CHARACTERS[codes[np.stack([places - 1, places], 1)]]
    marks = np.where(sides["kind"] > MARK, sides["spelling"][:, :, 0], 0)
    marks = np.where(marks, marks, marks[:, ::-1])
    has_digit = (sides["kind"] == DIGIT).any(1, keepdims=True)
    return np.where(marks, marks, np.where(has_digit, ord(LETTER_MEETS_DIGIT), ord(LETTERS_MEET)))


def _contested_marks(units: _Gaps) -> str:
    uses = Counter(units.kinds.ravel().tolist())
    errors = Counter(units.kinds[units.is_boundary != units.by_rule].ravel().tolist())
    least = {mark: max(2 * _LEAST_ERRORS, _LEAST_ERROR_RATE * uses[mark]) for mark in errors}
    return "".join(chr(mark) for mark in sorted(errors) if errors[mark] >= least[mark])


def _space_judges(spaces: _Gaps) -> Array:
    """Returns who is to decide each kind of space."""
    ends = spaces.is_boundary.sum()
    if ends < _FEWEST_SENTENCES:
        return np.full(SPACE_KINDS, RULES, np.uint8)
    uses, errors = np.zeros((2, *SPACE_KINDS))
    np.add.at(uses, tuple(spaces.kinds.T), 1)
    np.add.at(errors, tuple(spaces.kinds.T), spaces.is_boundary != spaces.by_rule)
    is_contested = errors >= np.maximum(_LEAST_ERRORS, _LEAST_ERROR_RATE * uses)
    # Where the rules mostly err after an ending, they are not trusted with a new opening either.
    wrong, seen = errors.sum(1, keepdims=True), uses.sum(1, keepdims=True)
    is_contested |= (uses == 0) & (2 * wrong > seen) & (wrong >= _LEAST_ERRORS_OF_ENDING)
    is_contested[:, :, SHAPES.index("(")] = False  # No sentence ends with an opening bracket.
    judges = np.where(is_contested, _EVERY_SPACE, RULES)
    after_word = (spaces.kinds[:, 0] <= sentences.WORD) & (spaces.kinds[:, 2] <= DIGITS)
    if spaces.is_boundary[after_word].sum() < _LEAST_UNMARKED_SHARE * ends:
        judges[: sentences.WORD + 1, :, : DIGITS + 1] = NEVER
    after_first_word = after_word & (spaces.kinds[:, 2] == ABSENT)
    if spaces.is_boundary[after_first_word].sum() < _LEAST_ONE_WORD_SHARE * ends:
        judges[: sentences.WORD + 1, :, ABSENT] = NEVER
    return judges.astype(np.uint8)
