"""For spaCy: `nlp.add_pipe("hmm_tagger", config={"model": "en-penn"})`."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from spacy.language import Language
from spacy.parts_of_speech import IDS
from spacy.util import minibatch, raise_error

from tagger.data.columns import FEATS, LEMMA, UPOS, XPOS

# spaCy imports this module for every pipeline, so the tagger is imported only where it is used.
if TYPE_CHECKING:
    from tagger.api import Tagger

_ATTRIBUTES = {UPOS: "POS", XPOS: "TAG", FEATS: "MORPH", LEMMA: "LEMMA"}
_OF_SPACES = {UPOS: "SPACE", XPOS: "_SP", FEATS: "_"}  # As spaCy's own models have them.


class Component:
    """Sets those of `pos_`, `tag_`, `morph` and `lemma_` that its model has a column for."""

    def __init__(self, model: str, name: str = "hmm_tagger") -> None:
        self._model, self.name = model, name
        self._error_handler: Callable[..., object] = raise_error
        self._tagger: Tagger | None = None

    @property
    def tagger(self) -> "Tagger":
        # Loaded late, since a saved pipeline brings its own copy and the original may be gone.
        from tagger.api import Tagger

        self._tagger = self._tagger or Tagger.load(self._model)
        return self._tagger

    def __call__(self, doc: Any) -> Any:
        """Annotates one `Doc` in place, and returns it."""
        self._annotate([doc])
        return doc

    def pipe(self, docs: Iterable[Any], *, batch_size: int = 256) -> Iterator[Any]:
        """Annotates many. A `Doc` that fails goes to the error handler, and the rest go on."""
        for batch in minibatch(docs, batch_size):
            try:
                self._annotate(batch)
            except Exception:
                yield from self._one_by_one(batch)
            else:
                yield from batch

    def set_error_handler(self, handler: Callable[..., object]) -> None:
        self._error_handler = handler

    def get_error_handler(self) -> Callable[..., object]:
        return self._error_handler

    def _one_by_one(self, docs: list[Any]) -> Iterator[Any]:
        for doc in docs:
            try:
                yield self(doc)
            except Exception as error:
                self._error_handler(self.name, self, [doc], error)

    def _annotate(self, docs: list[Any]) -> None:
        from tagger.data.batch import Batch
        from tagger.pipeline.stages import Request

        pipeline, columns = self.tagger.pipeline, self.tagger.model.columns
        tokens = Batch.of([sentence for doc in docs for sentence in _sentences(doc)])
        words, firsts = pipeline.tokenizer.expand(tokens)  # A token gets its first word's columns.
        done = pipeline.run(words, Request(columns=columns)).annotations
        vocab, found = docs[0].vocab, [done.columns[name].take(firsts) for name in columns]
        keys = [
            _keys(vocab, name, one.names)[one.numbers]
            for name, one in zip(columns, found, strict=True)
        ]
        _fill(docs, columns, np.stack(keys, 1))

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        from tagger.model.storage import file

        return file.to_bytes(self.tagger.model, "the spaCy component")

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> "Component":
        from tagger.api import Tagger
        from tagger.model.storage import file

        self._tagger = Tagger(file.from_bytes(data, "the spaCy component"))
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        self.tagger.save(path)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "Component":
        return self.from_bytes(Path(path).read_bytes())


def _keys(vocab: Any, column: str, names: list[str]) -> Any:
    """The numbers by which spaCy knows these values. It takes no `pos_` but UD's."""
    if column == UPOS:
        return np.array([IDS.get(name, 0) for name in names], np.uint64)
    table = vocab.morphology if column == FEATS else vocab.strings
    return np.array(list(map(table.add, names)), np.uint64)


def _fill(docs: list[Any], columns: list[str], keys: Any) -> None:
    """`keys` has a row for each token that is not a space."""
    of_spaces = [_keys(docs[0].vocab, name, [_OF_SPACES.get(name, "")])[0] for name in columns]
    for doc in filter(len, docs):
        is_space, texts = doc.to_array(["IS_SPACE", "ORTH"]).T
        rows, count = np.tile(of_spaces, (len(doc), 1)), int((is_space == 0).sum())
        if LEMMA in columns:
            rows[:, columns.index(LEMMA)] = texts
        rows[is_space == 0], keys = keys[:count], keys[count:]
        doc.from_array([_ATTRIBUTES[name] for name in columns], rows)


def _sentences(doc: Any) -> list[list[str]]:
    """By the pipeline's own boundaries if it has set any, and else at final punctuation."""
    has_boundaries = doc.has_annotation("SENT_START")
    sentences: list[list[str]] = [[]]
    stopped = False
    for token in doc:
        closes = token.is_punct and not (token.i and doc[token.i - 1].whitespace_)
        if token.is_sent_start if has_boundaries else stopped and not closes:
            sentences.append([])
            stopped = False
        if not token.is_space:
            sentences[-1].append(token.text)
        stopped |= token.text in (".", "!", "?")
    return sentences


def make_component(nlp: Any, name: str, model: str) -> Component:
    """Returns the component that `nlp.add_pipe("hmm_tagger")` adds."""
    return Component(model, name)


Language.factory(
    "hmm_tagger",
    default_config={"model": "en-upos"},
    assigns=["token.pos", "token.tag", "token.morph", "token.lemma"],
    func=make_component,
)
