"""Opening the model files of earlier releases, with their own scores."""

import unicodedata
from collections.abc import Callable
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from tagger.classify.loglinear import Classifier
from tagger.classify.rows import SparseRows
from tagger.classify.training import Weights
from tagger.data.batch import Spans
from tagger.data.characters import DOTLESS_I, DOTTED_I
from tagger.data.tagset import JOINT
from tagger.model.counts import Counts, Events, LemmaEntry
from tagger.model.layer import Layer, estimate_layer
from tagger.model.model import Model
from tagger.model.scores.emissions import Emissions
from tagger.model.scores.neighbours import Neighbours
from tagger.model.scores.smoothing import Contexts
from tagger.model.scores.trie import CELL, Trie
from tagger.model.settings import Settings
from tagger.model.storage import schema
from tagger.model.vocabulary import listed
from tagger.runtime import hashing
from tagger.runtime.compiled import Array
from tagger.tokenize.boundaries import (
    CLASSIFIER,
    DIGITS,
    LABELS,
    RULES,
    SENTENCE_END,
    SHAPES,
    SPACE_KINDS,
    Boundaries,
    pattern,
)
from tagger.tokenize.conventions import Conventions
from tagger.tokenize.multiwords import Multiword

_STRAY_SHARE = 0.01


def migrated(version: int, header: dict[str, Any], array: Callable[[str, Any], Array]) -> Model:
    """Returns the model in a file of an earlier format. `array` takes a member's name and type."""
    conventions = header["conventions"]
    flags = conventions.pop("habits")
    conventions["flags"] = ["repeated punctuation" if flag == "runs" else flag for flag in flags]
    return _from_format_3(header, array) if version == 3 else _from_format_2(version, header, array)


def _from_format_3(header: dict[str, Any], array: Callable[[str, Any], Array]) -> Model:
    """It keeps its tallies as "notes", whose keys are joined by tabs."""
    notes = header["counts"].pop("notes", {})
    for part in filter(None, map(header["counts"].get, ("joined", "tokens"))):
        part.pop("notes", None)
    if not schema.conform([notes], dict[str, dict[str, float]]):
        raise TypeError("the notes are not tallies")
    edges = header["conventions"].pop("edges", {})
    model: Model = schema.deserialise(header, Model, "model", array)
    lemmas, multiwords = (
        [(key.split(JOINT), count) for key, count in notes.get(kind, {}).items()]
        for kind in ("lemmas", "multiwords")
    )
    counts = replace(
        model.counts,
        lemmas={LemmaEntry._make([*cells[:4], cells[-1]]): count for cells, count in lemmas},
        multiwords={
            Multiword(token, tags, tuple(words)): n for (token, tags, *words), n in multiwords
        },
        inner_stops=notes.get("stops", {}),
    )
    return replace(
        model,
        counts=counts,
        boundaries=_boundaries(edges, model.conventions.common) if edges.get("patterns") else None,
    )


def _boundaries(edges: dict[str, dict[str, float]], common: frozenset[str]) -> Boundaries:
    """Format 3 has the log odds of a sentence's end, for what are now the first of the features.

    They are of patterns, and of the token on each side. A listed token's include its class's.
    """
    from tagger.tokenize import sentences  # Its patterns are slow to compile.

    odds = {divmod(int(name, 16), 16**3): value for name, value in edges["patterns"].items()}
    # It never ended a sentence between plain words, or after a comma before one.
    for tail, head in product("aAU_0,", "a_"):
        odds[4, pattern(0, SHAPES.index(tail), SHAPES.index(head))] = -100.0
    for side, of_tokens in enumerate((edges["ends"], edges["starts"])):
        by_class = [of_tokens.get(f" {name}", 0.0) for name in sentences.CASE_CLASSES]
        odds |= {(9 + side, number): value for number, value in enumerate(by_class)}
        tokens = [token for token in of_tokens if token[0] != " "]
        keys = Spans.of([unicodedata.normalize("NFD", token) for token in tokens]).keys().tolist()
        for token, key in zip(tokens, keys, strict=True):
            odds[11 + side, key] = of_tokens[token] - by_class[sentences.case_class(token, common)]
    kinds, values = (np.array(column, np.uint64) for column in zip(*odds, strict=True))
    labels = np.full(len(odds), SENTENCE_END)
    weights = Weights(hashing.mixed(kinds, values), labels, np.array(list(odds.values())))

    ending, opening, tail_shape = np.indices(SPACE_KINDS)
    least = np.where(ending >= sentences.WEAK_STOP, sentences.NUMBER, sentences.OPENER)
    is_clear = sentences.by_rule(ending, opening) & (ending >= sentences.INNER) & (opening >= least)
    is_clear |= opening == sentences.CONTINUES
    is_clear |= ((ending == sentences.BOUND) | (tail_shape <= DIGITS)) & (
        opening <= sentences.KNOWN
    )
    return Boundaries(
        weights.classifier(len(LABELS)), "", np.where(is_clear, RULES, CLASSIFIER).astype(np.uint8)
    )


def _from_format_2(
    version: int, header: dict[str, Any], array: Callable[[str, Any], Array]
) -> Model:
    """Format 1 lacks only the word weight and the neighbours, and a model can do without both."""

    def part(kind: Any, data: Any) -> Any:
        return schema.deserialise(data, kind, "model", array)

    def rows(name: str) -> SparseRows:
        kinds = {"offsets": "<i8", "labels": "<u2", "weights": "<f4"}
        columns = (array(f"{name}.{column}", kind) for column, kind in kinds.items())
        return SparseRows(hashing.index(array(f"{name}.keys", "<u8")), *columns)

    settings = part(Settings, header["settings"])
    counts = replace(
        part(Counts, {name: header[name] for name in ("words", "tags", "lexicon", "classes")}),
        events=Events(*(array(f"events.{name}", "<i4") for name in Events._fields)),
        weights=array("weights", "<f8"),
        fingerprints=array("fingerprints", "<u8"),
    )
    roots = hashing.index(array("root_keys", "<u8"), array("root_bases", "<i4"))
    bigrams = array("bigrams", "<i2").reshape(len(counts.tags) + 1, -1)
    emissions = Emissions(
        rows("vocabulary"),
        listed({}),
        Classifier(array("bias", "<f4"), rows("guesser")),
        array("tag_scores", "<f8"),
        float(header["guess_weight"]),
        float(header["word_weight"]) if version > 1 else 1.0,
        bool(header["folds_case"]),
    )
    neighbours = Neighbours.none(len(counts.tags))
    if version > 1:
        keys, lifts = array("neighbours.keys", "<u8"), array("neighbours.lifts", "u1")
        neighbours = Neighbours.of(keys, lifts, len(counts.tags))
    contexts = Contexts(bigrams, Trie(array("cells", CELL), roots))
    layer = Layer(counts.tags, settings.order, contexts, emissions, neighbours)
    return Model(settings, counts, part(Conventions, header["conventions"]), layer)


def completed(model: Model, version: int) -> Model:
    """Adds what only kernels can make, once the model has been checked."""
    counts = model.counts
    if version == 3:
        return model
    turkish = sum(DOTLESS_I in word or DOTTED_I in word for word in counts.words)
    if turkish > _STRAY_SHARE * len(counts.words):  # Their keys were made by another folding.
        return replace(model, main=estimate_layer(counts, model.settings))
    emissions = model.main.emissions._replace(classes=listed(counts.classes))
    return replace(model, main=replace(model.main, emissions=emissions))
