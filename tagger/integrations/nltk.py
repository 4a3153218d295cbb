"""For NLTK: a `TaggerI`, and stand-ins for `nltk.pos_tag` and `nltk.pos_tag_sents`."""

from collections.abc import Iterable, Sequence
from functools import cache

from nltk.tag.sequential import SequentialBackoffTagger

from tagger.api import Tagger
from tagger.errors import TaggerError
from tagger.formats.corpora.tagsets import PENN_TO_UNIVERSAL
from tagger.integrations.classic import classic
from tagger.runtime.files import PathLike

Tagged = list[tuple[str, str]]


class NLTKTagger(SequentialBackoffTagger):  # type: ignore[misc]
    """Wraps a `Tagger`, or the model of that name, as one of NLTK's taggers.

    It has the rest of `TaggerI`, such as `confusion`, and can be another tagger's `backoff`.
    """

    def __init__(self, model: Tagger | PathLike = "en-penn") -> None:
        super().__init__()
        self.tagger = model if isinstance(model, Tagger) else Tagger.load(model)
        self._latest: tuple[list[str], Tagged] = [], []

    def choose_tag(self, tokens: Sequence[str], index: int, history: Sequence[str]) -> str:
        """Returns one token's tag. NLTK asks token by token, so the sentence's tags are kept."""
        words, tagged = self._latest
        if words != list(tokens):
            words, tagged = self._latest = list(tokens), self.tag(tokens)
        return tagged[index][1]

    def tag(self, tokens: Iterable[str]) -> Tagged:
        """Returns (word, tag) pairs for one sentence."""
        return self.tagger.tag(tokens)

    def tag_sents(self, sentences: Iterable[Sequence[str]]) -> list[Tagged]:
        """Returns (word, tag) pairs for each sentence."""
        return self.tagger.tag_sents(sentences)


@cache
def _english() -> Tagger:
    return Tagger.load("en-penn")


def pos_tag(tokens: Sequence[str], tagset: str | None = None, lang: str = "eng") -> Tagged:
    """Tags an English sentence as `nltk.pos_tag` does. `tagset` may be universal or wsj."""
    _check(tagset, lang)
    return _converted(_english().tag(tokens), tagset)


def pos_tag_sents(
    sentences: Iterable[Sequence[str]], tagset: str | None = None, lang: str = "eng"
) -> list[Tagged]:
    """Tags English sentences as `nltk.pos_tag_sents` does. `tagset` may be universal or wsj."""
    _check(tagset, lang)
    return [_converted(tagged, tagset) for tagged in _english().tag_sents(sentences)]


def _check(tagset: str | None, lang: str) -> None:
    if lang != "eng":
        raise NotImplementedError("only English is bundled; wrap another model in NLTKTagger")
    if tagset not in (None, "universal", "wsj", "en-ptb"):
        raise TaggerError("`tagset` must be universal, or wsj for Penn's own tags")


def _converted(tagged: Tagged, tagset: str | None) -> Tagged:
    if tagset != "universal":
        return classic(tagged)
    return [(word, PENN_TO_UNIVERSAL.get(tag, "X")) for word, tag in classic(tagged)]
