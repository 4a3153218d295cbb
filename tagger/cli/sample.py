"""`tagger sample`."""

from itertools import islice

import click

from tagger.cli import console, options


@click.command()
@options.model
@click.option("-n", "--count", type=click.IntRange(1), default=5, help="Sentences.  [default: 5]")
@click.option("--seed", type=click.IntRange(0), help="The same seed gives the same sentences.")
@click.option("--to", type=click.Choice(options.OUTPUT_FORMATS), default="slash")
def sample(model: str, count: int, seed: int | None, to: str) -> None:
    """Generate tagged sentences from the model's HMM.

    \b
    Example:
      tagger sample -n 3 --seed 1
    """
    from tagger.data.batch import chunked
    from tagger.data.document import Document
    from tagger.formats import registry
    from tagger.pipeline.stages import Request

    tagger, written = console.load(model), 0
    with console.writing(None) as write:
        for chunk in chunked(islice(tagger.language.sentences(seed), count), 50_000):
            document = Document.of(chunk, "sample", range(written + 1, written + len(chunk) + 1))
            document.place.opens_input = document.place.opens_output = not written
            document.place.sentences_before, written = written, written + len(chunk)
            document.place.closes_input = written == count
            write(registry.writer(to)(tagger.pipeline.run(document, Request(keep_tags=True))))
