"""`tagger evaluate`."""

import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tagger.cli import console, options
from tagger.errors import TaggerError

if TYPE_CHECKING:
    from tagger.api import Tagger
    from tagger.report.metrics import RawScores


@click.command()
@click.argument("corpora", nargs=-1, type=options.PATH, metavar="CORPUS...")
@options.model_option("-m", "--model", help="A model file, en-upos (the default) or en-penn.")
@options.reading
@options.gold_tags
@options.as_json
@options.html
@options.model_option("--against", help="Compare with this model, by a paired test.")
@click.option("--raw", is_flag=True, help="Also score from the # text lines of CoNLL-U.")
@options.decoder
@click.option("--folds", type=click.IntRange(2), help="Cross-validate, with these settings:")
@options.estimation
def evaluate(
    corpora: tuple[str, ...],
    model: str | None,
    format: str | None,
    encoding: str,
    column: str | None,
    tagset: str | None,
    as_json: bool,
    html: str | None,
    against: str | None,
    raw: bool,
    decoder: str,
    folds: int | None,
    **settings: Any,
) -> None:
    """Score a model on tagged text, or cross-validate on it.

    \b
    Examples:
      tagger evaluate test.conllu --html report.html
      tagger evaluate test.tsv -m new.model --against old.model
      tagger evaluate nltk:treebank --folds 10
    """
    corpora = corpora or ("-",)
    console.check_paths([*corpora, console.model_file(model), console.model_file(against)], html)
    if folds and (model or against or raw):
        raise TaggerError("--folds trains its own models, so it takes no -m, --against or --raw")
    if not folds and any(value is not None for value in settings.values()):
        raise TaggerError("--order, --smoothing, --gamma and --seed are for --folds")
    if raw and (tagset or "-" in corpora):
        raise TaggerError("--raw needs CoNLL-U files, with their own tags")

    from tagger.corpus.loading import read_corpus
    from tagger.report import evaluation

    console.announce_compiling()
    tagger = None if folds else console.load(model or "en-upos")
    column = column or (
        tagger.model.column if tagger and not tagger.model.settings.induced else "upos"
    )
    reading: dict[str, Any] = {
        "format": format,
        "column": column,
        "tagset": tagset,
        "encoding": encoding,
    }
    gold = [sentence for path in corpora for sentence in read_corpus(path, **reading)]
    if tagger is None:
        report = evaluation.cross_validate(gold, folds or 0, decoder=decoder, **settings)
    elif against:
        report = evaluation.compare(tagger, console.load(against), gold, decoder=decoder)
    else:
        report = evaluation.evaluate(tagger, gold, decoder=decoder)
    if raw and tagger:
        report = replace(report, raw=_raw_scores(tagger, corpora, column, encoding))

    if html:
        subject = f"{folds}-fold cross-validation" if folds else Path(model or "en-upos").name
        with console.writing(html) as write:
            write(report.to_html(f"{subject} on {', '.join(Path(one).name for one in corpora)}"))
    if as_json:
        click.echo(json.dumps(report.to_json()))
    else:
        from tagger.report.terminal import report_view, show

        show(report_view(report))


def _raw_scores(
    tagger: "Tagger", paths: tuple[str, ...], column: str, encoding: str
) -> "RawScores":
    from tagger.corpus import conllu, formats
    from tagger.corpus.source import sources
    from tagger.report.raw import score_raw

    if tagger.model.settings.induced or any(path.startswith("nltk:") for path in paths):
        raise TaggerError("--raw needs CoNLL-U files, and a model with their tags")
    gold: list[conllu.RawSentence] = []
    for source in sources(paths, encoding):
        if formats.recognised_format(source) != "conllu":
            raise TaggerError(f"{source.name}: --raw needs CoNLL-U, for its # text lines")
        gold += conllu.read_raw(source, column)
    return score_raw(tagger, gold)
