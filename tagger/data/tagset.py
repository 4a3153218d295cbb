"""The names and numbers of tags, and the columns of CoNLL-U that a tag fills."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np

from tagger.data.batch import Spans
from tagger.data.columns import FEATS, FILLED, MORPH, TAG, TAG_COLUMNS, UPOS, XPOS
from tagger.runtime import hashing
from tagger.runtime.compiled import Array

UNLABELLED = "_"
JOINT = "\t"  # Between the columns of a tag that has several.
UNIVERSAL_TAGS = frozenset(
    {"ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN"}
    | {"PUNCT", "SCONJ", "SYM", "VERB", "X"}
)


class Labels(NamedTuple):
    """A column: word n has `names[numbers[n]]`. Names may repeat."""

    names: list[str]
    numbers: Array

    @classmethod
    def of(cls, spans: Spans) -> Self:
        return cls(*spans.distinct())

    @classmethod
    def joined(cls, columns: "list[Labels]", joint: str) -> "Labels":
        key = np.zeros(len(columns[0].numbers), np.uint64)
        for column in columns:
            key = hashing.mixed(key, column.numbers)
        numbers, firsts = hashing.number(key)
        parts = (column.take(firsts).strings() for column in columns)
        return cls(list(map(joint.join, zip(*parts, strict=True))), numbers)

    def take(self, which: Array | slice) -> "Labels":
        return Labels(self.names, self.numbers[which])

    def among(self, names: list[str]) -> Array:
        """The place of each word's label among these names, or -1."""
        places = {name: place for place, name in enumerate(names)}
        return np.array([places.get(name, -1) for name in self.names], np.int32)[self.numbers]

    def equals(self, other: "Labels") -> Array:
        return np.asarray(self.among(self.names) == other.among(self.names))

    def counted(self) -> dict[str, float]:
        """How often each name occurs."""
        totals: dict[str, float] = {}
        for name, count in zip(self.names, np.bincount(self.numbers).tolist(), strict=False):
            totals[name] = totals.get(name, 0) + count
        return {name: count for name, count in totals.items() if count}

    def strings(self) -> list[str]:
        return list(self.each())

    def each(self) -> Iterator[str]:
        """Equal strings are one object, which for running text saves time and memory."""
        return self.objects().flat

    def objects(self) -> Array:
        return np.array(self.names, object).take(self.numbers)


def labels_of(strings: list[str]) -> Labels:
    numbers: dict[str, int] = {}
    found = [numbers.setdefault(one, len(numbers)) for one in strings]
    return Labels(list(numbers), np.array(found, np.int64))


class Tagset:
    """A model's tags. One that joins several columns refines the main tag, which users see."""

    def __init__(self, tags: list[str], column: str | None = None) -> None:
        self.tags, self.column = tags, column or column_of(tags)
        if JOINT in tags[0]:
            parts = zip(*(tag.split(JOINT) for tag in tags), strict=True)
            self.values = dict(zip(TAG_COLUMNS, map(list, parts), strict=False))
            main = (self.values[name] for name in FILLED[self.column])
            self.values[TAG] = list(map("|".join, zip(*main, strict=True)))
        elif self.column == MORPH:
            upos, _, feats = zip(*(tag.partition("|") for tag in tags), strict=True)
            self.values = {TAG: tags, UPOS: list(upos), FEATS: [f or UNLABELLED for f in feats]}
        else:
            self.values = {TAG: tags, self.column: tags}
        self.names = sorted(set(self.values[TAG]))
        self.numbers = {name: number for number, name in enumerate(self.names)}
        # For each of the model's tags, the number of its main tag.
        self.coarse = np.array([self.numbers[name] for name in self.values[TAG]], np.int32)


def column_of(tags: list[str]) -> str:
    if not UNIVERSAL_TAGS.issuperset(tag.partition("|")[0] for tag in tags):
        return XPOS
    return MORPH if any("|" in tag for tag in tags) else UPOS


def is_tag(name: object) -> bool:
    return isinstance(name, str) and name.strip() == name != "" and name.isprintable()


def is_labelled(tag: str) -> bool:
    return tag.partition("|")[0] not in ("", UNLABELLED)
