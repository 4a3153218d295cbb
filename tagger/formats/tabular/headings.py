"""What a table's columns hold, by their headings and by two tests of their values."""

import re
from collections.abc import Container, Sequence
from itertools import pairwise

from tagger.data import glosses
from tagger.data.columns import FEATS, LEMMA, TAG, UPOS, XPOS
from tagger.data.tagset import UNLABELLED

WORD, TEXT, NUMBER, SENTENCE, DOCUMENT = "word", "text", "id", "sentence", "doc"
PART_OF_SPEECH = "pos postag partofspeech postags"
# For each role, its headings from the most telling down, in lower case and letters only.
_HEADINGS = {
    WORD: "word token form wordform words tokens orth surface tokentext",
    TAG: f"taggertag {PART_OF_SPEECH} tag tags label labels",
    UPOS: "upos upostag cpostag",
    XPOS: "xpos xpostag",
    FEATS: "feats morph",
    LEMMA: "lemma lemmas",
    "confidence": "taggerconfidence confidence",
    "known": "taggerknown known",
    SENTENCE: "sentenceid sentid sentenceidx sentencenumber sentenceno sentence sent sid",
    DOCUMENT: "docid documentid doc document",
    NUMBER: "tokenid wordid id index",
    TEXT: "text",
}
ROLES = tuple(_HEADINGS)
TAG_ROLES = (TAG, UPOS, XPOS)
_FIGURE = re.compile(r"[-+]?\d[\d.,]*(e[-+]?\d+)?", re.IGNORECASE)
# Penn's POS is left out, since it is more often a heading or a sentiment.
_COMMON_TAGS = frozenset({*glosses.UD, *glosses.UNIVERSAL, *glosses.PENN} - {"POS"})
# Four words, two that end as a sentence does, or words with a clause's mark in a script without
# spaces. "New York" and "U.S." are tokens.
_TEXT = re.compile(r"\S\s+\S+\s+\S+\s+\S|\s\w{2,}[.!?]+$|\w\w[，。！？]")


def plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.lower())


def roles_of(headings: Sequence[str]) -> dict[str, int]:
    """The column of each role that has one."""
    names = list(map(plain, headings))
    found = {
        role: [names.index(name) for name in usual.split() if name in names]
        for role, usual in _HEADINGS.items()
    }
    return {role: columns[0] for role, columns in found.items() if columns}


def is_figure(value: str) -> bool:
    return bool(_FIGURE.fullmatch(value))


def counts_up(values: Sequence[str]) -> bool:
    """As the numbers of rows do, or of the tokens in each sentence, or of their sentences."""
    if not all(value.isdecimal() and len(value) < 19 for value in values):
        return False
    steps = [b - a >= 0 or b <= 1 for a, b in pairwise(map(int, values))]
    return all(steps)


def are_tags(values: Sequence[str], of_model: Container[str] = ()) -> bool:
    """Whether most of the filled values are tags of UD, of Penn's tagset or of the model."""
    filled = [value for value in values if value not in ("", UNLABELLED)]
    # Tags may be in lower case, but an x is a tick.
    heads = (one if one == "x" else one.partition("|")[0].upper() for one in filled)
    known = sum(
        one in of_model or head in _COMMON_TAGS for one, head in zip(filled, heads, strict=True)
    )
    return 2 * known > len(filled)


def are_texts(values: Sequence[str]) -> bool:
    """Whether over a quarter of the values cannot be tokens."""
    return 4 * sum(bool(_TEXT.search(value)) for value in values) > len(values)
