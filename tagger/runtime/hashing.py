"""64-bit keys, and the hash table that compiled code finds them in.

Words and features are known by their keys alone. Two of a million keys collide with a chance of
one in 30 million, and the price would be one word taken for another.
"""

from typing import Annotated, Any

import numpy as np

from tagger.runtime.compiled import Array, int64, kernel, prefetch, step, unsigned

Key = Any  # np.uint64
MISSING = -1
# A bucket is one cache line, searched without a branch: probing slot by slot makes tagging a tenth
# slower. A full one spills into the next. Values are stored plus one, so that zero is vacant.
_SLOTS = 5
BUCKET = np.dtype([("keys", "<u8", _SLOTS), ("values", "<i4", _SLOTS), ("used", "<i4")])
HashTable = Annotated[Array, BUCKET]
SEED = np.uint64(0x243F6A8885A308D3)
_MULTIPLIER, _HALF = np.uint64(0x9E3779B97F4A7C15), np.uint64(32)
_LOOK_AHEAD, _FEW_KEYS = 32, 10_000


@step
def extend(key: Key, code: Any) -> Key:
    """The key of a string that is one character longer."""
    return (key ^ np.uint64(code)) * _MULTIPLIER


@step
def mix(first: Any, second: Any) -> Key:
    """The key of a pair of keys or numbers."""
    key = (np.uint64(first) ^ SEED) * _MULTIPLIER
    return extend(key ^ (key >> np.uint64(29)), second)


def mixed(first: Array | Key, second: Array | Key) -> Array:
    """`mix`, over arrays."""
    return np.asarray(mix(np.atleast_1d(first), second))


@step
def key_of(codes: Array, start: int, end: int) -> Key:
    key = SEED
    for position in range(start, end):
        key = extend(key, codes[unsigned(position)])
    return key


@step
def _home(table: Array, key: Key) -> Any:
    return (key * _MULTIPLIER >> _HALF) * np.uint64(len(table)) >> _HALF


@step
def prefetch_bucket(table: Array, key: Key) -> None:
    prefetch(table, _home(table, key))


@step
def find(table: Array, key: Key) -> int:
    place = _home(table, key)
    while True:
        bucket, value = table[place], 0
        for slot in range(_SLOTS):
            value |= int64(bucket["values"][slot]) * (bucket["keys"][slot] == key)
        if value | (bucket["used"] - _SLOTS):  # Found, or else it would have been here.
            return value - 1
        place = _after(table, place)


@step
def put(table: Array, key: Key, value: int) -> None:
    """The key must be new. A table is at most half full, so there is a place."""
    place = _home(table, key)
    while table[place]["used"] == _SLOTS:
        place = _after(table, place)
    bucket = table[place]
    bucket["keys"][bucket["used"]], bucket["values"][bucket["used"]] = key, value + 1
    bucket["used"] += 1


@step
def _after(table: Array, place: Any) -> Any:
    return unsigned(int64(place) + 1 if int64(place) + 1 < len(table) else 0)


@step
def clear(table: Array) -> None:
    for bucket in table:
        bucket["values"][:] = bucket["used"] = 0


@kernel(seconds=lambda table, size, keys, *_: 1e-5 * len(keys))
def enter_all(table: Array, size: int, keys: Array, numbers: Array, firsts: Array) -> int:
    """Number `keys`, new ones from `size` up, noting where each new one first occurs.

    Returns how many were new, or -1, with the table spoilt, if `firsts` has no room for them.
    """
    added = 0
    for position in range(len(keys)):
        prefetch_bucket(table, keys[min(position + _LOOK_AHEAD, len(keys) - 1)])
        numbers[position] = find(table, keys[position])
        if numbers[position] == MISSING:
            if added == len(firsts):
                return -1
            put(table, keys[position], size + added)
            numbers[position], firsts[added] = size + added, position
            added += 1
    return added


def empty_table(capacity: int) -> Array:
    memory = np.zeros((2 * capacity // _SLOTS + 2) * BUCKET.itemsize, np.uint8)
    aligned = -memory.ctypes.data % BUCKET.itemsize
    return memory[aligned : aligned - BUCKET.itemsize].view(BUCKET)


def number(keys: Array) -> tuple[Array, Array]:
    """Each key's number, in order of first appearance, and where each number first appears."""
    keys = np.ascontiguousarray(keys, np.uint64)
    numbers = np.empty(len(keys), np.int32)
    # Many keys mostly repeat, and a small table is a fast one.
    capacity = max(len(keys) // 8, min(len(keys), _FEW_KEYS))
    while True:
        firsts = np.empty(capacity, np.int32)
        added = enter_all(empty_table(capacity), 0, keys, numbers, firsts)
        if added >= 0:
            return numbers, firsts[:added].copy()
        capacity = len(keys)


def tally(first: Array, second: Array, weights: Array) -> tuple[Array, Array, Array]:
    """The distinct pairs of numbers in order, and the total weight of each."""
    keys = first.astype(np.int64) << 32 | second
    numbers, firsts = number(keys)
    order = np.argsort(keys[firsts])
    return first[firsts[order]], second[firsts[order]], np.bincount(numbers, weights)[order]


def index(keys: Array, values: Array | None = None) -> Array:
    """A table from each of these distinct keys to its value, or else to its position.

    It takes no kernel, so that a model opens without numba.
    """
    table, ranks = empty_table(len(keys)), np.arange(len(keys))
    by_home = np.sort(_home(table, keys).view(np.int64) << 32 | ranks)
    order = by_home & 0xFFFFFFFF
    # Each goes to its home, or else next to the one before. The last may wrap around.
    places = np.maximum.accumulate((by_home >> 32) * _SLOTS - ranks) + ranks
    if wrapped := np.count_nonzero(places >= len(table) * _SLOTS):
        vacant = np.ones(len(table) * _SLOTS, np.bool_)
        vacant[places[:-wrapped]] = False
        places[-wrapped:] = np.flatnonzero(vacant)[:wrapped]
    buckets, slots = np.divmod(places, _SLOTS)
    table["keys"][buckets, slots] = keys[order]
    table["values"][buckets, slots] = (order if values is None else values[order]) + 1
    table["used"] = np.bincount(buckets, minlength=len(table))
    return table


def items(table: Array) -> tuple[Array, Array]:
    """The keys and the values, in the order of the values."""
    taken = table["values"] != 0
    keys, values = table["keys"][taken], table["values"][taken] - 1
    order = np.lexsort((keys, values))
    return keys[order], values[order]
