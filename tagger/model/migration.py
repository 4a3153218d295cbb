"""Opening the model files of earlier releases, with their own scores."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from tagger.data.characters import DOTLESS_I, DOTTED_I
from tagger.model import schema
from tagger.model.counts import Counts, Events
from tagger.model.emissions import Emissions
from tagger.model.guesser import Guesser
from tagger.model.layer import Layer, estimate_layer
from tagger.model.model import Model
from tagger.model.neighbours import Neighbours
from tagger.model.settings import Settings
from tagger.model.smoothing import Contexts
from tagger.model.trie import CELL, Trie
from tagger.model.vocabulary import WordRows, listed
from tagger.runtime import hashing
from tagger.runtime.compiled import Array
from tagger.text.conventions import Conventions
from tagger.text.edges import ENDING_AND_OPENING, pattern

_STRAY_SHARE = 0.01


def migrated(version: int, header: dict[str, Any], array: Callable[[str, Any], Array]) -> Model:
    """Format 1 lacks only the word weight and the neighbours, and a model can do without both."""

    def part(kind: Any, data: Any) -> Any:
        return schema.deserialise(data, kind, "model", array)

    def rows(name: str) -> WordRows:
        kinds = {"offsets": "<i8", "labels": "<u2", "weights": "<f4"}
        columns = (array(f"{name}.{column}", kind) for column, kind in kinds.items())
        return WordRows(hashing.index(array(f"{name}.keys", "<u8")), *columns)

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
        Guesser(array("bias", "<f4"), rows("guesser")),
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


def completed(model: Model) -> Model:
    """With what only kernels can make, once the model has been checked."""
    counts = model.counts
    turkish = sum(DOTLESS_I in word or DOTTED_I in word for word in counts.words)
    if turkish > _STRAY_SHARE * len(counts.words):  # Their keys were made by another folding.
        return replace(model, main=estimate_layer(counts, model.settings))
    emissions = model.main.emissions._replace(classes=listed(counts.classes))
    return replace(model, main=replace(model.main, emissions=emissions))


def with_patterns(model: Model) -> Model:
    """Some files of format 3 have the odds of tokens alone, which count only where no stop is."""
    edges = model.conventions.edges
    if edges.patterns or not edges.ends:
        return model
    from tagger.text.sentences import SMILE, STARTER, TRAILING, WORD, by_rule

    ending, opening = np.indices((SMILE + 1, STARTER + 1)).reshape(2, -1)
    weights = np.where((ending <= WORD) | (ending == TRAILING), -1.05, -100.0)
    weights[by_rule(ending, opening) & (ending > WORD)] = 100.0
    names = map("{:04x}".format, pattern(ENDING_AND_OPENING, 0, ending, opening))
    edges = replace(edges, patterns=dict(zip(names, weights.tolist(), strict=True)))
    return replace(model, conventions=replace(model.conventions, edges=edges))
