"""A model, and the one estimator that makes it from counts."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from tagger.errors import TaggerError
from tagger.model import contexts, emissions, neighbours
from tagger.model.contexts import Contexts
from tagger.model.counts import Counts
from tagger.model.emissions import Emissions
from tagger.model.neighbours import Neighbours
from tagger.model.settings import Settings
from tagger.model.vocabulary import word_keys
from tagger.parallel import together
from tagger.text.conventions import Conventions, learn_conventions
from tagger.text.spelling import spell_words

# fmt: off
UNIVERSAL_TAGS = frozenset({
    "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN",
    "PUNCT", "SCONJ", "SYM", "VERB", "X",
})
# fmt: on


@dataclass(frozen=True, eq=False)
class Model:
    settings: Settings
    counts: Counts
    contexts: Contexts
    emissions: Emissions
    neighbours: Neighbours
    conventions: Conventions

    @property
    def tags(self) -> list[str]:
        return self.counts.tags

    @cached_property
    def temperature(self) -> float:
        """What scores are divided by to give posteriors.

        The word-context terms overlap, so raw posteriors are too sure, and the more so the more
        words are known. The line was fitted to the best temperatures on the held-out dev splits.
        """
        if self.settings.smoothing != "contextual":
            return 1.0
        totals = self.counts.word_totals()
        new_words = totals[totals < 1.5].sum() / totals.sum()  # By Good-Turing.
        return self.emissions.word_weight * float(max(1.15, 1.57 - 3.6 * new_words))

    @property
    def column(self) -> str:
        """The column of CoNLL-U that this model's tags belong in."""
        if self.settings.column:
            return self.settings.column
        if not UNIVERSAL_TAGS.issuperset(tag.partition("|")[0] for tag in self.tags):
            return "xpos"
        return "morph" if any("|" in tag for tag in self.tags) else "upos"


def estimate(counts: Counts, settings: Settings, word_contexts: bool = True) -> Model:
    if not counts.words:
        raise TaggerError("nothing to train on: there are no tagged sentences")
    spelled = spell_words(counts.words)
    keys = word_keys(spelled)
    contextual, gamma = settings.smoothing == "contextual", settings.added_count
    context_keys = contexts.context_keys(counts, keys) if contextual and word_contexts else None

    def estimate_contexts() -> Contexts:
        if contextual:
            return contexts.contextual(counts, context_keys, settings.order)
        return contexts.classroom(counts, settings.order, gamma)

    def estimate_emissions() -> Emissions:
        if not contextual:
            return emissions.classroom(counts, keys, gamma)
        alone = emissions.contextual(counts, spelled, keys, settings.seed)
        return alone.beside_neighbours() if word_contexts else alone

    def estimate_neighbours() -> Neighbours:
        if context_keys is None:
            return Neighbours.none(len(counts.tags))
        return neighbours.estimate(counts, context_keys)

    parts: list[Any] = together(
        estimate_contexts,
        estimate_emissions,
        estimate_neighbours,
        lambda: learn_conventions(counts.words, *counts.word_pairs()),
    )
    return Model(settings, counts, *parts)
