"""An unpacked copy of a model in the user's cache, which opens at once because it is mapped."""

import json
import mmap
import os
import struct
import time
import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields, replace
from operator import methodcaller
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from tagger.model.counts import Counts
from tagger.model.model import Model
from tagger.model.storage import file, schema
from tagger.runtime.compiled import Array
from tagger.runtime.files import cache_folder, remove_drafts, replacing
from tagger.runtime.forking import lazy

_ALIGNMENT = 64  # That of a hash table's buckets.
# Reading all of the copy would take as long as tagging a book, so its checksum is of a sample.
_SAMPLE_BYTES, _SAMPLE_EVERY = 512, 2**18
# Tagging seldom needs these fields of the counts, which take 20 MB and a fifth of a short command.
_DEFERRED = "words", "lemmas", "joined"
_LAYOUT = 2  # A copy that has another is made again.


def load(path: Path) -> Model:
    """Opens the model through its copy, which is made again if it is missing or damaged.

    Without a cache that can be written, the model is read as any other.
    """
    with zipfile.ZipFile(path) as archive:
        key = zlib.crc32(repr([member.CRC for member in archive.infolist()]).encode(), _LAYOUT)
    name = f"{path.stem}-{file.VERSION}-{key:08x}.unpacked"
    with suppress(OSError, ValueError):
        remove_drafts(cache_folder())  # A process that is still writing one does without it.
        return _mapped(cache_folder() / name)
    model = file.load(path)
    with suppress(OSError, ValueError):
        for old in cache_folder().glob(f"{path.stem}-*.unpacked"):
            old.unlink()
        _write(model, cache_folder() / name)
        return _mapped(cache_folder() / name)
    return model


class _Trailer(NamedTuple):
    """The last bytes of a copy."""

    header_start: int
    checksum: int
    written: int  # The copy's modification time, which anything that writes to it will change.


_TRAILER = struct.Struct("<QQQ")


def _write(model: Model, path: Path) -> None:
    """Writes the arrays, a JSON header and the trailer."""
    places: dict[str, tuple[int, int]] = {}
    path.parent.mkdir(parents=True, exist_ok=True)
    written = int(time.time()) // 2 * 2 - 2  # Some file systems keep only even seconds.
    with replacing(path, durable=True) as stream:

        def put(name: str, array: Array) -> None:
            stream.write(bytes(-stream.tell() % _ALIGNMENT))
            places[name] = stream.tell(), array.size
            stream.write(array.ravel().view(np.uint8).data)

        values = schema.serialise(model, Model, "model", put)
        for name in _DEFERRED:
            put(name, np.frombuffer(json.dumps(values["counts"].pop(name)).encode(), np.uint8))
        header = json.dumps([values, places]).encode()
        start = stream.tell()
        stream.write(header)
        stream.flush()
        with open(stream.name, "rb", buffering=0) as draft:
            stream.write(_TRAILER.pack(start, _checksum(draft, start, header), written))
    os.utime(path, (written, written))


def _checksum(stream: BinaryIO, header_start: int, header: bytes) -> int:
    checksum = zlib.crc32(header)
    for place in range(0, header_start - _SAMPLE_BYTES, _SAMPLE_EVERY):
        stream.seek(place)
        checksum = zlib.crc32(stream.read(_SAMPLE_BYTES), checksum)
    return checksum


def _mapped(path: Path) -> Model:
    """Raises `ValueError` if the copy is not as it was written."""
    with open(path, "rb", buffering=0) as stream:
        data = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_COPY)
        trailer = _Trailer(*_TRAILER.unpack(data[-_TRAILER.size :].rjust(_TRAILER.size)))
        if trailer.written != os.fstat(stream.fileno()).st_mtime:
            raise ValueError("the copy has been changed")
        text = data[trailer.header_start : -_TRAILER.size]
        if trailer.checksum != _checksum(stream, min(trailer.header_start, len(data)), text):
            raise ValueError("the copy is damaged")
    header, places = json.loads(text)

    def get(name: str, kind: Any) -> Array:
        start, count = places[name]
        return np.frombuffer(data, kind, count, start)

    def read(name: str) -> Any:
        data = {name: json.loads(get(name, np.uint8).tobytes())}
        return getattr(schema.deserialise(data, Counts, "model.counts", get), name)

    model: Model = schema.deserialise(header, Model, "model", get)
    return replace(model, counts=_DeferredCounts.of(model.counts, read))


class _DeferredCounts(Counts):
    """Counts that read each of their _DEFERRED fields when it is first wanted."""

    _read: Callable[[str], Any]

    @classmethod
    def of(cls, counts: Counts, read: Callable[[str], Any]) -> Counts:
        deferred = cls.__new__(cls)
        ready = {name: value for name, value in vars(counts).items() if name not in _DEFERRED}
        vars(deferred).update(ready, _read=read)
        return deferred

    def __reduce__(self) -> tuple[Any, ...]:
        return Counts, tuple(getattr(self, one.name) for one in fields(Counts))

    words = lazy(methodcaller("_read", "words"))
    lemmas = lazy(methodcaller("_read", "lemmas"))
    joined = lazy(methodcaller("_read", "joined"))
