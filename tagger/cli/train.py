"""`tagger train`."""

import os
from dataclasses import replace
from itertools import chain
from typing import Any

import click

from tagger.cli import console, options
from tagger.errors import TaggerError


@click.command()
@click.argument("corpora", nargs=-1, type=options.PATH, metavar="[CORPUS]...")
@click.option("-o", "--output", required=True, type=options.PATH, help="The model file to write.")
@options.reading
@options.text
@options.gold_tags
@options.estimation
@click.option(
    "--holdout",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    help="Keep this share of the sentences out of training, and report on them.",
)
@options.model_option("--init", help="Add to this model's counts.")
@click.option("--new-tags", is_flag=True, help="Let the corpus add tags to those of --init.")
@click.option("--untagged", multiple=True, type=options.PATH, help="Text for Baum-Welch.")
@click.option("--lexicon", type=options.PATH, help="A dictionary of words and their tags.")
@click.option("--states", type=click.IntRange(1), help="Induce this many tags from untagged text.")
@click.option("--dev", type=options.PATH, help="Tagged text that picks Baum-Welch's best round.")
@click.option("--rounds", type=click.IntRange(1), help="The most rounds of Baum-Welch.")
@click.option("--plain", is_flag=True, help="Run textbook Baum-Welch, for comparison.")
def train(
    corpora: tuple[str, ...],
    output: str,
    format: str | None,
    encoding: str,
    fields: list[str],
    text: str | None,
    column: str | None,
    tagset: str | None,
    holdout: float | None,
    init: str | None,
    untagged: tuple[str, ...],
    lexicon: str | None,
    dev: str | None,
    **settings: Any,
) -> None:
    """Train a model. A CORPUS is a file, a .gz, a folder, nltk:NAME or ud:NAME.

    \b
    Examples:
      tagger train nltk:treebank -o wsj.model --holdout 0.1
      tagger train corrected.tsv --init en-upos -o mine.model
      tagger train few.tsv --untagged plenty.txt -o better.model
    """
    corpora = corpora or (() if untagged or init else ("-",))
    console.check_paths([*corpora, *untagged, lexicon, dev], output)
    if output == "-":
        raise TaggerError("a model is not written to standard output; name a file with -o")
    if holdout and not corpora:
        raise TaggerError("--holdout needs a tagged corpus to hold sentences out of")
    if settings["gamma"] is not None and settings["smoothing"] != "lidstone" and not init:
        raise TaggerError("--gamma is the constant of --smoothing lidstone")

    from tagger.api import Tagger
    from tagger.formats.corpora.loading import credit_of, gold_documents, read_untagged
    from tagger.formats.reading import Reading
    from tagger.formats.tabular.lexicon import read_lexicon
    from tagger.learn.holdout import held_out_documents
    from tagger.model.file import is_model
    from tagger.text.segmenter import Segmenter

    if os.path.isfile(output) and os.path.getsize(output) and not is_model(output):
        raise TaggerError(f"{output}: this is not a model, and train replaces nothing else")
    console.announce_compiling()
    start = console.load(init) if init else None

    chosen = column or (start.model.column if start else "upos")

    def read(*paths: str, part: str = "train") -> Any:
        return chain(
            *(gold_documents(p, format, chosen, tagset, encoding, fields, part) for p in paths)
        )

    def sentences_of(documents: Any) -> Any:
        return [one for document in documents for one in document.sentences(chosen) if one]

    def read_text(conventions: Any) -> list[list[str]]:
        reading = Reading(Segmenter(conventions).segment, whole=True, text=text)
        return [words for path in untagged for words in read_untagged(path, reading, encoding)]

    documents, test = read(*corpora), list[Any]()
    if holdout:
        documents, test = held_out_documents(list(documents), holdout)
    tagger = Tagger.train(
        documents,
        column=column,
        init=start,
        untagged=read_text if untagged else None,
        lexicon=read_lexicon(lexicon, encoding) if lexicon else None,
        dev=sentences_of(read(dev, part="dev")) if dev else (),
        progress=lambda line: console.notice(console.in_options(line)),
        **settings,
    )
    if not (column or start) and tagger.model.column != "upos" and any(map(_is_conllu, corpora)):
        # These tags came from UPOS, though they do not look it, so they belong there.
        from_upos = tagger.model.settings.changed(column="upos")
        tagger = Tagger(replace(tagger.model, settings=from_upos))
    if credits := list(filter(None, map(credit_of, corpora))):
        credit = " ".join([tagger.model.settings.credit, *credits]).strip()
        tagger = Tagger(
            replace(tagger.model, settings=tagger.model.settings.changed(credit=credit))
        )
    tagger.save(output)
    counts = tagger.model.counts
    console.notice(
        f"Wrote {output}: {len(tagger.tags):,} tags and {len(counts.words):,} words, "
        f"from {counts.word_totals().sum():,.0f} tokens."
    )
    if test:
        from tagger.evaluation import evaluate_documents
        from tagger.report.terminal import report_view, show

        show(report_view(evaluate_documents(tagger, test, "viterbi", chosen), details=False))


def _is_conllu(path: str) -> bool:
    from tagger.formats.registry import by_extension

    return by_extension(path) == "conllu" or path.startswith("ud:")
