"""From a tally to figures."""

from collections import Counter

from tagger.data.glosses import meanings
from tagger.errors import TaggerError
from tagger.metrics import statistics
from tagger.metrics.figures import Comparison, Confusion, Figures, TagScore, WordErrors
from tagger.metrics.tally import Tally
from tagger.runtime.compiled import Array

_WORST_WORDS = 20
# Short sentences such as "Thanks." recur by chance, so they do not count as leaked.
_DISTINCTIVE_LENGTH = 8
_FEW_LEAKED = 0.01  # Real corpora repeat a few signatures and set phrases.


def summarise(tally: Tally) -> Figures:
    sentences, (unknown, known) = tally.sentences, tally.by_knowledge
    if not len(sentences):
        raise TaggerError("there are no tagged sentences to evaluate on")
    hits, sizes, trained_on = sentences["right"], sentences["scored"], sentences["trained_on"]
    is_calibrated, baseline = tally.by_confidence.any(), tally.baseline_right
    bins, error = statistics.calibration(tally.by_confidence) if is_calibrated else ([], None)
    leaked = trained_on & ((sentences["length"] >= _DISTINCTIVE_LENGTH) | (trained_on.mean() > 0.5))
    return Figures(
        tokens=int(sizes.sum()),
        sentences=len(sizes),
        accuracy=float(hits.sum() / sizes.sum()),
        interval=statistics.bootstrap_interval(hits, sizes),
        known_accuracy=float(known[1] / known.sum()) if known.any() else None,
        unknown_accuracy=float(unknown[1] / unknown.sum()) if unknown.any() else None,
        unknown_tokens=int(unknown.sum()),
        sentence_accuracy=float((hits == sizes).mean()),
        baseline_accuracy=None if baseline is None else float(baseline / sizes.sum()),
        calibration_error=error,
        errors_in_least_sure_tenth=statistics.errors_in_least_sure_tenth(tally.by_confidence),
        sentences_in_training=int(leaked.sum()),
        warnings=_leak_warning(leaked, hits, sizes),
        calibration=[one._asdict() for one in bins],
        columns={
            n: float(right / words) for n, (words, right, filled) in tally.columns.items() if filled
        }
        or None,
        per_tag=_per_tag(tally.pairs),
        confusions=[
            Confusion(*pair, count, tally.examples[pair])
            for pair, count in sorted(tally.pairs.items(), key=lambda one: (-one[1], one[0]))
            if count and pair[0] != pair[1]
        ],
        worst_words=[
            WordErrors(word, errors, tally.word_tokens[word])
            for word, errors in tally.word_errors.most_common(_WORST_WORDS)
        ],
    )


def comparison(ours: Tally, theirs: Tally) -> Comparison:
    sizes, other = ours.sentences["scored"], theirs.sentences["right"]
    differences = ours.sentences["right"] - other
    return Comparison(
        float(other.sum() / sizes.sum()),
        float(differences.sum() / sizes.sum()),
        statistics.bootstrap_interval(differences, sizes),
        statistics.paired_p_value(differences),
    )


def _leak_warning(leaked: Array, hits: Array, sizes: Array) -> list[str]:
    if leaked.mean() < _FEW_LEAKED:
        return []
    warning = f"{leaked.sum():,} of the {len(leaked):,} test sentences were in the training data"
    if leaked.all():
        return [f"{warning}, so these figures say nothing about new text"]
    accuracy = hits[~leaked].sum() / sizes[~leaked].sum()
    return [f"{warning}; on the others, accuracy is {accuracy:.2%}"]


def _per_tag(pairs: Counter[tuple[str, str]]) -> list[TagScore]:
    gold, given = Counter[str](), Counter[str]()
    for (theirs, ours), count in pairs.items():
        gold[theirs] += count
        given[ours] += count
    scores, glosses = [], meanings(gold + given)
    for tag in sorted(gold + given, key=lambda tag: (-gold[tag], tag)):
        hits, sizes = pairs[tag, tag], (given[tag], gold[tag], (gold[tag] + given[tag]) / 2)
        precision, recall, f1 = (hits / (size or 1) for size in sizes)
        scores.append(TagScore(tag, gold[tag], precision, recall, f1, glosses.get(tag, "")))
    return scores
