"""Tags from nothing: word classes by clustering, then Baum-Welch to tell a word's uses apart."""

from tagger.learn.clustering import cluster
from tagger.learn.progress import Progress
from tagger.learn.refinement import refine
from tagger.learn.text import Text
from tagger.model.counts import Counts
from tagger.model.settings import Settings

ROUNDS = 3
# A rare word's one class is weak evidence, so the guesser counts as this many sightings.
_GUESS_WEIGHT = 20.0


def state_names(count: int) -> list[str]:
    return [f"S{number:0{len(str(count))}}" for number in range(1, count + 1)]


def learn(text: Text, states: int, settings: Settings, rounds: int, progress: Progress) -> Counts:
    words, word = text.merged(_without_initial_capitals(text))
    classes = cluster(word, text.offsets, words, states)
    counts = text.counted(state_names(states), classes[word])
    return refine(counts, text, settings, range(1, rounds + 1), progress, _GUESS_WEIGHT)


def _without_initial_capitals(text: Text) -> list[str]:
    """Each word, in lower case if that is its commoner form away from the start of a sentence."""
    totals = dict(zip(text.words, text.totals.tolist(), strict=True))
    pairs = zip(text.words, text.totals_inside().tolist(), strict=True)
    return [word.lower() if totals.get(word.lower(), 0) > count else word for word, count in pairs]
