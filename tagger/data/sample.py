"""A bounded sample of a corpus's whole sentences, for the classifiers that counts cannot teach."""

import heapq
import zlib
from typing import NamedTuple

# It holds all of most treebanks, and keeps the training time of the largest to seconds.
MOST_SENTENCES = 15_000


class SampledSentence(NamedTuple):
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
    kept = heapq.nsmallest(MOST_SENTENCES, sample, key=fingerprint)
    return {sentence: sample[sentence] for sentence in sorted(kept)}


def fingerprint(sentence: SampledSentence) -> int:
    return zlib.crc32(" ".join(sentence.words).encode(errors="surrogatepass"))
