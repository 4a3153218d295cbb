"""The model file: a zip of a JSON header and raw arrays. docs/model.md describes it."""

import io
import json
import zipfile
import zlib
from functools import partial
from typing import Any, BinaryIO

import numpy as np

from tagger import limits
from tagger.errors import TaggerError
from tagger.model.model import Model
from tagger.model.storage import migration, schema
from tagger.model.storage.checks import check
from tagger.runtime import hashing
from tagger.runtime.compiled import Array
from tagger.runtime.files import PathLike, replacing

# The tables depend on how words are spelled and hashed and on the guesser's features. A change to
# any of those is a new version, whose migration estimates old files again from their counts.
FORMAT, VERSION = "hmm-tagger", 4

_ITEM = np.dtype([("key", "<u8"), ("value", "<i4")])
# What zipfile, json and numpy raise on a file that is not what it claims to be.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
    *(ValueError, TypeError, LookupError, AttributeError, OverflowError),
)


class _Refusal(TaggerError):
    """Of a file that may well be sound."""


def save(model: Model, path: PathLike) -> None:
    with replacing(path, durable=True) as stream:
        write(model, stream, path)


def write(model: Model, stream: BinaryIO, path: PathLike) -> None:
    members: dict[str, bytes] = {}

    def put(name: str, array: Array) -> None:
        if (
            array.dtype == hashing.BUCKET
        ):  # Half of a hash table is vacant, and its order is random.
            array = np.rec.fromarrays(hashing.items(array), _ITEM)
        # Byte planes compress far better than whole numbers do.
        members[name] = array.ravel().view(np.uint8).reshape(-1, array.itemsize).T.tobytes()

    header = {"format": FORMAT, "version": VERSION} | schema.serialise(model, Model, "model", put)
    members = {"model.json": json.dumps(header, separators=(",", ":")).encode()} | members
    _check_size(path, sum(map(len, members.values())))
    with zipfile.ZipFile(stream, "w") as archive:
        for name, data in members.items():
            member = zipfile.ZipInfo(name)  # Undated, so that equal models are equal bytes.
            member.create_system = 3
            archive.writestr(member, data, zipfile.ZIP_DEFLATED, 6)


def to_bytes(model: Model, name: str) -> bytes:
    write(model, stream := io.BytesIO(), name)
    return stream.getvalue()


def from_bytes(data: bytes, name: str) -> Model:
    return read(io.BytesIO(data), name)


def is_model(path: PathLike) -> bool:
    return zipfile.is_zipfile(path) and zipfile.Path(path, "model.json").exists()


def load(path: PathLike) -> Model:
    with open(path, "rb") as stream:
        return read(stream, path)


def read(stream: BinaryIO, name: PathLike) -> Model:
    try:
        model, version = _read(name, zipfile.ZipFile(stream))
        check(model)
    except _Refusal:
        raise
    except TaggerError as error:
        raise TaggerError(f"{name}: damaged model file ({error})") from error
    except _DAMAGE as error:
        raise TaggerError(f"{name}: not a tagger model, or a damaged one") from error
    return migration.completed(model, version) if version < VERSION else model


def _check_size(path: PathLike, size: int) -> None:
    if size > limits.MODEL_BYTES:
        raise _Refusal(f"{path}: the model unpacks to more than {limits.MODEL_BYTES >> 20} MB")


def _read(name: PathLike, archive: zipfile.ZipFile) -> tuple[Model, int]:
    _check_size(name, sum(member.file_size for member in archive.infolist()))
    header = json.loads(_unpacked(archive, "model.json"))
    format, version = header.pop("format"), header.pop("version")
    if format != FORMAT or version < 1:
        raise ValueError("another program's file")
    if version > VERSION:
        raise _Refusal(
            f"{name}: model format {int(version)} is newer than this tagger reads ({VERSION}); "
            "upgrade tagger"
        )
    if version < VERSION:
        return migration.migrated(version, header, partial(_array, archive)), version
    return schema.deserialise(header, Model, "model", partial(_array, archive)), version


def _unpacked(archive: zipfile.ZipFile, member: str) -> bytes:
    entry = archive.getinfo(member)
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("zipfile unpacks other methods without bound")
    return archive.open(entry).read(entry.file_size + 1)


def _array(archive: zipfile.ZipFile, member: str, kind: Any) -> Array:
    if kind == hashing.BUCKET:
        items = _array(archive, member, _ITEM)
        return hashing.index(items["key"], items["value"])
    planes = np.frombuffer(_unpacked(archive, member), np.uint8)
    rows = np.stack(list(planes.reshape(np.dtype(kind).itemsize, -1)), axis=1)
    return np.asarray(rows.view(kind).ravel())
