"""`tagger explain`."""

import click

from tagger.cli import console, options
from tagger.errors import TaggerError


@click.command()
@click.argument("text", nargs=-1, required=True)
@options.model
@options.html
@click.option("--tokens", is_flag=True, help="The text is one sentence, already split by spaces.")
def explain(text: tuple[str, ...], model: str, html: str | None, tokens: bool) -> None:
    """Show why a sentence gets its tags.

    For each word: its candidate tags with their transition and emission scores, the winning path
    and the runner-up, and for an unknown word the evidence for and against its tag. Then why it
    gets its lemma and its features.

    \b
    Example:
      tagger explain "The old man the zorbled boats."
    """
    console.check_paths([console.model_file(model)], html)

    from tagger.report.terminal import explanation_view, show

    tagger, joined = console.load(model), " ".join(text)
    documents = () if tokens else tagger.pipeline.tokenizer.split(joined)
    sentences = [words for one in documents for words in one.batch.sentences()] or [joined.split()]
    if not any(sentences):
        raise TaggerError("there is nothing to explain")
    explanations = list(map(tagger.explain, sentences))
    if html:
        from tagger.report.html import explanation_page

        with console.writing(html) as write:
            write(explanation_page(explanations).encode(errors="backslashreplace"))
    for explanation in explanations:
        show(explanation_view(explanation, with_legend=explanation is explanations[-1]))
