"""`tagger train`."""

import os
from typing import Any

import click

from tagger.cli import console, options
from tagger.data.columns import UPOS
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
@options.lemmas
@click.option("--states", type=click.IntRange(1), help="Induce this many tags from untagged text.")
@click.option("--dev", type=options.PATH, help="Tagged text that picks Baum-Welch's best round.")
@click.option("--rounds", type=click.IntRange(1), help="The most rounds of Baum-Welch.")
@click.option("--plain", is_flag=True, help="Run textbook Baum-Welch, for comparison.")
def train(corpora: tuple[str, ...], output: str, init: str | None, **choices: Any) -> None:
    """Train a model. A CORPUS is a file, a .gz, a folder, nltk:NAME or ud:NAME.

    \b
    Examples:
      tagger train nltk:treebank -o wsj.model --holdout 0.1
      tagger train corrected.tsv --init en-upos -o mine.model
      tagger train few.tsv --untagged plenty.txt -o better.model
    """
    untagged = choices.pop("untagged") or None
    corpora = corpora or (() if untagged or init else ("-",))
    console.check_paths(
        [*corpora, *(untagged or ()), *map(choices.get, ("lexicon", "lemmas", "dev"))], output
    )
    if output == "-":
        raise TaggerError("a model is not written to standard output; name a file with -o")
    if choices["gamma"] is not None and choices["smoothing"] != "lidstone" and not init:
        raise TaggerError("--gamma is the constant of --smoothing lidstone")

    from tagger.api import Tagger
    from tagger.catalogue import open_model
    from tagger.learn import train as learning
    from tagger.model.storage.file import is_model

    if os.path.isfile(output) and os.path.getsize(output) and not is_model(output):
        raise TaggerError(f"{output}: this is not a model, and train replaces nothing else")
    console.announce_compiling()
    options = learning.Options(
        init=open_model(init) if init else None,
        untagged=untagged,
        progress=lambda line: console.notice(console.in_options(line)),
        **choices,
    )
    model, held_out = learning.train(corpora, options)
    tagger = Tagger(model)
    tagger.save(output)
    console.notice(
        f"Wrote {output}: {len(tagger.tags):,} tags and {len(model.counts.words):,} words, "
        f"from {model.counts.word_totals().sum():,.0f} tokens."
    )
    if held_out:
        from tagger.evaluation import evaluate_documents
        from tagger.report.terminal import report_view, show

        report = evaluate_documents(tagger, held_out, "viterbi", options.named_column or UPOS)
        show(report_view(report, details=False))
