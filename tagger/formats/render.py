"""Output as a template of columns, which one kernel copies into place for every writer."""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from tagger.data.batch import Spans
from tagger.data.characters import text_of
from tagger.runtime.compiled import Array, kernel, records, step

Strings = Spans | str
_BLOCK_BYTES = 32
_BLOCK = records(data=(np.uint8, _BLOCK_BYTES))
_KIND_OF_BYTE, _CONTINUATION, _LONGEST_CHARACTER = 0b1100_0000, 0b1000_0000, 4  # In UTF-8.


class Each(NamedTuple):
    """Columns with a string for each token. Other columns have one for each sentence."""

    columns: Sequence[Strings]
    between: str = ""


Template = Sequence[Strings | Each]


def render(template: Template, offsets: Array) -> bytes:
    """The template once for each sentence, in UTF-8."""
    sections = [part if isinstance(part, Each) else Each([part]) for part in template]
    columns = [column for section in sections for column in (section.between, *section.columns)]
    bounds = np.array([0, *accumulate(1 + len(section.columns) for section in sections)])
    per_token = np.array([isinstance(part, Each) for part in template])
    spans = [_literal(column) if isinstance(column, str) else column for column in columns]
    strides = np.array([not isinstance(column, str) for column in columns], np.int64)

    pools = {id(column.codes): column.codes for column in spans}
    origins = dict(zip(pools, accumulate(map(len, pools.values()), initial=0), strict=False))
    # The strings are encoded before they are copied, as the output may be ten times as long.
    text = text_of(np.concatenate(list(pools.values())))
    data = np.frombuffer(text.encode() + bytes(_BLOCK_BYTES), np.uint8)
    pool = _Pool(
        _blocks(data),
        np.flatnonzero(data & _KIND_OF_BYTE != _CONTINUATION),
        np.concatenate([column.starts for column in spans]),
        np.concatenate([column.ends for column in spans]),
    )
    firsts = np.array([0, *accumulate(len(column.starts) for column in spans)])
    plan = _Plan(
        bounds, per_token, firsts, strides, np.array([origins[id(one.codes)] for one in spans])
    )
    literals = sum(len(column) for column in columns if isinstance(column, str))
    most = pool.ends.sum() - pool.starts.sum() + literals * max(offsets[-1], len(offsets))
    output = np.empty(_LONGEST_CHARACTER * most + _BLOCK_BYTES, np.uint8)
    size: int = _copy(pool, plan, offsets, _blocks(output))
    return output[:size].tobytes()


def choice(strings: Sequence[str], numbers: Array) -> Spans:
    return _table(tuple(strings)).take(numbers)


def decimals(numbers: Array) -> Spans:
    """Whole numbers, 0 or more."""
    width = len(str(numbers.max(initial=0)))
    digits = np.empty((len(numbers), width), np.uint32)
    ends = np.arange(1, len(numbers) + 1) * width
    starts = ends - 1
    for place in range(width - 1, -1, -1):
        higher = numbers // 10
        digits[:, place] = numbers - 10 * higher + ord("0")
        starts -= higher > 0
        numbers = higher
    return Spans(digits.ravel(), starts, ends)


def probabilities(values: Array) -> Spans:
    return _probability_table().take(np.rint(values * 10_000).astype(np.int64))


def spliced(length: int, edits: list[tuple[Spans, list[Strings]]]) -> bytes:
    """`length` characters of input, with each edit's spans replaced by its columns.

    Every edit has a span for each token, and a token's spans come in the order of the edits.
    """
    codes, last_ends = edits[0][0].codes, edits[-1][0].ends
    kept_from = np.concatenate([[0], last_ends])
    columns: list[Strings] = []
    ends = kept_from[:-1]
    for old, new in edits:
        columns += [Spans(codes, ends, old.starts), *new]
        ends = old.ends
    tail = Spans(codes, kept_from[-1:], np.array([length]))
    return render([Each(columns), tail], np.array([0, len(last_ends)]))


@lru_cache(maxsize=256)
def _literal(text: str) -> Spans:
    return Spans.of([text])


_table = lru_cache(maxsize=256)(Spans.of)


@cache
def _probability_table() -> Spans:
    return Spans.of([f"{number / 10_000:.4f}" for number in range(10_001)])


def _blocks(data: Array) -> Array:
    """A view in which a block begins at every byte."""
    return np.ndarray(len(data) - _BLOCK_BYTES + 1, _BLOCK, data, strides=[1])


class _Pool(NamedTuple):
    blocks: Array
    places: Array  # Of each character among them.
    starts: Array  # Of each string, in characters.
    ends: Array


class _Plan(NamedTuple):
    bounds: Array  # Section s is columns bounds[s] to bounds[s + 1]; its first is `between`.
    per_token: Array
    # Strings c's string for item i is pool span firsts[c] + strides[c] * i, moved by origins[c].
    firsts: Array
    strides: Array
    origins: Array


@kernel(seconds=lambda pool, plan, offsets, output: 2.5e-6 * len(output))
def _copy(pool: _Pool, plan: _Plan, offsets: Array, output: Array) -> int:
    size = np.uint64(0)
    for sentence in range(len(offsets) - 1):
        for section in range(len(plan.per_token)):
            first, last = sentence, sentence + 1
            if plan.per_token[section]:
                first, last = offsets[sentence], offsets[sentence + 1]
            for item in range(first, last):
                for column in range(
                    plan.bounds[section] + (item == first), plan.bounds[section + 1]
                ):
                    span = np.uint64(plan.firsts[column] + plan.strides[column] * item)
                    start = pool.places[np.uint64(plan.origins[column] + pool.starts[span])]
                    end = pool.places[np.uint64(plan.origins[column] + pool.ends[span])]
                    length = np.uint64(end - start)
                    _copy_span(pool.blocks, np.uint64(start), length, output, size)
                    size += length
    return int(size)


@step
def _copy_span(blocks: Array, start: Any, length: Any, output: Array, at: Any) -> None:
    """In whole blocks, which saves 6% of writing CoNLL-U. The excess is overwritten."""
    done = np.uint64(0)
    while done < length:
        output[at + done] = blocks[start + done]
        done += np.uint64(_BLOCK_BYTES)
