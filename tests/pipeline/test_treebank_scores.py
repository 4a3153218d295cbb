"""From raw text to every column, scored on real treebanks."""

import gzip
import io
import json
import re

import pytest
from udtools import Validator, udeval

# Words, sentences, UPOS, features and lemmas.
FLOORS = {
    "en_ewt": (99.1, 89.0, 94.7, 95.2, 96.2),
    "fr_sequoia": (99.4, 85.0, 97.4, 96.5, 98.0),
    "hu_szeged": (99.8, 97.9, 94.3, 90.8, 92.7),
    "mt_mudt": (99.6, 81.0, 95.2),
    "got_proiel": (99.9, 30.0, 95.6, 89.5, 93.4),
    "zh_gsd14": (93.5, 98.5, 87.8),
    "de_gsd": (98.5, 70.0, 88.0),
}


@pytest.mark.parametrize("name", FLOORS)
def test_output_is_valid_and_its_scores_are_udevals(data, trained, run, write, name):
    trained(name).save("m")
    file = data / "ud" / f"{name}-ud-test.conllu.gz"
    gold, text, between = gzip.decompress(file.read_bytes()).decode(), "", " "
    for line in gold.split("\n"):
        between = "\n\n" if line.startswith(("# newpar", "# newdoc")) else between
        if line.startswith("# text = "):
            text, between = text + between + line.removeprefix("# text = "), " "
    output = run("tag", write("a.txt", text), "-m", "m", "--to", "conllu")
    assert (
        Validator(lang="ud", level=1, output=None)
        .validate_files([write("a.conllu", output)])
        .passed()
    )

    def with_head(match):  # udeval wants a tree.
        return f"{match[1]}{match[2]}{int(match[1]) - 1}"

    ours = re.sub(r"^(\d+)(\t(?:[^\t]*\t){5})_", with_head, output, flags=re.MULTILINE)
    theirs = udeval.evaluate(
        *(udeval.load_conllu(io.StringIO(one), "", {}) for one in (gold, ours))
    )
    raw = json.loads(run("evaluate", file, "-m", "m", "--raw", "--json"))["raw"]
    names = {
        "words": "Words",
        "sentences": "Sentences",
        "upos": "UPOS",
        "feats": "UFeats",
        "lemma": "Lemmas",
        "xpos": "XPOS",
    }
    for key, value in (
        {"words": raw["words"], "sentences": raw["sentences"]} | raw["columns"]
    ).items():
        assert value == pytest.approx(theirs[names[key]].f1, abs=1e-9)
    for key, floor in zip(names.values(), FLOORS[name], strict=False):
        assert 100 * theirs[key].f1 >= floor, key
