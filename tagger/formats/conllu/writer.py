"""Writing `conllu`, afresh or into the file that was read."""

import codecs
import re
from collections import Counter
from typing import cast
from urllib.parse import quote

import numpy as np

from tagger.data.batch import Spans
from tagger.data.characters import CHARACTERS, DIGIT, PLAIN, composed
from tagger.data.columns import FILLED, TAG, UPOS
from tagger.data.document import Document
from tagger.data.raw import ELEMENT_EDGE
from tagger.data.tagset import UNLABELLED, Labels
from tagger.errors import TaggerError
from tagger.formats.conllu.reader import COLUMNS, NO_SPACE_AFTER
from tagger.formats.render import (
    Each,
    Strings,
    Template,
    choice,
    decimals,
    probabilities,
    render,
    spliced,
)
from tagger.formats.tabular.rows import Rows
from tagger.formats.tabular.writer import labels, refuse_breaks
from tagger.runtime import ragged
from tagger.runtime.compiled import Array

_SENTENCE_ID = re.compile(rb"^(# *sent_id *= *)(\S+)", re.MULTILINE)
_MOST_WORDS_IN_A_TOKEN = 20
_OUR_KEYS = ("Confidence=", "Guessed=")
_ESCAPES = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n", "|": r"\p", "\\": "\\\\"}


def _confidence(document: Document) -> list[Strings]:
    guessed = choice(["|Guessed=Yes", ""], document.annotations.certainty()[1].view(np.uint8))
    return ["Confidence=", probabilities(document.annotations.certainty()[0]), guessed]


def _one_line(value: object) -> str:
    return composed(" ".join(str(value).split()))


def rewrite(document: Document) -> bytes:
    """The input with the model's columns replaced and, for confidence, MISC added to."""
    rows = cast(Rows, document.origin.carried)
    table, lines, length, roles = rows.grid, rows.lines, rows.length, rows.roles
    edits: dict[str, list[Strings]] = {
        name: [labels(document, name, None)]
        for name in (*FILLED[document.annotations.column], *document.annotations.wanted)
    }
    if document.annotations.confidence is not None and "misc" in roles:
        names, which = Labels.of(table.field(roles["misc"], lines))
        items = (name.split("|") if name != UNLABELLED else [] for name in names)
        kept = [
            "".join(f"{one}|" for one in entry if not one.startswith(_OUR_KEYS)) for entry in items
        ]
        edits["misc"] = [Spans.of(kept).take(which), *_confidence(document)]
    for name in (*edits, *["misc"] * (document.annotations.confidence is not None)):
        if name not in roles:
            kind = "CoNLL-X" if "pdeprel" in roles else "this CoNLL-U Plus file"
            cause = f"{kind} has no {name.upper()}; choose another format with `to`"
            raise TaggerError(f"{document.origin.name}: {cause}")
    ordered = sorted(edits, key=roles.__getitem__)
    text = spliced(length, [(table.written(roles[name], lines), edits[name]) for name in ordered])
    if document.place.closes_input and document.place.one_of_several:
        text = _with_last_space(text)
    if document.place.opens_input and document.place.one_of_several:
        unmarked = text.removeprefix(codecs.BOM_UTF8)
        if not re.match(rb"(#.*\n)*?#\s*(newdoc|global)", unmarked):
            return f"# newdoc id = {_one_line(document.origin.name)}\n".encode() + unmarked
    return text


def _with_last_space(text: bytes) -> bytes:
    """UD allows SpaceAfter=No at the end of a file, but not before the next document."""
    lines = text.rstrip().split(b"\n")
    ids = [line.partition(b"\t")[0] for line in lines[-_MOST_WORDS_IN_A_TOKEN:]]
    last_token = -1
    for back, number in enumerate(reversed(ids), 1):
        if number.endswith(b"-" + ids[-1]):  # The last word is in this range.
            last_token = -back
        if not number.isdigit():
            break
    before, tab, misc = lines[last_token].rpartition(b"\t")
    body = misc.rstrip(b"\r")
    items = [item for item in body.split(b"|") if item != NO_SPACE_AFTER.encode()]
    lines[last_token] = before + tab + b"|".join(items or [b"_"]) + misc[len(body) :]
    return b"\n".join(lines) + text[len(text.rstrip()) :]


class DistinctIds:
    """Renames each `sent_id` that an earlier input of the same output has used."""

    def __init__(self) -> None:
        self._uses = Counter[bytes]()

    def __call__(self, text: bytes) -> bytes:
        return _SENTENCE_ID.sub(self._renamed, text)

    def _renamed(self, match: re.Match[bytes]) -> bytes:
        name = match[2]
        while self._uses[name]:
            self._uses[match[2]] += 1
            name = b"%s.%d" % (match[2], self._uses[match[2]])
        self._uses[name] = 1
        return match[1] + name


def write(document: Document) -> bytes:
    refuse_breaks(document)
    document = document.without_empty()
    offsets, words = document.batch.offsets, document.batch.words.composed()
    numbers = ragged.ranges(np.ones(len(offsets) - 1, np.int64), np.diff(offsets))
    ranges: Strings = ""
    text: list[Strings | Each] = ["# text = ", Each([words], between=" "), "\n"]
    misc = Labels([""], np.zeros(len(numbers), np.int64))
    if document.is_raw:
        ranges, text, misc = _from_raw_text(document, words, numbers)

    row: list[Strings] = [ranges, decimals(numbers), "\t", words]
    filled, gap = {*FILLED[document.annotations.column], *document.annotations.wanted}, "\t"
    for name in COLUMNS[2:-1]:
        if name in filled:
            row += [gap, labels(document, name, None).composed()]
        gap = "\t" if name in filled else gap + "_\t"
    if document.annotations.confidence is None:
        row.append(
            Spans.of([f"{gap}{one or UNLABELLED}\n" for one in misc.names]).take(misc.numbers)
        )
    else:
        before = Spans.of([gap + one + "|" * bool(one) for one in misc.names]).take(misc.numbers)
        row += [before, *_confidence(document), "\n"]
    ids = decimals(document.sentence_numbers())
    template: Template = [_comments(document), "# sent_id = ", ids, "\n", *text, Each(row), "\n"]
    return render(template, offsets)


def _comments(document: Document) -> Spans:
    """Where each sentence comes from."""
    count, name = len(document.batch.offsets) - 1, _one_line(document.origin.name)
    is_raw, comments = document.is_raw, [""] * count
    if is_raw and document.surface.paragraphs is not None:
        comments = ["# newpar\n" * opens for opens in document.surface.paragraphs.tolist()]
    previous = None
    for number, record in enumerate(document.origin.records or ()):
        if is_raw and record is not previous:
            comments[number] = f"# newdoc id = {name}:{next(iter(record.values()))}\n# newpar\n"
        for key, value in record.items():
            key = re.sub(
                r"^(?=(sent_id|text|newdoc|newpar|parallel_id)\b)",
                "input_",
                _one_line(key).replace("=", "_"),
            )
            comments[number] += f"# {key} = {_one_line(value)}".rstrip() + "\n"
        previous = record
    if count and document.place.opens_input and not comments[0].startswith("# newdoc"):
        comments[0] = (
            f"# newdoc id = {name}\n" * (is_raw or document.place.one_of_several) + comments[0]
        )
    return Spans.of(comments)


def _escaped(text: str) -> str:
    """As UDPipe writes spaces. Other characters that a field cannot hold go by their number."""
    return "".join(_ESCAPES.get(one) or f"\\u{ord(one):04X}" for one in text)


def _contractions(document: Document) -> Array:
    """Returns the words, such as "n't", that make one token with the word before them."""
    (codes, starts, ends), (words, offsets) = document.written, document.batch
    touching = np.flatnonzero(starts[1:] == ends[:-1]) + 1
    before, first = (CHARACTERS["kind"][codes[starts[touching] - back]] for back in (1, 0))
    touching = touching[(before < DIGIT) | ((before == DIGIT) & (first > DIGIT))]  # Not "5m".
    names, which = Labels.of(words.take(touching))
    contracted = [name.translate(PLAIN).lower() in document.surface.contracted for name in names]
    touching = np.setdiff1d(touching[np.array(contracted, np.bool_)[which]], offsets)
    columns = document.annotations.columns  # A lone apostrophe may as well close a quotation.
    return np.asarray(touching[columns.get(UPOS, columns[TAG]).take(touching).among(["PUNCT"]) < 0])


def _from_raw_text(
    document: Document, words: Spans, numbers: Array
) -> tuple[Strings, list[Strings | Each], Labels]:
    """The range line before each word, the `# text` line and each word's MISC."""
    written, offsets = document.written, document.batch.offsets
    opens = np.diff(written.starts, prepend=-1) != 0  # Each token's first word.
    opens[_contractions(document)] = False
    firsts = np.flatnonzero(opens)
    sizes = np.diff(firsts, append=len(opens))
    tokens = Spans(written.codes, written.starts[firsts], written.ends[firsts + sizes - 1])
    single = sizes == 1
    forms = words.take(firsts).replaced(
        np.flatnonzero(~single), list(map(composed, tokens.take(~single).strings()))
    )

    passages = cast(Spans, document.surface.passages)
    owner = np.searchsorted(passages.starts, tokens.starts, "right") - 1
    following = np.minimum(np.append(tokens.starts[1:], len(written.codes)), passages.ends[owner])
    gaps = Spans(written.codes, tokens.ends, following)
    names, which = Labels.of(gaps)
    if document.origin.carried:
        names = [gap.replace(ELEMENT_EDGE, "") for gap in names]
    if document.origin.records or document.place.one_of_several:
        # UD allows no SpaceAfter=No before a new document.
        which[(gaps.lengths() == 0) & (following == passages.ends[owner])] = len(names)
        names.append(" ")
    is_spaced = np.array(list(map(bool, names)), np.bool_)[which]
    names = [
        "" if gap == " " else f"SpacesAfter={_escaped(gap)}" if gap else NO_SPACE_AFTER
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
    spaced[firsts + sizes - 1] = is_spaced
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
        f"{number}-{number + size - 1}\t{form}" + "\t_" * 7 + f"\t{names[entry] or UNLABELLED}\n"
        for number, size, form, entry in zip(*columns, strict=True)
    ]
    text: list[Strings | Each] = ["# text = ", Each([shown, choice(["", " "], spaced)]), "\n"]
    return Spans.of(["", *lines]).take(ranges), text, Labels([*names, ""], misc)
