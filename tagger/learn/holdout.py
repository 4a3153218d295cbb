"""Keeping tagged sentences out of training, and scoring a model on them."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from tagger.data.columns import TAG
from tagger.data.document import Document, TaggedSentence
from tagger.errors import TaggerError
from tagger.model.model import Model
from tagger.pipeline.stages import Pipeline, Request
from tagger.runtime import ragged

Item = TypeVar("Item")
_STRETCHES = 10


def held_out(items: Sequence[Item], share: float, turn: int = 0) -> tuple[list[Item], list[Item]]:
    """The rest, and `share` of the items. Each turn holds out others.

    They come in ten stretches across the corpus: every genre is sampled, yet few documents are on
    both sides, as they would be with sentences drawn one by one.
    """
    count = min(max(1, round(share * len(items))), len(items) - 1)
    if count < 1:
        raise TaggerError("at least two sentences are needed to hold some out")
    places = np.arange(len(items))
    stretches = np.minimum(_STRETCHES, count)
    phase = (-(places + 1) * stretches / len(items) - turn * share) % 1
    chosen = np.isin(places, np.argsort(phase, kind="stable")[:count])
    return [items[n] for n in places[~chosen]], [items[n] for n in places[chosen]]


def held_out_documents(
    documents: list[Document], share: float
) -> tuple[list[Document], list[Document]]:
    """`held_out`, of their sentences."""
    documents = [document.without_empty() for document in documents]
    bounds = ragged.offsets_of([len(document.batch.offsets) - 1 for document in documents])
    is_out = np.isin(np.arange(bounds[-1]), held_out(range(bounds[-1]), share)[1])
    masks = np.split(is_out, bounds[1:-1])
    rest, out = (
        [d.select(m == side) for d, m in zip(documents, masks, strict=True)] for side in (0, 1)
    )
    return rest, out


def correct(model: Model, gold: Sequence[TaggedSentence]) -> int:
    """How many of the gold tags the model gives."""
    done = Pipeline(model).run(Document.of(gold), Request())
    return int(done.given_tags(model.column).equals(done.annotations.columns[TAG]).sum())
