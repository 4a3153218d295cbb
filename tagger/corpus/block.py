"""What readers give and writers take."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from tagger import limits, ragged
from tagger.compiled import Array
from tagger.corpus.source import Source, count_lines
from tagger.errors import TaggerError, at_line
from tagger.text.batch import Batch, Spans
from tagger.text.characters import text_of
from tagger.text.conventions import Conventions

Sentence = list[tuple[str, str | None]]
UNLABELLED = "_"


class Reading(NamedTuple):
    """How to read."""

    column: str = "upos"
    conventions: Conventions | None = None  # For raw text.
    whole: bool = False  # Whether a sentence must stay in one block, however long.
    tagged: bool = False  # Whether a token without a tag is a fault.


@dataclass
class Block:
    """A stretch of one input. Only a very long sentence is shared between blocks."""

    batch: Batch
    name: str
    line: int = 1  # Where `batch.words.codes` begins.
    lines: list[int] | None = None  # Of each sentence, where those codes are not the input's.
    tags: Sequence[Spans] = ()  # The input's own, to be joined by "|".
    # For writing the input back: how much of the codes this block covers, and its other fields.
    length: int = 0
    fields: dict[str, Spans] = field(default_factory=dict)
    records: list[dict[str, Any]] | None = None
    origin: int | None = None  # For raw text: the offset of the codes in the input.
    sentences_before: int = 0
    tokens_before: int = 0  # In the first sentence.
    unfinished: bool = False  # The last sentence goes on in the next block.

    @staticmethod
    def of(sentences: list[Sentence], name: str, lines: list[int]) -> "Block":
        offsets = ragged.offsets_of(list(map(len, sentences)))
        words = Spans.of([word for sentence in sentences for word, _ in sentence])
        tags = Spans.of([tag or "" for sentence in sentences for _, tag in sentence])
        return Block(Batch(words, offsets), name, lines=lines, tags=[tags]).checked()

    @property
    def sentences_after(self) -> int:
        finished = np.count_nonzero(np.diff(self.batch.offsets)) - self.unfinished
        return self.sentences_before + int(finished)

    def checked(self) -> "Block":
        if fault := self.batch.words.overlong():
            raise self.error(*fault)
        return self

    def error(self, token: int, cause: str) -> TaggerError:
        words, offsets = self.batch
        if self.lines is not None:
            return at_line(
                self.name, self.lines[np.searchsorted(offsets, token, "right") - 1], cause
            )
        before = text_of(words.codes[: words.starts[token]])
        return at_line(self.name, self.line + count_lines(before), cause)

    def given_tags(self) -> list[str | None]:
        if not self.tags:
            return [None] * len(self.batch.words.starts)
        parts = [spans.strings() for spans in self.tags]
        tags = parts[0] if len(parts) == 1 else list(map("|".join, zip(*parts, strict=True)))
        # One object for each tag, rather than for each token.
        names = {tag: None if tag.split("|")[0] in ("", UNLABELLED) else tag for tag in set(tags)}
        return list(map(names.__getitem__, tags))

    def sentences(self, tags: list[str | None]) -> list[Sentence]:
        pairs = list(zip(self.batch.words.strings(), tags, strict=True))
        return ragged.rows(pairs, self.batch.offsets)


class Confidence(NamedTuple):
    chances: Array  # That each tag is right.
    known: Array


class Labels(NamedTuple):
    """What the tagger says of a block's tokens."""

    names: list[str]
    column: str
    tags: Array
    confidence: Confidence | None = None
    # The best ones of each sentence.
    paths: Sequence[Sequence[tuple[list[str], float]]] | None = None


def settle(offsets: Array, count: int, source: Source, reading: Reading) -> tuple[Array, bool]:
    """Of `count` tokens, with sentences that end at `offsets`, those that can be tagged now.

    The tokens after the last sentence wait for more input, except for whole pieces of a very long
    sentence. Returns the offsets to use, and whether their last sentence is unfinished.
    """
    waiting = count - offsets[-1]
    if source.ended:
        return (np.append(offsets, count) if waiting else offsets), False
    ready = 0 if reading.whole else max(waiting - 1, 0) // limits.PIECE_TOKENS * limits.PIECE_TOKENS
    return (np.append(offsets, offsets[-1] + ready) if ready else offsets), bool(ready)
