"""`Tagger`: the Python interface to a model."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from operator import iadd
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from tagger import pickling
from tagger.catalogue import BUNDLED, open_model
from tagger.data.batch import Batch, Spans, runs_of
from tagger.data.columns import TAG, UPOS
from tagger.data.document import Document, Path, Sentence, TaggedSentence, documents_of
from tagger.data.results import ScoredToken, ScoredWord, Token, rows_of
from tagger.data.tagset import Labels
from tagger.errors import TaggerError
from tagger.model.counts import Counts, Lexicon, merge_lexicons
from tagger.model.model import Model
from tagger.model.storage import file
from tagger.pipeline.dictionaries import dictionary_of, lexicon_of, with_overrides
from tagger.pipeline.stages import Pipeline, Request
from tagger.pipeline.texts import check_texts, passages_of
from tagger.pipeline.warming import varied_text
from tagger.report.annotated import Annotated
from tagger.report.words import sentences_of, table_of, texts_of
from tagger.runtime import ragged
from tagger.runtime.compiled import Array, expect, is_compiling
from tagger.runtime.files import PathLike
from tagger.runtime.forking import lazy
from tagger.runtime.parallel import ordered_map

if TYPE_CHECKING:
    from tagger.hmm import HMM
    from tagger.learn.material import Corpus
    from tagger.learn.progress import Progress
    from tagger.learn.train import Paths
    from tagger.model.language import LanguageModel
    from tagger.report.explanation import Explanation

Words = Sequence[str]
Result = TypeVar("Result")


class Tagger:
    """A tagger is made by `load` or `train`. It can be shared between threads, and pickled.

    `lexicon` restricts words to the listed tags. `jobs` bounds the threads; by default, all cores.
    """

    def __init__(
        self, model: Model, lexicon: Lexicon | None = None, jobs: int | None = None
    ) -> None:
        if jobs is not None and jobs < 1:
            raise TaggerError("`jobs` must be 1 or more")
        lexicon = merge_lexicons(lexicon or {})
        self._set_up(Pipeline(model, lexicon), lexicon, jobs)

    def _set_up(self, pipeline: Pipeline, lexicon: Lexicon, jobs: int | None) -> None:
        self.pipeline, self.model, self.lexicon, self.jobs = pipeline, pipeline.model, lexicon, jobs
        self.held_out: list[Sentence] = []  # What `train` was told to keep out.
        self._names = np.array(self.model.tagset.values[TAG], object)
        self._bundled: str | None = None  # The model's name, if it is a bundled one.
        self._packed: bytes | None = None

    @classmethod
    def load(
        cls,
        model: PathLike = "en-upos",
        *,
        lexicon: PathLike | Lexicon | None = None,
        lemmas: PathLike | None = None,
        encoding: str = "utf-8",
        jobs: int | None = None,
    ) -> "Tagger":
        """Opens a model, and returns its tagger.

        Args:
            model: A model's file, `en-upos` or `en-penn`, or a treebank as `ud:NAME`.
            lexicon: The tags that each word may take, or the path of a table of them.
            lemmas: The path of a dictionary of lemmas, which restricts no tag.
            encoding: That of those two files.
            jobs: The most threads to use. By default there is one for each core.
        """
        allowed = lexicon_of(lexicon, encoding)
        dictionary = dictionary_of(lemmas, allowed, encoding)
        tagger = cls(with_overrides(open_model(model), dictionary), allowed, jobs)
        if isinstance(model, str) and model in BUNDLED and not dictionary:
            tagger._bundled = model
            if not allowed:
                pickling.share(tagger.pipeline, model)
        if is_compiling():  # Until then it would only delay a small job.
            tagger.pipeline.prepare()
        return tagger

    @classmethod
    def train(
        cls,
        sentences: "Corpus | Paths" = (),
        *,
        order: int | None = None,
        smoothing: str | None = None,
        gamma: float | None = None,
        seed: int | None = None,
        column: str | None = None,
        init: "Tagger | PathLike | None" = None,
        new_tags: bool = False,
        untagged: "Paths | Iterable[Words] | None" = None,
        lexicon: PathLike | Lexicon | None = None,
        lemmas: PathLike | None = None,
        states: int | None = None,
        dev: PathLike | Iterable[TaggedSentence] = (),
        rounds: int | None = None,
        plain: bool = False,
        holdout: float | None = None,
        format: str | None = None,
        encoding: str = "utf-8",
        fields: Sequence[str] | str = (),
        text: str | None = None,
        tagset: str | None = None,
        progress: "Progress | None" = None,
    ) -> "Tagger":
        """Trains a model, and returns its tagger. The keywords are the options of `tagger train`.

        Args:
            sentences: Lists of (word, tag), in which a tag of None is not labelled; or their
                `Counts`; or one or more paths, of which every column is learned.
            order: How many previous tags to look at, 1 or 2.
            smoothing: contextual (the default), or none, laplace or lidstone for a classroom model.
            gamma: Lidstone's constant.
            seed: Fixes all that is random.
            column: The main tag: upos, xpos or morph.
            init: A model to add to. Settings that are left out are that model's.
            new_tags: Lets the corpus add tags to those of `init`.
            untagged: Lists of tokens, or paths of any text, for Baum-Welch.
            lexicon: The tags that each word may take, or the path of a table of them.
            lemmas: The path of a dictionary of lemmas, which the model keeps.
            states: How many tags to induce from `untagged` alone.
            dev: Tagged sentences, or their path, that pick Baum-Welch's best round.
            rounds: The most rounds of Baum-Welch.
            plain: Runs textbook Baum-Welch.
            holdout: The share of sentences to keep out of training, in the result's `held_out`.
            format, encoding, fields, text, tagset: Describe the files, as in `read_corpus`.
            progress: Is called with a line for each round, as `print` can be.
        """
        choices = {k: v for k, v in locals().items() if k not in ("cls", "sentences", "init")}
        from tagger.learn.train import Options, train

        start = init.model if isinstance(init, Tagger) else open_model(init) if init else None
        options = Options(init=start, **choices)
        model, held_out = train(sentences, options)
        tagger, column = cls(model), options.named_column or UPOS
        tagger.held_out = [one for document in held_out for one in document.sentences(column)]
        return tagger

    def save(self, path: PathLike) -> None:
        """Writes the model to a file, completely or not at all."""
        file.save(self.model, path)

    def warm_up(self) -> None:
        """Compiles and loads all that tagging needs, so that no later call stops to do so."""
        expect(math.inf)
        self.pipeline.prepare()
        text = varied_text(self.model)
        sentences = [[word.text for word in words] for words in self.annotate(text)]
        self.table([text, None])
        self.annotate_sents(sentences)
        self.tag_text_with_confidence(text, decoder="posterior")
        self.tag_with_confidence(sentences)
        self.predict(sentences, given=[[None] * len(words) for words in sentences])
        self.tag(sentences[0])
        self.nbest(sentences[0])

    def __getstate__(self) -> tuple[bytes, int | None]:
        self._packed = self._packed or pickling.pack(self.pipeline, self.lexicon, self._bundled)
        return self._packed, self.jobs

    def __setstate__(self, state: tuple[bytes, int | None]) -> None:
        packed, jobs = state
        self._set_up(*pickling.unpack(packed), jobs)
        self._packed = packed

    def __repr__(self) -> str:
        model, settings = self.model, self.model.settings
        size = f"{len(self.tags)} {model.column} tags and {len(model.counts.words):,} words"
        kind = f"order {settings.order}, {settings.smoothing} smoothing"
        return f"<Tagger with {size}; {kind}; columns: {', '.join(model.columns)}>"

    @property
    def tags(self) -> list[str]:
        """These are the main tags that the model can give."""
        return list(self.model.tagset.names)

    @property
    def counts(self) -> Counts:
        """These are what the model was estimated from. They add to other `Counts`."""
        return self.model.main_counts

    # Tagging.

    def predict(
        self,
        sentences: Iterable[Words],
        *,
        given: Iterable[Sequence[str | None]] | None = None,
        decoder: str = "viterbi",
    ) -> list[list[str]]:
        """Takes lists of tokens, and returns a list of tags for each.

        `given` has, for each token, a tag to keep or None. `decoder` is "viterbi" for the best
        path, or "posterior" for the likeliest tag of each word.
        """
        request = Request(decoder, keep_tags=given is not None)
        return self._map(
            lambda _, done: _rows(self._tag_names(done), done), sentences, request, given
        )

    def tag_sents(
        self, sentences: Iterable[Iterable[str]], *, decoder: str = "viterbi"
    ) -> list[list[tuple[str, str]]]:
        """Takes lists of tokens, and returns a list of (word, tag) for each, as NLTK does."""

        def pairs(words: Iterator[str], done: Document) -> Iterator[list[tuple[str, str]]]:
            return _rows(list(zip(words, self._tag_names(done), strict=True)), done)

        return self._map(pairs, sentences, Request(decoder))

    def tag(self, tokens: Iterable[str], *, decoder: str = "viterbi") -> list[tuple[str, str]]:
        """Takes the tokens of one sentence, and returns a list of (word, tag)."""
        if decoder != "viterbi" or type(tokens) is not list:
            return self.tag_sents([tokens], decoder=decoder)[0]
        # One sentence needs no runs, threads or document, which would double its time.
        tags = self.pipeline.narrow.best_path(Batch.of([tokens]))
        return list(zip(tokens, self._names.take(tags).tolist(), strict=True))

    def tag_with_confidence(
        self, sentences: Iterable[Words], *, decoder: str = "viterbi"
    ) -> list[list[ScoredWord]]:
        """Takes lists of tokens, and returns each with its tag and the chance that it is right."""

        def scored(words: Iterator[str], done: Document) -> Iterator[list[ScoredWord]]:
            tags = done.annotations.columns[TAG].each()
            return rows_of(ScoredWord, done.batch.offsets, words, tags, *_sureness(done))

        return self._map(scored, sentences, Request(decoder, confidence=True))

    def tag_text(self, text: str, *, decoder: str = "viterbi") -> list[list[Token]]:
        """Splits raw text as the training corpus would, and returns lists of `Token`."""
        return self._tag_text(Token, text, decoder)

    def tag_text_with_confidence(
        self, text: str, *, decoder: str = "viterbi"
    ) -> list[list[ScoredToken]]:
        """Does what `tag_text` does, and adds the chance that each tag is right."""
        return self._tag_text(ScoredToken, text, decoder)

    def annotate(self, text: str) -> Annotated:
        """Splits raw text, and returns its sentences as lists of `Word`, with every column."""
        results = Annotated()
        for done in self._annotated(self.pipeline.tokenizer.split(text, self.jobs)):
            results += sentences_of(done, done.character_offsets())
        return results

    def annotate_sents(self, sentences: Iterable[Words]) -> Annotated:
        """Takes sentences that are already split into tokens, and returns what `annotate` does."""
        results = Annotated()
        for done in self._annotated(Document(Batch.of(run)) for run in runs_of(sentences)):
            results += sentences_of(done, None)
        return results

    def pipe(self, texts: Iterable[str | None]) -> Iterator[Annotated]:
        """Yields what `annotate` returns for each text, in order, and far faster than a loop.

        None, NaN and "" give an empty result. It reads only a few thousand texts ahead.
        """
        return chain.from_iterable(map(texts_of, self._annotated_texts(texts)))

    def table(self, texts: Iterable[str | None]) -> dict[str, Array]:
        """Returns the words of all texts as columns, for pandas, Polars or Arrow to take.

        The columns are row, sentence, text, lemma, upos, xpos, feats, start and end. `row` is the
        text's position, and `sentence` counts from 0 within it.
        """
        return table_of(self._annotated_texts(texts))

    def nbest(self, tokens: Words, n: int = 5) -> list[Path]:
        """Returns the best `n` paths of a sentence as (tags, score), or all that pruning leaves."""
        if n < 1:
            raise TaggerError("`n` must be 1 or more")
        return self.pipeline.rank(Batch.of([tokens]), n)[0]

    def explain(self, tokens: Words) -> "Explanation":
        """Returns why a sentence gets its tags and lemmas. Print it, or call its `to_html`."""
        from tagger.metrics.explanation import explain
        from tagger.report.explanation import Explanation

        return Explanation(**vars(explain(self.pipeline, Batch.of([tokens]))))

    def accuracy(self, gold: Iterable[TaggedSentence]) -> float:
        """Takes sentences of (word, tag), and returns the share of their tags that it gets."""
        from tagger.metrics.scoring import Scorer, measure

        return measure(Scorer(self.pipeline), documents_of(gold), self.jobs).accuracy

    # The model as a distribution over sentences.

    @lazy
    def language(self) -> "LanguageModel":
        """This is the model as a distribution over sentences."""
        from tagger.model.language import LanguageModel

        return LanguageModel(self.counts, self.model.settings)

    def to_hmm(self) -> "HMM":
        """Returns a normalised HMM over the words, `<unk>` and the sentence end `</s>`."""
        return self.language.to_hmm()

    def score(self, sentences: Iterable[Words]) -> list[float]:
        """Returns the natural log of each sentence's probability, with its end, by `to_hmm()`."""
        scores = ordered_map(self.language.scores, map(Batch.of, runs_of(sentences)), self.jobs)
        return list(chain.from_iterable(scores))

    def sample(self, count: int = 1, seed: int | None = None) -> list[list[tuple[str, str]]]:
        """Returns tagged sentences, drawn from `to_hmm()` without its unknown word."""
        return list(islice(self.language.sentences(seed), count))

    def _annotated(self, documents: Iterable[Document]) -> Iterator[Document]:
        return self.pipeline.stream(documents, Request(columns=self.model.columns), self.jobs)

    def _annotated_texts(self, texts: Iterable[str | None]) -> Iterator[Document]:
        check_texts(texts)
        return self._annotated(self.pipeline.tokenizer.documents(passages_of(texts), self.jobs))

    def _tag_names(self, done: Document) -> list[str]:
        names: list[str] = self._names.take(done.annotations.columns[TAG].numbers).tolist()
        return names

    def _map(
        self,
        rows_for: Callable[[Iterator[str], Document], Iterator[list[Result]]],
        sentences: Iterable[Iterable[str]],
        request: Request,
        given: Iterable[Sequence[str | None]] | None = None,
    ) -> list[list[Result]]:
        constraints = None if given is None else map(list, given)
        blanks = _blank_rows(sentences)
        runs: deque[list[Words]] = deque()  # Those under way.

        def document_of(run: list[Words]) -> Document:
            runs.append(run)
            document = Document(Batch.of(run))
            if constraints is not None:
                tags = list(islice(constraints, len(run)))
                if list(map(len, tags)) != list(map(len, run)):
                    raise TaggerError("`given` must have a tag or None for every token")
                document.given[TAG] = Spans.of([tag or "" for tag in chain(*tags)])
            return document

        results: list[list[Result]] = []
        for done in self.pipeline.stream(map(document_of, runs_of(sentences)), request, self.jobs):
            results += map(iadd, blanks, rows_for(chain.from_iterable(runs.popleft()), done))
        return results

    def _tag_text(self, kind: type[Result], text: str, decoder: str) -> list[list[Result]]:
        results: list[list[Result]] = []
        request = Request(decoder, confidence=kind is ScoredToken)
        for done in self.pipeline.stream(
            self.pipeline.tokenizer.split(text, self.jobs), request, self.jobs
        ):
            extras = _sureness(done) if request.confidence else ()
            texts, tags = Labels.of(_as_written(done)).each(), done.annotations.columns[TAG].each()
            results += rows_of(kind, done.batch.offsets, texts, tags, *_places(done), *extras)
        return results


def _blank_rows(sentences: Iterable[object]) -> Iterator[list[Any]]:
    """Yields an empty list for each sentence's result.

    If their number is known, they are made first, so that the garbage collector scans them empty.
    """
    if type(sentences) is list:
        yield from [[] for _ in range(len(sentences))]
    yield from iter(list, None)


def _rows(items: list[Result], done: Document) -> Iterator[list[Result]]:
    return ragged.each_row(items, done.batch.offsets)


def _places(done: Document) -> tuple[Iterable[int], Iterable[int]]:
    starts, ends = done.character_offsets()
    return starts.data, ends.data


def _as_written(done: Document) -> Spans:
    """Each token's text or, where one has several words, those."""
    if done.surface.tokens is None:
        return done.batch.words
    same = np.diff(done.surface.tokens.starts) == 0
    shared = np.flatnonzero(np.append(same, False) | np.append(False, same))
    return done.surface.tokens.replaced(shared, done.batch.words.take(shared))


def _sureness(done: Document) -> tuple[Iterable[Any], Iterable[Any]]:
    confidence, known = done.annotations.certainty()
    return confidence.data, (~known).data
