"""Adding a small corpus to the counts of a model that is already trained."""

from dataclasses import replace

import numpy as np

from tagger.data.columns import TAG
from tagger.data.document import Document
from tagger.data.tagset import Labels
from tagger.learn.material import Material
from tagger.model.counts import count_tagged, shifted
from tagger.model.model import Model
from tagger.pipeline.stages import Pipeline, Request
from tagger.runtime import ragged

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
    corrects = ~kept.equals(ours)
    offsets = ragged.union(document.batch.offsets)
    # A word's event, and the next, which has it as context.
    touched = shifted(corrects, offsets, False, 0) | shifted(corrects, offsets, False, 1)
    weights = np.where(touched, _CORRECTION_WEIGHT, _TOKEN_WEIGHT)
    new = count_tagged(document.batch, Labels(start.main.tags, kept.numbers), weights)
    return replace(material, known=start.counts + new + material.known, tagged=[])
