"""A model: its counts, and all that is estimated from them."""

from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from tagger import limits
from tagger.data.batch import Spans
from tagger.data.characters import CHARACTERS
from tagger.data.columns import FILLED, LEMMA, TAG, TAG_COLUMNS, UPOS, XPOS
from tagger.data.tagset import JOINT, UNLABELLED, Tagset
from tagger.errors import TaggerError
from tagger.model.counts import Counts
from tagger.model.layer import Layer, estimate_joined, estimate_layer, estimators
from tagger.model.lemmas.lemmatiser import Lemmatiser
from tagger.model.morphology.context import Lexis
from tagger.model.morphology.parts import Morphology, TagKeys
from tagger.model.pruning import pruned
from tagger.model.settings import Settings
from tagger.model.units import needs_units, unit_counts
from tagger.runtime.compiled import Array, Handle
from tagger.runtime.forking import lazy
from tagger.runtime.parallel import together
from tagger.tokenize.boundaries import Boundaries, Vocabulary
from tagger.tokenize.conventions import Conventions, learn_conventions

# Rules cut a token such as "don't" into its words. Past this share of other tokens that have
# several, or with any whose words are not its parts, a model learns to expand them.
_STRAY_MULTIWORDS = 0.005


@dataclass(frozen=True, eq=False)
class Model:
    settings: Settings
    counts: Counts
    conventions: Conventions
    main: Layer
    joined: Layer | None = None  # Over UPOS, XPOS and FEATS at once, to refine the main tags.
    units: Layer | None = None  # To find tokens, and those that have several words, in raw text.
    boundaries: Boundaries | None = None
    morphology: Morphology | None = None
    lemmatiser: Lemmatiser | None = None

    @lazy
    def tagset(self) -> Tagset:
        return Tagset(self.main.tags, self.settings.column)

    @property
    def column(self) -> str:
        """The column of CoNLL-U that the main tag belongs in."""
        return self.tagset.column

    @property
    def cuts_units(self) -> bool:
        """Whether its tokens may be made of several units."""
        return bool(self.units) and any(tag[0] != "S" for tag in cast(Layer, self.units).tags)

    @lazy
    def vocabulary(self) -> Vocabulary:
        """This is what the boundary classifier knows of words."""
        tag_keys = Spans.of(self.main.tags).keys()
        return Vocabulary(self.main.emissions.vocabulary, tag_keys, CHARACTERS)

    @lazy
    def finest(self) -> Tagset:
        return Tagset(self.joined.tags, self.column) if self.joined else self.tagset

    @lazy
    def joined_tags(self) -> list[str]:
        """These are the finest tags, each with all three columns."""
        values, blank = self.finest.values, [UNLABELLED] * len(self.finest.tags)
        return list(
            map(JOINT.join, zip(*(values.get(name, blank) for name in TAG_COLUMNS), strict=True))
        )

    @lazy
    def lexis(self) -> Handle[Lexis]:
        return Handle(Lexis(TagKeys.of(self.joined_tags), self.main.emissions.classes, CHARACTERS))

    @lazy
    def any_lemmatiser(self) -> Lemmatiser:
        """A model of format 3 has only the counts to make its lemmatiser from."""
        if self.lemmatiser:
            return self.lemmatiser
        from tagger.model.lemmas.estimation import estimate_lemmatiser

        return estimate_lemmatiser(self.counts, None, self.settings.seed)

    @lazy
    def columns(self) -> list[str]:
        """Those of CoNLL-U that it can fill."""
        values = self.finest.values
        filled = [name for name in TAG_COLUMNS if {*values.get(name, ())} - {UNLABELLED}]
        tags = [name for name in TAG_COLUMNS if name in filled or name in FILLED[self.column]]
        return [LEMMA] * bool(self.lemmatiser or self.counts.lemmas) + tags

    @lazy
    def all_tags(self) -> frozenset[str]:
        """The values of its UPOS and XPOS columns."""
        values = self.finest.values
        return frozenset(tag for name in (TAG, UPOS, XPOS) for tag in values.get(name, ()))

    @lazy
    def refined(self) -> Array:
        """For each joined tag, the number of the main layer's tag that it refines, or -1."""
        numbers = {tag: number for number, tag in enumerate(self.main.tags)}
        tags = _refined(self.joined.tags if self.joined else [], self.tagset)
        return np.array([numbers.get(tag, -1) for tag in tags], np.int32)

    @lazy
    def main_counts(self) -> Counts:
        """The counts under the main tag alone."""
        if self.tagset.names == self.main.tags:
            return self.counts
        return self.counts.relabelled(self.tagset.values[TAG])

    @lazy
    def temperature(self) -> float:
        """What scores are divided by to give posteriors.

        The word-context terms overlap, so raw posteriors are too sure, and the more so the more
        words are known. The line was fitted to the best temperatures on the held-out dev splits.
        """
        if self.settings.smoothing != "contextual":
            return 1.0
        rows = self.main.emissions.vocabulary  # Unlike the counts, it is in memory anyway.
        totals = np.add.reduceat(rows.weights, rows.offsets[:-1], dtype=np.float64)
        totals = totals[: len(self.counts.words)]  # The rest are for all letter cases.
        new_words = totals[totals < 1.5].sum() / totals.sum()  # By Good-Turing.
        return self.main.emissions.word_weight * float(max(1.15, 1.57 - 3.6 * new_words))


def estimate(counts: Counts, settings: Settings, word_contexts: bool = True) -> Model:
    if not counts.words:
        raise TaggerError("nothing to train on: there are no tagged sentences")
    tagset, plain = Tagset(counts.tags, settings.column), Settings(seed=settings.seed)
    contracted = _contracted(counts)
    counts = _useful(counts, tagset)
    whole, counts = counts, replace(pruned(counts), joined=counts.joined and pruned(counts.joined))
    emissions, contexts, neighbours, joined, units, conventions = together(
        *estimators(counts, settings, word_contexts),
        lambda: (
            counts.joined
            and estimate_joined(replace(counts.joined, classes=counts.classes), plain.seed)
        ),
        lambda: _units_layer(whole, plain),
        lambda: conventions_of(whole),  # Last, as it holds the GIL, which the others need to start.
    )
    if not counts.multiwords:  # The rules cut each such token into its words.
        conventions = replace(conventions, contracted=contracted)
    main = Layer(counts.tags, settings.order, contexts, emissions, neighbours)
    return Model(settings, replace(counts, sample={}), conventions, main, joined, units)


def _units_layer(counts: Counts, settings: Settings) -> Layer | None:
    cuts = needs_units(tokens := counts.tokens or counts)
    if not (cuts or counts.tokens):
        return None
    return estimate_layer(unit_counts(tokens, cuts), settings, of_words=not cuts)


def conventions_of(counts: Counts) -> Conventions:
    tokens = counts.tokens or counts
    return learn_conventions(tokens.words, *tokens.word_pairs(), counts.inner_stops)


def _refined(joined: list[str], tagset: Tagset) -> list[str]:
    """The tag of the main layer that each joined one implies."""
    if not joined:
        return []
    if width := tagset.tags[0].count(JOINT):
        return [JOINT.join(tag.split(JOINT)[: width + 1]) for tag in joined]
    return Tagset(joined, tagset.column).values[TAG]


def _contracted(counts: Counts) -> frozenset[str]:
    return frozenset(word for entry in counts.multiwords for word in entry.words[1:])


def _useful(counts: Counts, tagset: Tagset) -> Counts:
    """Without the further counts that would add nothing."""
    share = (
        sum(n for one, n in counts.multiwords.items() if "'" not in one.token)
        / counts.weights.sum()
    )
    is_irregular = any(one.token != "".join(one.words) for one in counts.multiwords)
    if not (is_irregular or share > _STRAY_MULTIWORDS):
        counts = replace(counts, tokens=None, multiwords={})
    joined = counts.joined
    if joined:
        values = Tagset(joined.tags, tagset.column).values
        others = (values[name] for name in TAG_COLUMNS if name not in tagset.values)
        joined = (
            _covering(joined, tagset)
            if any({*column} != {UNLABELLED} for column in others)
            else None
        )
    return replace(counts, joined=joined)


def _covering(joined: Counts, tagset: Tagset) -> Counts:
    """With a tag to refine each of the main layer's, and no more than fit."""

    def bare(values: dict[str, list[str]], number: int) -> str:
        parts = (
            values[name][number] if name in tagset.values else UNLABELLED for name in TAG_COLUMNS
        )
        return JOINT.join(parts)

    values, room = Tagset(joined.tags, tagset.column).values, limits.TAGS - len(tagset.tags)
    if len(joined.tags) > room:
        rare = set(np.argsort(-joined.tag_totals()[:-1], kind="stable")[room:].tolist())
        joined = joined.relabelled(
            [bare(values, n) if n in rare else tag for n, tag in enumerate(joined.tags)]
        )
    covered = set(_refined(joined.tags, tagset))
    lacking = [bare(tagset.values, n) for n, tag in enumerate(tagset.tags) if tag not in covered]
    return joined + Counts(tags=lacking)
