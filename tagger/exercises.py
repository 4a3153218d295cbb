"""Small runs of everything that the tagger does, which between them compile every kernel."""

import io
import math
import multiprocessing
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

from tagger import limits
from tagger.api import Tagger
from tagger.catalogue import open_model
from tagger.evaluation import evaluate
from tagger.formats.corpora.loading import read_corpus
from tagger.formats.reading import Reading
from tagger.formats.source import opened
from tagger.hmm import HMM
from tagger.pipeline.job import Job
from tagger.pipeline.stages import Pipeline, Request
from tagger.pipeline.warming import varied_text
from tagger.runtime.compiled import expect
from tagger.runtime.parallel import cores

_FORMATS = ("conllu", "tsv", "csv", "jsonl", "slash", "vrt")
# A token whose words are not its parts, so that a model learns to expand tokens.
_MULTIWORD = (
    "# text = du\n"
    "1-2\tdu\t_\t_\t_\t_\t_\t_\t_\t_\n"
    "1\tde\tde\tADP\t_\t_\t_\t_\t_\t_\n"
    "2\tle\tle\tDET\t_\t_\t_\t_\t_\t_\n\n"
)


def tagging() -> None:
    Tagger.load().warm_up()


def _files(tagger: Tagger, folder: Path) -> None:
    """Writes a text in each format, and tags what it wrote."""
    (folder / "text.txt").write_text(varied_text(tagger.model) * 2, "utf-8")
    (folder / "text.xml").write_text("<p>Some <b>marked</b> text.</p>", "utf-8")
    for to in _FORMATS:
        (folder / f"text.{to}").write_bytes(_tagged(tagger, folder / "text.txt", to, Request()))
    for path in list(folder.iterdir()):
        _tagged(tagger, path, "conllu", Request(confidence=True))


def _tagged(tagger: Tagger, path: Path, to: str, request: Request) -> bytes:
    with opened(path, "utf-8") as source:
        Job(tagger.pipeline, request, Reading(), to=to).run(source, (output := io.BytesIO()).write)
    return output.getvalue()


def training() -> None:
    bundled = Tagger.load()
    with TemporaryDirectory() as name:
        _files(bundled, Path(name))
        treebank = Path(name, "text.conllu")
        with treebank.open("a", encoding="utf-8") as stream:
            stream.write(_MULTIWORD)
        tagger, gold = Tagger.train(treebank), list(read_corpus(treebank))
        tagger.warm_up()
        tagger.save(Path(name, "saved.model"))
        Tagger.load(Path(name, "saved.model")).warm_up()
    words = [[word for word, _ in sentence] for sentence in gold]
    evaluate(tagger, gold)
    tagger.explain(words[0])
    tagger.score(words)
    tagger.sample()
    Tagger.train(gold, untagged=words, dev=gold, rounds=1)
    Tagger.train(untagged=words, states=2, rounds=1)
    Tagger.train(gold, untagged=words, plain=True, rounds=1)


def classroom() -> None:
    sequences = ["abab", "bba"]
    model = HMM.from_unlabelled(sequences, 2, rounds=1).model
    model.viterbi(sequences[0])
    model.pair_posteriors(sequences[0])
    model.sample(2)


def decoding() -> None:
    """Reaches the kernels that take tokens, which are half of the work."""
    warnings.simplefilter("ignore")  # The first process meets the same faults, and reports them.
    expect(math.inf)
    tagger = Tagger.load()
    words = varied_text(tagger.model).split()[: limits.PIECE_TOKENS]
    tagger.annotate_sents([words])
    tagger.nbest(words[:10])


def without_decoding() -> None:
    """Reaches most of the other kernels."""
    classroom()
    pipeline = Pipeline(open_model("en-upos"))
    documents = pipeline.tokenizer.split(varied_text(pipeline.model))
    sentences = [words for document in documents for words in document.batch.sentences()]
    Tagger.train([[(word, "X") for word in words] for words in sentences]).score(sentences)


def run_all() -> None:
    """With a second core, another process takes a share. The runs after that fill the gaps."""
    expect(math.inf)
    if cores() > 1:
        helper = multiprocessing.get_context("spawn").Process(target=decoding, daemon=True)
        helper.start()
        without_decoding()
        helper.join()
    for exercise in (tagging, training, classroom):
        exercise()
