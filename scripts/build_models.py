"""Rebuild the bundled model from the UD English Web Treebank and the model-labelled text.

    python scripts/build_models.py DATA

DATA holds `ud/` and `silver/`, as corpora/README.md describes. Equal data gives equal bytes, so git
shows a change only when the model has really changed.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from tagger.catalogue import ENGLISH
from tagger.data.document import Document
from tagger.data.tagset import JOINT, Labels
from tagger.formats.corpora.loading import gold_documents
from tagger.learn.annotations import count_annotations
from tagger.learn.boundaries import train_boundaries
from tagger.model.counts import Counts, count_tagged, merge_into
from tagger.model.model import conventions_of, estimate
from tagger.model.settings import Settings
from tagger.model.storage import file

GOLD_WEIGHT = 8
HELD_OUT = 600  # The first sentences of each silver file are a second dev set.
CREDIT = (
    "Trained on the Universal Dependencies English Web Treebank 2.16, annotated by Stanford "
    "University and UD contributors, and on model-labelled text from the sources in "
    "pretrained/README.md. Licence: CC BY-SA 4.0."
)


def silver(data: Path, held_out: bool = False) -> list[Document]:
    documents = []
    for path in sorted((data / "silver").glob("*.tsv.gz")):
        before = 0
        for document in gold_documents(path, fields="word,upos,xpos,feats"):
            document.place.sentences_before, before = before, before + document.sentences_after
            documents.append(document.select((document.sentence_numbers() <= HELD_OUT) == held_out))
    return documents


def counted(documents: list[Document]) -> Counts:
    """Under UPOS and XPOS at once, which beats either alone and lets one model give both."""
    partial_sums: list[Counts] = []
    for document in documents:
        tags = Labels.joined([Labels.of(document.given[name]) for name in ("upos", "xpos")], JOINT)
        partial_sums = merge_into(partial_sums, count_tagged(document.batch, tags))
    return sum(reversed(partial_sums), Counts())


def main(data: Path) -> None:
    treebank = list(gold_documents(data / "ud" / "en_ewt-ud-train.conllu.gz"))
    gold = counted(treebank)
    # Features and lemmas come from the treebank alone, and only its sentences need be known again.
    counts = gold * GOLD_WEIGHT + replace(
        counted(silver(data)), fingerprints=np.zeros(0, np.uint64)
    )
    counts += sum((count_annotations(document, "upos") for document in treebank), Counts())
    model = estimate(counts, Settings(column="upos", credit=CREDIT))
    gold_conventions = conventions_of(gold)
    cuts = {
        name: getattr(gold_conventions, name) for name in ("whole", "units", "fused", "prefixes")
    }
    model = replace(model, conventions=replace(model.conventions, **cuts))
    file.save(replace(model, boundaries=train_boundaries(model, counts.sample)), ENGLISH)
    print(f"{ENGLISH.name}: {ENGLISH.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
