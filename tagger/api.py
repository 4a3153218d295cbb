"""`Tagger`: the Python interface to a model."""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from tagger import ragged
from tagger.collector import paused_collector, rows_to_fill
from tagger.compiled import Array
from tagger.errors import TaggerError
from tagger.files import PathLike
from tagger.lattice.decoder import BROAD, WIDE, Decoder
from tagger.lattice.ranking import Path, best_paths
from tagger.lattice.walk import Decoded
from tagger.model import file
from tagger.model.counts import Counts, Lexicon, TaggedSentence, merge_lexicons
from tagger.model.model import Model
from tagger.model.settings import Settings
from tagger.parallel import ordered_map
from tagger.text.batch import Batch, runs_of

if TYPE_CHECKING:
    from tagger.hmm import HMM
    from tagger.learn.progress import Progress
    from tagger.learn.training import Untagged
    from tagger.report.explanation import Explanation
    from tagger.text.segmenter import Segmenter

Words = Sequence[str]
# Sentences, their given tags, and a row for the results of each.
_Task = tuple[list[Words], list[list[str | None]] | None, list[list[Any]]]
Result = TypeVar("Result")
DECODERS = ("viterbi", "posterior")


class Token(NamedTuple):
    """`text` is `source[start:end]`."""

    text: str
    tag: str
    start: int
    end: int


class ScoredWord(NamedTuple):
    text: str
    tag: str
    confidence: float  # The chance that the tag is right.
    guessed: bool  # The word was not in the training data.


class ScoredToken(NamedTuple):
    text: str
    tag: str
    start: int
    end: int
    confidence: float
    guessed: bool


class Tagger:
    """Made by `load` or `train`. It can be shared between threads, and pickled for workers.

    `lexicon` restricts words to the listed tags. `jobs` bounds the threads; by default, all cores.
    """

    def __init__(
        self, model: Model, lexicon: Lexicon | None = None, jobs: int | None = None
    ) -> None:
        if jobs is not None and jobs < 1:
            raise TaggerError("jobs must be 1 or more")
        self.model, self.jobs = model, jobs
        self.lexicon = merge_lexicons(lexicon or {})
        self.decoder = Decoder(model, self.lexicon)
        self._names = np.array(model.tags, object)
        self._segmenters: list[Segmenter] = []

    @classmethod
    def load(
        cls, model: PathLike = "en-upos", *, lexicon: Lexicon | None = None, jobs: int | None = None
    ) -> "Tagger":
        """Open a bundled model by its name, or a model file."""
        tagger = cls(file.load(model), lexicon, jobs)
        # What does not depend on the text is done now, rather than in the first calls.
        tagger.decoder.prepare()
        return tagger

    @classmethod
    def train(
        cls,
        sentences: Iterable[TaggedSentence] | Counts = (),
        *,
        order: int | None = None,
        smoothing: str | None = None,
        gamma: float | None = None,
        seed: int | None = None,
        column: str | None = None,
        init: "Tagger | None" = None,
        untagged: "Untagged | None" = None,
        lexicon: Lexicon | None = None,
        states: int | None = None,
        dev: Iterable[TaggedSentence] = (),
        rounds: int | None = None,
        plain: bool = False,
        progress: "Progress | None" = None,
    ) -> "Tagger":
        """Learn from (word, tag) sentences or their `Counts`, and from whatever else is given.

        The arguments are the options of `tagger train`. A tag of None is not labelled. Settings
        that are left out are those of `init`, or else the defaults.
        """
        from tagger.learn.training import Material, train

        settings = (init.model.settings if init else Settings()).changed(
            order=order, smoothing=smoothing, gamma=gamma, seed=seed, column=column
        )
        material = Material.of(
            sentences, init.model.counts if init else Counts(), untagged, lexicon or {}, dev
        )
        return cls(train(material, settings, states, rounds, plain, progress))

    def save(self, path: PathLike) -> None:
        """Write the model, completely or not at all."""
        file.save(self.model, path)

    def __reduce__(self) -> tuple[Any, ...]:
        stream = io.BytesIO()
        file.write(self.model, stream, "a pickled tagger")
        return _unpickle, (type(self), stream.getvalue(), self.lexicon, self.jobs)

    def __repr__(self) -> str:
        return f"<Tagger with {len(self.tags)} tags and {len(self.counts.words):,} words>"

    @property
    def tags(self) -> list[str]:
        return list(self.model.tags)

    @property
    def counts(self) -> Counts:
        return self.model.counts

    # Tagging.

    def predict(
        self,
        sentences: Iterable[Words],
        *,
        given: Iterable[Sequence[str | None]] | None = None,
        decoder: str = "viterbi",
    ) -> list[list[str]]:
        """The tags of each sentence. `given` has a tag to keep, or None, for each token."""
        return self._map(lambda _, decoded: self._tag_names(decoded), sentences, given, decoder)

    def tag_sents(
        self, sentences: Iterable[Iterable[str]], *, decoder: str = "viterbi"
    ) -> list[list[tuple[str, str]]]:
        def pairs(words: Iterator[str], decoded: Decoded) -> list[tuple[str, str]]:
            return list(zip(words, self._tag_names(decoded), strict=True))

        return self._map(pairs, sentences, None, decoder)

    def tag(self, tokens: Iterable[str], *, decoder: str = "viterbi") -> list[tuple[str, str]]:
        return self.tag_sents([tokens], decoder=decoder)[0]

    def tag_with_confidence(
        self, sentences: Iterable[Words], *, decoder: str = "viterbi"
    ) -> list[list[ScoredWord]]:
        def scored(words: Iterator[str], decoded: Decoded) -> list[ScoredWord]:
            return _records(ScoredWord, words, self._tag_names(decoded), *_sureness(decoded))

        return self._map(scored, sentences, None, decoder, confidence=True)

    def tag_text(self, text: str, *, decoder: str = "viterbi") -> list[list[Token]]:
        """Split raw prose into sentences and tokens as the training corpus would, and tag them."""
        return self._tag_text(Token, text, decoder)

    def tag_text_with_confidence(
        self, text: str, *, decoder: str = "viterbi"
    ) -> list[list[ScoredToken]]:
        return self._tag_text(ScoredToken, text, decoder)

    def nbest(self, tokens: Words, n: int = 5) -> list[Path]:
        """The best `n` tag sequences, as (tags, score), or as many as survive pruning."""
        if n < 1:
            raise TaggerError("n must be 1 or more")
        return best_paths(self.wide_decoder, Batch.of([tokens]), n)[0]

    def explain(self, tokens: Words) -> "Explanation":
        """The trellis of one sentence. Print it, or call its `to_html`."""
        from tagger.report.explanation import explain

        return explain(self.wide_decoder, Batch.of([tokens]))

    def accuracy(self, gold: Iterable[TaggedSentence]) -> float:
        from tagger.report.evaluation import evaluate

        return evaluate(self, gold).accuracy

    # The model as a distribution over sentences.

    def to_hmm(self) -> "HMM":
        """A normalised first-order HMM over the words, `<unk>` and the sentence end `</s>`."""
        from tagger.model.language import to_hmm

        return to_hmm(self.counts)

    def score(self, sentences: Iterable[Words]) -> list[float]:
        """The natural log of each sentence's probability, its end included, under `to_hmm()`."""
        from tagger.model.language import log_probabilities

        scores = (log_probabilities(self._hmm, Batch.of(run)) for run in runs_of(sentences))
        return list(chain.from_iterable(scores))

    def sample(self, count: int = 1, seed: int | None = None) -> list[list[tuple[str, str]]]:
        """Tagged sentences, drawn from `to_hmm()` without its unknown word."""
        from tagger.model.language import sentences

        return list(islice(sentences(self.counts, seed), count))

    # What the methods above, the commands and the reports share.

    @cached_property
    def wide_decoder(self) -> Decoder:
        return Decoder(self.model, self.lexicon, WIDE)

    @cached_property
    def _broad_decoder(self) -> Decoder:
        return Decoder(self.model, self.lexicon, BROAD)

    @cached_property
    def _hmm(self) -> "HMM":
        return self.to_hmm()

    def segment(self, text: str) -> Iterator[tuple[Batch, int]]:
        """Raw prose as batches, each with the offset of its codes in `text`."""
        from tagger.text.segmenter import Segmenter

        if not isinstance(text, str):
            raise TypeError("expected a string; use tag or tag_sents for lists of tokens")
        try:
            segmenter = self._segmenters.pop()
        except IndexError:
            segmenter = Segmenter(self.model.conventions)
        yield from segmenter.stretches(text)
        self._segmenters.append(segmenter)

    def _tag_names(self, decoded: Decoded) -> list[str]:
        names: list[str] = self._names.take(decoded.tags).tolist()
        return names

    def decode(self, batch: Batch, given: Array | None, decoder: str, confidence: bool) -> Decoded:
        if decoder not in DECODERS:
            raise TaggerError(f"decoder must be one of {', '.join(DECODERS)}")
        if decoder == "posterior":
            return self._broad_decoder.weigh(batch, given, None)
        best = self.decoder.decode(batch, given)
        return self._broad_decoder.weigh(batch, given, best.tags) if confidence else best

    def _map(
        self,
        per_token: Callable[[Iterator[str], Decoded], list[Result]],
        sentences: Iterable[Iterable[str]],
        given: Iterable[Sequence[str | None]] | None,
        decoder: str,
        confidence: bool = False,
    ) -> list[list[Result]]:
        constraints = None if given is None else map(list, given)

        def task_of(run: list[Words]) -> _Task:
            tags = None if constraints is None else list(islice(constraints, len(run)))
            return run, tags, list(islice(blanks, len(run)))

        def work(task: _Task) -> list[list[Result]]:
            run, tags, rows = task
            batch, numbers = Batch.of(run), None
            if tags is not None:
                if list(map(len, tags)) != list(map(len, run)):
                    raise TaggerError("given must have a tag or None for every token")
                numbers = self.decoder.numbers(list(chain(*tags)), batch.words)
            decoded = self.decode(batch, numbers, decoder, confidence)
            ragged.fill(rows, per_token(chain.from_iterable(run), decoded), batch.offsets)
            return rows

        with rows_to_fill(sentences) as blanks:
            tasks = map(task_of, runs_of(sentences))
            return list(chain.from_iterable(ordered_map(work, tasks, self.jobs)))

    def _tag_text(self, kind: type[Result], text: str, decoder: str) -> list[list[Result]]:
        def work(task: tuple[Batch, int]) -> tuple[Batch, int, Decoded]:
            return *task, self.decode(task[0], None, decoder, kind is ScoredToken)

        results: list[list[Result]] = []
        with paused_collector():
            for (words, offsets), origin, decoded in ordered_map(
                work, self.segment(text), self.jobs
            ):
                places = (words.starts + origin).tolist(), (words.ends + origin).tolist()
                extras = _sureness(decoded) if kind is ScoredToken else ()
                tokens = _records(kind, words.strings(), self._tag_names(decoded), *places, *extras)
                results += ragged.rows(tokens, offsets)
        return results


def _sureness(decoded: Decoded) -> tuple[list[float], list[bool]]:
    return decoded.confidence.tolist(), (~decoded.known).tolist()


def _records(kind: Any, *columns: Iterable[Any]) -> list[Any]:
    """Named tuples, made without a call of Python code for each."""
    return list(map(partial(tuple.__new__, kind), zip(*columns, strict=True)))


def _unpickle(kind: type[Tagger], data: bytes, lexicon: Lexicon, jobs: int | None) -> Tagger:
    return kind(file.read(io.BytesIO(data), "a pickled tagger"), lexicon, jobs)
