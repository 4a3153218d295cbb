"""One hidden Markov model over words, and the one estimator that makes it from counts."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from tagger.model.counts import Counts
from tagger.model.scores import lexical, neighbours, smoothing
from tagger.model.scores.emissions import Emissions
from tagger.model.scores.neighbours import Neighbours
from tagger.model.scores.smoothing import Contexts
from tagger.model.scores.transitions import Transitions
from tagger.model.settings import Settings
from tagger.model.vocabulary import word_keys
from tagger.runtime.forking import lazy
from tagger.runtime.parallel import together
from tagger.text.spelling import spell_words


@dataclass(frozen=True, eq=False)
class Layer:
    tags: list[str]
    order: int
    contexts: Contexts
    emissions: Emissions
    neighbours: Neighbours

    @lazy
    def transitions(self) -> Transitions:
        return Transitions(self.contexts.bigrams, self.contexts.trie.cells, self.order)


def estimate_layer(counts: Counts, settings: Settings, **options: bool) -> Layer:
    emissions, contexts, neighbours = together(*estimators(counts, settings, **options))
    return Layer(counts.tags, settings.order, contexts, emissions, neighbours)


def estimate_joined(counts: Counts, seed: int) -> Layer:
    """Its candidates are few already, since they must agree with the main tag."""
    return estimate_layer(counts, Settings(seed=seed), shortlists=False)


def estimators(
    counts: Counts,
    settings: Settings,
    word_contexts: bool = True,
    of_words: bool = True,
    shortlists: bool = True,
) -> list[Callable[[], Any]]:
    """Returns the tasks that estimate a layer's emissions, contexts and neighbours, longest first.

    The emission has an exponent above 1, except in character models and pruned ones. Only a layer
    whose decoder `shortlists` tags needs neighbours.
    """
    spelled = spell_words(counts.words)
    keys = word_keys(spelled)
    contextual, gamma = settings.smoothing == "contextual", settings.added_count
    context_keys = smoothing.context_keys(counts, keys) if contextual and word_contexts else None

    def estimate_contexts() -> Contexts:
        if contextual:
            return smoothing.contextual(counts, context_keys, settings.order)
        return smoothing.classroom(counts, settings.order, gamma)

    def estimate_emissions() -> Emissions:
        if not contextual:
            return lexical.classroom(counts, keys, gamma)
        alone = lexical.contextual(counts, spelled, keys, settings.seed)
        return (
            lexical.beside_neighbours(alone)
            if word_contexts and of_words and not counts.is_pruned
            else alone
        )

    def estimate_neighbours() -> Neighbours:
        if context_keys is None or not shortlists:
            return Neighbours.none(len(counts.tags))
        return neighbours.estimate(counts, context_keys)

    return [estimate_emissions, estimate_contexts, estimate_neighbours]
