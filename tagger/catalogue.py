"""Models by name: the bundled ones, those of a treebank, and files."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from tagger.data.columns import UPOS, XPOS
from tagger.errors import TaggerError
from tagger.model.model import Model
from tagger.model.storage import file, unpacked
from tagger.runtime.files import PathLike

ENGLISH = Path(__file__).parent / "pretrained" / "en.model"
BUNDLED = {"en-upos": UPOS, "en-penn": XPOS}  # Each name chooses its main tag.


def open_model(source: PathLike) -> Model:
    if isinstance(source, str) and source in BUNDLED:
        model = unpacked.load(ENGLISH)
        return replace(model, settings=model.settings.changed(column=BUNDLED[source]))
    if isinstance(source, str) and source.startswith("ud:"):
        return _of_treebank(source)
    if not os.path.exists(source):
        bundled = ", ".join(sorted(BUNDLED))
        raise TaggerError(f"{source}: no such model file (the bundled models are {bundled})")
    return file.load(source)


def _of_treebank(name: str) -> Model:
    """Trains its model once, and keeps that beside the treebank."""
    from tagger.formats.corpora import treebanks

    treebank = treebanks.find(name)
    path = treebank.folder / f"format-{file.VERSION}.model"
    with suppress(OSError, TaggerError):  # One that is missing or damaged is trained again.
        return file.load(path)
    from tagger.learn.train import Options, train

    model = train(name, Options()).model
    with suppress(OSError):
        file.save(model, path)
    return model
