"""`conllu`: Universal Dependencies' format, https://universaldependencies.org/format.html."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tagger import ragged
from tagger.compiled import Array, kernel
from tagger.corpus.block import Block, Labels, Reading
from tagger.corpus.render import Column, Each, choice, decimals, probabilities, render, spliced
from tagger.corpus.source import Source, split_lines
from tagger.corpus.table import read_table, take_block
from tagger.corpus.tsv import refuse_breaks
from tagger.errors import TaggerError, at_line, quoted
from tagger.text.batch import Spans
from tagger.text.characters import SPACES, text_of

_ID, _FORM, _UPOS, _XPOS, _FEATS, _MISC, _FIELDS = 0, 1, 3, 4, 5, 9, 10
_COLUMNS = {"upos": [_UPOS], "xpos": [_XPOS], "morph": [_UPOS, _FEATS]}
_WORD_LINE = re.compile(r"\d+(?:[-.]\d+)?(?:\t[^\t]*){9}\s*")
_TEXT, _PARAGRAPH = re.compile(r"#\s*text\s*=\s*(.*)"), re.compile(r"#\s*new(par|doc)\b")
_RANGE = re.compile(r"\d+-(\d+)")
_WORD, _CARRIED, _NOT_AN_ID = range(3)
_ZERO, _NINE, _DASH, _DOT = b"09-."


class RawSentence(NamedTuple):
    text: str
    opens_paragraph: bool
    tokens: list[tuple[str, list[tuple[str, str | None]]]]  # Each with its words and their tags.


def recognises(lines: list[str]) -> bool:
    first = next((line for line in lines if line.strip() and line[0] != "#"), "")
    return bool(_WORD_LINE.fullmatch(first))


def read(source: Source, reading: Reading) -> Iterator[Block]:
    for _ in source.windows():
        table = read_table(source, _FIELDS)
        blank = table.widths == 0
        lines = np.flatnonzero(~blank & (table.first_characters() != ord("#")))
        kinds = np.empty(len(lines), np.uint8)
        _classify(table.field(_ID, lines), kinds)
        words = table.field(_FORM, lines)
        for cause, at_fault in {
            "does not have 10 tab-separated columns": table.widths[lines] != _FIELDS,
            "does not start with a token number": kinds == _NOT_AN_ID,
            "has no word": words.starts == words.ends,
        }.items():
            if at_fault.any():
                line = lines[at_fault.argmax()]
                raise at_line(
                    source.name, source.line + line, f"{quoted(table.line(line))} {cause}"
                )
        is_word = kinds == _WORD
        block, rows = take_block(
            source, reading, table, words.take(is_word), lines[is_word], np.flatnonzero(blank)
        )
        block.tags = [table.field(number, rows) for number in _COLUMNS[reading.column]]
        block.fields = {"misc": table.field(_MISC, rows)}
        yield block


def read_raw(source: Source, column: str) -> Iterator[RawSentence]:
    """Sentences with what `read` passes over: their text, paragraphs and multiword tokens."""
    sentence, covered = RawSentence("", True, []), 0
    for block in read(source, Reading(column, whole=True)):
        words = zip(block.batch.words.strings(), block.given_tags(), strict=True)
        lines = split_lines(text_of(block.batch.words.codes[: block.length]))
        for line in (one.strip(SPACES) for one in (lines if source.ended else lines[:-1])):
            number, _, rest = line.partition("\t")
            if text := _TEXT.match(line):
                sentence = sentence._replace(text=text[1])
            elif _PARAGRAPH.match(line):
                sentence = sentence._replace(opens_paragraph=True)
            elif number.strip().isdigit():
                word = next(words)
                if int(number) > covered:
                    sentence.tokens.append((word[0], []))
                sentence.tokens[-1][1].append(word)
            elif span := _RANGE.match(line):
                sentence.tokens.append((rest.partition("\t")[0], []))
                covered = int(span[1])
            elif not line and sentence.tokens:
                yield _with_text(source, sentence)
                sentence, covered = RawSentence("", False, []), 0
    if sentence.tokens:
        yield _with_text(source, sentence)


def _with_text(source: Source, sentence: RawSentence) -> RawSentence:
    if not sentence.text:
        start = quoted(" ".join(form for form, _ in sentence.tokens))
        raise TaggerError(
            f"{source.name}: the sentence {start} has no # text line, which --raw needs"
        )
    return sentence


@kernel
def _classify(ids: Spans, kinds: Array) -> None:
    """Ranges (3-4) and empty nodes (5.1) are carried, not tagged."""
    for line in range(len(kinds)):
        start, end = ids.starts[line], ids.ends[line]
        kind = _WORD if end > start else _NOT_AN_ID
        for position in range(start, end):
            code = ids.codes[position]
            if not _ZERO <= code <= _NINE:
                inner = start < position < end - 1 and (code == _DASH) | (code == _DOT)
                kind = _CARRIED if inner and kind == _WORD else _NOT_AN_ID
        kinds[line] = kind


def _tag_columns(labels: Labels) -> list[Spans]:
    if labels.column != "morph":
        return [choice(labels.names, labels.tags)]
    parts = [name.partition("|") for name in labels.names]
    upos, feats = [part[0] for part in parts], [part[2] or "_" for part in parts]
    return [choice(upos, labels.tags), choice(feats, labels.tags)]


def _confidence(labels: Labels) -> list[Column]:
    if labels.confidence is None:
        return []
    guessed = choice(["|Guessed=Yes", ""], labels.confidence.known.view(np.uint8))
    return ["Confidence=", probabilities(labels.confidence.chances), guessed]


def rewrite(block: Block, labels: Labels) -> str:
    """The input with the model's column replaced and, for confidence, MISC added to."""
    edits: list[tuple[Spans, list[Column]]] = [
        (old, [new]) for old, new in zip(block.tags, _tag_columns(labels), strict=True)
    ]
    if confidence := _confidence(labels):
        misc = block.fields["misc"]
        kept = misc._replace(ends=_without_confidence(misc))
        bar = choice(["", "|"], (kept.ends > kept.starts).view(np.uint8))
        edits.append((misc, [kept, bar, *confidence]))
    return spliced(block.length, edits)


def _without_confidence(misc: Spans) -> Array:
    """Where each MISC ends, less a lone `_` or what an earlier run of ours put last."""
    lengths = misc.ends - misc.starts
    ends = misc.ends - ((lengths == 1) & (misc.codes[misc.starts] == ord("_")))
    for size in (len("Confidence=0.0000"), len("Confidence=0.0000|Guessed=Yes")):
        ours = np.flatnonzero(lengths >= size)
        for place, character in enumerate(b"Confidence="):
            ours = ours[misc.codes[misc.ends[ours] - size + place] == character]
        ends[ours] = np.maximum(misc.ends[ours] - size - 1, misc.starts[ours])
    return np.asarray(ends)


def write(block: Block, labels: Labels) -> str:
    words, offsets = block.batch.words, np.unique(block.batch.offsets)
    if block.records is not None:
        refuse_breaks(block)
    lengths = np.diff(offsets)
    firsts = np.ones_like(lengths)
    firsts[:1] += block.tokens_before
    columns: list[Column] = [decimals(ragged.ranges(firsts, lengths)), "\t", words]
    tags = dict(zip(_COLUMNS[labels.column], _tag_columns(labels), strict=True))
    pending = ""
    for number in range(_FORM + 1, _MISC):
        columns += [pending + "\t", tags[number]] if number in tags else []
        pending = "" if number in tags else pending + "\t_"

    glued = np.zeros(len(words.starts), np.uint8)
    header: list[Column | Each] = []
    if block.origin is not None:
        glued[:-1] = words.ends[:-1] == words.starts[1:]
        spaces = 1 - glued
        spaces[offsets[1:] - 1] = 0
        header = ["# text = ", Each([words, choice(["", " "], spaces)]), "\n"]
    if confidence := _confidence(labels):
        misc = [choice([pending + "\t", pending + "\tSpaceAfter=No|"], glued), *confidence, "\n"]
    else:
        misc = [choice([pending + "\t_\n", pending + "\tSpaceAfter=No\n"], glued)]
    numbers = decimals(block.sentences_before + 1 + np.arange(len(lengths)))
    text = render(["# sent_id = ", numbers, "\n", *header, Each([*columns, *misc]), "\n"], offsets)
    text = text.partition("\n")[2] if block.tokens_before else text
    return text[:-1] if block.unfinished else text
