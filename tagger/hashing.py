"""64-bit keys, and the hash table that compiled code finds them in.

Words and features are known by their keys alone. Two of a million keys collide with a chance of
one in 30 million, and the price would be one word taken for another.
"""

from typing import Any

import numpy as np

from tagger.atomic import claim
from tagger.compiled import Array, int64, kernel, step
from tagger.hints import at, choose, prefetch, short_loops

Key = Any  # np.uint64
MISSING = -1
_SLOTS = 5
# One cache line, searched without a branch. Values are stored plus one, so that zero is vacant.
# `wanted` counts the keys that came to it, including those that had to go on to the next bucket.
_BUCKET = np.dtype([("keys", "u8", _SLOTS), ("values", "i4", _SLOTS), ("wanted", "i4", (1,))])
_LOOK_AHEAD, _SHORT = 32, 8
SEED = np.uint64(0x243F6A8885A308D3)
MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@step
def extend(key: Key, code: Any) -> Key:
    """The key of a string that is one character longer."""
    return (key ^ np.uint64(code)) * MULTIPLIER


@step
def mix(first: Any, second: Any) -> Key:
    """The key of a pair of keys or numbers."""
    key = (np.uint64(first) ^ SEED) * MULTIPLIER
    return extend(key ^ (key >> np.uint64(29)), second)


@step
def key_of(codes: Array, start: int, end: int) -> Key:
    short_loops()
    key = SEED
    for position in range(start, end):
        key = extend(key, at(codes, position))
    return key


@step
def key_of_token(codes: Array, start: int, end: int) -> Key:
    """`key_of`, but faster for running text: a fixed number of turns is never mispredicted."""
    if end - start > _SHORT or start + _SHORT > len(codes):
        return key_of(codes, start, end)
    key = SEED
    for place in range(_SHORT):
        key = choose(start + place < end, extend(key, at(codes, start + place)), key)
    return key


@step
def _home(table: Array, key: Key) -> int:
    return int64((key * MULTIPLIER) >> np.uint64(32)) * len(table) >> 32


@step
def expect(table: Array, key: Key) -> None:
    """Start fetching the bucket that `find` will read."""
    prefetch(table, _home(table, key))


@step
def find(table: Array, key: Key) -> int:
    place = _home(table, key)
    while True:
        bucket, value = at(table, place), 0
        for slot in range(_SLOTS - 1, -1, -1):  # Vacant slots come last, and must not prevail.
            value = choose(bucket.keys[slot] == key, bucket.values[slot], value)
        if choose(value > 0, 0, bucket.wanted[0]) <= _SLOTS:  # Found, or never passed on.
            return value - 1
        place = place + 1 if place + 1 < len(table) else 0


@step
def put(table: Array, key: Key, value: int) -> None:
    """Safe while other threads put and find. A table is at most half full, so there is a place."""
    place = _home(table, key)
    while True:
        bucket = at(table, place)
        slot = claim(bucket.wanted, 0, 1)
        if slot < _SLOTS:
            bucket.keys[slot], bucket.values[slot] = key, value + 1
            return
        place = place + 1 if place + 1 < len(table) else 0


@kernel
def enter_all(table: Array, size: int, keys: Array, numbers: Array, firsts: Array) -> int:
    """Number `keys`, new ones from `size` up, noting where each new one first occurs.

    Returns how many were new, or -1, with the table spoilt, if `firsts` has no room for them.
    """
    added = 0
    for position in range(len(keys)):
        expect(table, at(keys, min(position + _LOOK_AHEAD, len(keys) - 1)))
        numbers[position] = find(table, keys[position])
        if numbers[position] == MISSING:
            if added == len(firsts):
                return -1
            put(table, keys[position], size + added)
            numbers[position], firsts[added] = size + added, position
            added += 1
    return added


@kernel
def _find_each(table: Array, keys: Array, values: Array) -> None:
    for position in range(len(keys)):
        expect(table, at(keys, min(position + _LOOK_AHEAD, len(keys) - 1)))
        values[position] = find(table, keys[position])


def find_all(table: Array, keys: Array) -> Array:
    values = np.empty(keys.shape, np.int32)
    _find_each(table, keys.ravel(), values.ravel())
    return values


def empty_table(capacity: int) -> Array:
    memory = np.zeros((2 * capacity // _SLOTS + 2) * _BUCKET.itemsize, np.uint8)
    aligned = -memory.ctypes.data % _BUCKET.itemsize
    return memory[aligned : aligned - _BUCKET.itemsize].view(_BUCKET)


def number(keys: Array) -> tuple[Array, Array]:
    """Each key's number, in order of first appearance, and where each number first appears."""
    keys = np.ascontiguousarray(keys, np.uint64)
    numbers = np.empty(len(keys), np.int32)
    capacity = len(keys) // 8  # Keys mostly repeat, and a small table is a fast one.
    while True:
        firsts = np.empty(capacity, np.int32)
        added = enter_all(empty_table(capacity), 0, keys, numbers, firsts)
        if added >= 0:
            return numbers, firsts[:added]
        capacity = len(keys)


def index(keys: Array, values: Array | None = None) -> Array:
    """A table from each of these distinct keys to its value, or else to its position."""
    table = empty_table(len(keys))
    numbers, firsts = np.empty((2, len(keys)), np.int32)
    enter_all(table, 0, keys, numbers, firsts)
    if values is not None:
        table["values"] = np.append(0, values + 1)[table["values"]]
    return table


def mixed(first: Array | Key, second: Array | Key) -> Array:
    """`mix`, over arrays."""
    return np.asarray(mix(np.atleast_1d(first), second))
