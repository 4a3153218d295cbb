"""The names of UD's treebanks, and the treebank that a language's name or code stands for."""

import difflib
from pathlib import Path

from tagger.errors import TaggerError, quoted

_USUAL = "*"


def _languages() -> list[list[str]]:
    lines = Path(__file__).with_name("treebanks.txt").read_text("utf-8").splitlines()
    return [line.split() for line in lines if not line.startswith("#")]


def _names() -> list[str]:
    return [
        f"{language}-{one.rstrip(_USUAL)}" for language, _, *names in _languages() for one in names
    ]


def full_name(name: str) -> str:
    """Returns the treebank that this name means, such as French-GSD for `fr` or `French`.

    A full name that we do not know is returned as it is, since a later release may have it.
    """
    if "-" in name:
        return next((one for one in _names() if one.lower() == name.lower()), name)
    for language, code, *treebanks in _languages():
        if name.lower() in (language.lower(), code):
            usual = [one for one in treebanks if one.endswith(_USUAL)] or treebanks
            if len(usual) > 1:
                choices = ", ".join(f"ud:{language}-{one}" for one in usual)
                raise TaggerError(f"{language} has no usual treebank; choose among {choices}")
            return f"{language}-{usual[0].rstrip(_USUAL)}"
    raise TaggerError(f"no language of UD is called {quoted(name)}; {suggestion(name)}")


def suggestion(name: str) -> str:
    """Returns advice for a name that was not found."""
    known = [*_names(), *(language for language, *_ in _languages())]
    near = difflib.get_close_matches(name, [one for one in known if one != name], 1, 0.7)
    return f"did you mean ud:{near[0]}?" if near else "see universaldependencies.org"
