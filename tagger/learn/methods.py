"""Choosing the way to learn from what the user has."""

from dataclasses import replace

from tagger import limits
from tagger.errors import TaggerError
from tagger.learn import dictionary, induction, plain, semisupervised
from tagger.learn.material import Material
from tagger.learn.progress import Progress, silent
from tagger.learn.text import Text
from tagger.model.counts import Counts
from tagger.model.model import Model, estimate
from tagger.model.settings import Settings


def learn(
    material: Material,
    settings: Settings,
    states: int | None = None,
    rounds: int | None = None,
    textbook: bool = False,
    progress: Progress | None = None,
) -> Model:
    known, tagged, text = material.known, material.tagged, material.untagged
    progress = progress or silent
    has_tags = bool(known.words or tagged or material.partial)
    _check(material, has_tags, states, rounds, textbook)
    if text is None and material.partial is None:
        return estimate(material.gold_counts(), settings)
    settings = replace(settings, induced=settings.induced or bool(states))
    if text and textbook:
        counts = _plain_counts(
            material, text, states, settings.seed, rounds or plain.ROUNDS, progress
        )
        return estimate(counts, settings.changed(**plain.SETTINGS))
    if text and states:
        counts = induction.learn(text, states, settings, rounds or induction.ROUNDS, progress)
    elif text and not has_tags:
        counts = dictionary.learn(
            text, known.lexicon, settings, rounds or dictionary.ROUNDS, progress
        )
    else:
        rounds = rounds or semisupervised.ROUNDS
        return semisupervised.learn(
            known, tagged, material.partial, text, material.dev, settings, rounds, progress
        )
    return estimate(counts, settings)


def _plain_counts(
    material: Material, text: Text, states: int | None, seed: int, rounds: int, progress: Progress
) -> Counts:
    gold = material.gold_counts()
    if states:
        tags, start = induction.state_names(states), plain.random_start(text, states, seed)
    elif gold.words:
        tags, start = gold.tags, plain.counted_start(gold, text)
    else:
        tags, shares = dictionary.allowed_tags(text, gold.lexicon, seed)
        start = plain.uniform_start(shares > 0)
    accuracy = plain.dev_accuracy(text, tags, material.dev, bool(states)) if material.dev else None
    return gold + plain.learn(text, tags, start, rounds, progress, accuracy)


def _check(
    material: Material, has_tags: bool, states: int | None, rounds: int | None, textbook: bool
) -> None:
    text, lexicon = material.untagged, material.known.lexicon
    reestimates = text or material.partial
    faults = {
        "`states` induces tags from untagged text alone, so it takes no tags, lexicon or `init`": (
            states is not None and (has_tags or lexicon)
        ),
        f"`states` must be from 1 to {limits.TAGS:,}": states is not None
        and not 0 < states <= limits.TAGS,
        "`rounds` must be 1 or more": rounds is not None and rounds < 1,
        "`states` and `plain` need `untagged` text": (states or textbook) and not text,
        "a lexicon alone is not enough: add `untagged` text or a tagged corpus": (
            lexicon and not has_tags and not text
        ),
        "untagged text alone needs `states`, a `lexicon` or some tagged sentences": (
            text and not (has_tags or lexicon or states)
        ),
        "`plain` cannot keep the tags of partly tagged sentences": textbook and material.partial,
        "`rounds` and `dev` are for Baum-Welch, which needs `untagged` text": (
            (rounds or material.dev) and not reestimates
        ),
        "`dev` picks a round only when there are tagged sentences, or shows it with `plain`": (
            material.dev and not (textbook or has_tags)
        ),
    }
    for message, at_fault in faults.items():
        if at_fault:
            raise TaggerError(message)
