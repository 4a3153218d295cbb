"""Rebuild the bundled model from the UD English Web Treebank and the model-labelled text.

    python scripts/build_models.py DATA

DATA holds `ud/`, `silver/` and `lexicons/`, as corpora/README.md describes. Equal data gives equal
bytes, except that another processor or compiler may round a few weights differently.
"""

import sys
from dataclasses import replace
from itertools import dropwhile, pairwise
from pathlib import Path
from typing import cast

import numpy as np

from tagger.catalogue import ENGLISH
from tagger.data.batch import Spans
from tagger.data.document import Document
from tagger.data.sample import in_order
from tagger.data.tagset import JOINT, Labels
from tagger.formats.corpora.loading import gold_documents
from tagger.learn.annotations import count_annotations
from tagger.learn.boundaries import train_boundaries
from tagger.learn.morphology import fit_morphology, gold_of
from tagger.learn.train import with_lemmatiser
from tagger.model.counts import Counts, count_tagged, merge_into
from tagger.model.layer import Layer, estimate_joined
from tagger.model.model import Model, conventions_of, estimate
from tagger.model.morphology.parts import Morphology
from tagger.model.pruning import common_contexts
from tagger.model.settings import Settings
from tagger.model.storage import file
from tagger.pipeline.dictionaries import dictionary_of

GOLD_WEIGHT = 8
# Features are learned from one model-labelled sentence in so many, with only their commonest
# contexts. All of them would gain about 0.2 more on EWT's dev set, and add over 12 MB to the file.
FEATURES_EVERY, FEATURES_GOLD_WEIGHT, FEATURES_CONTEXTS = 18, 3, (40_000, 10_000)
FOLDS = 4
NOMINALS = ("NOUN", "PROPN", "PRON")
IN_NOUN_PHRASES = (*NOMINALS, "DET", "ADJ", "NUM")
HELD_OUT = 600  # The first sentences of each silver file are a second dev set.
CREDIT = (
    "Trained on the Universal Dependencies English Web Treebank 2.16, annotated by Stanford "
    "University and UD contributors, on model-labelled text from the sources in "
    "pretrained/README.md, and on Princeton's WordNet 3.0. Licence: CC BY-SA 4.0."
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


def agreed(document: Document) -> Document:
    """Gives a finite verb the person and number of a subject that stands just before it.

    EWT has "I was" in the third person more often than in the first, and the labeller learned that.
    """
    classes, written = (document.given[name].strings() for name in ("upos", "feats"))
    features = [dict(one.partition("=")[::2] for one in each.split("|")) for each in written]
    for first, last in pairwise(document.batch.offsets.tolist()):
        for verb in range(first + 1, last):
            if (own := features[verb]).get("VerbForm") == "Fin":
                subject = subject_before(classes[first:verb], features[first:verb])
                own |= {name: subject[name] for name in {"Person", "Number"} & {*own} & {*subject}}
                written[verb] = "|".join(map("=".join, own.items()))
    return replace(document, given=document.given | {"feats": Spans.of(written)})


def subject_before(classes: list[str], features: list[dict[str, str]]) -> dict[str, str]:
    """Returns the features of the last word but adverbs, if it is surely a whole subject."""
    while classes[-1:] == ["ADV"]:
        classes, features = classes[:-1], features[:-1]
    head = features[-1] if features else {}
    if (head.get("Case"), head.get("PronType")) == ("Nom", "Prs"):
        is_conjunct = len(classes) > 2 and classes[-2] == "CCONJ" and classes[-3] in NOMINALS
        return {} if is_conjunct else head
    if classes[-1:] != ["NOUN"] or head.get("Number") not in ("Sing", "Plur"):
        return {}
    # A noun phrase that opens its clause is not the object of anything.
    before = list(dropwhile(IN_NOUN_PHRASES.__contains__, reversed(classes)))
    opener = before[0] if before else "PUNCT"
    is_whole = opener in ("PUNCT", "SCONJ", "ADV") or (opener, head["Number"]) == ("CCONJ", "Plur")
    return head | {"Person": "3"} if is_whole else {}


def annotations(documents: list[Document]) -> Counts:
    partial_sums: list[Counts] = []
    for document in documents:
        partial_sums = merge_into(partial_sums, count_annotations(agreed(document), "upos"))
    return sum(reversed(partial_sums), Counts())


def share(documents: list[Document], every: int, remainder: int = 0) -> list[Document]:
    """Returns one sentence in so many."""
    return [one.select(one.sentence_numbers() % every == remainder) for one in documents]


def joined(treebank: list[Document], labelled: Counts) -> Counts:
    counts = cast(Counts, annotations(treebank).joined) * FEATURES_GOLD_WEIGHT + labelled
    return common_contexts(counts, *FEATURES_CONTEXTS)


def morphology(
    model: Model, treebank: list[Document], labelled: Counts, unseen: list[Document]
) -> Morphology | None:
    """Learns from sentences that the HMM has not seen: model-labelled ones, and EWT's in folds."""
    tags, layer = model.joined_tags, cast(Layer, model.joined)
    trials = [(layer, gold_of(in_order(annotations(unseen).sample), tags))]
    for fold in range(FOLDS):
        masks = [one.sentence_numbers() // 200 % FOLDS == fold for one in treebank]
        rest = [one.select(~mask) for one, mask in zip(treebank, masks, strict=True)]
        held = [one.select(mask) for one, mask in zip(treebank, masks, strict=True)]
        layer = estimate_joined(Counts(tags=tags) + joined(rest, labelled), model.settings.seed)
        trials.append((layer, gold_of(in_order(annotations(held).sample), tags)))
    return fit_morphology(model, trials)


def main(data: Path) -> None:
    treebank, texts = list(gold_documents(data / "ud" / "en_ewt-ud-train.conllu.gz")), silver(data)
    gold = counted(treebank)
    # Lemmas come from the treebank alone, and only its sentences need be known again.
    counts = gold * GOLD_WEIGHT + replace(counted(texts), fingerprints=np.zeros(0, np.uint64))
    labelled = cast(Counts, annotations(share(texts, FEATURES_EVERY)).joined)
    counts += replace(annotations(treebank), joined=joined(treebank, labelled))
    model = estimate(counts, Settings(column="upos", credit=CREDIT))
    gold_conventions = conventions_of(gold)
    cuts = {
        name: getattr(gold_conventions, name) for name in ("whole", "units", "fused", "prefixes")
    }
    model = replace(model, conventions=replace(model.conventions, **cuts))
    model = replace(model, boundaries=train_boundaries(model, counts.sample))
    wordnet = dictionary_of(data / "lexicons" / "wordnet.tsv.gz", {}, "utf-8")
    model = with_lemmatiser(model, counts.sample, None, wordnet)
    unseen = share(texts, 2 * FEATURES_EVERY, 1)
    file.save(replace(model, morphology=morphology(model, treebank, labelled, unseen)), ENGLISH)
    print(f"{ENGLISH.name}: {ENGLISH.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
