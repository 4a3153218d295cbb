"""The stages in order. Each takes a document and fills in some of its columns."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tagger.data.batch import Batch
from tagger.data.document import Annotations, Document, Path
from tagger.data.tagset import Labels
from tagger.decode.candidates import FREE, Pruning
from tagger.decode.decoder import BROAD, NARROW, WIDE, Decoder
from tagger.decode.groups import build_lattice
from tagger.decode.lattice import NONE_GIVEN
from tagger.decode.posteriors import confidence, posteriors
from tagger.errors import TaggerError, quoted
from tagger.model.counts import Lexicon, spelled_lexicon
from tagger.model.model import Model
from tagger.pipeline.ranking import best_paths
from tagger.pipeline.tokenizer import Tokenizer
from tagger.runtime.compiled import Array
from tagger.runtime.forking import lazy
from tagger.runtime.parallel import ordered_map

if TYPE_CHECKING:
    from tagger.pipeline.refining import Refiner

DECODERS = ("viterbi", "posterior")
_PREPARED_WORDS = 30_000


class Request(NamedTuple):
    """What is wanted of the stages."""

    decoder: str = "viterbi"
    confidence: bool = False
    keep_tags: bool = False  # The input's own.
    nbest: int | None = None
    columns: Sequence[str] = ()  # Besides the main tag.


class UnknownTagError(TaggerError):
    """In a lexicon."""


class Pipeline:
    """It can be shared between threads. `lexicon` restricts words to the listed tags."""

    def __init__(self, model: Model, lexicon: Lexicon | None = None) -> None:
        self.model, numbers = model, model.tagset.numbers
        allowed = model.counts.lexicon | spelled_lexicon(lexicon or {})
        for word, tags in allowed.items():
            if lacking := [tag for tag in tags if tag not in numbers]:
                raise UnknownTagError(_lacks(word, lacking[0]))
        self._lexicon = {word: [numbers[tag] for tag in tags] for word, tags in allowed.items()}
        self.tokenizer = Tokenizer(model.conventions, model)

    def decoder(self, pruning: Pruning) -> Decoder:
        return Decoder(self.model.main, pruning, self.model.tagset.coarse, self._lexicon)

    @lazy
    def narrow(self) -> Decoder:
        return self.decoder(NARROW)

    @lazy
    def broad(self) -> Decoder:
        return self.decoder(BROAD)

    @lazy
    def wide(self) -> Decoder:
        return self.decoder(WIDE)

    @lazy
    def refiner(self) -> "Refiner":
        from tagger.pipeline.refining import Refiner

        return Refiner(self.model)

    def columns(self, names: Sequence[str]) -> list[str]:
        """The columns of these names, which the model must have; `all` stands for those it has."""
        available = self.model.columns
        if lacking := [name for name in names if name not in (*available, "all")]:
            cause = f"the model has no {quoted(lacking[0])} column, only {', '.join(available)}"
            raise TaggerError(f"{cause}; training on CoNLL-U learns all that the file has")
        return list(
            dict.fromkeys(one for name in names for one in (available if name == "all" else [name]))
        )

    def prepare(self) -> None:
        """Score the commonest words of the vocabulary now, rather than in the first calls."""
        counts = self.model.counts
        common = np.argsort(-counts.word_totals(), kind="stable")[:_PREPARED_WORDS]
        words = [counts.words[number] for number in common.tolist()]
        self.narrow.prepare(words)
        self.tokenizer.prepare(words)

    def stream(
        self, documents: Iterable[Document], request: Request, jobs: int | None = None
    ) -> Iterator[Document]:
        return ordered_map(partial(self.run, request=request), documents, jobs)

    def run(self, document: Document, request: Request) -> Document:
        """Gives the document new annotations, as many as are requested, and returns it."""
        tagset = self.model.tagset
        document.annotations = Annotations(tagset.column, wanted=request.columns)
        given = self.given(document) if request.keep_tags else NONE_GIVEN
        tags = self._tag(document, given, request)
        document.annotations.columns = {name: Labels(v, tags) for name, v in tagset.values.items()}
        if request.columns and not {*request.columns} <= {*document.annotations.columns}:
            self.refiner.refine(document)
        if request.nbest:
            document.annotations.paths = self.rank(document.batch, request.nbest, given)
        return document

    def given(self, document: Document) -> Array:
        """The number of each tag that the input has, or FREE."""
        names, tags = document.given_tags(self.model.column)
        numbers = self.model.tagset.numbers | {"": FREE}
        for number, name in enumerate(names):
            if name not in numbers:
                token = int(np.argmax(tags == number))
                raise document.error(token, _lacks(document.batch.words.string(token), name))
        return np.array([numbers[name] for name in names], np.int32)[tags]

    def rank(self, batch: Batch, n: int, given: Array = NONE_GIVEN) -> list[list[Path]]:
        return best_paths(self.wide, self.model.tagset, batch, n, given)

    def _tag(self, document: Document, given: Array, request: Request) -> Array:
        if request.decoder not in DECODERS:
            raise TaggerError(f"`decoder` must be one of {', '.join(DECODERS)}")
        if request.decoder == "viterbi":
            tags = self.narrow.best_path(document.batch, given)
            if not request.confidence:
                return tags
        with self.broad.workspace() as space:
            lattice = build_lattice(space, document.batch, given)
            found = posteriors(lattice, self.model.temperature)
            tags = tags if request.decoder == "viterbi" else found.likeliest
            if request.confidence:
                document.annotations.confidence = confidence(lattice, found, tags)
                document.annotations.known = lattice.known()
        return tags


def _lacks(word: str, tag: str) -> str:
    return f"{quoted(word)} is given the tag {quoted(tag)}, which the model lacks"
