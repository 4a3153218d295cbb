"""How likely a tag is after the two tags and the word before it."""

from typing import NamedTuple

from tagger.model.scores.trie import Cells, child
from tagger.runtime.compiled import I16, Record, int64, step


class Transitions(NamedTuple):
    """smoothing.py estimates each term."""

    bigrams: I16  # By previous tag and tag. The boundary of a sentence is the last tag.
    cells: Cells
    order: int


# What two tags and a word say of any tag after them: a score, and three nodes to go on from.
HISTORY_FIELDS = {"tag1": "u4", "score": "i4", "trigram": "u4", "after": "u4", "history": "u4"}


@step
def note_history(transitions: Transitions, tag2: int, previous: Record, past: Record) -> None:
    """`previous` is a CANDIDATE, and `past` gets the HISTORY_FIELDS."""
    cells = transitions.cells
    trigram, history = child(cells, previous.trigram, tag2), child(cells, previous.history, tag2)
    past.tag1, past.score = (
        previous.tag,
        int64(previous.after_score) + trigram.score + history.score,
    )
    past.trigram, past.after, past.history = trigram.children, previous.after, history.children


@step
def transition_score(transitions: Transitions, past: Record, tag: int) -> int:
    """log P(tag | past), in the trie's units."""
    cells = transitions.cells
    return (
        int64(transitions.bigrams[past.tag1, tag])
        + int64(past.score)
        + child(cells, past.trigram, tag).score
        + child(cells, past.after, tag).score
        + child(cells, past.history, tag).score
    )
