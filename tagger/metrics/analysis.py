"""Why the words of a sentence got their lemmas and their features."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from tagger.classify.loglinear import NO_FEATURE, candidate_scores
from tagger.data.batch import Batch, Spans
from tagger.data.columns import FEATS, LEMMA, TAG
from tagger.data.document import Document
from tagger.model.lemmas import lemmatiser
from tagger.model.lemmas.edits import Edit
from tagger.model.lemmas.tables import lowered, plain_form
from tagger.model.model import Model
from tagger.model.morphology.context import feature_groups
from tagger.model.morphology.parts import Morphology, parts_of
from tagger.pipeline.morphology import Morphologist
from tagger.pipeline.stages import Pipeline, Request
from tagger.runtime.compiled import Array

_LEMMA_REASONS = {
    lemmatiser.GIVEN: "the dictionary that was given lists it",
    lemmatiser.CORPUS: "the corpus has it for this word and tag",
    lemmatiser.CONTEXT: "the corpus has several, and its context chose",
    lemmatiser.UNINFLECTED: "such a token does not inflect",
    lemmatiser.DICTIONARY: "the model's dictionary lists it",
    lemmatiser.CLOSED: "it is the corpus's auxiliary that starts most like this one",
}
_MOST_REASONS = 2


@dataclass(frozen=True)
class Analysis:
    """A word's further columns. One that the model lacks is "", as is its reason."""

    word: str
    lemma: str
    lemma_reason: str
    features: str
    features_reason: str


def analyses(pipeline: Pipeline, batch: Batch, main_tags: list[str]) -> list[Analysis]:
    """Takes one sentence with its main tags. Returns nothing if the model has no such columns."""
    model, words = pipeline.model, batch.words.strings()
    if LEMMA not in model.columns and not (model.joined and FEATS in model.columns):
        return []
    document = Document(batch, given={TAG: Spans.of(main_tags)})
    refiner = pipeline.refiner
    tags = refiner.joined_tags(pipeline.run(document, Request(keep_tags=True)))
    lemmas = lemma_reasons = features = feature_reasons = [""] * len(words)
    if LEMMA in model.columns:
        found, sources = refiner.lemmas(batch, tags)
        lemmas = found.strings()
        lemma_reasons = list(map(_lemma_reason, words, lemmas, sources.tolist()))
    if refiner.morphologist and FEATS in model.columns:
        features = [model.finest.values[FEATS][tag] for tag in tags.tolist()]
        main = document.annotations.columns[TAG].numbers
        feature_reasons = _feature_reasons(model, refiner.morphologist, batch, main, tags)
    return list(map(Analysis, words, lemmas, lemma_reasons, features, feature_reasons))


def _lemma_reason(word: str, lemma: str, source: int) -> str:
    if source != lemmatiser.EDIT:
        return _LEMMA_REASONS[source]
    edit = Edit.between(lowered(plain_form(word)), lowered(lemma))
    return f"the likeliest edit for a new word: {edit.describe()}"


def _feature_reasons(
    model: Model, morphologist: Morphologist, batch: Batch, main: Array, chosen: Array
) -> list[str]:
    proposal, reasons = morphologist.propose(batch, main), ["the HMM is sure"] * len(chosen)
    if not len(proposal.words):
        return reasons
    candidates, context = morphologist.candidates(proposal), morphologist.context(batch, proposal)
    # What each group of features adds to each candidate's score.
    groups, effects = feature_groups(), {}
    for name, columns in groups.items() if model.morphology else ():
        alone = np.full_like(context.features, NO_FEATURE)
        alone[:, columns] = context.features[:, columns]
        scores = candidate_scores(cast(Morphology, model.morphology).classifier, alone, candidates)
        effects[name] = scores - candidates.priors
    for number, word in enumerate(proposal.words.tolist()):
        places = range(proposal.offsets[number], proposal.offsets[number + 1])
        ranked = sorted(
            places, key=lambda n: (proposal.candidates[n] != chosen[word], -proposal.posteriors[n])
        )
        if len(ranked) < 2:
            continue
        ours, rival = (parts_of(model.joined_tags[proposal.candidates[n]]) for n in ranked[:2])
        chances = " to ".join(f"{proposal.posteriors[n]:.0%}" for n in ranked[:2])
        clauses = [f"{_only(ours, rival)} over {_only(rival, ours)}: the HMM gives {chances}"]
        others = dict(zip(groups, [-1, *context.neighbours[number].tolist()], strict=True))
        leads = {name: effect[ranked[0]] - effect[ranked[1]] for name, effect in effects.items()}
        for name in sorted(leads, key=lambda name: -abs(leads[name]))[:_MOST_REASONS]:
            which = f" ({batch.words.string(others[name])})" if others[name] >= 0 else ""
            clauses.append(f"{name}{which} {leads[name]:+.2f}")
        reasons[word] = "; ".join(clauses)
    return reasons


def _only(parts: list[str], others: list[str]) -> str:
    return "|".join(part for part in parts if part not in others) or "nothing more"
