"""Tagged sentences with untagged text: word classes for the guesser, then Baum-Welch.

Gold counts stay in every round and outweigh the expected ones, and held-out accuracy picks the
round to keep, because likelihood goes on rising after accuracy has turned.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from tagger.data.document import TaggedSentence
from tagger.learn.clustering import cluster
from tagger.learn.holdout import correct, held_out
from tagger.learn.progress import Progress, round_line
from tagger.learn.text import Text
from tagger.model.counts import Counts
from tagger.model.model import Model, estimate
from tagger.model.settings import Settings
from tagger.pipeline.stages import Pipeline
from tagger.runtime.parallel import ordered_map

ROUNDS = 5
_CLASSES = (24, 64, 160)
_UNTAGGED_WEIGHT = 0.3
# Below 1, posteriors are sharpened, which keeps doubt from feeding on itself.
_TEMPERATURE = 0.5
# A small corpus is held out in turns, until this many tokens have been scored.
_ENOUGH_TOKENS, _MOST_TURNS, _HELD_OUT = 3000, 5, 0.1
_FEWEST_SENTENCES, _TRIAL_TOKENS = 20, 500_000
# A few held-out sentences cannot show a small difference. With ten times as much untagged text as
# tagged, round 1 gained at least this on every dev split, so it starts with that much credit.
_PLENTY, _CREDIT = 10, 0.005


class _Stage(NamedTuple):
    name: str
    model: Model
    line: str  # For progress.
    rounds: int = 0


def learn(
    known: Counts,
    tagged: Sequence[TaggedSentence],
    partial: Text | None,
    untagged: Text | None,
    dev: Sequence[TaggedSentence],
    settings: Settings,
    rounds: int,
    progress: Progress,
) -> Model:
    """`known` has the counts that come without their sentences."""
    classes = _word_classes(untagged) if untagged and settings.smoothing == "contextual" else {}

    def stages(
        sentences: Sequence[TaggedSentence], text: Text | None = untagged
    ) -> Iterator[_Stage]:
        gold = known + Counts.from_sentences(sentences)
        return _stages(gold, classes, partial, text, settings, rounds)

    if dev:
        _, best = _choose([(stages(tagged), dev)], progress)
        progress(f"Kept {best.name}, the best on the dev sentences.")
        return best.model
    if untagged and len(tagged) >= _FEWEST_SENTENCES:
        turns = min(_MOST_TURNS, -(-_ENOUGH_TOKENS // int(_HELD_OUT * sum(map(len, tagged)))))
        share = _HELD_OUT if turns == 1 else 1 / _MOST_TURNS
        splits = [held_out(tagged, share, turn) for turn in range(turns)]
        plenty = len(untagged) > _PLENTY * (sum(map(len, tagged)) + known.weights.sum())
        # The turns' models are held all at once, so several share out the room of one.
        text = untagged if turns == 1 else untagged.sample(_TRIAL_TOKENS // turns)
        count = _choose(
            [(stages(rest, text), out) for rest, out in splits], progress, _CREDIT * plenty
        )[0]
        *_, best = islice(stages(tagged), count)
        progress(f"Kept {best.name}, the best on held-out sentences, and trained again on all.")
        return best.model
    for best in stages(tagged):
        progress(best.line)
        if best.rounds and not partial:  # With no tags to hold it, a second round mostly drifts.
            break
    progress(f"Kept {best.name}: nothing is held out to choose by. `dev` gives a choice.")
    return best.model


def _word_classes(text: Text) -> dict[str, list[int]]:
    """Each lower-cased word's class in a coarse, a middling and a fine clustering."""
    words, word = text.merged([one.lower() for one in text.words])
    found = ordered_map(lambda count: cluster(word, text.offsets, words, count), _CLASSES[::-1])
    numbered = np.array(list(found)[::-1]).T + np.cumsum([0, *_CLASSES[:-1]])
    return dict(sorted(zip(words, numbered.tolist(), strict=True)))


def _stages(
    gold: Counts,
    classes: dict[str, list[int]],
    partial: Text | None,
    untagged: Text | None,
    settings: Settings,
    rounds: int,
) -> Iterator[_Stage]:
    start = gold + partial.given_counts() if partial else gold
    model = estimate(start, settings)
    yield _Stage("round 0", model, "Round 0: the given tags alone")
    if classes:
        gold = replace(gold, classes=classes)
        model = estimate(replace(start, classes=classes), settings)
        yield _Stage("round 0 with word classes", model, "Round 0: with word classes")
    texts = [
        (text, weight) for text, weight in ((partial, 1), (untagged, _UNTAGGED_WEIGHT)) if text
    ]
    for number in range(1, rounds + 1):
        counts, total = _expected(Pipeline(model), gold, texts)
        model = estimate(counts, settings)
        line = round_line(number, total, sum(len(text) for text, _ in texts))
        yield _Stage(f"round {number}", model, line, number)


def _expected(
    pipeline: Pipeline, counts: Counts, texts: list[tuple[Text, float]]
) -> tuple[Counts, float]:
    """`counts` plus the expected ones of the weighted texts, and their log-likelihood."""
    total = 0.0
    for text, weight in texts:
        expected, log_likelihood = text.expected_counts(pipeline, _TEMPERATURE)
        counts, total = counts + expected * weight, total + log_likelihood
    return counts, total


def _choose(
    trials: Sequence[tuple[Iterator[_Stage], Sequence[TaggedSentence]]],
    progress: Progress,
    credit: float = 0,
) -> tuple[int, _Stage]:
    """How many stages lead to the most accurate one, and that stage of the first trial."""
    tokens = sum(tag is not None for _, gold in trials for one in gold for _, tag in one)
    scored: list[tuple[float, int, _Stage]] = []
    for count, stages in enumerate(zip(*(run for run, _ in trials), strict=True), 1):
        right = sum(correct(s.model, gold) for s, (_, gold) in zip(stages, trials, strict=True))
        progress(f"{stages[0].line}; held-out accuracy {right / max(tokens, 1):.2%}")
        merit = right + (credit * tokens if stages[0].rounds else 0)
        if not scored or merit > scored[0][0]:
            scored = [(merit, count, stages[0])]
        elif stages[0].rounds:
            break
    return scored[0][1:]
