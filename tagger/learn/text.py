"""Untagged or partly tagged text, and its counts under a model."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tagger.data.batch import Batch, Spans
from tagger.data.columns import TAG
from tagger.data.document import Document, TaggedSentence
from tagger.data.tagset import is_tag
from tagger.decode.decoder import NARROW
from tagger.decode.groups import build_lattice
from tagger.decode.lattice import NONE_GIVEN
from tagger.decode.posteriors import expected_counts
from tagger.errors import TaggerError
from tagger.hmm.expectations import Sequences, Tables
from tagger.hmm.model import best_path
from tagger.model.counts import Counts, Events, count_path, merge_into
from tagger.pipeline.stages import Pipeline
from tagger.runtime import ragged
from tagger.runtime.compiled import Array
from tagger.runtime.parallel import ordered_map
from tagger.text.spelling import word_types

_CHUNK_TOKENS = 50_000


class _Chunk(NamedTuple):
    batch: Batch
    first: int  # Its first token in the text.


class Text:
    def __init__(
        self, sentences: Sequence[Sequence[str]], tags: Sequence[str | None] | None = None
    ) -> None:
        """`tags` has what is given for each token, if anything is."""
        self.batch = Batch.of(sentences)
        self.offsets = self.batch.pieces()
        self.words, self.word = word_types(self.batch)  # Distinct words, and each token's.
        self.totals = np.bincount(self.word, minlength=len(self.words))
        self._tags = tags
        parts = list(self.batch.parts(_CHUNK_TOKENS))
        firsts = ragged.offsets_of([part.offsets[-1] for part in parts]).tolist()
        self._chunks = list(map(_Chunk, parts, firsts))

    @staticmethod
    def partly_tagged(sentences: Sequence[TaggedSentence]) -> "Text":
        words = [[word for word, _ in sentence] for sentence in sentences]
        return Text(words, [tag for sentence in sentences for _, tag in sentence])

    def __len__(self) -> int:
        return len(self.word)

    def sample(self, tokens: int) -> "Text":
        """About so many tokens of it, in sentences from all over."""
        every = round(len(self) / tokens)
        if every <= 1:
            return self
        bounds = list(pairwise(self.offsets.tolist()))[::every]
        return Text([list(map(self.batch.words.string, range(*one))) for one in bounds])

    def merged(self, spellings: list[str]) -> tuple[list[str], Array]:
        """`words` and `word` anew, with each word under the spelling given for it."""
        numbers: dict[str, int] = {}
        new = np.array([numbers.setdefault(one, len(numbers)) for one in spellings], np.int32)
        return list(numbers), new[self.word]

    def given_counts(self) -> Counts:
        """Of the given tags alone, with each run of them taken for a sentence."""
        given = self._tags or []
        tags = sorted(filter(None, set(given)))
        if bad := [tag for tag in tags if not is_tag(tag)]:
            raise TaggerError(f"{bad[0]!r} cannot be a tag")
        kept = np.flatnonzero([bool(tag) for tag in given])
        starts = (np.diff(kept, prepend=-2) > 1) | np.isin(kept, self.offsets)
        used, word = np.unique(self.word[kept], return_inverse=True)
        numbers = {tag: number for number, tag in enumerate(tags)}
        tag = np.array([numbers[one] for one in given if one])
        offsets = np.append(np.flatnonzero(starts), len(kept))
        return count_path([self.words[n] for n in used], tags, word, tag, offsets)

    def totals_inside(self) -> Array:
        """How often each word occurs away from the start of a sentence."""
        return self.totals - np.bincount(self.word[self.offsets[:-1]], minlength=len(self.words))

    def neighbours(self) -> tuple[Array, Array]:
        """The word before and the word after each token, or the boundary."""
        before, after = np.roll(self.word, 1), np.roll(self.word, -1)
        before[self.offsets[:-1]] = after[self.offsets[1:] - 1] = len(self.words)
        return before, after

    def sequences(self) -> Sequences:
        return Sequences(self.word, self.offsets)

    def counted(self, tags: list[str], tag: Array) -> Counts:
        return count_path(self.words, tags, self.word, tag, self.offsets)

    def best_paths(self, tables: Tables) -> Array:
        """Each token's state under a dense HMM whose symbols begin with this text's words."""
        sentences = np.split(self.word.astype(np.int64), self.offsets[1:-1])
        return np.concatenate([best_path(tables, words)[0] for words in sentences])

    def expected_counts(self, pipeline: Pipeline, temperature: float) -> tuple[Counts, float]:
        """Baum-Welch's expectation step on the lattice, and the log-likelihood of the text."""
        partial_sums, score = list[Counts](), 0.0
        for counts, log_score in self._by_chunk(pipeline, temperature):
            partial_sums, score = merge_into(partial_sums, counts), score + log_score
        counts = sum(reversed(partial_sums), Counts())
        # Lattice scores leave out P(w), which no path changes.
        return counts, float(temperature * score + self.totals @ np.log(self.totals / len(self)))

    def _by_chunk(self, pipeline: Pipeline, temperature: float) -> Iterator[tuple[Counts, float]]:
        """Its decoder is its own, so that the largest sums are made after that has been freed."""
        decoder, given = pipeline.decoder(NARROW), NONE_GIVEN
        if self._tags is not None:
            tags = Spans.of([tag or "" for tag in self._tags])
            given = pipeline.given(Document(self.batch, given={TAG: tags}))
        boundary_after = np.append(self.word, np.int32(len(self.words)))

        def count(chunk: _Chunk) -> tuple[Counts, float]:
            span = slice(chunk.first, chunk.first + chunk.batch.offsets[-1])
            with decoder.workspace() as space:
                lattice = build_lattice(space, chunk.batch, given[span])
                found, log_score = expected_counts(lattice, temperature)
            word1, word = (
                boundary_after[np.where(found[name] < 0, -1, found[name] + chunk.first)]
                for name in ("previous", "token")
            )
            events = Events(found["tag2"], word1, found["tag1"], word, found["tag"])
            return Counts.from_events(
                self.words, decoder.layer.tags, events, found["weight"]
            ), log_score

        yield from ordered_map(count, self._chunks)
