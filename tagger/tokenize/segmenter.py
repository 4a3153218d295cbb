"""Raw prose to sentences of tokens. Each distinct chunk is decided once, and remembered."""

from itertools import accumulate
from typing import NamedTuple, cast

import numpy as np

from tagger import limits
from tagger.data.batch import Batch, Spans, cut_every
from tagger.data.characters import PLAIN, SEPARATOR, codes_of
from tagger.data.document import Document, Surface
from tagger.data.scan import scan
from tagger.errors import ProseError
from tagger.runtime import hashing
from tagger.runtime.cache import Cache
from tagger.runtime.compiled import (
    Array,
    Handle,
    Record,
    int64,
    is_compiling,
    kernel,
    records,
    step,
)
from tagger.runtime.forking import lazy
from tagger.tokenize import lines, sentences, signature
from tagger.tokenize.boundaries import (
    LONGEST_CHUNK,
    Boundaries,
    Spaces,
    Units,
    Vocabulary,
    contested_table,
    ends_sentence,
    recut,
    space_features,
    unit_features,
)
from tagger.tokenize.conventions import Conventions
from tagger.tokenize.mending import mend
from tagger.tokenize.sentences import DOUBTFUL, LETTER, describe
from tagger.tokenize.words import FIXED, WordSplitter

_FEW_CHUNKS = 300  # Not worth looking for signatures.
_MOST_CHUNKS, _MOST_CUTS = 170_000, 1_000_000
# `cuts` is where the ends of its tokens begin in the list of all cuts. There, the end of a token
# that also ends a sentence inside the chunk is negative. A like chunk of another `length` has the
# same cuts up to its `lead` of marks, and the others shifted. Where its stop `rejoins`
# its word, that is so unless the sentence ends. If it is `contested`, the classifier may cut it.
_LEARNED = records(cuts=(np.int64, 2))  # Inside a sentence and at its end, as bits.
_DECISION = records(cuts="i4", tokens="i4", length="i4", lead="i4", rejoins="?", contested="?")
_DECIDED = records(decision=_DECISION, chunk=sentences.CHUNK)


class Analysis(NamedTuple):
    """What the rules make of a text."""

    spaces: Spaces
    line_ends: Array  # How many chunks come before each line break.
    numbers: Array  # Which of the distinct chunks each chunk is.
    distinct: Spans
    keys: Array  # Of the distinct chunks, as are the decisions.
    decisions: Array


class Segmenter:
    """Serves one thread at a time. With `by_unit`, a script without spaces is cut into characters.

    The boundary classifier needs the `vocabulary` of its model. Without it, the rules decide alone.
    """

    def __init__(
        self,
        conventions: Conventions,
        by_unit: bool = False,
        boundaries: Boundaries | None = None,
        vocabulary: Vocabulary | None = None,
    ) -> None:
        self._conventions, self._by_unit, self._boundaries = conventions, by_unit, boundaries
        self._vocabulary = Handle(cast(Vocabulary, vocabulary))
        self._marks = boundaries.contested_marks if boundaries else ""
        self._contested, self._learned = (
            contested_table(self._marks),
            Cache(_LEARNED, _MOST_CHUNKS // 2),
        )
        self._splitter = WordSplitter(conventions)
        self._forget()

    def _forget(self) -> None:
        self._decided, self._cuts = Cache(_DECIDED, _MOST_CHUNKS), np.empty(0, np.int32)

    def analyse(self, text: str) -> Analysis:
        chunks, line_ends = scan(codes_of(text), SEPARATOR, self._by_unit)
        if fault := chunks.overlong():
            raise ProseError.at(chunks.starts[fault[0]], fault[1])
        numbers, firsts = hashing.number(exact := chunks.keys())
        distinct, keys = chunks.take(firsts), exact[firsts]
        decided = self._look_up(text, distinct, keys)
        spaces = sentences.judge_spaces(
            chunks, decided["chunk"].take(numbers), _paragraphs(line_ends)
        )
        return Analysis(spaces, line_ends, numbers, distinct, keys, decided["decision"].copy())

    def contested_units(self, chunks: Spans, decisions: Array) -> tuple[Units, Array]:
        """Returns the gaps in these chunks that the classifier decides, and the rules' cuts."""
        cuts = np.zeros((len(decisions), 2), np.int64)
        _as_bits(chunks, decisions, self._cuts, cuts)
        return unit_features(chunks, cuts, self._contested, self._vocabulary), cuts

    def segment(
        self, text: str, final: bool = True, opens_line: bool = True
    ) -> tuple[Document, int]:
        """Returns the sentences of `text`, and the start of what more text could change."""
        analysis, rest = self.analyse(text), len(text)
        (chunks, described, _, by_words), line_ends = analysis.spaces, analysis.line_ends
        self._reconsider(analysis.spaces)
        sentences.join_attributions(analysis.spaces)
        paragraphs = _paragraphs(line_ends)
        line_starts = np.append(0, line_ends) if opens_line else line_ends
        opens = lines.with_line_starts(by_words, described, chunks, line_starts, paragraphs)
        offsets = cut_every(limits.PIECE_TOKENS, np.flatnonzero(opens))
        if not final:
            settled = offsets[:-1][chunks.ends[offsets[:-1]] < len(text) - 2 * lines.FULL_LINE]
            # The next call takes its first chunk to open a sentence, whatever the lines say.
            last = np.flatnonzero(by_words[settled]).max(initial=0) or len(settled[1:])
            offsets = offsets[: last + 1]
            rest = int(chunks.starts[offsets[-1]]) if offsets[-1] else 0

        batch = self._tokens(Batch(chunks, offsets), analysis)
        document = Document(
            batch, surface=Surface(passages=Spans(chunks.codes, *np.array([[0], [rest]])))
        )
        places = np.append(chunks.starts, len(text))[np.concatenate([[0], paragraphs, [-1]])]
        firsts = batch.words.starts[batch.offsets[:-1]]
        document.surface.paragraphs = places[places.searchsorted(firsts)] == firsts
        mend(document, text[:rest], self._conventions)
        return document, rest

    def _reconsider(self, spaces: Spaces) -> None:
        if self._boundaries:
            gaps = sentences.contested_spaces(spaces, self._boundaries.space_judges)
            if len(gaps):
                features = space_features(spaces, gaps, self._vocabulary)
                spaces.opens[gaps] = ends_sentence(self._boundaries.classifier, features)

    def _learned_cuts(self, analysis: Analysis) -> Array:
        """Returns the cuts of each distinct chunk as bits, or zeros where the rules' stand."""
        learned = np.zeros((len(analysis.keys), 2), np.int64)
        which = contestable(analysis)

        def decide(new: Array) -> Array:
            chosen = which[new]
            found = self.contested_units(analysis.distinct.take(chosen), analysis.decisions[chosen])
            return recut(cast(Boundaries, self._boundaries).classifier, *found).view(_LEARNED)[:, 0]

        if len(which):
            learned[which] = self._learned.get(analysis.keys[which], decide)["cuts"]
        return learned

    def _tokens(self, chunks: Batch, analysis: Analysis) -> Batch:
        learned, numbers, decisions = (
            self._learned_cuts(analysis),
            analysis.numbers,
            analysis.decisions,
        )
        most = np.maximum(decisions["tokens"], np.bitwise_count(learned[:, 0] | learned[:, 1]))
        total = int(most[numbers].sum())
        words = Spans(chunks.words.codes, *np.empty((2, total), np.int64))
        bounds = np.zeros(total + 1, np.int64)
        count = _cut(chunks, numbers, decisions, self._cuts, learned, Batch(words, bounds))
        return Batch(words.take(slice(bounds[count])), bounds[: count + 1].copy())

    @lazy
    def _listed(self) -> Array:
        return signature.listed_words(self._conventions)

    def _keys(self, chunks: Spans, exact: Array) -> Array:
        if self._decided.size + len(chunks.starts) < _FEW_CHUNKS or not is_compiling():
            return exact
        return signature.signatures(chunks, exact, self._listed)

    def _look_up(self, text: str, chunks: Spans, exact: Array) -> Array:
        def decide(new: Array) -> list[tuple[tuple[float, ...], ...]]:
            cuts: list[int] = []
            bounds = zip(chunks.starts[new].tolist(), chunks.ends[new].tolist(), strict=True)
            decided = [self._decide(text[start:end], cuts) for start, end in bounds]
            self._cuts = np.concatenate([self._cuts, np.array(cuts, np.int32)])
            return decided

        if len(self._cuts) > _MOST_CUTS:
            self._forget()
        return self._decided.get(self._keys(chunks, exact), decide)

    def _decide(self, chunk: str, cuts: list[int]) -> tuple[tuple[float, ...], ...]:
        tokens, first = self._splitter.tokens(chunk), len(self._cuts) + len(cuts)
        ends, described = list(accumulate(map(len, tokens))), describe(tokens, self._conventions)
        for start in (breaks := sentences.inner_breaks(tokens, self._conventions)):
            ends[start - 1] = -abs(ends[start - 1])
        cuts += ends
        lead = len(chunk) - len(chunk.lstrip(signature.MARKS))
        rejoins, contested = described[0] in (DOUBTFUL, LETTER), self._is_contested(chunk, tokens)
        return (first, len(ends), len(chunk), lead, rejoins, contested and not breaks), described

    def _is_contested(self, chunk: str, tokens: list[str]) -> bool:
        if chunk.isalpha() or chunk.isdigit() or not self._marks:
            return bool(self._marks and tokens[1:])
        if any(map(self._splitter.is_new_enclitic, tokens[1:])):
            return False  # The corpus has shown the classifier no such case.
        has_mark = any(one in self._marks for one in chunk.translate(PLAIN) if not one.isalpha())
        return (has_mark or any(map(str.isdigit, chunk))) and not FIXED.search(chunk)


def contestable(analysis: Analysis) -> Array:
    """Returns the distinct chunks that the classifier may cut."""
    is_short = analysis.distinct.lengths() < LONGEST_CHUNK
    return np.flatnonzero(analysis.decisions["contested"] & is_short)


def _paragraphs(line_ends: Array) -> Array:
    """Returns the chunks that follow a blank line."""
    return np.asarray(line_ends[1:][line_ends[1:] == line_ends[:-1]])


@step
def _end_of(cut: int, decision: Record, length: int) -> int:
    """Returns where a token ends in a chunk of this length, which may share the decision."""
    return int64(abs(cut) + (length - decision.length) * (abs(cut) > decision.lead))


@kernel(seconds=lambda chunks, *_: 2e-5 * len(chunks.starts))
def _as_bits(chunks: Spans, decisions: Array, cuts: Array, bits: Array) -> None:
    for number in range(len(decisions)):
        decision, length = decisions[number], chunks.ends[number] - chunks.starts[number]
        for token in range(decision.tokens):
            bit = 1 << _end_of(cuts[decision.cuts + token], decision, length)
            bits[number, 0] |= 0 if decision.rejoins and token == decision.tokens - 2 else bit
            bits[number, 1] |= bit


@kernel(seconds=lambda chunks, numbers, *_: 2e-5 * len(numbers))
def _cut(
    chunks: Batch, numbers: Array, decisions: Array, cuts: Array, learned: Array, tokens: Batch
) -> int:
    """Cuts chunks into tokens, and returns how many sentences they make."""
    (_, starts, ends), count, made = tokens.words, 0, 0
    for sentence in range(len(chunks.offsets) - 1):
        last = chunks.offsets[sentence + 1] - 1
        for chunk in range(chunks.offsets[sentence], last + 1):
            decision, bits = (
                decisions[numbers[chunk]],
                learned[numbers[chunk], int64(chunk == last)],
            )
            origin = start = chunks.words.starts[chunk]
            length = chunks.words.ends[chunk] - origin
            if bits:
                for position in range(1, length + 1):
                    if bits >> position & 1:
                        starts[count], ends[count] = start, origin + position
                        start, count = origin + position, count + 1
                continue
            for cut in cuts[decision.cuts : decision.cuts + decision.tokens]:
                starts[count], ends[count] = start, origin + _end_of(cut, decision, length)
                start, count = ends[count], count + 1
                if cut < 0:
                    tokens.offsets[made + 1], made = count, made + 1
            if decision.rejoins and chunk < last:
                count -= 1
                ends[count - 1] = start
        tokens.offsets[made + 1], made = count, made + 1
    return made
