"""Rebuild the bundled models from the training split of the UD English Web Treebank.

    python scripts/build_models.py path/to/en_ewt-ud-train.conllu.gz

Equal data gives equal bytes, so git shows a change only when a model has really changed.
"""

import sys
from pathlib import Path

from tagger import Counts, Tagger, read_corpus
from tagger.model.model import estimate
from tagger.model.settings import Settings

FOLDER = Path(__file__).parents[1] / "tagger" / "pretrained"
CREDIT = (
    "Trained on the Universal Dependencies English Web Treebank 2.16, annotated by Stanford "
    "University and UD contributors. Licence: CC BY-SA 4.0."
)


def main(treebank: str) -> None:
    for name, column in (("en-upos", "upos"), ("en-penn", "xpos")):
        counts = Counts.from_sentences(read_corpus(treebank, column=column))
        path = FOLDER / f"{name}.model"
        Tagger(estimate(counts, Settings(column=column, credit=CREDIT))).save(path)
        print(f"{path.name}: {path.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
