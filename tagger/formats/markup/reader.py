"""Reading `xml`: raw text, or the tokens that TEI marks. The markup is kept for `vrt`."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from tagger.data.batch import Batch, Spans
from tagger.data.characters import codes_of
from tagger.data.columns import FEATS, LEMMA, TAG, XPOS
from tagger.data.document import Carried, Document, Origin, Surface
from tagger.data.raw import BETWEEN_PASSAGES, Input, Passages
from tagger.data.tagset import UNLABELLED, Labels
from tagger.errors import TaggerError
from tagger.formats.markup.blocks import Block, Mark, MarkedToken, blocks
from tagger.formats.markup.events import Element, events
from tagger.formats.markup.selection import one_reading, wanted_text
from tagger.formats.reading import Reading, after_final_marks
from tagger.formats.source import Source
from tagger.runtime import ragged

_BATCH_CHARACTERS, _CHARACTERS_PER_MARK = 2**17, 16
_UNMARKED_TOKEN = re.compile(r"\w+(?:['’-]\w+)*|\S")
_BROKEN_WORD = re.compile("[-\u2010\xad]\n")


@dataclass
class Markup(Carried):
    open_elements: list[Element]  # Those that began in an earlier document.
    marks: list[Mark]


def read(source: Source, reading: Reading) -> Iterator[Input]:
    wanted = frozenset(one.strip().rpartition(":")[2] for one in (reading.text or "").split(","))
    wanted -= {""}
    chosen = wanted_text(one_reading(events(source), source.name), wanted, source.name)
    has_tokens = False
    for batch in _batches(blocks(chosen, wanted, source.name)):
        passages = _joined(batch, source.name)
        if any(block.tokens for block in batch):
            has_tokens = True
            yield _marked_tokens(batch, passages)
        elif not reading.tagged:  # A tagged corpus may leave its headings raw.
            yield passages
    if reading.tagged and not has_tokens:
        raise TaggerError(
            f"{source.name}: raw text has no tags; tagged XML has them on <w pos=...>"
        )


def _batches(blocks: Iterable[Block]) -> Iterator[list[Block]]:
    """Yields runs of blocks, in which either all the text has its tokens marked or none has."""
    batch, size, is_marked = list[Block](), 0, None
    for block in blocks:
        kind = bool(block.tokens) if block.length else is_marked
        if batch and (size > _BATCH_CHARACTERS or is_marked not in (None, kind)):
            yield batch
            batch, size = [], 0
        batch.append(block)
        size, is_marked = size + block.length + _CHARACTERS_PER_MARK * len(block.marks), kind
    yield batch


def _texts(batch: list[Block]) -> list[str]:
    return ["".join(block.pieces) + BETWEEN_PASSAGES * bool(block.length) for block in batch]


def _joined(batch: list[Block], name: str) -> Passages:
    texts = _texts(batch)
    starts = ragged.offsets_of(list(map(len, texts))).tolist()
    placed = list(zip(starts, batch, strict=False))
    marks = [Mark(start + at, event) for start, block in placed for at, event in block.marks]
    lines = [(start + at, line) for start, block in placed for at, line in block.lines]
    line_starts, numbers = np.array(lines or [(0, 1)], np.int64).T
    origin = Origin(name, carried=Markup(batch[0].open_elements, marks))
    bounds = np.array([0, starts[-1] + len(BETWEEN_PASSAGES)])
    return Passages("".join(texts), bounds, origin, line_starts, numbers)


def _marked_tokens(batch: list[Block], passages: Passages) -> Document:
    """Text that lies between the marked tokens is cut at its spaces and punctuation."""
    tokens, firsts, is_free, start = list[MarkedToken](), [], [], 0
    for block, text in zip(batch, _texts(batch), strict=True):
        found, end = list[MarkedToken](), 0
        for token in (*block.tokens, MarkedToken(len(text), len(text), Element("", {}))):
            between = _UNMARKED_TOKEN.finditer(text, end, token.start)
            found += [*(MarkedToken(*one.span(), Element("", {})) for one in between), token]
            end = token.end
        firsts.append(len(tokens))
        tokens += (MarkedToken(start + a, start + b, element) for a, b, element in found[:-1])
        is_free += [not block.is_sentence] * (len(found) - 1)
        start += len(text)

    starts, ends = np.array([token[:2] for token in tokens], np.int64).T.copy()
    written = Spans(codes_of(passages.text), starts, ends)
    broken = written.holding(written.codes == ord("\n"))
    forms = [_BROKEN_WORD.sub("", form) for form in written.take(broken).strings()]
    opens = after_final_marks(Labels.of(written))
    offsets = ragged.union(firsts, opens[np.array(is_free)[opens]], [len(tokens)])
    origin = passages.origin
    origin.lines = passages.lines_at(starts)
    given = _given([token.element for token in tokens])
    words = written.replaced(broken, forms)
    return Document(Batch(words, offsets), origin, given, Surface(tokens=written)).checked()


def _given(tokens: list[Element]) -> dict[str, Spans]:
    """Reads TEI's `pos`, `lemma` and `msd`. In ParlaMint and its kin, `msd` begins with UPOS."""
    rows = []
    for name, attributes in tokens:
        upos, feats = "", attributes.get("msd", "")
        if feats.startswith("UPosTag="):
            upos, _, feats = feats.removeprefix("UPosTag=").partition("|")
        # Punctuation seldom has a tag, since its element says what it is.
        tag = upos or attributes.get("pos", "PUNCT" * (name == "pc"))
        xpos = attributes.get("pos", "") if upos else ""
        rows.append({TAG: tag, XPOS: xpos, FEATS: feats, LEMMA: attributes.get(LEMMA, "")})
    filled = (column for column in rows[0] if column == TAG or any(row[column] for row in rows))
    given = {column: Spans.of([row[column] or UNLABELLED for row in rows]) for column in filled}
    if all(row[TAG] == "" for row, (name, _) in zip(rows, tokens, strict=True) if name != "pc"):
        given[TAG] = Spans.of([""] * len(rows))
    return given
