"""`tagger evaluate`."""

import json
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import click

from tagger.cli import console, options
from tagger.data.columns import UPOS
from tagger.errors import TaggerError


@click.command()
@click.argument("corpora", nargs=-1, type=options.PATH, metavar="CORPUS...")
@options.model_option(
    "-m", "--model", help="A model file, en-upos (the default), en-penn or ud:NAME."
)
@options.reading
@options.gold_tags
@options.as_json
@options.html
@options.model_option("--against", help="Compare with this model, by a paired test.")
@click.option("--raw", is_flag=True, help="Also score from the # text lines of CoNLL-U.")
@options.decoder
@click.option(
    "--curve", is_flag=True, help="Train on growing shares of the corpus, and score each."
)
@click.option("--folds", type=click.IntRange(2), help="Cross-validate. It and --curve train with:")
@options.estimation
def evaluate(
    corpora: tuple[str, ...],
    model: str | None,
    format: str | None,
    encoding: str,
    fields: list[str],
    column: str | None,
    tagset: str | None,
    as_json: bool,
    html: str | None,
    against: str | None,
    raw: bool,
    decoder: str,
    curve: bool,
    folds: int | None,
    **settings: Any,
) -> None:
    """Score a model on tagged text, or cross-validate on it.

    \b
    Examples:
      tagger evaluate test.conllu --html report.html
      tagger evaluate test.tsv -m new.model --against old.model
      tagger evaluate nltk:treebank --folds 10
      tagger evaluate nltk:brown:news --curve
    """
    corpora = corpora or ("-",)
    console.check_paths([*corpora, console.model_file(model), console.model_file(against)], html)
    trains = "--folds" if folds else "--curve" if curve else None
    if folds and curve:
        raise TaggerError("choose one of --folds and --curve")
    if trains and (model or against or raw):
        raise TaggerError(f"{trains} trains its own models, so it takes no -m, --against or --raw")
    if not trains and any(value is not None for value in settings.values()):
        raise TaggerError("--order, --smoothing, --gamma and --seed are for --folds and --curve")
    if raw and tagset:
        raise TaggerError("--raw needs CoNLL-U files, with their own tags")

    from tagger import evaluation
    from tagger.formats.corpora.loading import gold_documents
    from tagger.metrics.raw import score_raw

    console.announce_compiling()
    tagger = None if trains else console.load(model or "en-upos")
    column = column or (
        tagger.model.column if tagger and not tagger.model.settings.induced else UPOS
    )
    gold = chain(
        *(
            gold_documents(path, format, column, tagset, encoding, fields, "test")
            for path in corpora
        )
    )
    if tagger is None:
        sentences = [sentence for document in gold for sentence in document.sentences(column)]
        method = (
            partial(evaluation.cross_validate, folds=folds) if folds else evaluation.learning_curve
        )
        report = method(sentences, decoder=decoder, **settings)
    else:
        documents = list(gold) if raw else gold
        other = console.load(against) if against else None
        report = evaluation.evaluate_documents(tagger, documents, decoder, column, other)
        if raw and tagger.model.settings.induced:
            raise TaggerError("--raw needs a model with the corpus's tags")
        if raw:
            report = replace(report, raw=score_raw(tagger.pipeline, list(documents), column))

    if html:
        subject = f"{folds}-fold cross-validation" if folds else "Learning curve"
        subject = subject if trains else Path(model or "en-upos").name
        with console.writing(html) as write:
            write(report.to_html(f"{subject} on {', '.join(Path(one).name for one in corpora)}"))
    if as_json:
        click.echo(json.dumps(report.to_json()))
    else:
        from tagger.report.terminal import report_view, show

        show(report_view(report))
