"""Training the classifiers that look at a word's sentence: of its features, and of some lemmas."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tagger.classify.loglinear import Candidates, Classifier
from tagger.classify.training import Features, Schedule, Targets, fit
from tagger.data.batch import Batch
from tagger.data.sample import Sample, SampledSentence, in_order
from tagger.data.tagset import Labels
from tagger.model.counts import Counts, count_tagged
from tagger.model.layer import Layer, estimate_joined
from tagger.model.lemmas.lemmatiser import homographs
from tagger.model.model import Model
from tagger.model.morphology.parts import Morphology, common_parts
from tagger.pipeline.morphology import Morphologist, Proposal
from tagger.runtime import ragged
from tagger.runtime.compiled import Array
from tagger.runtime.parallel import ordered_map

_FOLDS = 5
_FEWEST_SENTENCES = 50
_SURE_IN_TRAINING = 0.995
# Chosen on the dev sets of seven treebanks.
_SCHEDULE = Schedule(
    passes=4,
    rate=0.02,
    l2=0.03,
    dropout=0.2,
    least_uses=2,
    sharpening=1.0,
    smallest_weight=0.008,
    weight_step=1 / 128,
)
_LEMMA_SCHEDULE = _SCHEDULE._replace(passes=6, rate=0.1, l2=0.0)


class Gold(NamedTuple):
    """Sentences with the number of each word's joined tag."""

    batch: Batch
    tags: Array


class _Examples(NamedTuple):
    features: Array
    candidates: Candidates
    answers: Array


def gold_of(sentences: list[SampledSentence], tags: list[str]) -> Gold:
    """Leaves out the sentences that have a tag which is not among these."""
    numbers = {tag: number for number, tag in enumerate(tags)}
    kept = [one for one in sentences if all(map(numbers.__contains__, one.tags))]
    found = np.array([numbers[tag] for one in kept for tag in one.tags], np.int32)
    return Gold(Batch.of([one.words for one in kept]), found)


def train_morphology(model: Model, sample: Sample) -> Morphology | None:
    """Each fold's candidates come from an HMM of the other folds, which errs as on new text."""
    if not model.joined or len(sample) < _FEWEST_SENTENCES:
        return None
    tags, sentences = model.joined.tags, in_order(sample)
    bounds = [len(sentences) * fold // _FOLDS for fold in range(_FOLDS + 1)]
    folds = [gold_of(sentences[start:end], tags) for start, end in pairwise(bounds)]
    counts = [count_tagged(gold.batch, Labels(tags, gold.tags)) for gold in folds]
    if not all(one.words for one in counts):
        return None

    def layer_without(fold: int) -> Layer:
        rest = sum(counts[:fold] + counts[fold + 1 :], Counts(classes=model.counts.classes))
        return estimate_joined(rest, model.settings.seed)

    return fit_morphology(model, zip(ordered_map(layer_without, range(_FOLDS)), folds, strict=True))


def fit_morphology(model: Model, trials: Iterable[tuple[Layer, Gold]]) -> Morphology | None:
    """Takes layers that have the model's joined tags, each with sentences that it has not seen."""
    each = (_examples(Morphologist(model, layer), model, gold) for layer, gold in trials)
    found = list(filter(None, each))
    if not found:
        return None
    features, candidates, answers = zip(*found, strict=True)
    parts = common_parts(model.joined_tags)
    targets, seed = Targets.of(np.concatenate(answers)), model.settings.seed
    choices = Candidates.concatenated(candidates)
    weights = fit(Features.of(*features), targets, len(parts), _SCHEDULE, seed, choices)
    return Morphology(parts, weights.classifier(len(parts)))


def _examples(morphologist: Morphologist, model: Model, gold: Gold) -> _Examples | None:
    """Returns the words in doubt whose right tag is among their candidates."""
    proposal = morphologist.propose(gold.batch, model.refined[gold.tags], _SURE_IN_TRAINING)
    owners = ragged.owners(proposal.offsets)
    right = np.flatnonzero(proposal.candidates == gold.tags[proposal.words][owners])
    if not len(right):
        return None
    words, kept = owners[right], np.isin(owners, owners[right])
    offsets = ragged.offsets_of(np.diff(proposal.offsets)[words])
    answerable = Proposal(
        proposal.tags,
        proposal.words[words],
        offsets,
        proposal.candidates[kept],
        proposal.posteriors[kept],
    )
    features = morphologist.context(gold.batch, answerable).features
    return _Examples(features, morphologist.candidates(answerable), right - proposal.offsets[words])


def train_homographs(model: Model, sample: Sample) -> Classifier | None:
    """Learns to choose among the lemmas of a word that has several under one tag."""
    if not model.lemmatiser:
        return None
    tags = set(model.joined_tags)
    sentences = [one for one in in_order(sample) if tags.issuperset(one.tags)]
    gold = gold_of(sentences, model.joined_tags)
    choice = homographs(model.lemmatiser, gold.batch, gold.tags, model.lexis)
    if not choice:
        return None
    lemmas = np.array([lemma for one in sentences for lemma in one.lemmas], object)[choice.words]
    offsets = choice.candidates.offsets
    is_right = np.array(choice.lemmas, object) == lemmas[ragged.owners(offsets)]
    # A word whose lemma is none of them, such as a typo, is taken to have the commonest.
    targets = Targets.of(ragged.argmax(is_right, offsets) - offsets[:-1])
    features, seed = Features.of(choice.features), model.settings.seed
    return fit(features, targets, 1, _LEMMA_SCHEDULE, seed, choice.candidates).classifier(1)
