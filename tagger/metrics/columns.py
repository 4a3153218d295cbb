"""Comparing the columns of CoNLL-U as `udeval` does."""

from collections.abc import Iterable

from tagger.data.columns import FEATS
from tagger.data.document import Document
from tagger.data.tagset import UNLABELLED, Labels
from tagger.model.model import Model

# Features of one language alone are left out of the comparison.
_UNIVERSAL_FEATURES = frozenset(
    {"PronType", "NumType", "Poss", "Reflex", "Foreign", "Abbr", "Gender", "Animacy", "Number"}
    | {"Case", "Definite", "Degree", "VerbForm", "Mood", "Tense", "Aspect", "Voice", "Evident"}
    | {"Polarity", "Person", "Polite"}
)


def shared_columns(model: Model, gold: Iterable[Document]) -> list[str]:
    documents = list(gold)
    return [name for name in model.columns if all(name in one.given for one in documents)]


def comparable(column: str, labels: Labels) -> Labels:
    if column != FEATS:
        return labels
    features = (sorted(name.split("|")) for name in labels.names)
    kept = (
        "|".join(f for f in items if f.partition("=")[0] in _UNIVERSAL_FEATURES)
        for items in features
    )
    return Labels([name or UNLABELLED for name in kept], labels.numbers)
