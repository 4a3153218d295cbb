"""64-bit keys, and the hash table that compiled code finds them in.

Words and features are known by their keys alone. Two of a million keys collide with a chance of
one in 30 million, and the price would be one word taken for another.
"""

from typing import Any

import numpy as np

from tagger.compiled import Array, kernel, prefetch, step

Key = Any  # np.uint64
SLOT = np.dtype([("key", np.uint64), ("value", np.int32)])
MISSING = -1
_LOOK_AHEAD = 32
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
    key = SEED
    for position in range(start, end):
        key = extend(key, codes[np.uint64(position)])
    return key


@step
def _home(table: Array, key: Key) -> Any:
    return ((key * MULTIPLIER) >> np.uint64(36)) & np.uint64(len(table) - 1)


@step
def _expect(table: Array, keys: Array, position: int) -> None:
    if position + _LOOK_AHEAD < len(keys):
        prefetch(table, _home(table, keys[position + _LOOK_AHEAD]))


@step
def _slot_of(table: Array, key: Key) -> Any:
    """Where `key` is, or would go. A table's size is a power of two and it is never full."""
    slot = _home(table, key)
    while (table[slot].key != key) & (table[slot].value != MISSING):
        slot = (slot + np.uint64(1)) & np.uint64(len(table) - 1)
    return table[slot]


@step
def find(table: Array, key: Key) -> Any:
    return _slot_of(table, key).value


@kernel
def enter(table: Array, size: int, keys: Array, numbers: Array, firsts: Array) -> int:
    """Number `keys`, new ones from `size` up, noting where each new one first occurs.

    Returns how many were new, or -1, with the table spoilt, if `firsts` has no room for them.
    """
    added = 0
    for position in range(len(keys)):
        _expect(table, keys, position)
        slot = _slot_of(table, keys[position])
        if slot.value == MISSING:
            if added == len(firsts):
                return -1
            slot.key = keys[position]
            slot.value = size + added
            firsts[added] = position
            added += 1
        numbers[position] = slot.value
    return added


@kernel
def _find_each(table: Array, keys: Array, values: Array) -> None:
    for position in range(len(keys)):
        _expect(table, keys, position)
        values[position] = find(table, keys[position])


def find_all(table: Array, keys: Array) -> Array:
    values = np.empty(keys.shape, np.int32)
    _find_each(table, keys.ravel(), values.ravel())
    return values


def empty_table(capacity: int) -> Array:
    slots = 1 << (capacity * 3 // 2 + 1).bit_length()
    return np.full(slots * SLOT.itemsize, 0xFF, np.uint8).view(SLOT)


def number(keys: Array) -> tuple[Array, Array]:
    """Each key's number, in order of first appearance, and where each number first appears."""
    keys = np.ascontiguousarray(keys, np.uint64)
    numbers = np.empty(len(keys), np.int32)
    capacity = len(keys) // 8  # Keys mostly repeat, and a small table is a fast one.
    while True:
        firsts = np.empty(capacity, np.int32)
        added = enter(empty_table(capacity), 0, keys, numbers, firsts)
        if added >= 0:
            return numbers, firsts[:added]
        capacity = len(keys)


def index(keys: Array) -> Array:
    """A table from each of these distinct keys to its position."""
    table = empty_table(len(keys))
    numbers, firsts = np.empty((2, len(keys)), np.int32)
    enter(table, 0, keys, numbers, firsts)
    return table


def mixed(first: Array | Key, second: Array | Key) -> Array:
    """`mix`, over arrays."""
    return np.asarray(mix(np.atleast_1d(first), second))
