"""A bounded sample of a corpus's whole sentences, for the classifiers that counts cannot teach."""

import heapq
import re
import zlib
from typing import NamedTuple

# It holds all of most treebanks, and keeps the training time of the largest to seconds.
MOST_SENTENCES = 15_000
_NUMBER = re.compile(r"\d+")


class SampledSentence(NamedTuple):
    name: str  # Its sent_id, if it has one.
    text: str  # As it was written, or "" if the corpus does not say.
    opens_paragraph: bool
    words: tuple[str, ...]
    tokens: tuple[str, ...]  # For each word, its token, or "" if it shares the last word's.
    tags: tuple[str, ...]  # UPOS, XPOS and FEATS, joined.
    lemmas: tuple[str, ...]  # "_" where there is none to learn.


Sample = dict[SampledSentence, float]  # How often each occurred.


def bounded(sample: Sample) -> Sample:
    """Keeps the sentences with the smallest fingerprints, whatever order they came in."""
    if len(sample) <= MOST_SENTENCES:
        return sample
    kept = heapq.nsmallest(MOST_SENTENCES, sorted(sample), key=fingerprint)
    return {sentence: sample[sentence] for sentence in sorted(kept)}


def fingerprint(sentence: SampledSentence) -> int:
    """Sentences whose names differ only in the last digit share one, so that they stay together."""
    key = sentence.name[:-1] if sentence.name[-1:].isdigit() else " ".join(sentence.words)
    return zlib.crc32(key.encode(errors="surrogatepass"))


def in_order(sample: Sample) -> list[SampledSentence]:
    """Returns the sentences as they stood in the corpus, as far as their names can tell.

    The order in which they were read would depend on how the corpus was cut into shards.
    """

    def place(sentence: SampledSentence) -> tuple[str, int]:
        return _NUMBER.sub(lambda digits: digits[0].zfill(12), sentence.name), fingerprint(sentence)

    return sorted(sample, key=place)
