"""What every way of learning ends in, and all that the estimator needs."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar

import numpy as np

from tagger import limits
from tagger.data.batch import Batch, Spans, chunked
from tagger.data.document import TaggedSentence
from tagger.data.sample import Sample, bounded
from tagger.data.tagset import JOINT, Labels, is_tag
from tagger.errors import TaggerError, quoted
from tagger.runtime import hashing, ragged
from tagger.runtime.compiled import F64, I32, U64, Array
from tagger.runtime.forking import lazy
from tagger.runtime.hashing import tally
from tagger.text.identity import identify
from tagger.text.spelling import word_types
from tagger.tokenize.multiwords import Multiword

Lexicon = Mapping[str, Iterable[str]]
Item = TypeVar("Item", bound=str | tuple[Any, ...])

FORGOTTEN = -1  # In place of a word or the tag two back, in counts that have been pruned.
_CHUNK_TOKENS = 1_000_000


class Events(NamedTuple):
    """A tagged word after its history. The number after the last word or tag is the boundary."""

    tag2: I32  # Two back.
    word1: I32
    tag1: I32
    word: I32
    tag: I32


class LemmaEntry(NamedTuple):
    word: str
    upos: str
    xpos: str
    feats: str
    lemma: str


@dataclass(frozen=True, eq=False)
class Counts:
    """How often each event occurred: whole numbers from gold tags, fractions from Baum-Welch.

    `a + b` and `sum(shards)` give the counts of both corpora, and `a * 2` those of one read twice.
    Everything in them is sorted, so the order of shards leaves no trace. `Tagger.train` takes them.
    """

    words: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    events: Events = field(default_factory=lambda: Events(*np.zeros((5, 0), np.int32)))
    weights: F64 = field(default_factory=lambda: np.zeros(0))
    # Keys of the tagged sentences, by which evaluation knows them again.
    fingerprints: U64 = field(default_factory=lambda: np.zeros(0, np.uint64))
    # A tag dictionary, and word classes induced from untagged text.
    lexicon: dict[str, list[str]] = field(default_factory=dict)
    classes: dict[str, list[int]] = field(default_factory=dict)
    # From a treebank: the same words under all their tags at once, and its tokens as written.
    joined: "Counts | None" = None
    tokens: "Counts | None" = None
    lemmas: dict[LemmaEntry, float] = field(default_factory=dict)
    multiwords: dict[Multiword, float] = field(default_factory=dict)
    # The words before a full stop that does not end its sentence.
    inner_stops: dict[str, float] = field(default_factory=dict)
    sample: Sample = field(default_factory=dict)  # No model keeps this.

    @staticmethod
    def from_sentences(sentences: Iterable[TaggedSentence]) -> "Counts":
        """Returns the counts of fully tagged sentences, each a list of (word, tag) pairs."""
        return sum(map(_count, chunked(filter(len, sentences), _CHUNK_TOKENS)), Counts())

    @staticmethod
    def from_events(words: list[str], tags: list[str], events: Events, weights: Array) -> "Counts":
        """Sorts the names, merges equal events and sorts those."""
        unsorted = Counts(words, tags, events, weights)
        words, tags = sorted(set(words)), sorted(set(tags))
        if (
            len(tags) > limits.TAGS and JOINT not in tags[0]
        ):  # A model merges its rarest joined tags.
            raise TaggerError(
                f"the corpus has more than {limits.TAGS:,} different tags; "
                "are words and tags the wrong way round?"
            )
        events = unsorted._renumbered(words, tags)
        width = len(tags) + 1
        current = _ranks(events.word.astype(np.int64) * width + events.tag)
        previous = _ranks(events.word1.astype(np.int64) * width + events.tag1)
        keys = (previous * (current.max(initial=0) + 1) + current) * (width + 1) + events.tag2
        ranks = _ranks(keys)
        totals = np.bincount(ranks, weights).astype(np.float64)
        examples = np.empty(len(totals), np.int64)
        examples[ranks] = np.arange(len(ranks))
        return Counts(words, tags, Events(*(column[examples] for column in events)), totals)

    def _renumbered(self, words: list[str], tags: list[str]) -> Events:
        if (words, tags) == (self.words, self.tags):
            return Events(*(column.astype(np.int32, copy=False) for column in self.events))
        word, tag = _positions(self.words, words), _positions(self.tags, tags)
        maps = (tag, word, tag, word, tag)
        return Events(*(new[column] for new, column in zip(maps, self.events, strict=True)))

    def __add__(self, other: "Counts") -> "Counts":
        if not (self.tags and other.tags):
            total = self if self.tags else other
        else:
            words, tags = sorted({*self.words, *other.words}), sorted({*self.tags, *other.tags})
            columns = zip(
                self._renumbered(words, tags), other._renumbered(words, tags), strict=True
            )
            weights = np.concatenate([self.weights, other.weights])
            total = Counts.from_events(words, tags, Events(*map(np.concatenate, columns)), weights)
        return replace(
            total,
            fingerprints=np.union1d(self.fingerprints, other.fingerprints),
            lexicon=merge_lexicons(self.lexicon, other.lexicon),
            # Two clusterings number their classes differently, so the later one stands alone.
            classes=other.classes or self.classes,
            joined=_sum(self.joined, other.joined),
            tokens=_sum(self.tokens, other.tokens),
            lemmas=_added(self.lemmas, other.lemmas),
            multiwords=_added(self.multiwords, other.multiwords),
            inner_stops=_added(self.inner_stops, other.inner_stops),
            sample=bounded(_added(self.sample, other.sample)),
        )

    def __radd__(self, zero: int) -> "Counts":
        """So that `sum` works."""
        return self if zero == 0 else NotImplemented

    def __mul__(self, factor: float) -> "Counts":
        return replace(
            self,
            weights=self.weights * factor,
            joined=self.joined and self.joined * factor,
            tokens=self.tokens and self.tokens * factor,
            lemmas=_scaled(self.lemmas, factor),
            multiwords=_scaled(self.multiwords, factor),
            inner_stops=_scaled(self.inner_stops, factor),
            sample=_scaled(self.sample, factor),
        )

    def relabelled(self, tags: list[str]) -> "Counts":
        """Returns the counts with these names for their tags. Equal names become one tag."""
        merged = Counts.from_events(self.words, tags, self.events, self.weights)
        return replace(self, tags=merged.tags, events=merged.events, weights=merged.weights)

    def with_lexicon(self, lexicon: dict[str, list[str]]) -> "Counts":
        """Returns the counts with these entries in their lexicon, and with those tags."""
        if not lexicon:
            return self
        tags = sorted(set(chain.from_iterable(lexicon.values())))
        if bad := [tag for tag in tags if not is_tag(tag)]:
            raise TaggerError(f"the lexicon has {bad[0]!r} for a tag")
        return self + replace(Counts(), tags=tags, lexicon=lexicon)

    def unpruned_rows(self, *columns: Array) -> Array | slice:
        """Returns the events in which none of these columns is forgotten."""
        if not self.is_pruned:
            return slice(None)
        return np.flatnonzero(np.logical_and.reduce([column != FORGOTTEN for column in columns]))

    @lazy
    def is_pruned(self) -> bool:
        """This is true if rare contexts have been forgotten, as in a large corpus."""
        return bool(self.events.word1.min(initial=0) == FORGOTTEN)

    @lazy
    def token_weights(self) -> Array:
        """Returns the weights that count each token once, in the part that has its word."""
        return self.weights * (self.events.word != FORGOTTEN) if self.is_pruned else self.weights

    def tag_totals(self) -> Array:
        """Returns the count of each tag, and then that of sentences."""
        return np.bincount(self.events.tag, self.token_weights, len(self.tags) + 1)

    def word_totals(self) -> Array:
        """Returns the count of each of the `words`."""
        return np.bincount(self.events.word + 1, self.weights, len(self.words) + 2)[1:-1]

    def word_tags(self) -> tuple[Array, Array, Array]:
        """Returns the words, tags and counts of the pairs that occurred."""
        real = (self.events.word < len(self.words)) & (self.events.word != FORGOTTEN)
        return tally(self.events.word[real], self.events.tag[real], self.weights[real])

    def word_pairs(self) -> tuple[Array, Array, Array]:
        """Previous words, words and counts of the pairs that occurred."""
        word1, word = self.events.word1, self.events.word
        rows = self.unpruned_rows(word1, word)
        return tally(word1[rows], word[rows], self.weights[rows])


def _sum(first: Counts | None, second: Counts | None) -> Counts | None:
    return first + second if first and second else first or second


def _scaled(tally: dict[Item, float], factor: float) -> dict[Item, float]:
    return {key: count * factor for key, count in tally.items()}


def _added(first: dict[Item, float], second: dict[Item, float]) -> dict[Item, float]:
    return {key: first.get(key, 0) + second.get(key, 0) for key in sorted({*first, *second})}


def merge_lexicons(*lexicons: Lexicon) -> dict[str, list[str]]:
    merged: dict[str, set[str]] = {}
    for word, tags in chain.from_iterable(lexicon.items() for lexicon in lexicons):
        merged.setdefault(word, set()).update([tags] if isinstance(tags, str) else tags)
    return {word: sorted(merged[word]) for word in sorted(merged) if merged[word]}


def spelled_lexicon(lexicon: Lexicon) -> dict[str, list[str]]:
    """Spells its words as a vocabulary does. A straight quote stands for both directions."""
    entries = [
        (one, lexicon[word]) for word in lexicon for one in ("“”" if word == '"' else [word])
    ]
    if not entries:
        return {}
    words, word = word_types(Batch.of([[one] for one, _ in entries]))
    return merge_lexicons(*({words[n]: tags} for n, (_, tags) in zip(word, entries, strict=True)))


def shifted(values: Array, offsets: Array, boundary: int, back: int) -> Array:
    """Returns the value `back` places before each token and each sentence's end."""
    result = np.insert(values, offsets[1:], boundary)
    for _ in range(back):
        result = np.roll(result, 1)
        result[offsets[:-1] + np.arange(len(offsets) - 1)] = boundary
    return result


def count_path(
    words: list[str],
    tags: list[str],
    word: Array,
    tag: Array,
    offsets: Array,
    weights: Array | None = None,
) -> Counts:
    """Counts from each token's word and tag, given as positions in `words` and `tags`."""
    tag2, tag1, tag = (shifted(tag, offsets, len(tags), back) for back in (2, 1, 0))
    word1, word = (shifted(word, offsets, len(words), back) for back in (1, 0))
    return Counts.from_events(
        words,
        tags,
        Events(tag2, word1, tag1, word, tag),
        np.ones(len(tag)) if weights is None else weights,
    )


def fingerprints(types: list[str], word: Array, offsets: Array) -> Array:
    """Returns a key for each sentence. It takes the result of `word_types`."""
    keys = identify(Batch(Spans.of(types), np.arange(len(types) + 1))).keys[word]
    places = ragged.ranges(np.zeros(len(offsets) - 1, np.int64), np.diff(offsets))
    return ragged.sums(hashing.mixed(hashing.mixed(keys, places), 0), offsets)


def _count(sentences: list[TaggedSentence]) -> Counts:
    pairs = list(chain.from_iterable(sentences))
    offsets = ragged.offsets_of(list(map(len, sentences)))
    batch = Batch(Batch.of([list(map(itemgetter(0), pairs))]).words, offsets)
    given = list(map(itemgetter(1), pairs))
    numbers = {name: number for number, name in enumerate(set(given))}
    for name in numbers:
        if not is_tag(name):
            raise TaggerError(f"{quoted(pairs[given.index(name)][0])} has {name!r} for a tag")
    tag = np.fromiter(map(numbers.__getitem__, given), np.int32, len(given))
    return count_tagged(batch, Labels(list(numbers), tag))


def count_tagged(batch: Batch, tags: Labels, weights: Array | None = None) -> Counts:
    """`weights` has one for each token and each sentence's end."""
    if not len(tags.numbers):
        return Counts()
    (words, word), offsets = word_types(batch), ragged.union(batch.offsets)
    counts = count_path(words, tags.names, word, tags.numbers, offsets, weights)
    keys = np.unique(fingerprints(words, word, offsets))
    return replace(
        counts, fingerprints=keys, inner_stops=_inner_stops(Labels(words, word), offsets)
    )


def _inner_stops(words: Labels, offsets: Array) -> dict[str, float]:
    is_word = np.array([name[:1].isalnum() for name in words.names])[words.numbers]
    is_word[offsets[:-1]] = False
    stops = np.flatnonzero((words.among(["."]) == 0)[:-1] & is_word[1:])
    before = Labels(
        [name.lower() for name in words.names], words.numbers[np.setdiff1d(stops, offsets) - 1]
    )
    return before.counted()


def _size(counts: Counts | None) -> int:
    return len(counts.weights) + _size(counts.joined) if counts else 0


def merge_into(partial_sums: list[Counts], new: Counts) -> list[Counts]:
    """Adds `new` to a list of partial sums. Only like sizes merge, which takes n log n in all."""
    while partial_sums and _size(partial_sums[-1]) <= 2 * _size(new):
        partial_sums, new = partial_sums[:-1], partial_sums[-1] + new
    return [*partial_sums, new]


def _positions(names: list[str], among: list[str]) -> Array:
    if names == among:
        return np.append(np.arange(len(names) + 1), FORGOTTEN).astype(np.int32)
    position = {name: number for number, name in enumerate(among)}
    return np.array([*map(position.__getitem__, names), len(among), FORGOTTEN], np.int32)


def _ranks(keys: Array) -> Array:
    """`np.unique`'s inverse, sorting only the distinct keys."""
    numbers, firsts = hashing.number(keys)
    ranks = np.empty(len(firsts), np.int64)
    ranks[np.argsort(keys[firsts])] = np.arange(len(firsts))
    return ranks[numbers]
