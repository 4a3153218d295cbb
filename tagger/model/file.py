"""The model file: a zip of a JSON header and raw arrays. docs/model.md describes it."""

import json
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from tagger import hashing, limits
from tagger.compiled import Array
from tagger.errors import TaggerError
from tagger.files import PathLike, replacing
from tagger.model.checks import check
from tagger.model.contexts import Contexts
from tagger.model.counts import Counts, Events
from tagger.model.emissions import Emissions
from tagger.model.features import Knowledge
from tagger.model.guesser import Guesser
from tagger.model.model import Model
from tagger.model.neighbours import Neighbours
from tagger.model.settings import Settings
from tagger.model.trie import CELL, Trie
from tagger.model.vocabulary import WordRows, listed
from tagger.text.conventions import Conventions

# The compiled tables depend on how words are spelled and hashed and on the guesser's features.
# A change to any of those is a new version, whose reader re-estimates old files from their counts.
# Version 1 lacks only the word weight and the neighbours, and a model can do without both.
FORMAT, VERSION = "hmm-tagger", 2
BUNDLED = {path.stem: path for path in (Path(__file__).parents[1] / "pretrained").glob("*.model")}

_ROWS = {"keys": "<u8", "offsets": "<i8", "labels": "<u2", "weights": "<f4"}
_ARRAYS: dict[str, Any] = {
    **{f"events.{name}": "<i4" for name in Events._fields},
    **{f"{rows}.{name}": _ROWS[name] for rows in ("vocabulary", "guesser") for name in _ROWS},
    "weights": "<f8",
    "fingerprints": "<u8",
    "bigrams": "<i2",
    "cells": CELL,
    "root_keys": "<u8",
    "root_bases": "<u4",
    "bias": "<f4",
    "tag_scores": "<f8",
    "neighbours.keys": "<u8",
    "neighbours.lifts": "u1",
}
# What zipfile, json and numpy raise on a file that is not what it claims to be.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
    *(ValueError, TypeError, LookupError, AttributeError, OverflowError),
)


class _Refusal(TaggerError):
    """Of a file that may well be sound."""


def save(model: Model, path: PathLike) -> None:
    with replacing(path) as stream:
        write(model, stream, path)


def write(model: Model, stream: BinaryIO, path: PathLike) -> None:
    header, arrays = _taken_apart(model)
    members = {"model.json": json.dumps(header, separators=(",", ":")).encode()}
    for name, kind in _ARRAYS.items():
        # Byte planes compress far better than whole numbers do.
        array = np.ascontiguousarray(arrays[name], kind).ravel()
        members[name] = array.view(np.uint8).reshape(-1, array.itemsize).T.tobytes()
    _check_size(path, sum(map(len, members.values())))
    with zipfile.ZipFile(stream, "w") as archive:
        for name, data in members.items():
            member = zipfile.ZipInfo(name)  # Undated, so that equal models are equal bytes.
            member.create_system = 3
            archive.writestr(member, data, zipfile.ZIP_DEFLATED, 4)


def load(source: PathLike) -> Model:
    """Open a bundled model by its name, or a model file."""
    path = BUNDLED.get(source, source) if isinstance(source, str) else source
    if not Path(path).exists():
        bundled = ", ".join(sorted(BUNDLED))
        raise TaggerError(f"{source}: no such model file (the bundled models are {bundled})")
    with open(path, "rb") as stream:
        return read(stream, source)


def read(stream: BinaryIO, name: PathLike) -> Model:
    try:
        return _read(name, stream)
    except _Refusal:
        raise
    except TaggerError as error:
        raise TaggerError(f"{name}: damaged model file ({error})") from error
    except _DAMAGE as error:
        raise TaggerError(f"{name}: not a tagger model, or a damaged one") from error


def _check_size(path: PathLike, size: int) -> None:
    if size > limits.MODEL_BYTES:
        raise _Refusal(f"{path}: the model unpacks to more than {limits.MODEL_BYTES >> 20} MB")


def _read(name: PathLike, stream: BinaryIO) -> Model:
    archive = zipfile.ZipFile(stream)
    _check_size(name, sum(member.file_size for member in archive.infolist()))

    def unpacked(member: str) -> bytes:
        entry = archive.getinfo(member)
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError("zipfile unpacks other methods without bound")
        return archive.open(entry).read(entry.file_size + 1)

    header = json.loads(unpacked("model.json"))
    if header["format"] != FORMAT:
        raise ValueError("another program's file")
    if header["version"] > VERSION:
        raise _Refusal(
            f"{name}: model format {int(header['version'])} is newer than this tagger reads "
            f"({VERSION}); upgrade tagger"
        )
    lacking: tuple[str, ...] = ()
    if header["version"] == 1:
        header |= {"version": 2, "word_weight": 1.0}
        lacking = "neighbours.keys", "neighbours.lifts"
    arrays = {}
    for member, kind in _ARRAYS.items():
        data = b"" if member in lacking else unpacked(member)
        planes = np.frombuffer(data, np.uint8).reshape(np.dtype(kind).itemsize, -1)
        arrays[member] = np.stack(list(planes), axis=1).view(kind).ravel()
    check(header, arrays)
    return _put_together(header, arrays)


def _taken_apart(model: Model) -> tuple[dict[str, Any], dict[str, Array]]:
    counts, emissions = model.counts, model.emissions
    header = {
        "format": FORMAT,
        "version": VERSION,
        "settings": asdict(model.settings),
        "tags": counts.tags,
        "words": counts.words,
        "lexicon": counts.lexicon,
        "classes": counts.classes,
        "guess_weight": emissions.guess_weight,
        "folds_case": emissions.folds_case,
        "word_weight": emissions.word_weight,
        "conventions": model.conventions.to_json(),
    }
    groups: dict[str, Events | WordRows] = {
        "events": counts.events,
        "vocabulary": emissions.knowledge.vocabulary,
        "guesser": emissions.guesser.rows,
    }
    arrays = {
        f"{group}.{name}": array
        for group, members in groups.items()
        for name, array in members._asdict().items()
    }
    return header, arrays | model.contexts.trie._asdict() | {
        "weights": counts.weights,
        "fingerprints": counts.fingerprints,
        "bigrams": model.contexts.bigrams,
        "bias": emissions.guesser.bias,
        "tag_scores": emissions.tag_scores,
        "neighbours.keys": model.neighbours.keys,
        "neighbours.lifts": model.neighbours.lifts[1:],
    }


def _put_together(header: Mapping[str, Any], arrays: Mapping[str, Array]) -> Model:
    def rows(group: str) -> WordRows:
        keys, offsets, labels, weights = (arrays[f"{group}.{name}"] for name in _ROWS)
        return WordRows(keys, offsets, labels, weights, hashing.index(keys))

    counts = Counts(
        header["words"],
        header["tags"],
        Events(*(arrays[f"events.{name}"] for name in Events._fields)),
        arrays["weights"],
        arrays["fingerprints"],
        header["lexicon"],
        header["classes"],
    )
    contexts = Contexts(
        arrays["bigrams"].reshape(len(counts.tags) + 1, -1),
        Trie.of(arrays["cells"], arrays["root_keys"], arrays["root_bases"]),
    )
    emissions = Emissions(
        Knowledge.of(rows("vocabulary"), listed(counts.classes)),
        Guesser(arrays["bias"], rows("guesser")),
        arrays["tag_scores"],
        float(header["guess_weight"]),
        bool(header["folds_case"]),
        float(header["word_weight"]),
    )
    neighbours = Neighbours.of(
        arrays["neighbours.keys"], arrays["neighbours.lifts"], len(counts.tags)
    )
    conventions = Conventions.from_json(header["conventions"])
    return Model(
        Settings(**header["settings"]), counts, contexts, emissions, neighbours, conventions
    )
