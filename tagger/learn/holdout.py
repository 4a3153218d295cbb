"""Keeping tagged sentences out of training, and scoring a model on them."""

from collections.abc import Sequence
from itertools import chain
from typing import TypeVar

import numpy as np

from tagger.errors import TaggerError
from tagger.lattice.decoder import Decoder
from tagger.model.counts import TaggedSentence
from tagger.model.model import Model
from tagger.text.batch import Batch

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


def correct(model: Model, gold: Sequence[TaggedSentence]) -> int:
    """How many of the gold tags the model gives."""
    decoder = Decoder(model)
    decoded = decoder.decode(Batch.of([[word for word, _ in one] for one in gold]))
    pairs = zip(decoded.tags.tolist(), chain.from_iterable(gold), strict=True)
    return sum(model.tags[ours] == tag for ours, (_, tag) in pairs)
