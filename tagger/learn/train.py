"""`train`: the only way from a corpus to a `Model`. The command and the library both call it."""

import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial, reduce
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from tagger.data.columns import UPOS
from tagger.data.document import Document, TaggedSentence, documents_of
from tagger.data.sample import Sample
from tagger.data.tagset import JOINT, Tagset, column_of
from tagger.errors import TaggerError, TaggerWarning
from tagger.formats.corpora.loading import credit_of, gold_documents, untagged_inputs
from tagger.formats.reading import Reading
from tagger.learn import methods
from tagger.learn.adaptation import adapted, revised
from tagger.learn.holdout import held_out_documents
from tagger.learn.material import Corpus, Material
from tagger.learn.morphology import train_homographs, train_morphology
from tagger.learn.progress import Progress
from tagger.model.counts import Counts, Lexicon, spelled_lexicon
from tagger.model.lemmas.dictionary import Dictionary
from tagger.model.lemmas.estimation import estimate_lemmatiser
from tagger.model.model import Model, estimate
from tagger.model.settings import Settings
from tagger.pipeline.dictionaries import dictionary_of, lexicon_of
from tagger.pipeline.stages import Pipeline
from tagger.pipeline.tokenizer import Tokenizer
from tagger.runtime.files import PathLike
from tagger.tokenize.conventions import learn_conventions

Paths = PathLike | Sequence[PathLike]
_UNTAGGED_LEFT_OUT = (
    "the `untagged` text was not used: it has not been found to improve a model as large as `init`,"
    " which is kept; with `dev` it is tried, and kept if it helps"
)


@dataclass(frozen=True)
class Options:
    """The options of `tagger train`. `Tagger.train` says what each means."""

    format: str | None = None
    encoding: str = "utf-8"
    fields: Sequence[str] | str = ()
    text: str | None = None
    column: str | None = None
    tagset: str | None = None
    holdout: float | None = None
    order: int | None = None
    smoothing: str | None = None
    gamma: float | None = None
    seed: int | None = None
    init: Model | None = None
    new_tags: bool = False
    untagged: Paths | Iterable[Sequence[str]] | None = None
    lexicon: PathLike | Lexicon | None = None
    lemmas: PathLike | None = None
    states: int | None = None
    dev: PathLike | Iterable[TaggedSentence] | None = None
    rounds: int | None = None
    plain: bool = False
    progress: Progress | None = None

    @property
    def named_column(self) -> str | None:
        return self.column or (self.init.column if self.init else None)

    def read(self, paths: Sequence[PathLike], part: str = "train") -> Iterator[Document]:
        column = self.named_column or UPOS
        choices = self.format, column, self.tagset, self.encoding, self.fields, part
        return chain.from_iterable(gold_documents(path, *choices) for path in paths)


class Trained(NamedTuple):
    model: Model
    held_out: list[Document]


def train(corpus: Paths | Corpus, options: Options) -> Trained:
    """Reads the corpus and whatever else the options name, and learns from all of it."""
    paths, start = _paths(corpus), options.init
    tagged: Any = options.read(paths) if paths else corpus
    held_out: list[Document] = []
    if options.holdout is not None:
        tagged, held_out = held_out_documents(_documents(tagged, options), options.holdout)
    corrects = bool(start and start.counts.is_pruned)
    if start and corrects and options.untagged is not None and not (options.dev or options.plain):
        warnings.warn(_UNTAGGED_LEFT_OUT, TaggerWarning, stacklevel=3)
        options = replace(options, untagged=None, rounds=None)
        if not (paths or corpus or options.lexicon or options.lemmas):
            return Trained(start, held_out)
    keeps_sentences = corrects or options.untagged is not None
    revise = partial(revised, Pipeline(start)) if start else None
    material = Material.of(tagged, options.named_column, keeps_sentences, revise)
    settings = _settings(options, paths, material)
    lexicon = lexicon_of(options.lexicon, options.encoding)
    dictionary = dictionary_of(options.lemmas, lexicon, options.encoding)
    if start:
        material = _added_to(start, material, settings, options, bool(lexicon))
    material.known = material.known.with_lexicon(spelled_lexicon(lexicon))
    if options.untagged is not None:
        material.add_untagged(_untagged(options, material, settings))
    material.dev = _dev(options)

    choices = options.states, options.rounds, options.plain, options.progress
    model = methods.learn(material, settings, *choices)
    model = _with_boundaries(model, material.known.sample, start)
    model = with_lemmatiser(model, material.known.sample, start, dictionary)
    return Trained(_with_morphology(model, material.known.sample, start), held_out)


def _keeps_classifiers(start: Model | None, sample: Sample) -> bool:
    """A model holds no sentences, so its classifiers stand unless the new sample is the larger."""
    return start is not None and sum(sample.values()) < start.counts.tag_totals()[-1]


def with_lemmatiser(
    model: Model, sample: Sample, start: Model | None, dictionary: Dictionary | None
) -> Model:
    """Adds the lemmas of the model's counts, of the dictionary, and of that which `start` has."""
    old = start.lemmatiser if start else None
    dictionaries = list(filter(None, (old.every_dictionary if old else None, dictionary)))
    if not (model.counts.lemmas or dictionaries):
        return model
    joined = reduce(Dictionary.joined, dictionaries) if dictionaries else None
    lemmatiser = estimate_lemmatiser(model.counts, joined, model.settings.seed)
    homographs = old.homographs if old and _keeps_classifiers(start, sample) else None
    homographs = homographs or train_homographs(replace(model, lemmatiser=lemmatiser), sample)
    return replace(model, lemmatiser=replace(lemmatiser, homographs=homographs))


def _with_morphology(model: Model, sample: Sample, start: Model | None) -> Model:
    if start and start.morphology and model.joined and _keeps_classifiers(start, sample):
        return replace(model, morphology=start.morphology)
    return replace(model, morphology=train_morphology(model, sample))


def _with_boundaries(model: Model, sample: Sample, start: Model | None) -> Model:
    if start and start.counts.is_pruned:  # Its counts no longer show how the text was cut.
        return replace(model, conventions=start.conventions, boundaries=start.boundaries)
    if start:
        contracted = model.conventions.contracted | start.conventions.contracted
        model = replace(model, conventions=replace(model.conventions, contracted=contracted))
        if start.boundaries and _keeps_classifiers(start, sample):
            return replace(model, boundaries=start.boundaries)
    if not any(sentence.text for sentence in sample):
        return model
    from tagger.learn.boundaries import train_boundaries  # The rules' patterns are slow to compile.

    return replace(model, boundaries=train_boundaries(model, sample))


def _paths(value: object) -> list[PathLike]:
    """Returns the paths, if that is what the value is."""
    values: Sequence[Any] = value if isinstance(value, list | tuple) else [value]
    return list(values) if values and isinstance(values[0], str | os.PathLike) else []


def _documents(corpus: Any, options: Options) -> list[Document]:
    if isinstance(corpus, Counts) or not (items := list(corpus)):
        raise TaggerError("`holdout` needs a tagged corpus to hold sentences out of")
    if not 0 < (options.holdout or 0) < 1:
        raise TaggerError("`holdout` must be a share, between 0 and 1")
    if isinstance(items[0], Document):
        return items
    return list(documents_of(items))


def _settings(options: Options, paths: list[PathLike], material: Material) -> Settings:
    """Settings that are not given are those of the model to start from, or else the defaults."""
    settings = (options.init.settings if options.init else Settings()).changed(
        order=options.order,
        smoothing=options.smoothing,
        gamma=options.gamma,
        seed=options.seed,
        column=options.column,
    )
    tags, joined = [tag for tag in material.first_seen if tag], material.known.joined
    if not options.named_column and joined and column_of(tags) != UPOS:
        in_upos = Tagset(joined.tags, UPOS).values[UPOS]
        if {*in_upos} <= {*tags}:  # They came from UPOS, though they do not look it.
            settings = settings.changed(column=UPOS)
    credits = filter(None, (settings.credit, *map(credit_of, paths)))
    return settings.changed(credit=" ".join(credits))


def _dev(options: Options) -> list[TaggedSentence]:
    if not isinstance(options.dev, str | os.PathLike):
        return list(options.dev or ())
    column, documents = options.named_column or UPOS, options.read([options.dev], "dev")
    return [one for document in documents for one in document.sentences(column) if one]


def _added_to(
    start: Model, material: Material, settings: Settings, options: Options, has_lexicon: bool
) -> Material:
    if JOINT in start.main.tags[0]:  # The settings choose its main tag.
        start = replace(start, settings=settings)
    if not options.new_tags:
        material.refuse_new_tags(start.tagset.names)
    is_simple = not (material.partial or has_lexicon or options.plain)
    is_simple &= settings.smoothing == "contextual"
    return adapted(start, material, is_simple and (options.untagged is None or not material.tagged))


def _untagged(options: Options, material: Material, settings: Settings) -> Iterable[Sequence[str]]:
    """Raw text is cut into the words that the tagged material alone would have it cut into."""
    given: Any = options.untagged
    if not (paths := _paths(given)):
        yield from given
        return
    tokenizer = cache(partial(_tokenizer, options, material, settings))
    reading = Reading(whole=True, text=options.text)
    for path in paths:
        inputs: Any = list(untagged_inputs([path], None, options.encoding, reading))
        if not all(isinstance(one, Document) for one in inputs):  # Only then is a model needed.
            inputs = tokenizer().documents(inputs)
        sentences = [words for one in inputs for words in one.batch.sentences() if words]
        if not sentences:
            raise TaggerError(f"{path}: there is no text in it")
        yield from sentences


def _tokenizer(options: Options, material: Material, settings: Settings) -> Tokenizer:
    if options.init and options.init.counts.is_pruned:
        return Tokenizer(options.init.conventions, options.init)
    counts = material.gold_counts()
    if counts.words:
        model = estimate(replace(counts, joined=None), settings)
        model = _with_boundaries(model, counts.sample, options.init)
        return Tokenizer(model.conventions, model)
    # A dictionary shows which tokens there are, though not which stand together.
    words, numbers = list(counts.lexicon), np.arange(len(counts.lexicon))
    found = learn_conventions(words, numbers, numbers, np.full(len(words), 10.0), {})
    return Tokenizer(replace(found, fused=frozenset(), units=frozenset(), linkers=frozenset()))
