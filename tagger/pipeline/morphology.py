"""Choosing each word's XPOS and FEATS, among the joined tags that agree with its main tag.

The joined HMM proposes candidates. Where it is in doubt, the classifier scores each by its
posterior and by the weights of its parts, which see further than two tags back.
"""

from typing import NamedTuple

import numpy as np

from tagger.classify.loglinear import Candidates, candidate_scores
from tagger.data.batch import Batch
from tagger.decode.candidates import Pruning
from tagger.decode.decoder import Decoder
from tagger.decode.groups import build_lattice
from tagger.decode.posteriors import posteriors
from tagger.model.layer import Layer
from tagger.model.model import Model
from tagger.model.morphology.context import Context, context_of
from tagger.model.morphology.parts import common_parts, part_table
from tagger.runtime import ragged
from tagger.runtime.compiled import Array

# These were chosen on the dev sets of seven treebanks.
_PRUNING = Pruning(ratio=0.002, most=12, beam=7.0)
_TEMPERATURE, _POSTERIOR_WEIGHT = 1.5, 1.0
_LEAST_POSTERIOR = 0.005  # A candidate that is less likely is not considered.
SURE = 0.9  # A word whose likeliest candidate is so likely keeps it.


class Proposal(NamedTuple):
    """What the joined HMM says of a batch."""

    tags: Array  # The likeliest of each word.
    words: Array  # Those that are in doubt.
    offsets: Array  # Each of those has some of the candidates.
    candidates: Array
    posteriors: Array


class Morphologist:
    """It can be shared between threads. `layer` is the model's joined one, or a fold's."""

    def __init__(self, model: Model, layer: Layer) -> None:
        parts = model.morphology.parts if model.morphology else common_parts(layer.tags)
        self._model, self._labels = model, np.packbits(part_table(layer.tags, parts), axis=1)
        self._decoder = Decoder(layer, _PRUNING, model.refined)
        self._each_alone = np.arange(len(layer.tags), dtype=np.int32)

    def propose(self, batch: Batch, main_tags: Array, sure: float = SURE) -> Proposal:
        with self._decoder.workspace() as space:
            lattice = build_lattice(space, batch, main_tags)
            found = posteriors(lattice, _TEMPERATURE, self._each_alone)
            columns = lattice.words()
            words = np.flatnonzero(columns["count"] > 1)
            counts = columns["count"][words].astype(np.int64)
            places = ragged.ranges(columns["first"][words].astype(np.int64), counts)
            tags = space.graph.value.candidates["tag"][places]
        probabilities, owners = found.candidates[places], np.repeat(np.arange(len(words)), counts)
        kept = probabilities >= _LEAST_POSTERIOR
        kept &= (np.bincount(owners, probabilities >= sure) == 0)[owners]
        counts = np.bincount(owners[kept], minlength=len(words))
        offsets = ragged.offsets_of(counts[counts > 0])
        return Proposal(
            found.likeliest, words[counts > 0], offsets, tags[kept], probabilities[kept]
        )

    def candidates(self, proposal: Proposal) -> Candidates:
        """Returns them for the classifier, without the parts that a word's candidates share."""
        owners, has_part = ragged.owners(proposal.offsets), self._labels[proposal.candidates]
        has_part &= ~np.bitwise_and.reduceat(has_part, proposal.offsets[:-1])[owners]
        has_part = np.unpackbits(has_part, axis=1).view(np.bool_)
        numbers, labels = np.divmod(np.flatnonzero(has_part), has_part.shape[1])
        offsets = ragged.offsets_of(np.bincount(numbers, minlength=len(owners)))
        priors = _POSTERIOR_WEIGHT * np.log(proposal.posteriors)
        return Candidates(proposal.offsets, owners, offsets, labels, priors.astype(np.float32))

    def context(self, batch: Batch, proposal: Proposal) -> Context:
        return context_of(batch, proposal.tags, proposal.words, self._model.lexis)

    def tags(self, batch: Batch, main_tags: Array) -> Array:
        """Returns each word's joined tag."""
        proposal, morphology = self.propose(batch, main_tags), self._model.morphology
        if morphology and len(proposal.words):
            features = self.context(batch, proposal).features
            scores = candidate_scores(morphology.classifier, features, self.candidates(proposal))
            best = ragged.argmax(scores, proposal.offsets)
            proposal.tags[proposal.words] = proposal.candidates[best]
        return proposal.tags
