"""Text that takes a model's pipeline down each of its paths, so that all of them get compiled."""

from itertools import islice, product

from tagger.model.model import Model

_AWKWARD = (
    "1. Zorbled quuxes can't e-mail Dr. O'Blee (@blee, www.example.org), who's paid $3.50 - or 5%!"
    ' "Why?" she\u2019d ask\u2026 THE CAF\u00c9 was nai\u0308ve, and hyphen-\nated \U0001f600.\n\n'
)
_WORDS, _SENTENCE_WORDS = 400, 10


def varied_text(model: Model) -> str:
    """Returns awkward prose, and then sentences of words from all over the model's vocabulary."""
    vocabulary = model.counts.words
    words = [word[:4] for word in vocabulary[:: len(vocabulary) // _WORDS + 1]]
    words += [entry.token for entry in islice(model.counts.multiwords, _SENTENCE_WORDS)]
    sentences = [words[at : at + _SENTENCE_WORDS] for at in range(0, len(words), _SENTENCE_WORDS)]
    # Only many new chunks are grouped by their signatures.
    sentences += [list(map("".join, product("abcdefgh", repeat=3)))]
    return _AWKWARD + " ".join(" ".join(sentence) + "." for sentence in sentences)
