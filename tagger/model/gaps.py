"""Learning where sentences end, by logistic regression over the spaces in a treebank's text.

Counts must add in any order, so they hold the last and the first chunks of sentences apart. Those
are paired at random to make the spaces between sentences.
"""

import math
from collections.abc import Mapping

import numpy as np

from tagger.classify.training import Features, Schedule, Targets, fit
from tagger.data.batch import Spans
from tagger.data.characters import SEPARATOR, codes_of
from tagger.data.sample import Sample
from tagger.data.scan import scan
from tagger.data.tagset import JOINT, Labels
from tagger.runtime.compiled import Array
from tagger.tokenize import edges
from tagger.tokenize.conventions import Conventions
from tagger.tokenize.edges import ABSENT, CAPITAL, LOOKS, PATTERNS, Edges, look, shape
from tagger.tokenize.sentences import CHUNK, by_rule, describe
from tagger.tokenize.words import WordSplitter, plain

Notes = Mapping[str, Mapping[str, float]]
GAPS, HEADS, TAILS = "gaps", "heads", "tails"
_FEWEST_SENTENCES = 200  # With fewer, the rules do better alone.
_MOST_GAPS = 300_000  # Of more, a sample is enough.
_LEAST_USES, _LEAST_OWN_WEIGHT = 3, 0.3  # Of a token. Chosen by cross-validation.


def count_gaps(texts: Spans, paragraphs: Array) -> dict[str, dict[str, float]]:
    """Notes on sentences as they were written, of which these open paragraphs."""
    spans, line_ends = scan(codes_of("\n".join(texts.strings()) + "\n"), SEPARATOR, by_unit=True)
    if not len(spans.starts) or spans.overlong():
        return {}
    chunks, offsets = Labels.of(spans), np.append(0, line_ends)
    heads, tails = (
        np.array([look(name, end) for name in chunks.names])[chunks.numbers] for end in (0, -1)
    )
    is_edge = np.isin(np.arange(len(heads) + 1), offsets)
    before = Labels(list(LOOKS), np.where(is_edge[:-1], ABSENT, np.roll(tails, 1)))
    after = Labels(list(LOOKS), np.where(is_edge[1:], CAPITAL, np.roll(heads, -1)))

    def counted(*sides: tuple[Labels, Array]) -> dict[str, float]:
        return Labels.joined([side.take(which) for side, which in sides], JOINT).counted()

    spaced = ~is_edge[1:-1] & (spans.starts[1:] > spans.ends[:-1])
    gaps = np.flatnonzero(edges.is_doubtful(tails[:-1], heads[1:]) & spaced)
    # One that opens a paragraph is often all of it, and says little about ends inside paragraphs.
    inner = np.flatnonzero(~paragraphs & (np.diff(offsets) > 0))
    firsts, lasts = offsets[inner], offsets[inner + 1] - 1
    notes = {
        GAPS: counted((before, gaps), (chunks, gaps), (chunks, gaps + 1), (after, gaps + 1)),
        HEADS: counted((chunks, firsts), (after, firsts)),
        TAILS: counted((before, lasts), (chunks, lasts)),
    }
    return {kind: own for kind, own in notes.items() if own}


def estimate_edges(sample: Sample, conventions: Conventions) -> Edges:
    sentences = [one for one, count in sample.items() for _ in range(round(count))]
    paragraphs = np.array([one.opens_paragraph for one in sentences])
    gaps, ends = _examples(count_gaps(Spans.of([one.text for one in sentences]), paragraphs))
    if ends.sum() < _FEWEST_SENTENCES:
        return Edges()
    befores, lefts, rights, afters = zip(*(gap.split(JOINT) for gap in gaps), strict=True)
    chunks, splitter = Labels.of(Spans.of(lefts + rights)), WordSplitter(conventions)
    tokens = [splitter.tokens(chunk) for chunk in chunks.names]
    described = np.array([describe(own, conventions) for own in tokens], CHUNK)
    sides = chunks.numbers.reshape(2, -1)
    left, right = described[sides]
    before, after = (np.array(list(map(LOOKS.find, own)), np.uint8) for own in (befores, afters))

    ruled = by_rule(left["ending"], right["opening"])
    columns = list(edges.patterns(before, left, right, after, ruled))
    numbers: dict[tuple[int, str], int] = {}
    for side, end in enumerate((-1, 0)):
        own = [plain(one[end]) for one in tokens]
        for names in (own, [shape(token, conventions.common) for token in own]):
            found = [numbers.setdefault((side, name), PATTERNS + len(numbers)) for name in names]
            columns.append(np.array(found)[sides[side]])
    doubtful = edges.is_doubtful(left["tail"], right["head"])
    weights = _log_odds(np.stack(columns, 1)[doubtful], ends[doubtful], PATTERNS + len(numbers))

    by_side = dict[str, float](), dict[str, float]()
    for (side, name), number in sorted(numbers.items()):
        if name[0] == " ":
            by_side[side][name] = weights[number]
        elif abs(weights[number]) >= _LEAST_OWN_WEIGHT:
            general = numbers[side, shape(name, conventions.common)]
            by_side[side][name] = weights[number] + weights[general]
    named = {f"{number:04x}": weight for number, weight in enumerate(weights[:PATTERNS]) if weight}
    return Edges(*by_side, named)


def _examples(notes: Notes) -> tuple[list[str], Array]:
    """Gaps, each as often as it was counted, and whether a sentence ends at each."""
    total = math.fsum(n for kind in (GAPS, TAILS, HEADS) for n in notes.get(kind, {}).values())
    step = max(1, total / _MOST_GAPS)

    def repeated(kind: str) -> Array:
        names = sorted(notes.get(kind, ()))
        totals = np.rint(np.cumsum([0, *(notes[kind][name] for name in names)]) / step)
        return np.repeat(np.array(names, object), np.diff(totals).astype(np.int64))

    inner, tails, heads = map(repeated, (GAPS, TAILS, HEADS))
    pairs = zip(tails, np.random.default_rng(0).permutation(heads), strict=False)
    gaps = [*inner, *map(JOINT.join, pairs)]
    return gaps, np.arange(len(gaps)) >= len(inner)


def _log_odds(features: Array, answers: Array, size: int) -> list[float]:
    """The weight of each of `size` features, from a row of them for each answer."""
    rows = Features(features.ravel(), np.arange(len(answers) + 1) * features.shape[1])
    keys, labels, weights = fit(rows, Targets.of(answers), 2, Schedule(least_uses=_LEAST_USES), 0)
    odds: list[float] = np.bincount(keys, np.where(labels, weights, -weights), size).tolist()
    return odds
