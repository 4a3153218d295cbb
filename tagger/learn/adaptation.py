"""Adding a small corpus to the counts of a model that is already trained."""

from dataclasses import replace

import numpy as np

from tagger.data.batch import Spans
from tagger.data.columns import FILLED, LEMMA, TAG, TAG_COLUMNS
from tagger.data.document import Document
from tagger.data.tagset import Labels
from tagger.learn.annotations import TokenWeights
from tagger.learn.material import Material
from tagger.model.counts import count_tagged, shifted
from tagger.model.model import Model
from tagger.pipeline.stages import Pipeline, Request
from tagger.runtime import ragged
from tagger.runtime.compiled import Array

# Beside the counts of a corpus large enough to be pruned, one more would change nothing. So a token
# counts this many times, and one that corrects the model far more. Chosen on EWT's dev set.
_TOKEN_WEIGHT, _CORRECTION_WEIGHT = 8.0, 1000.0


def adapted(start: Model, material: Material, is_simple: bool) -> Material:
    """Unless it `is_simple`, learning goes on from the main tag alone, where tags are added."""
    adds_tags = bool({*material.first_seen} - {""})
    if not start.counts.is_pruned or not adds_tags:
        base = start.main_counts if adds_tags or not is_simple else start.counts
        return replace(material, known=base + material.known)
    if (
        not is_simple
        or not {*material.first_seen} <= {"", *start.tagset.names}
        or material.known.words
    ):
        return replace(material, known=start.main_counts + material.known * _TOKEN_WEIGHT)
    document, pipeline = Document.of(material.tagged), Pipeline(start)
    ours = pipeline.run(replace(document), Request()).annotations.columns[TAG]
    kept = pipeline.run(document, Request(keep_tags=True)).annotations.columns[TAG]
    weights = _event_weights(document, ~kept.equals(ours))
    new = count_tagged(document.batch, Labels(start.main.tags, kept.numbers), weights)
    return replace(material, known=start.counts + new + material.known, tagged=[])


def _event_weights(document: Document, corrects: Array) -> Array:
    """A correction weighs on its word's event, and on the next, which has that as context."""
    offsets = ragged.union(document.batch.offsets)
    touched = shifted(corrects, offsets, False, 0) | shifted(corrects, offsets, False, 1)
    return np.where(touched, _CORRECTION_WEIGHT, _TOKEN_WEIGHT)


def revised(pipeline: Pipeline, document: Document) -> tuple[Document, TokenWeights | None]:
    """Fills in the columns of tags that the document lacks, and weighs what it corrects.

    Otherwise a table of only tags and lemmas would teach that its words have no features.
    """
    model = pipeline.model
    lacking = {*TAG_COLUMNS} & {*model.columns} - {*document.given, *FILLED[model.column]}
    has_new_tags = not {*document.given_tags(model.column).names} <= {*model.tagset.names}
    if has_new_tags or not (lacking or model.counts.is_pruned):
        return document, None
    request = Request(keep_tags=True, columns=model.columns)
    ours = pipeline.run(replace(document), request).annotations.columns
    filled = {name: Spans.of(ours[name].names).take(ours[name].numbers) for name in lacking}
    document = replace(document, given=document.given | filled)
    if not model.counts.is_pruned:
        return document, None

    def corrected(*names: str) -> Array:
        differs = np.zeros(len(ours[TAG].numbers), np.bool_)
        for name in {*names} & {*document.given} & {*ours}:
            differs |= ~Labels.of(document.given[name]).equals(ours[name])
        return differs

    lemmas = np.where(corrected(LEMMA), _CORRECTION_WEIGHT, 1.0)
    return document, TokenWeights(_event_weights(document, corrected(*TAG_COLUMNS)), lemmas)
