"""For spaCy: `nlp.add_pipe("hmm_tagger", config={"model": "en-penn"})`."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.util import minibatch

if TYPE_CHECKING:
    from tagger.api import Tagger


class Component:
    """Sets `pos_` from a model with UD's tags, with `morph` if it has features; else `tag_`."""

    def __init__(self, model: str) -> None:
        self._model: str | Path = model
        self._tagger: Tagger | None = None

    @property
    def tagger(self) -> "Tagger":
        # Loaded late, since a saved pipeline brings its own copy and the original may be gone.
        from tagger.api import Tagger  # spaCy imports this module for every pipeline.

        self._tagger = self._tagger or Tagger.load(self._model)
        return self._tagger

    def __call__(self, doc: Any) -> Any:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Any], batch_size: int = 256) -> Iterator[Any]:
        column = self.tagger.model.column
        for batch in minibatch(docs, batch_size):
            sentences = [sentence for doc in batch for sentence in _sentences(doc)]
            tags = self.tagger.predict([[token.text for token in one] for one in sentences])
            for sentence, own in zip(sentences, tags, strict=True):
                for token, tag in zip(sentence, own, strict=True):
                    _set(token, tag, column)
            for token in (token for doc in batch for token in doc if token.is_space):
                _set(token, "_SP" if column == "xpos" else "SPACE", column)
            yield from batch

    def to_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> None:
        self.tagger.save(path)

    def from_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> "Component":
        self._model, self._tagger = Path(path), None
        return self


def _set(token: Any, tag: str, column: str) -> None:
    if column == "xpos":
        token.tag_ = tag
        return
    token.pos_, _, features = tag.partition("|")
    if features:
        token.set_morph(features)


def _sentences(doc: Any) -> list[list[Any]]:
    """By the pipeline's own boundaries if it has set any, and else at final punctuation."""
    has_boundaries = doc.has_annotation("SENT_START")
    sentences: list[list[Any]] = [[]]
    stopped = False
    for token in doc:
        closes = token.is_punct and not (token.i and doc[token.i - 1].whitespace_)
        if token.is_sent_start if has_boundaries else stopped and not closes:
            sentences.append([])
            stopped = False
        if not token.is_space:
            sentences[-1].append(token)
        stopped |= token.text in (".", "!", "?")
    return sentences


def make_component(nlp: Any, name: str, model: str) -> Component:
    return Component(model)


Language.factory("hmm_tagger", default_config={"model": "en-upos"}, func=make_component)
