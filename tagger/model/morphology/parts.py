"""A joined tag taken apart: its XPOS and each of its features, such as `Case=Acc`."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from tagger.classify.loglinear import NO_FEATURE, Classifier
from tagger.data.batch import Spans
from tagger.data.columns import XPOS
from tagger.data.tagset import JOINT, UNLABELLED
from tagger.runtime.compiled import Array

OTHER, VERBAL, NOMINAL, LINKING = range(4)  # The roles that a word may have for its neighbours.
_ROLES = {"VERB": VERBAL, "AUX": VERBAL, "NOUN": NOMINAL, "PROPN": NOMINAL, "PRON": NOMINAL}
_ROLES |= dict.fromkeys(("ADP", "SCONJ", "CCONJ"), LINKING)
MOST_PARTS = 6  # Of one tag, as features. Those that agreement rests on come first.
_MOST_LABELS = 256  # A positional tagset has thousands of XPOS, which only repeat the features.


class TagKeys(NamedTuple):
    """Keys that describe each of some joined tags. They depend on its names alone."""

    levels: Array  # (tags, 3): the whole tag, its UPOS with its XPOS, and its word class.
    parts: Array  # (tags, MOST_PARTS), filled up with NO_FEATURE.
    roles: Array

    @staticmethod
    def of(tags: list[str]) -> "TagKeys":
        columns = [tag.split(JOINT) for tag in tags]
        names = tags, [JOINT.join(one[:2]) for one in columns], list(map(word_class, tags))
        levels = np.stack([Spans.of(level).keys() for level in names], 1)
        kept = [sorted(parts_of(tag), key=_importance)[:MOST_PARTS] for tag in tags]
        padded = Spans.of([part for row in kept for part in row + [""] * (MOST_PARTS - len(row))])
        parts = np.where(padded.lengths(), padded.keys(), NO_FEATURE).reshape(-1, MOST_PARTS)
        return TagKeys(levels, parts, np.array([_ROLES.get(one[0], OTHER) for one in columns]))


_AGREEING = ("Case", "Number", "Gender", "Person", "VerbForm", "Tense", "Mood")


def _importance(part: str) -> int:
    name = part.partition("=")[0]
    return _AGREEING.index(name) if name in _AGREEING else len(_AGREEING) + (name != XPOS)


def word_class(tag: str) -> str:
    """Returns the tag's UPOS or, if it has none, its XPOS."""
    upos, xpos, _ = tag.split(JOINT)
    return xpos if upos == UNLABELLED else upos


def parts_of(tag: str) -> list[str]:
    _, xpos, feats = tag.split(JOINT)
    features = feats.split("|") if feats != UNLABELLED else []
    return [f"{XPOS}={xpos}"] * (xpos != UNLABELLED) + features


class Morphology(NamedTuple):
    """The classifier that chooses among a word's joined tags."""

    parts: list[str]  # Its labels. They go by name, so that it outlives a change of the tags.
    classifier: Classifier


def common_parts(tags: list[str]) -> list[str]:
    uses = Counter(part for tag in tags for part in parts_of(tag))
    return sorted(uses, key=lambda part: (-uses[part], part))[:_MOST_LABELS]


def part_table(tags: list[str], names: list[str]) -> Array:
    """Returns whether each tag has each of these parts."""
    numbers = {name: number for number, name in enumerate(names)}
    table = np.zeros((len(tags), len(names)), np.bool_)
    for row, tag in zip(table, tags, strict=True):
        row[[numbers[part] for part in parts_of(tag) if part in numbers]] = True
    return table
