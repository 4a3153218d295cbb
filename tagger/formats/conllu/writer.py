"""Writing `conllu`, afresh or into the file that was read."""

import codecs
import re
from urllib.parse import quote

import numpy as np

from tagger.data.batch import Spans
from tagger.data.characters import composed
from tagger.data.document import Document
from tagger.data.tagset import FILLED, UNLABELLED, Labels
from tagger.errors import TaggerError
from tagger.formats.conllu.reader import COLUMNS
from tagger.formats.render import Column, Each, choice, decimals, probabilities, render, spliced
from tagger.formats.tabular.writer import labels, refuse_breaks
from tagger.runtime import ragged
from tagger.runtime.compiled import Array

_OUR_KEYS = ("Confidence=", "Guessed=")
_ESCAPES = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n", "|": r"\p", "\\": "\\\\"}


def _confidence(document: Document) -> list[Column]:
    guessed = choice(["|Guessed=Yes", ""], document.known.view(np.uint8))
    return ["Confidence=", probabilities(document.confidence), guessed]


def _one_line(value: object) -> str:
    return composed(" ".join(str(value).split()))


def rewrite(document: Document) -> bytes:
    """The input with the model's columns replaced and, for confidence, MISC added to."""
    table, lines, length, roles, _, _ = document.carried
    edits: dict[str, list[Column]] = {
        name: [labels(document, name, None)]
        for name in (*FILLED[document.column], *document.wanted)
    }
    if document.confidence is not None and "misc" in roles:
        names, which = Labels.of(table.field(roles["misc"], lines))
        items = (name.split("|") if name != UNLABELLED else [] for name in names)
        kept = ["".join(f"{one}|" for one in own if not one.startswith(_OUR_KEYS)) for own in items]
        edits["misc"] = [Spans.of(kept).take(which), *_confidence(document)]
    for name in (*edits, *["misc"] * (document.confidence is not None)):
        if name not in roles:
            kind = "CoNLL-X" if "pdeprel" in roles else "this CoNLL-U Plus file"
            raise TaggerError(
                f"{document.name}: {kind} has no {name.upper()}; choose another format with `to`"
            )
    ordered = sorted(edits, key=roles.__getitem__)
    text = spliced(length, [(table.written(roles[name], lines), edits[name]) for name in ordered])
    if document.opens_input and document.one_of_several:
        unmarked = text.removeprefix(codecs.BOM_UTF8)
        if not re.match(rb"(#.*\n)*?#\s*(newdoc|global)", unmarked):
            return f"# newdoc id = {_one_line(document.name)}\n".encode() + unmarked
    return text


def write(document: Document) -> bytes:
    refuse_breaks(document)
    document = document.without_empty()
    offsets, words = document.batch.offsets, document.batch.words.composed()
    firsts = np.ones(len(offsets) - 1, np.int64)
    firsts[:1] += document.tokens_before
    numbers = ragged.ranges(firsts, np.diff(offsets))
    ranges: Column = ""
    text: list[Column | Each] = []
    misc = Labels([""], np.zeros(len(numbers), np.int64))
    if document.is_raw:
        ranges, text, misc = _from_raw_text(document, words, numbers)

    row: list[Column] = [ranges, decimals(numbers), "\t", words]
    filled, gap = {*FILLED[document.column], *document.wanted}, "\t"
    for name in COLUMNS[2:-1]:
        if name in filled:
            row += [gap, labels(document, name, None).composed()]
        gap = "\t" if name in filled else gap + "_\t"
    if document.confidence is None:
        row.append(
            Spans.of([f"{gap}{one or UNLABELLED}\n" for one in misc.names]).take(misc.numbers)
        )
    else:
        before = Spans.of([gap + one + "|" * bool(one) for one in misc.names]).take(misc.numbers)
        row += [before, *_confidence(document), "\n"]
    ids = decimals(document.sentence_numbers())
    output = render(
        [_comments(document), "# sent_id = ", ids, "\n", *text, Each(row), "\n"], offsets
    )
    output = re.sub(rb"\A(#.*\n)+", b"", output) if document.tokens_before else output
    return output[:-1] if document.unfinished else output


def _comments(document: Document) -> Spans:
    """Where each sentence comes from."""
    count, name = len(document.batch.offsets) - 1, _one_line(document.name)
    is_raw = document.is_raw
    comments = (
        ["# newpar\n" * opens for opens in document.paragraphs.tolist()] if is_raw else [""] * count
    )
    previous = None
    for number, record in enumerate(document.records or ()):
        if is_raw and record is not previous:
            comments[number] = f"# newdoc id = {name}:{next(iter(record.values()))}\n# newpar\n"
        for key, value in record.items():
            key = re.sub(
                r"^(?=(sent_id|text|newdoc|newpar)\b)", "input_", _one_line(key).replace("=", "_")
            )
            comments[number] += f"# {key} = {_one_line(value)}".rstrip() + "\n"
        previous = record
    if count and document.opens_input and not comments[0].startswith("# newdoc"):
        comments[0] = f"# newdoc id = {name}\n" * (is_raw or document.one_of_several) + comments[0]
    return Spans.of(comments)


def _escaped(text: str) -> str:
    """As UDPipe writes spaces. Other characters that a field cannot hold go by their number."""
    return "".join(_ESCAPES.get(one) or f"\\u{ord(one):04X}" for one in text)


def _from_raw_text(
    document: Document, words: Spans, numbers: Array
) -> tuple[Column, list[Column | Each], Labels]:
    """The range line before each word, the `# text` line and each word's MISC."""
    written, offsets = document.written, document.batch.offsets
    opens = np.diff(written.starts, prepend=-1) != 0  # Each token's first word.
    firsts = np.flatnonzero(opens)
    sizes = np.diff(firsts, append=len(opens))
    tokens, single = written.take(firsts), sizes == 1
    forms = words.take(firsts).replaced(
        np.flatnonzero(~single), list(map(composed, tokens.take(~single).strings()))
    )

    passages = document.passages
    owner = np.searchsorted(passages.starts, tokens.starts, "right") - 1
    following = np.minimum(np.append(tokens.starts[1:], len(written.codes)), passages.ends[owner])
    gaps = Spans(written.codes, tokens.ends, following)
    names, which = Labels.of(gaps)
    names = [
        "" if gap == " " else f"SpacesAfter={_escaped(gap)}" if gap else "SpaceAfter=No"
        for gap in names
    ]
    leading = (np.diff(owner, prepend=-1) != 0) & (tokens.starts > passages.starts[owner])
    respelled = tokens.keys() != forms.keys()
    for token in np.flatnonzero(leading | respelled).tolist():
        before = (
            Spans(written.codes, passages.starts[owner], tokens.starts).string(token)
            if leading[token]
            else ""
        )
        items = [names[which[token]], f"SpacesBefore={_escaped(before)}" * bool(before)]
        items.append(f"Written={quote(tokens.string(token))}" * bool(respelled[token]))
        which[token] = len(names)
        names.append("|".join(filter(None, items)))

    nothing = np.zeros(len(opens), np.int64)
    shown, spaced, misc = (
        Spans(forms.codes, nothing.copy(), nothing.copy()),
        nothing.copy(),
        nothing + len(names),
    )
    shown.starts[firsts], shown.ends[firsts] = forms.starts, forms.ends
    spaced[firsts + sizes - 1] = gaps.lengths() > 0
    spaced[offsets[1:] - 1], misc[firsts[single]] = 0, which[single]
    ranges, shared = nothing, np.flatnonzero(~single)
    ranges[firsts[shared]] = np.arange(1, len(shared) + 1)
    columns = (
        numbers[firsts[shared]].tolist(),
        sizes[shared].tolist(),
        forms.take(shared).strings(),
        which[shared].tolist(),
    )
    lines = [
        f"{number}-{number + size - 1}\t{form}" + "\t_" * 7 + f"\t{names[own] or UNLABELLED}\n"
        for number, size, form, own in zip(*columns, strict=True)
    ]
    text: list[Column | Each] = ["# text = ", Each([shown, choice(["", " "], spaced)]), "\n"]
    return Spans.of(["", *lines]).take(ranges), text, Labels([*names, ""], misc)
