"""`tagger review`."""

from typing import Any

import click

from tagger.cli import console, options
from tagger.errors import TaggerError

_FORMATS = ("tsv", "csv", "conllu")


@click.command()
@click.argument("files", nargs=-1, type=options.PATH)
@options.model
@options.reading
@options.text
@options.output
@click.option(
    "--to",
    type=click.Choice(_FORMATS, case_sensitive=False),
    help="The output's format. By default that of -o's extension, or else tsv.",
)
@options.columns
@click.option(
    "--tokens",
    "budget",
    type=click.IntRange(1),
    help="Stop after about this many tokens.  [default: all]",
)
def review(
    files: tuple[str, ...],
    model: str,
    output: str | None,
    to: str | None,
    columns: list[str],
    budget: int | None,
    **reading: Any,
) -> None:
    """Write the least sure sentences first, to correct and train on.

    Fix the tags in an editor, and delete the sentences that you have not checked. Those that the
    model was trained on are not offered again.

    \b
    Example:
      tagger review notes.txt --tokens 5000 -o check.tsv
      tagger train check.tsv --init en-upos -o mine.model
    """
    console.check_paths([*(files or ["-"]), console.model_file(model)], output)

    from tagger.data.columns import FILLED
    from tagger.formats.registry import output_format
    from tagger.metrics.review import as_conllu, as_table, least_sure

    to = to or output_format(output or "") or "tsv"
    if to not in _FORMATS:
        raise TaggerError(f"{output}: review writes tsv, csv or conllu, not {to}")
    tagger = console.load(model)
    columns = tagger.pipeline.columns([*columns, "all"] if to == "conllu" else columns)
    # With the main tag in two columns, a correction of one would contradict the other.
    columns = [name for name in columns if name not in FILLED[tagger.model.column]]
    documents = console.untagged(tagger, files, **reading)
    chosen = least_sure(tagger.pipeline, documents, budget, columns, to == "conllu")
    with console.writing(output) as write:
        if to == "conllu":
            write(as_conllu(chosen))
        else:
            write(as_table(chosen, "," if to == "csv" else "\t", columns))
