"""Options that several commands share."""

from collections.abc import Callable
from typing import Any

import click
from click.shell_completion import CompletionItem

from tagger.data.columns import FILLED

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

OUTPUT_FORMATS = ("slash", "tsv", "csv", "conllu", "jsonl", "vrt")
FORMATS = ("text", "lines", "tokens", *OUTPUT_FORMATS, "penn", "xml")
# Not checked by click, whose messages take several lines. It makes shells complete file names.
PATH = click.Path(readable=False, allow_dash=True)


def _models(_: click.Context, __: click.Parameter, typed: str) -> list[CompletionItem]:
    bundled = [CompletionItem(name) for name in ("en-upos", "en-penn") if name.startswith(typed)]
    return bundled if typed and bundled else [CompletionItem(typed, type="file")]


def model_option(*names: str, **details: Any) -> Decorator:
    return click.option(*names, metavar="MODEL", shell_complete=_models, **details)


def _all(*options: Decorator) -> Decorator:
    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


model = model_option(
    "-m",
    "--model",
    default="en-upos",
    help="A model file, en-upos (the default), en-penn or ud:NAME.",
)
output = click.option("-o", "--output", type=PATH, help="Write here, not to standard output.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
html = click.option("--html", type=PATH, help="Also write a self-contained page here.")
decoder = click.option(
    "--decoder",
    type=click.Choice(["viterbi", "posterior"]),
    default="viterbi",
    help="The best path (the default), or the likeliest tag of each token.",
)
reading = _all(
    click.option(
        "--from",
        "format",
        type=click.Choice(FORMATS, case_sensitive=False),
        help="The input's format. By default its extension and then its content decide.",
    ),
    click.option("--encoding", default="utf-8", help="The input's encoding, if not UTF-8."),
    click.option(
        "--fields",
        metavar="ROLES",
        callback=lambda _, __, value: value.split(",") if value else (),
        help="A table's columns, in order (id,tag,word) or by heading (word=Wort,tag=Art).",
    ),
)
text = click.option(
    "--text", metavar="NAME", help="The column or key that holds raw text.  [default: text]"
)
columns = click.option(
    "--with",
    "columns",
    metavar="COLUMNS",
    callback=lambda _, __, value: value.lower().replace(" ", "").split(",") if value else (),
    help="More columns: any of lemma,upos,xpos,feats, or all.",
)
lemmas = click.option(
    "--lemmas", type=PATH, help="A dictionary of lemmas: a table, UniMorph or a list of words."
)
gold_tags = _all(
    click.option(
        "--column",
        type=click.Choice(list(FILLED), case_sensitive=False),
        help="The tags of CoNLL-U to use. By default the model's, or upos for a new model.",
    ),
    click.option(
        "--tagset", type=click.Choice(["universal"]), help="Map the tags to the 12 universal ones."
    ),
)
estimation = _all(
    click.option(
        "--order", type=click.IntRange(1, 2), help="Previous tags to look at.  [default: 2]"
    ),
    click.option(
        "--smoothing",
        type=click.Choice(["contextual", "none", "laplace", "lidstone"]),
        help="All but the first give classroom models.  [default: contextual]",
    ),
    click.option("--gamma", type=float, help="Lidstone's constant.  [default: 0.1]"),
    click.option("--seed", type=click.IntRange(0), help="For all that is random.  [default: 0]"),
)
