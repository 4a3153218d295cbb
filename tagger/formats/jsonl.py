"""`jsonl`: a JSON object a line, with `tokens` and `tags`."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from tagger.data.batch import Spans
from tagger.data.characters import SPACES
from tagger.data.columns import LEMMA, TAG
from tagger.data.document import Document, Fields, Sentence
from tagger.data.raw import Input, Passages
from tagger.errors import at_line, quoted
from tagger.formats.reading import Reading
from tagger.formats.render import Each, Strings, choice, decimals, probabilities, render
from tagger.formats.source import Source
from tagger.formats.tabular import spreadsheet

# What these said of the input's tags would not be true of the new ones.
_OURS = ("tokens", "tags", "confidence", "guessed", "nbest")
_KEYS = {LEMMA: "lemmas"}
_dumps = json.JSONEncoder(ensure_ascii=False).encode
_decode = json.JSONDecoder(parse_int=float).raw_decode  # Python refuses very long integers.


class _Verbatim:
    """A value as the input wrote it, which no rounding can change."""

    def __init__(self, text: str) -> None:
        self._text = text

    def __str__(self) -> str:
        return self._text


def recognises(lines: list[str]) -> bool:
    first = next((line.strip(SPACES) for line in lines if line.strip(SPACES)), "")
    return first.startswith("{") and '"tokens"' in first


def read(source: Source, reading: Reading) -> Iterator[Input]:
    """The first record shows whether the file has tokens or raw texts."""
    key = reading.text
    for run in source.line_runs():
        numbers, contents, records = [], list[Any](), []
        for number, line in run:
            if (line := line.strip(SPACES)) and not line.startswith("```"):
                try:
                    values = _record(line)
                    has_text = "text" in values and not isinstance(values.get("tokens"), list)
                    key = ("text" if has_text else "") if key is None else key
                    contents.append(_text(values, key) if key else _sentence(values, reading))
                except ValueError as error:
                    raise at_line(source.name, number, str(error)) from None
                others = _others(line, values, [key] if key else _OURS)
                records.append(spreadsheet.with_origin("line", number, others) if key else others)
                numbers.append(number)
        if key:
            yield Passages.of(contents, source.name, numbers, records)
        else:
            document = Document.of(contents, source.name, numbers)
            document.origin.records = records
            yield document


def _record(line: str) -> dict[str, Any]:
    try:
        record, end = _decode(line)
        if end < len(line):
            raise json.JSONDecodeError("Extra data", line, end)
        if "\\ud" in line.lower():
            _dumps(record).encode()
    except json.JSONDecodeError as error:
        raise ValueError(f"not one JSON object ({error.msg} at column {error.colno})") from None
    except RecursionError:
        raise ValueError("the JSON is nested too deeply") from None
    except UnicodeError:
        raise ValueError("a string holds half of a surrogate pair") from None
    if not isinstance(record, dict):
        raise ValueError('expected a JSON object with "tokens" or "text"')
    return record


def _others(line: str, values: dict[str, Any], ours: Sequence[str]) -> Fields:
    """The other members of a sound object."""
    others = {key: value for key, value in values.items() if key not in ours}
    position = 1
    while any(type(value) not in (str, _Verbatim) for value in others.values()):
        key, position = _decode(line, _next(line, position))
        value, position = _decode(line, start := _next(line, position))
        if key in others:
            others[key] = value if isinstance(value, str) else _Verbatim(line[start:position])
    return others


def _next(line: str, position: int) -> int:
    while line[position] in ",: \t":
        position += 1
    return position


def _text(record: dict[str, Any], key: str) -> str:
    if key not in record or not isinstance(record[key], str | None):
        raise ValueError(f"there is no string under the key {quoted(key)}; name one with `text`")
    return record[key] or ""


def _sentence(record: dict[str, Any], reading: Reading) -> Sentence:
    tokens, tags = record.get("tokens"), record.get("tags")
    if not isinstance(tokens, list) or not set(map(type, tokens)) <= {str}:
        raise ValueError(
            '"tokens" must be a list of strings; for raw text, name its key with `text`'
        )
    if tags is None and not reading.tagged:
        tags = [None] * len(tokens)
    if not isinstance(tags, list) or not set(map(type, tags)) <= {str, type(None)}:
        raise ValueError('"tags" must be a list of strings')
    if len(tags) != len(tokens):
        raise ValueError(f"there are {len(tokens)} tokens but {len(tags)} tags")
    return list(zip(tokens, tags, strict=True))


def write(document: Document) -> bytes:
    words, offsets = document.batch
    lists = {"tokens": _strings(words), "tags": _labels(document, TAG)}
    lists |= {
        _KEYS.get(name, name): _labels(document, name) for name in document.annotations.wanted
    }
    if document.origin.offset is not None:
        starts, ends = map(decimals, document.character_offsets())
        lists["offsets"] = ["[", starts, ", ", ends, "]"]
    if document.annotations.confidence is not None:
        lists["confidence"] = [probabilities(document.annotations.confidence)]
        lists["guessed"] = [
            choice(["true", "false"], document.annotations.certainty()[1].view(np.uint8))
        ]
    for name, spans in document.origin.fields.items():
        lists[spreadsheet.input_name(name, document.origin.fields)] = _strings(spans)
    template: list[Strings | Each] = []
    for key, columns in lists.items():
        template += [f"{'], ' if template else '{'}{_dumps(key)}: [", Each(columns, between=", ")]
    return render([*template, "]", _other_keys(document, set(lists)), "}\n"], offsets)


def _strings(spans: Spans) -> list[Strings]:
    codes = spans.codes
    special = spans.holding((codes < 32) | (codes == ord('"')) | (codes == ord("\\")))
    escaped = [_dumps(word)[1:-1] for word in spans.take(special).strings()]
    return ['"', spans.replaced(special, escaped), '"']


def _labels(document: Document, column: str) -> list[Strings]:
    names, numbers = document.annotations.columns[column]
    return [Spans.of(list(map(_dumps, names))).take(numbers)]


def _other_keys(document: Document, written: set[str]) -> Strings:
    records = document.origin.records or [{}] * (len(document.batch.offsets) - 1)
    if document.place.one_of_several:
        records = [{"doc": document.origin.name} | record for record in records]
    if document.annotations.paths is not None:
        rankings = (
            _dumps([{"tags": tags, "score": round(score, 3)} for tags, score in paths])
            for paths in document.annotations.paths
        )
        records = [r | {"nbest": _Verbatim(one)} for r, one in zip(records, rankings, strict=True)]
    if not any(records):
        return ""

    def member(key: str, value: object) -> str:
        return f", {_dumps(key)}: {_dumps(value) if isinstance(value, str) else value}"

    return Spans.of(["".join(member(k, r[k]) for k in r if k not in written) for r in records])
