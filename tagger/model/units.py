"""Counts for finding words among units: the characters of a script without spaces, or syllables.

A unit's tag is its place in its token, joined to that token's tag. These counts follow from those
of the tokens, so that any corpus of split text teaches splitting too.
"""

import numpy as np

from tagger.data.batch import Spans
from tagger.data.characters import SEPARATOR
from tagger.data.scan import scan
from tagger.model.counts import Counts, Events
from tagger.runtime import ragged
from tagger.runtime.compiled import Array
from tagger.tokenize.multiwords import PLUS

# A unit is a token by itself, the last of several, or the first, second or a later one.
PLACES = "SE12M"
SINGLE, LAST, FIRST, SECOND, MIDDLE = range(5)
# If fewer tokens than this have several units, rules split the text well enough.
_LEAST_SHARE = 0.02
_MOST_TAGS = 60  # A larger tagset is cut to its commonest, since each takes five places.


def units_of(words: list[str]) -> tuple[Spans, Array]:
    """The units of all these words, and the offsets of each word's."""
    spans = Spans.of([word + " " for word in words])
    spans.codes[spans.ends] = ord(" ")
    units = scan(np.append(spans.codes, np.uint32(0)), SEPARATOR, by_unit=True).spans
    return units, np.searchsorted(units.starts, np.append(spans.starts, len(spans.codes)))


def needs_units(counts: Counts) -> bool:
    if all(word.isascii() and " " not in word for word in counts.words):
        return False
    totals = counts.word_totals()
    return bool(totals[np.diff(units_of(counts.words)[1]) > 1].sum() > _LEAST_SHARE * totals.sum())


def unit_counts(counts: Counts, cut: bool) -> Counts:
    """Unless words are `cut`, each is one unit."""
    if not cut:
        return Counts(
            counts.words, ["S" + tag for tag in counts.tags], counts.events, counts.weights
        )
    spans, offsets = units_of([word.strip() or "_" for word in counts.words])
    names, edge = [*spans.strings()], len(spans.starts)
    offsets = np.append(offsets, edge + 1)  # The boundary is a word of one unit.
    tags, coarse = _commonest_tags(counts)
    tag2, word1, tag1, word, tag = counts.events
    tag2, tag1, tag, sizes = coarse[tag2], coarse[tag1], coarse[tag], np.diff(offsets)

    def tagged(word_tag: Array, place: Array, size: Array) -> Array:
        position = np.where(
            place == size - 1, np.where(size == 1, SINGLE, LAST), FIRST + place.clip(0, 2)
        )
        return np.where(
            word_tag == len(tags), len(PLACES) * len(tags), word_tag * len(PLACES) + position
        )

    # An event for each unit of each event's word. Its history may reach into the word before.
    row = np.repeat(np.arange(len(word)), sizes[word])
    place = ragged.ranges(np.zeros(len(word), np.int64), sizes[word])
    size, size1 = sizes[word][row], sizes[word1][row]

    def back(steps: int) -> Array:
        inside = tagged(tag[row], place - steps, size)
        return np.where(place >= steps, inside, tagged(tag1[row], size1 + place - steps, size1))

    unit = offsets[word][row] + place
    unit1 = np.where(place > 0, unit - 1, offsets[word1 + 1][row] - 1)
    events = Events(back(2), unit1, back(1), unit, back(0))
    # Further back, we know a word's tag but not its length, so the event is shared between both.
    single = np.bincount(tag, counts.weights * (sizes[word] == 1)) / np.bincount(
        tag, counts.weights
    ).clip(1e-9)
    far, weights = np.flatnonzero(size1 + place < 2), counts.weights[row]
    share, ones = single[tag2[row[far]]], np.ones(len(far), np.int64)
    events.tag2[far] = tagged(tag2[row[far]], ones - 1, ones)
    longer = Events(tagged(tag2[row[far]], ones, ones + 1), *(column[far] for column in events[1:]))
    weights = np.append(weights, weights[far] * (1 - share))
    weights[far] *= share
    kept = weights > 1e-6
    events = Events(*(np.append(*pair)[kept] for pair in zip(events, longer, strict=True)))
    return Counts.from_events(
        names, [p + tag for tag in tags for p in PLACES], events, weights[kept]
    )


def _commonest_tags(counts: Counts) -> tuple[list[str], Array]:
    """Names, and the number among them of each of the counts' tags and of the boundary."""
    heads = [tag if PLUS in tag else tag.partition("|")[0] for tag in counts.tags]
    names, numbers = np.unique(heads, return_inverse=True)
    order = np.argsort(-np.bincount(numbers, counts.tag_totals()[:-1]), kind="stable")
    kept = {*names[order[:_MOST_TAGS]].tolist(), *(tag for tag in heads if PLUS in tag)}
    heads = [head if head in kept else "_" for head in heads]
    tags = sorted(set(heads))
    return tags, np.array([*map(tags.index, heads), len(tags)])
