"""Raw prose to sentences of tokens. Each distinct chunk is decided once, and remembered."""

from itertools import accumulate

import numpy as np
import regex

from tagger import limits
from tagger.data.batch import Batch, Spans, cut_every
from tagger.data.characters import SEPARATOR, codes_of
from tagger.data.document import Document, Surface
from tagger.data.scan import scan
from tagger.errors import ProseError
from tagger.runtime import hashing
from tagger.runtime.cache import Cache
from tagger.runtime.compiled import Array, is_compiling, kernel, records
from tagger.runtime.forking import lazy
from tagger.tokenize import lines, sentences, signature
from tagger.tokenize.conventions import Conventions
from tagger.tokenize.sentences import DOUBTFUL, LETTER, describe
from tagger.tokenize.words import WordSplitter, folded

_FEW_CHUNKS = 3000  # Not worth looking for signatures.
_MOST_CHUNKS, _MOST_CUTS = 170_000, 1_000_000
# `cuts` is where the ends of its tokens begin in the list of all cuts. There, the end of a token
# that also ends a sentence inside the chunk is negative. A like chunk of another `length` has the
# same cuts up to its `lead` of marks, and the others shifted.
_DECISION = records(cuts="i4", tokens="i4", length="i4", lead="i4", rejoins="?")
_DECIDED = records(decision=_DECISION, chunk=sentences.CHUNK)
_BROKEN_WORD = regex.compile(
    r"(?<![\w-])(\p{L}[\p{L}\p{M}]*+)([-\u2010\xad])[ \t]*+\r?\n[ \t]*+(\p{Ll}[\p{L}\p{M}]*+)"
)
_HYPHEN_AT_LINE_END = regex.compile(r"[-\u2010\xad][ \t]*+\r?\n")
_SPACED_NUMBER = regex.compile(r"(?<![\w.,/-])\d{1,3}+(?:[ \xa0\u202f]\d{3}(?!\d))++(?:[.,]\d++)?")


class Segmenter:
    """For one thread at a time. With `by_unit`, a script without spaces is cut into characters."""

    def __init__(self, conventions: Conventions, by_unit: bool = False) -> None:
        self._conventions, self._by_unit = conventions, by_unit
        self._splitter = WordSplitter(conventions)
        self._forget()

    def _forget(self) -> None:
        self._decided, self._cuts = Cache(_DECIDED, _MOST_CHUNKS), np.empty(0, np.int32)

    def segment(
        self, text: str, final: bool = True, opens_line: bool = True
    ) -> tuple[Document, int]:
        """The sentences of `text`, and where the rest begins, which more text could change."""
        chunks, line_ends = scan(codes_of(text), SEPARATOR, self._by_unit)
        if fault := chunks.overlong():
            raise ProseError.at(chunks.starts[fault[0]], fault[1])
        numbers, firsts = hashing.number(exact := chunks.keys())
        decided, rest = self._look_up(text, chunks.take(firsts), exact[firsts]), len(text)
        described = decided["chunk"].take(numbers)
        paragraphs = line_ends[1:][np.diff(line_ends) == 0]
        by_words = sentences.starts_by_words(described, chunks, paragraphs, self._conventions)
        line_starts = np.append(0, line_ends) if opens_line else line_ends
        opens = lines.with_line_starts(by_words, described, chunks, line_starts, paragraphs)
        offsets = cut_every(limits.PIECE_TOKENS, np.flatnonzero(opens))
        if not final:
            settled = offsets[:-1][chunks.ends[offsets[:-1]] < len(text) - 2 * lines.FULL_LINE]
            # The next call takes its first chunk to open a sentence, whatever the lines say.
            last = np.flatnonzero(by_words[settled]).max(initial=0) or len(settled[1:])
            offsets = offsets[: last + 1]
            rest = int(chunks.starts[offsets[-1]]) if offsets[-1] else 0

        batch = self._tokens(Batch(chunks, offsets), numbers, decided["decision"].copy())
        document = Document(
            batch, surface=Surface(passages=Spans(chunks.codes, *np.array([[0], [rest]])))
        )
        places = np.append(chunks.starts, len(text))[np.concatenate([[0], paragraphs, [-1]])]
        firsts = batch.words.starts[batch.offsets[:-1]]
        document.surface.paragraphs = places[places.searchsorted(firsts)] == firsts
        self._mend(document, text[:rest])
        return document, rest

    def _tokens(self, chunks: Batch, numbers: Array, decisions: Array) -> Batch:
        total = int(decisions["tokens"][numbers].sum())
        words = Spans(chunks.words.codes, *np.empty((2, total), np.int64))
        bounds = np.zeros(total + 1, np.int64)
        count = _cut(chunks, numbers, decisions, self._cuts, Batch(words, bounds))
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
        for start in sentences.inner_breaks(tokens, self._conventions):
            ends[start - 1] = -abs(ends[start - 1])
        cuts += ends
        lead = len(chunk) - len(chunk.lstrip(signature.MARKS))
        return (first, len(ends), len(chunk), lead, described[0] in (DOUBTFUL, LETTER)), described

    def _mend(self, document: Document, text: str) -> None:
        """Join what a space or a line break has cut: a hyphenated word, or groups of digits."""
        spans: list[tuple[int, int, str]] = []
        common = self._conventions.common
        for hyphen in _HYPHEN_AT_LINE_END.finditer(text):
            starts = document.written.starts
            start = int(starts[max(int(np.searchsorted(starts, hyphen.start())) - 1, 0)])
            if match := _BROKEN_WORD.match(text, start):
                head, mark, tail = match.groups()
                is_compound = folded(head) in common and folded(tail) in common and mark != "\xad"
                if folded(head + tail) in common or not is_compound:
                    spans.append((start, match.end(), head + tail))
        if "spaced numbers" in self._conventions.flags:
            spans += (
                (*match.span(), " ".join(match[0].split()))
                for match in _SPACED_NUMBER.finditer(text)
            )
        if spans:
            _join(document, sorted(spans))


def _join(document: Document, spans: list[tuple[int, int, str]]) -> None:
    """Make one token of each span that begins and ends with tokens of one sentence."""
    (codes, starts, ends), offsets = document.batch
    kept, ends, which, forms = np.ones(len(starts), np.bool_), ends.copy(), [], []
    for start, end, form in spans:
        first, last = np.searchsorted(starts, start), np.searchsorted(starts, end) - 1
        sentence = np.searchsorted(offsets, [first, last], "right")
        if (
            first < last
            and kept[first]
            and (starts[first], ends[last]) == (start, end)
            and sentence[0] == sentence[1]
        ):
            kept[first + 1 : last + 1], ends[first] = False, end
            which.append(first)
            forms.append(form)
    tokens, firsts = Spans(codes, starts, ends), np.flatnonzero(kept)
    document.replace_words(
        firsts, tokens.replaced(np.array(which, np.int64), forms).take(firsts), tokens.take(firsts)
    )


@kernel(seconds=lambda chunks, numbers, *_: 2e-5 * len(numbers))
def _cut(chunks: Batch, numbers: Array, decisions: Array, cuts: Array, tokens: Batch) -> int:
    """Cut chunks into tokens, and return how many sentences they make."""
    count = made = 0
    for sentence in range(len(chunks.offsets) - 1):
        last = chunks.offsets[sentence + 1] - 1
        for chunk in range(chunks.offsets[sentence], last + 1):
            decision = decisions[numbers[chunk]]
            origin = start = chunks.words.starts[chunk]
            longer = chunks.words.ends[chunk] - origin - decision.length
            for cut in cuts[decision.cuts : decision.cuts + decision.tokens]:
                tokens.words.starts[count] = start
                tokens.words.ends[count] = start = (
                    origin + abs(cut) + longer * (abs(cut) > decision.lead)
                )
                count += 1
                if cut < 0:
                    tokens.offsets[made + 1], made = count, made + 1
            if decision.rejoins and chunk < last:  # Its stop rejoins its word.
                count -= 1
                tokens.words.ends[count - 1] = start
        tokens.offsets[made + 1], made = count, made + 1
    return made
